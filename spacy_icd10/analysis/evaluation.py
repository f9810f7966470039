"""How a pipeline's answers compare with a coded file."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Unpack

import numpy as np

from ..batch.loading import DEFAULT_MODEL, Model, Overrides, load_coder
from ..certificate import Certificate
from ..codes import groups
from ..codes.code_set import get_code_set
from ..codes.scoring import TICK_BOX_CODES, Figures, Tally, percent
from ..codes.spelling import EXTERNAL_CAUSES
from ..coding import Coding
from ..errors import InputError
from ..formats import Coded, FilePath, ReadOptions, read_coded

Report = dict[str, Any]

_RESAMPLES = 1000
_CONFUSIONS = 15
_LEADING = 15
_SHARES = (50, 60, 70, 75, 80, 85, 90, 95, 100)


def evaluate(
    gold: FilePath,
    *,
    model: Model = DEFAULT_MODEL,
    train: FilePath | None = None,
    overrides: Overrides | None = None,
    agreement: float | None = None,
    ignore: Collection[str] = TICK_BOX_CODES,
    **options: Unpack[ReadOptions],
) -> Report:
    """Codes a coded file afresh, and scores the answers in percent. `train` adds scores on unseen text."""
    coder = load_coder(model, overrides, agreement=agreement)
    any_code = get_code_set("custom")  # a gold code that the pipeline cannot give is a miss, not an error
    records = list(read_coded(gold, any_code, **options))
    if not records:
        raise InputError(f"{gold}: no certificates.")
    codings = coder.code([record.certificate for record in records])
    seen = None if train is None else {_wording(each.certificate) for each in read_coded(train, any_code)}
    return {"model": coder.name, **compare(records, codings, seen, ignore)}


def _wording(certificate: Certificate) -> tuple[str, ...]:
    lines = (*certificate.part1, certificate.part2)
    return tuple(" ".join(line.lower().split()) for line in lines if line.strip())


def _rounded(figures: Figures) -> dict[str, float]:
    return {name: round(value, 2) for name, value in figures._asdict().items()}


def _chapter(code: str) -> str:
    chapter = groups.chapter(code)
    return f"{chapter.key} {chapter.name}" if chapter else "Other"


def _interval(parts: Sequence[float], wholes: Sequence[float]) -> list[float]:
    """A 95% bootstrap interval, over certificates, for a ratio of sums."""
    pairs, counts = np.unique(np.array([parts, wholes]).T, axis=0, return_counts=True)
    sums = np.random.default_rng(0).multinomial(len(parts), counts / len(parts), _RESAMPLES) @ pairs
    ratios = 100 * sums[:, 0] / np.maximum(sums[:, 1], 1)
    return [round(float(end), 2) for end in np.percentile(ratios, [2.5, 97.5])]


def _with_interval(tally: Tally) -> Report:
    doubled, both = [2 * hit for hit, _, _ in tally.rows], [given + wanted for _, given, wanted in tally.rows]
    return {**_rounded(tally.micro()), "f_interval": _interval(doubled, both) if both else None}


def compare(
    records: Sequence[Coded],
    codings: Sequence[Coding],
    seen: Collection[tuple[str, ...]] | None = None,
    ignore: Collection[str] = TICK_BOX_CODES,
) -> Report:
    pairs = [
        (set(record.codes).difference(ignore), {each.code for each in coding.codes}.difference(ignore))
        for record, coding in zip(records, codings)
    ]
    tally = Tally(pairs, ignore=())
    externals = [tuple({c for c in codes if c in EXTERNAL_CAUSES} for codes in pair) for pair in pairs]
    report: Report = {
        "certificates": len(records),
        "micro": _with_interval(tally),
        "macro": _rounded(tally.macro()),
        "external": _with_interval(Tally(((a, b) for a, b in externals), ignore=())),
        "exact": round(tally.exact(), 2),
        "exact_interval": _interval([a == b for a, b in pairs], [1] * len(pairs)),
        "by_depth": {
            name: _with_interval(Tally(pairs, ignore=(), level=level))
            for name, level in (
                ("4 characters", lambda c: c[:5]),
                ("3 characters", lambda c: c[:3]),
                ("chapter", _chapter),
            )
        },
        "by_chapter": {
            name: {**_rounded(tally.micro(lambda code, name=name: _chapter(code) == name)), "codes": count}  # type: ignore[misc]
            for name, count in Counter(map(_chapter, sorted(tally.wanted.elements()))).items()
        },
        "calibration_error": _calibration_error(records, codings, ignore),
        "confusions": _confusions(pairs),
    }
    if seen is not None:
        new = [pair for pair, record in zip(pairs, records) if _wording(record.certificate) not in seen]
        report["unseen"] = {**_with_interval(Tally(new, ignore=())), "certificates": len(new)}
    labelled = [(record.underlying, coding) for record, coding in zip(records, codings) if record.underlying]
    if any(coding.underlying for _, coding in labelled):
        report["underlying"] = _underlying(labelled)
    return report


def _calibration_error(records: Sequence[Coded], codings: Sequence[Coding], ignore: Collection[str]) -> float:
    """The expected gap between a given code's probability and its share right, in ten bins, from 0 to 1."""
    gaps = [0.0] * 10
    count = 0
    for record, coding in zip(records, codings):
        for each in coding.codes:
            if each.code not in ignore:
                gaps[min(int(each.probability * 10), 9)] += each.probability - (each.code in record.codes)
                count += 1
    return round(sum(map(abs, gaps)) / max(count, 1), 4)


