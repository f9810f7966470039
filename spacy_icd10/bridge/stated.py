"""A training certificate for stage 2, with its official codes reduced to what its text states."""

from collections.abc import Mapping

from ..codes.spelling import Ranges
from ..models.values import Outcome
from ..mortality.edits import apply_edits
from ..mortality.verdict import Labelled
from .course import TRANSPORT
from .labelling import LabelledCertificate
from .parsing import Parser
from .reading import read
from .support import supported, without_intent

_EVENTS = Ranges("V01-Y36")
_KINDS_OF_FALL_OR_FIREARM = Ranges("W00-W19, W32-W34")


def as_stated(certificate: LabelledCertificate, outcomes: Mapping[str, Outcome], parser: Parser) -> Labelled:
    """Official coders read an injury's event in a description that the file may lack."""
    parsed, code_set = certificate.parsed, parser.code_set
    reading = read(parsed, outcomes, parser.grammar, code_set.name)[0]
    words = " ".join(parsed.coded())
    codes, underlying, official = certificate.codes, certificate.underlying, None
    if words and underlying and underlying in _EVENTS and code_set.name != "custom":
        stated = supported(underlying, words, parser.grammar)
        events = [
            each.code
            for each in apply_edits(reading.mentions, reading.facts, code_set)[0]
            if each.code in _EVENTS
        ]
        vehicles = [code for code in events if code in TRANSPORT]
        if stated in TRANSPORT and vehicles:
            codes, stated = tuple(code for code in codes if code != stated), vehicles[0]
        elif not stated:
            stated = events[0] if events else underlying
        if stated != underlying:
            is_forgiven = all(
                without_intent(code) in _KINDS_OF_FALL_OR_FIREARM for code in (stated, underlying)
            )
            official = None if is_forgiven else underlying
        underlying, codes = stated, codes and tuple(dict.fromkeys((*codes, stated)))
    return Labelled(
        reading,
        codes,
        underlying,
        code_set.name,
        "text" if words else "codes",
        extra_codes=code_set.extra,
        official=official,
    )
