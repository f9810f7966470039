"""From the official record axis back to the codes that the lines had by themselves."""

from collections.abc import Mapping, Sequence

from ..codes import external
from ..codes.spelling import Ranges
from ..models.values import Outcome
from ..mortality.judging import Edited, edit_and_select
from ..mortality.record_axis import RecordAxis, parts_of
from ..mortality.verdict import Reading
from .labelling import LabelledCertificate
from .parsing import Parser
from .reading import read
from .support import without_intent

_SOMETIMES = 0.08
SURE_ENOUGH = 0.8  # for a guess to stand where the record axis leaves it out, and so cannot confirm it
# Stage 2 derives these from the substances.
POISONINGS = Ranges("X40-X49, X60-X69, X85-X90, Y10-Y19")


def unmerged(mined: tuple[str, ...], named: Sequence[str], strength: Mapping[str, float]) -> tuple[str, ...]:
    """A term's usual code in place of one that it earns more often, but only by merging with another's.

    Most fatty livers stand beside alcohol, and are K70.0. That some are K76.0 shows which is their own.
    `named` holds the codes of the usual terms in it.
    """
    parts = tuple(part for code in mined for own, others in parts_of(code) for part in own + others)
    split = [code for code, own in strength.items() if own >= _SOMETIMES / 2 and code.startswith(parts)]
    usual = [
        code for code in (*named, *split) if strength.get(code, 0) >= _SOMETIMES or code.startswith(parts)
    ]
    usual = list({code[:3]: code for code in sorted(usual, key=lambda code: strength.get(code, 0))}.values())
    rare = [own for code in usual if (own := strength.get(code, 0)) < 0.6]
    if not rare or max(mined, default="") >= "V":
        return mined
    # Two codes that stand together are each there most of the time.
    beside = [code for code in mined if code in usual or strength[code] + max(rare) > 1.1]
    return tuple(dict.fromkeys(beside + usual))


def edit(
    each: LabelledCertificate, outcomes: Mapping[str, Outcome], parser: Parser
) -> tuple[Reading, Edited]:
    """What stage 2 reads on a certificate whose phrases have these outcomes, and what it makes of that."""
    own = {words: outcomes[words] for words in each.parsed.coded()}
    reading = read(each.parsed, own, parser.grammar, "")[0]
    return reading, edit_and_select(reading.mentions, reading.facts, parser.code_set)


def undo(
    each: LabelledCertificate, outcomes: Mapping[str, Outcome], record_axis: RecordAxis, parser: Parser
) -> tuple[str, ...]:
    """The official codes, each replaced by its parts where stage 2 would have made it from `outcomes`."""
    reading, judged = edit(each, outcomes, parser)
    edited, origins = judged.mentions, judged.origins
    stated, chances = reading.mentions, reading.doubts.probabilities
    selection = judged.ruled.selection if judged.ruled else None
    is_linked = selection is not None and selection.code == each.underlying
    underlying, made_from = (selection.code, selection.parts) if selection and is_linked else (None, ())
    record, dropped = record_axis(edited, underlying, made_from, parser.code_set)
    gold = dict.fromkeys(each.codes)
    parts = [part for own in record if own.code in gold for part in own.mentions]
    absorbed = [own.mention for own in dropped if edited[own.mention].code not in gold]
    kept = dict.fromkeys(
        stated[n].code
        for index in parts + absorbed
        if (n := origins[index].index) is not None and (index in parts or chances[n] >= SURE_ENOUGH)
    )
    derived = {own.code for own in record if own.mentions and own.code not in kept}
    codes = [*kept, *(without_intent(code) for code in gold if code not in derived)]
    has_substance = any(code in external.SUBSTANCES for code in codes)
    return tuple(dict.fromkeys(code for code in codes if not (has_substance and code in POISONINGS)))
