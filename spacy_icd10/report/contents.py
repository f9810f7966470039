"""What a report holds, gathered in one pass over the results."""

import hashlib
import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..certificate import Certificate
from ..coding import Coding
from .overview import Overview

QUEUE_LIMIT = 50_000


class Entry(NamedTuple):
    row: int  # the certificate's position in the input, from 1
    id: str
    certificate: Certificate
    coding: Coding


class Contents(NamedTuple):
    overview: Overview
    queue: list[Entry]  # least sure first
    full_length: int  # of the queue, had there been no limit
    fingerprint: str  # of every certificate and its codes. The browser keeps decisions under it


def gather(
    coded: Iterable[tuple[str, Certificate, Coding]], limit: int = QUEUE_LIMIT, include_accepted: bool = False
) -> Contents:
    overview, digest = Overview(), hashlib.sha256()

    def entries() -> Iterator[Entry]:
        for row, (record_id, certificate, coding) in enumerate(coded, 1):
            overview.add(coding)
            codes = [assigned.code for assigned in coding.codes]
            digest.update(ascii((record_id, certificate.to_text(), codes, coding.underlying)).encode())
            if coding.review or include_accepted:
                yield Entry(row, record_id, certificate, coding)

    # With a limit of 0, nsmallest would read nothing.
    queue = heapq.nsmallest(max(limit, 1), entries(), key=_sureness)[:limit]
    full_length = overview.certificates if include_accepted else overview.for_review
    return Contents(overview, queue, full_length, digest.hexdigest()[:20])


def _sureness(entry: Entry) -> tuple[bool, float]:
    return not entry.coding.review, entry.coding.confidence or 0.0