def _confusions(pairs: Iterable[tuple[set[str], set[str]]]) -> list[Report]:
    """A missed code pairs with the nearest false one, if they share a letter or are the only errors."""
    counts: Counter[tuple[str | None, str | None]] = Counter()
    for wanted, given in pairs:
        missed, false = sorted(wanted - given), sorted(given - wanted)
        is_swap = len(missed) == len(false) == 1
        for code in missed:
            nearest = max(false, key=lambda other: (other[:3] == code[:3], other[0] == code[0]), default=None)
            if nearest and (is_swap or nearest[0] == code[0]):
                false.remove(nearest)
            else:
                nearest = None
            counts[code, nearest] += 1
        counts.update((None, code) for code in false)
    return [
        {"gold": gold, "given": given, "count": n} for (gold, given), n in counts.most_common(_CONFUSIONS)
    ]


def _underlying(labelled: Sequence[tuple[str, Coding]]) -> Report:
    right = [gold == coding.underlying for gold, coding in labelled]
    accepted = [ok for ok, (_, coding) in zip(right, labelled) if not coding.review]
    surest_first = np.array(right)[np.argsort([-(c.confidence or 0) for _, c in labelled], kind="stable")]
    same_group = [
        ok or (groups.selected_cause(gold) or gold) == groups.selected_cause(coding.underlying or "")
        for ok, (gold, coding) in zip(right, labelled)
    ]
    wanted = Counter(filter(None, (groups.rankable_cause(gold) for gold, _ in labelled)))
    given = Counter(groups.rankable_cause(coding.underlying or "") for _, coding in labelled)
    return {
        "agreement": round(percent(sum(right), len(right)), 2),
        "agreement_interval": _interval(right, [1] * len(right)),
        "agreement_113_causes": round(percent(sum(same_group), len(right)), 2),
        "accepted": round(percent(len(accepted), len(right)), 2),
        "accepted_agreement": round(percent(sum(accepted), len(accepted)), 2),
        "agreement_by_share": {
            share: round(100 * float(surest_first[: max(1, len(right) * share // 100)].mean()), 2)
            for share in _SHARES
        },
        "review_reasons": dict(
            Counter(
                kind for _, c in labelled for kind in dict.fromkeys(r.partition(":")[0] for r in c.review)
            ).most_common()
        ),
        "leading_causes": [
            {
                "cause": cause.name,
                "gold": n,
                "given": given[cause],
                "error": round(percent(given[cause] - n, n), 1),
            }
            for cause, n in wanted.most_common(_LEADING)
        ],
    }
