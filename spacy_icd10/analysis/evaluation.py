"""How a pipeline's answers compare with a coded file: the call behind `spacy-icd10 evaluate`."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack
from functools import lru_cache
from typing import Any, Unpack

from ..batch.files import CodedFile, open_coded
from ..batch.loading import DEFAULT_MODEL, Model, Overrides
from ..certificate import Certificate
from ..codes.code_set import CodeSet, get_code_set
from ..codes.scoring import TICK_BOX_CODES
from ..coding import Coding
from ..errors import InputError
from ..formats import Coded, FilePath, ReadOptions, read_coded
from ..formats.labelled import Labels
from ..formats.table import logger
from ..formats.writing import open_output, output_format, write_table
from .audit import DISAGREEMENT_COLUMNS, Audit, disagreement
from .code_scores import CodeScores, Report


def evaluate(
    gold: FilePath,
    *,
    model: Model = DEFAULT_MODEL,
    train: FilePath | None = None,
    overrides: Overrides | None = None,
    agreement: float | None = None,
    code_set: str | None = None,
    selector: str | None = None,
    accept_level: str | None = None,
    ignore: Collection[str] = TICK_BOX_CODES,
    disagreements: FilePath | None = None,
    jobs: int | None = None,
    progress: bool = False,
    **options: Unpack[ReadOptions],
) -> Report:
    """Codes a coded file afresh, and scores the answers in percent.

    `train` adds scores on unseen text. `disagreements` names a table to write, of the certificates whose
    underlying cause differs from the official one, surest first.
    """
    any_code = get_code_set("custom")  # a gold code that the pipeline cannot give is a miss, not an error
    seen = None if train is None else {_wording(each.certificate) for each in read_coded(train, any_code)}
    with ExitStack() as stack:
        if disagreements is not None:
            kind = output_format(disagreements, None)
            inputs = [
                gold,
                train,
                None if isinstance(overrides, Mapping) else overrides,
                options.get("facts"),
            ]
            file = stack.enter_context(open_output(disagreements, inputs))
        coded = stack.enter_context(
            open_coded(
                gold,
                model=model,
                overrides=overrides,
                agreement=agreement,
                code_set=code_set,
                selector=selector,
                accept_level=accept_level,
                jobs=jobs,
                progress=progress,
                by_line=False,
                **options,
            )
        )
        labels = Labels(coded.records, any_code)
        if disagreements is not None and labels.underlying is None:
            raise InputError(f"{gold}: no column gold_underlying to disagree with.")
        differing: list[tuple[float, list[Any]]] = []

        def pairs() -> Iterator[tuple[Coded, Coding]]:
            for row, record, coding in _labelled(coded, labels):
                if disagreements is not None and record.underlying not in (None, coding.underlying):
                    differing.append((-(coding.confidence or 0), disagreement(row, record, coding)))
                yield record, coding

        report = _scores(pairs(), seen, ignore, _accept_level(coded))
        if len(report) == 1:
            raise InputError(f"{gold}: no certificates with codes to compare.")
        if disagreements is not None:
            differing.sort(key=lambda item: item[0])
            columns = DISAGREEMENT_COLUMNS
            write_table(file, kind, list(columns), (cells for _, cells in differing), list(columns.values()))
    return {"model": coded.coder.name, **report}


def _accept_level(coded: CodedFile) -> str:
    """The pipeline's setting, which may come from its config."""
    return next(
        (str(each.accept_level) for each in coded.coder.components if hasattr(each, "accept_level")), "code"
    )


def compare(
    records: Iterable[Coded],
    codings: Iterable[Coding],
    seen: Collection[tuple[str, ...]] | None = None,
    ignore: Collection[str] = TICK_BOX_CODES,
    accept_level: str = "code",
) -> Report:
    """The scores of certificates that are already coded. `seen` holds the wordings met in training."""
    return _scores(zip(records, codings), seen, ignore, accept_level)


def _scores(
    pairs: Iterable[tuple[Coded, Coding]],
    seen: Collection[tuple[str, ...]] | None,
    ignore: Collection[str],
    accept_level: str,
) -> Report:
    codes, audit = CodeScores(ignore), Audit()
    certificates = 0
    for record, coding in pairs:
        certificates += 1
        if record.codes or not record.underlying:
            codes.add(
                record.codes, coding.codes, seen is not None and _wording(record.certificate) not in seen
            )
        if record.underlying:
            audit.add(record.underlying, coding)
    report = {"certificates": certificates, **codes.report(with_unseen=seen is not None)}
    if underlying := audit.report(accept_level):
        report["underlying"] = underlying
    return report


def _wording(certificate: Certificate) -> tuple[str, ...]:
    lines = (*certificate.part1, certificate.part2)
    return tuple(" ".join(line.lower().split()) for line in lines if line.strip())


def _at_depth_of(code_set: CodeSet) -> Callable[[str], str]:
    """Cuts what a code set does not have: the place in X42.0, or a national fifth character in I50.00."""

    @lru_cache(65536)
    def cut(code: str) -> str:
        return next((each for each in (code, code[:5], code[:3]) if each in code_set), code)

    return cut


def _labelled(coded: CodedFile, labels: Labels) -> Iterator[tuple[int, Coded, Coding]]:
    cut = _at_depth_of(coded.coder.code_set)
    left_out: Counter[str] = Counter()
    for record, coding in coded.pairs:
        if coded.records.void_reason(record):
            left_out["void records, which are not deaths"] += 1
            continue
        record_id, certificate, codes, underlying = labels.read(record)
        if labels.underlying is not None and not codes and not underlying:
            left_out["certificates with no official code"] += 1
            continue
        gold = Coded(record_id, certificate, tuple(map(cut, codes)), underlying and cut(underlying))
        yield record.row, gold, coding
    for kind, number in left_out.items():
        logger.warning("%s: %s, are left out: %d.", coded.records.table.name, kind, number)
