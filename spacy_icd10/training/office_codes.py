"""Finding an office's conventions in its coded file, and reading that file without them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ..bridge.results import Result
from ..codes.code_set import CodeSet
from ..formats import Coded
from ..mortality.conventions import Conventions

# Less could be a correction to one phrase, which must not recode the code's other phrases.
_FEWEST_CERTIFICATES, _FEWEST_WORDINGS = 8, 3
_REPLACED, _KEPT = 0.7, 0.1  # the least and the most, as shares of the certificates that are given a code
_FEWEST_TO_END = 3


def _uses(record: Coded, result: Result) -> Iterator[tuple[str, str, set[str]]]:
    """Each code that words were given, those words, and the office's codes that could stand for it."""
    verdict = result.verdict
    given = {each.code for each in verdict.codes}
    for own, (code, _, _, evidence) in zip(verdict.codes, result.codes()):
        if evidence and not verdict.mentions[own.mentions[0]].is_written:
            official = {*record.codes} or ({record.underlying or ""} if code == verdict.underlying else set())
            if official:
                yield code, result.passage(evidence[0])[3].casefold(), official - (given - {code})


def find(earlier: Conventions, coded: Sequence[tuple[Coded, Result]], code_set: CodeSet) -> dict[str, str]:
    """The conventions that the file shows, with those `earlier` ones that it does not go against."""
    given: Counter[str] = Counter()
    wordings: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for record, result in {each[0].certificate: each for each in coded}.values():
        for code, words, official in _uses(record, result):
            given[code] += 1
            for other in [code] if code in official else sorted(official):
                wordings[code][other].append(words)
    found = dict(earlier)
    for code, others in wordings.items():
        kept, best = len(others.get(code, ())), max(others, key=lambda other: len(others[other]))
        if kept >= max(_FEWEST_TO_END, given[code] / 2):
            found.pop(code, None)
        elif (
            len(others[best]) >= max(_FEWEST_CERTIFICATES, _REPLACED * given[code])
            and len(set(others[best])) >= _FEWEST_WORDINGS
            and kept <= _KEPT * given[code]
            and code_set.may_be_underlying(best) == code_set.may_be_underlying(code)
        ):
            found[code] = best
    return found


def undone(conventions: Conventions, record: Coded, result: Result, code_set: CodeSet) -> Coded:
    """The record as it would have been coded without the conventions."""
    verdict = result.verdict
    given = sorted((each.code for each in verdict.codes), key=lambda code: code != verdict.underlying)
    written = {mention.code for mention in verdict.mentions if mention.is_written}

    def originals(code: str) -> list[str]:
        found = [own for own in given if (own if own in written else conventions.get(own, own)) == code]
        replaced = [own for own, other in conventions.items() if other == code]
        is_the_offices_own = code in code_set.extra or code in conventions
        return found or (replaced[:1] if is_the_offices_own else []) or [code]

    return record._replace(
        codes=tuple(dict.fromkeys(own for code in record.codes for own in originals(code))),
        underlying=record.underlying and originals(record.underlying)[0],
    )
