"""Agreement with the official underlying cause on each dev file, by the blend and by the rules alone.

    python benchmarks/underlying.py [MODEL]

An unspecified fall or firearm stands for the official kind, and a place digit or an older edition's code is
allowed for. Maternal, HIV and infant deaths are those of the official cause, or of an age under one year.
"""

import sys
from collections.abc import Iterator

from certificates import DATA

from spacy_icd10 import Coder
from spacy_icd10.batch.coder import load_pipeline
from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.codes.scoring import percent
from spacy_icd10.codes.spelling import Ranges
from spacy_icd10.formats import read_coded
from spacy_icd10.mortality.agreement import agrees
from spacy_icd10.mortality.verdict import LEARNED

FILES = {
    "minnesota/dev.csv": "us",
    "lines/us_2017_dev.csv": "us",
    "lines/us_infants_dev.csv": "us",
    "lines/brazil_dev.csv": "who",
}
GROUPS = {"maternal": Ranges("O00-O99, A34"), "HIV": Ranges("B20-B24")}
KINDS = {"W19": Ranges("W00-W18"), "X74": Ranges("X72-X73"), "X95": Ranges("X93-X94")}
COUNTERPARTS = {"B34.2": "U07.1", "A90": "A97", "A91": "A97"}


def is_right(answer: str | None, official: str, pregnancy: str | None) -> bool:
    if answer is None:
        return False
    if pregnancy == "43 days to 1 year" and answer.startswith("O96"):
        return official[0] == "O"
    return (
        official in KINDS.get(answer, ())
        or agrees(answer, official)
        or agrees(answer, COUNTERPARTS.get(official, official))
    )


def rows(coder: Coder, name: str) -> Iterator[tuple[str, int, float, float, float]]:
    """For each group of deaths: its size, the two agreements, and how often the rules are overruled."""
    records = list(read_coded(DATA / name, get_code_set("custom")))
    results = coder.work([each.certificate.to_text() for each in records])[1]
    groups: dict[str, list[tuple[bool, bool, bool]]] = {group: [] for group in ("all", *GROUPS, "infant")}
    for record, result in zip(records, results):
        verdict, facts, official = result.verdict, result.parsed.facts, record.underlying or ""
        answers = verdict.underlying, verdict.selection.code if verdict.selection else None
        blend, rules = (is_right(answer, official, facts.pregnancy) for answer in answers)
        own = ["all", *(group for group, codes in GROUPS.items() if official in codes)]
        for group in own + ["infant"] * (facts.age is not None and facts.age < 1):
            groups[group].append((blend, rules, verdict.rule == LEARNED))
    for group, members in groups.items():
        if members:
            blend_share, rules_share, overruled = (percent(sum(each), len(members)) for each in zip(*members))
            yield group, len(members), blend_share, rules_share, overruled


def main() -> None:
    nlp = load_pipeline(sys.argv[1] if len(sys.argv) > 1 else "en_icd10")
    print("| File | Deaths | Certificates | Blend, % | Rules, % | Overruled, % |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, code_set in FILES.items():
        for group, count, *shares in rows(Coder(nlp, code_set=code_set), name):
            print(f"| {name} | {group} | {count:,} |", " | ".join(f"{share:.1f}" for share in shares), "|")


if __name__ == "__main__":
    main()
