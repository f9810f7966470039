"""An office's conventions: the codes that it writes in place of others, whatever the words.

They are applied last, so that the edits, the rules and the merges still see the codes that they know.
"""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from .record_axis import RecordCode
from .verdict import Verdict

Conventions = Mapping[str, str]

_CODE = re.compile(r"\b[A-Z]\d\d(?:\.\d+)?\b")


def follow(conventions: Conventions, verdict: Verdict) -> Verdict:
    """The verdict in the office's codes. A code that was written as such, or is an override's, stays."""
    mentions = verdict.mentions
    written = {mention.code for mention in mentions if mention.is_written}
    if all(mention.is_written for mention in mentions):
        return verdict

    def own(code: str) -> str:
        return code if code in written else conventions.get(code, code)

    codes: dict[str, RecordCode] = {}
    for each in verdict.codes:
        code, parts, reason = each.code, each.mentions, each.reason
        if own(code) != code:
            reason = "; ".join(filter(None, (reason, f"the office writes {code} as {own(code)}")))
        earlier = codes.get(own(code), RecordCode(code, ()))
        codes[own(code)] = RecordCode(own(code), earlier.mentions + parts, earlier.reason or reason)
    underlying = verdict.underlying and own(verdict.underlying)
    runners_up: dict[str, float] = {}
    for code, share in verdict.runners_up:
        if own(code) != underlying:
            runners_up.setdefault(own(code), share)
    # A reason's details name codes. The uncoded words are the certifier's own.
    reasons = (
        reason if reason.startswith("words") else _CODE.sub(lambda match: own(match[0]), reason)
        for reason in verdict.review
    )
    return replace(
        verdict,
        mentions=tuple(replace(mention, code=own(mention.code)) for mention in mentions),
        codes=tuple(codes.values()),
        underlying=underlying,
        runners_up=tuple(runners_up.items()),
        review=tuple(reason.removesuffix(f", runner-up {underlying}") for reason in reasons),
    )
