"""What the components hand on to each other: plain values, in `doc.user_data["icd10"]`."""

from collections.abc import Callable, Sequence
from typing import Any, NotRequired, TypedDict

import srsly
from msgspec import convert
from msgspec.structs import astuple

from ..bridge.parsing import Parsed
from ..codes.code_set import CodeSet, get_code_set
from ..models.values import Outcome, Proposal
from ..value import Value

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
    """Makes values again of the lists that `Doc.to_bytes` turns them into."""
    work["certificates"] = convert(work["certificates"], list[Parsed])
    work["proposals"] = convert(work["proposals"], dict[str, tuple[Proposal, ...]])
    if "outcomes" in work:
        work["outcomes"] = convert(work["outcomes"], dict[str, Outcome])


def _as_tuple(value: Any, chain: Callable[[Any], Any] | None = None) -> Any:
    return astuple(value) if isinstance(value, Value) else chain(value) if chain else value


srsly.msgpack_encoders.register("icd10_value", func=_as_tuple)
