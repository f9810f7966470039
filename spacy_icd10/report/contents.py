"""What a report holds, gathered in one pass over the results."""

import hashlib
import heapq
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ..certificate import Certificate
from ..coding import Coding
from .earlier import EarlierCertificate, identity, store_of_0_2
from .fields import fields_of
from .overview import Overview

QUEUE_LIMIT = 50_000


class Entry(NamedTuple):
    row: int  # the certificate's position in the input, from 1
    id: str
    certificate: Certificate
    coding: Coding
    earlier: EarlierCertificate | None  # the same certificate in the page that this one replaces
    is_spare: bool  # no longer for review, so shown only if the browser holds a decision on it


class Contents(NamedTuple):
    overview: Overview
    queue: list[Entry]  # least sure first
    full_length: int  # of the queue, had there been no limit
    rows: int  # in the input
    store: str  # the start of the keys under which the browser keeps decisions on these certificates
    store_0_2: str  # the same in version 0.2, had it given the same codes


def gather(
    coded: Iterable[tuple[str, Certificate, Coding] | None],
    limit: int = QUEUE_LIMIT,
    include_accepted: bool = False,
    earlier_page: Mapping[int, EarlierCertificate] | None = None,
) -> Contents:
    """`coded` has an item for each row of the input, and None for a row that is no death."""
    overview, of_text, of_text_and_codes = Overview(), hashlib.sha256(), hashlib.sha256()
    row = 0

    def entries() -> Iterator[Entry]:
        nonlocal row
        for result in coded:
            row += 1
            if result is None:
                continue
            record_id, certificate, coding = result
            overview.add(coding)
            text, codes = certificate.to_text(), [assigned.code for assigned in coding.codes]
            of_text.update(ascii((row, record_id, text)).encode())
            of_text_and_codes.update(ascii((record_id, text, codes, coding.underlying)).encode())
            earlier = earlier_page.get(row) if earlier_page else None
            if earlier and earlier.identity != identity(fields_of(record_id, certificate)):
                earlier = None
            is_queued = bool(coding.review) or include_accepted
            if is_queued or (earlier and earlier.was_for_review):
                yield Entry(row, record_id, certificate, coding, earlier, not is_queued)

    # With a limit of 0, nsmallest would read nothing.
    queue = heapq.nsmallest(max(limit, 1), entries(), key=_sureness)[:limit]
    return Contents(
        overview,
        queue,
        full_length=overview.certificates if include_accepted else overview.for_review,
        rows=row,
        store=f"icd10:{of_text.hexdigest()[:16]}:",
        store_0_2=store_of_0_2(of_text_and_codes.hexdigest()[:20]),
    )


def _sureness(entry: Entry) -> tuple[bool, float]:
    return not entry.coding.review, entry.coding.confidence or 0.0
