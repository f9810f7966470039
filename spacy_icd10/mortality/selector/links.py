"""Which codes can give rise to an underlying cause that stands on no line, as I50.0 with I10 gives I11.0."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ...codes.spelling import Ranges
from ..agreement import agrees
from ..ruled import Ruled

_FEWEST = 3
_LEAST_SHARE = 0.005  # of the certificates that have the code, where the two are of different categories
# Only the edits and the rules give these: the words must name a drug, a fall, a weapon or a vehicle.
_NEVER_LINKED = Ranges("F11-F19, S00-Y98")


def find_links(
    examples: Sequence[tuple[Ruled, str]], earlier: Mapping[str, Sequence[str]]
) -> dict[str, list[str]]:
    """For each code, the causes linked to it: the commonest in the examples first, then the earlier ones."""
    uses: Counter[str] = Counter()
    linked = []
    for ruled, official in examples:
        codes = sorted({mention.code for mention in ruled.mentions})
        uses.update(codes)
        if official not in _NEVER_LINKED and not any(agrees(code, official) for code in codes):
            linked.append((codes, official))
    together = Counter((code, official) for codes, official in linked for code in codes)

    def strength(pair: tuple[str, str]) -> float:
        code, official = pair
        return together[pair] / (uses[code] + 10) + (code[:3] == official[:3]) * (together[pair] >= _FEWEST)

    # Each certificate counts for the one code that most often leads to its cause.
    credits = Counter(max(((code, official) for code in codes), key=strength) for codes, official in linked)
    links: dict[str, list[str]] = {}
    for pair, count in credits.most_common():
        if count > 1 and together[pair] >= _FEWEST and strength(pair) >= _LEAST_SHARE:
            links.setdefault(pair[0], []).append(pair[1])
    for code, targets in earlier.items():
        links[code] = list(dict.fromkeys([*links.get(code, ()), *targets]))
    return links
