"""What the components hand on to each other: plain values, in `doc.user_data["icd10"]`."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from ..bridge.parsing import Parsed, restored
from ..codes.code_set import CodeSet, get_code_set
from ..models.values import Decision, Outcome, Proposal

KEY = "icd10"


class Work(TypedDict):
    """The work on one Doc or, where there are no Docs, on a whole batch of certificates."""

    certificates: Sequence[Parsed]
    code_set: tuple[str, tuple[str, ...]]  # its name, and an office's own codes
    proposals: dict[str, tuple[Proposal, ...]]  # for each distinct phrase
    sources: tuple[tuple[str, str], ...]  # the name and the factory of each component that has proposed
    conventions: NotRequired[dict[str, str]]  # the codes that an office writes in place of others
    outcomes: NotRequired[dict[str, Outcome]]


def code_set_of(work: Work) -> CodeSet:
    name, extra = work["code_set"]
    return get_code_set(name, tuple(extra))


def restore(work: Work) -> None:
    """Names the tuples again, which `Doc.to_bytes` turns into lists."""
    work["certificates"] = list(map(restored, work["certificates"]))
    for words, outcome in work.get("outcomes", {}).items():
        work["outcomes"][words] = Outcome(*(tuple(Decision(*each) for each in own) for own in outcome))
