"""VRDR FHIR: death records, the messages that carry, update and void them, and coded content."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from ..errors import InputError
from . import official, void
from .fhir_fields import Resource, as_text, coded_value, codes_of, extensions, read_fields, resources
from .fhir_history import CODING, NATIONAL_ID, SUBMISSION, UPDATE, Event, History
from .json_files import JSON_SUFFIXES, read_objects
from .names import INTERVALS, LINES
from .scratch import scratch_database
from .source import Source, open_source
from .table import Row, Table, logger, row_error

_COLUMNS = [
    *("id", "age", "sex", "manner", "year", *LINES[:5], "part2", "injury", *INTERVALS[:5], *void.COLUMNS),
    *("pregnancy", "tobacco", "transport_role", "injury_date", "date_of_death"),
]
_DEATH_CERTIFICATE = "64297-5"
_CAUSES = (*LINES[:5], "part2")
# What shows, in a message's event or a document's profile and type, that it is about something else.
_OTHER_EVENTS = {
    void.FETAL_DEATH: re.compile(r"fetal|\bfd_|92010-8"),
    void.BIRTH: re.compile(r"birth|bfdr|92011-6"),
}
_MESSAGES = {void.NO_DEATH: r"ack|error|status", void.VOID: "void", void.ALIAS: "alias"}

Entry = tuple[Event, dict[str, str]]


def is_fhir(source: Source) -> bool:
    return any("resourceType" in item for _, item in islice(read_objects(source), 1))


def read_fhir(source: Source) -> Table:
    return _table(source.name, _entries(source, 0), source.cleanup)


def read_fhir_folder(folder: Path, encoding: str | None, cleanup: ExitStack) -> Table:
    """Every JSON file in the folder and below it, in order of name."""

    def entries() -> Iterator[Entry]:
        for file, path in enumerate(sorted(folder.rglob("*"))):
            if path.name.startswith(".") or not path.is_file():
                continue
            if path.suffix.lower() == ".xml":
                raise InputError(f"{path}: FHIR is read as JSON, not XML.")
            if Path(path.name.lower().removesuffix(".gz")).suffix in JSON_SUFFIXES:
                with open_source(path, encoding) as source:
                    yield from _entries(source, file)

    return _table(str(folder), entries(), cleanup)


def _table(name: str, entries: Iterable[Entry], cleanup: ExitStack) -> Table:
    """A later bundle may void an earlier one, so all are read before the first row is given."""
    database = cleanup.enter_context(scratch_database(name))
    database.execute("create table records (cells)")
    events, has_codes = [], False
    for event, cells in entries:
        events.append(event)
        has_codes = has_codes or any(map(cells.get, official.COLUMNS))
        database.execute("insert into records values (?)", [json.dumps(cells)])
    if not events:
        raise InputError(f"{name}: no FHIR death record (a Bundle of type document, in JSON) was found.")
    history = History(events)
    columns = [*_COLUMNS, *(official.COLUMNS if has_codes else ())]

    def rows() -> Iterator[Row]:
        for i, (stored,) in enumerate(database.execute("select cells from records order by rowid")):
            cells = json.loads(stored) | dict(zip(void.COLUMNS, void.marks(history.reasons[i])))
            if i in history.coded_by:
                query = "select cells from records where rowid = ?"
                coded = json.loads(database.execute(query, [history.coded_by[i] + 1]).fetchone()[0])
                cells |= {column: coded[column] for column in official.COLUMNS}
            yield i + 1, [cells.get(column, "") for column in columns]

    reported = void.reported(name, columns, rows())
    return Table(name, columns, reported, format="fhir", results_at=columns.index("void"))


def _entries(source: Source, file: int) -> Iterator[Entry]:
    for number, resource in read_objects(source):
        try:
            entries = list(_bundle_entries(resource, file))
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
            raise row_error(
                source.name, number, "a field is not laid out as in a VRDR death record"
            ) from None
        if not entries:
            logger.warning("%s, row %d: left out, as it holds no death record.", source.name, number)
        yield from entries


def _time(bundle: Resource) -> float | None:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(as_text(bundle.get("timestamp")))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None


def _first(items: Iterable[Resource], kind: str) -> Resource:
    return next((item for item in items if item.get("resourceType") == kind), {})


def _other_event(marks: str) -> str:
    return next((reason for reason, pattern in _OTHER_EVENTS.items() if pattern.search(marks.lower())), "")


def _bundle_entries(bundle: Resource, file: int) -> Iterator[Entry]:
    if bundle.get("resourceType") != "Bundle":
        return
    if bundle.get("type") == "message":
        yield from _message_entries(bundle, file)
    elif record := _record(bundle):
        kind, cells = record
        yield Event(kind, (cells["id"],) if cells["id"] else (), file, _time(bundle), False), cells
    else:
        for inner in resources(bundle):
            yield from _bundle_entries(inner, file)


def _record(bundle: Resource) -> tuple[str, dict[str, str]] | None:
    """The kind and the cells of a document or a bundle of coded content."""
    inner = resources(bundle)
    if bundle.get("type") != "document" and (bundle.get("type") != "collection" or _first(inner, "Bundle")):
        return None
    cells, composition = read_fields(bundle), _first(inner, "Composition")
    types = [as_text(code) for code in codes_of(composition.get("type", {}))]
    profiles = " ".join(map(as_text, bundle.get("meta", {}).get("profile", ())))
    if _DEATH_CERTIFICATE not in types and (other := _other_event(" ".join([profiles, *types]))):
        return other, {"id": cells["id"]}
    if bundle["type"] == "collection":
        if NATIONAL_ID.fullmatch(cells["id"]):
            cells["year"] = cells["year"] or cells["id"][:4]
        is_coded = any(map(cells.get, official.COLUMNS)) or "cause-of-death-coded" in profiles
        return (CODING, cells) if is_coded else None
    if types and _DEATH_CERTIFICATE not in types and not any(map(cells.get, _CAUSES)):
        return void.NO_DEATH, {"id": cells["id"]}
    if composition.get("status") == "entered-in-error":
        return void.IN_ERROR, cells
    is_update = coded_value(extensions(composition, "replacestatus")).startswith("updated")
    return UPDATE if is_update or composition.get("status") == "amended" else SUBMISSION, cells


def _message_entries(message: Resource, file: int) -> Iterator[Entry]:
    inner = resources(message)
    uri = as_text(_first(inner, "MessageHeader").get("eventUri")).lower()
    parameters = {
        each["name"]: next((value for key, value in each.items() if key.startswith("value")), None)
        for each in _first(inner, "Parameters").get("parameter", ())
        if each.get("name") in ("death_year", "event_year", "jurisdiction_id", "cert_no", "block_count")
    }
    year = as_text(parameters.get("death_year", parameters.get("event_year")))
    number = as_text(parameters.get("cert_no"))
    key = number and f"{year}{as_text(parameters.get('jurisdiction_id'))}{number.zfill(6)}"
    action = uri.rpartition("/")[2]
    fixed = _other_event(uri) or next(
        (kind for kind, word in _MESSAGES.items() if re.search(word, action)), ""
    )
    records = [record for each in inner if each.get("resourceType") == "Bundle" and (record := _record(each))]
    for kind, cells in records or ([(void.NO_DEATH, {"id": ""})] if uri else []):
        if kind == SUBMISSION and "update" in action:
            kind = UPDATE
        if key and (not cells["id"] or (kind == CODING and not NATIONAL_ID.fullmatch(cells["id"]))):
            cells["id"] = key
        cells["year"] = cells.get("year") or year
        # A bare certificate number comes again in other years and states.
        own = cells["id"] if not key or NATIONAL_ID.fullmatch(cells["id"]) else ""
        keys = tuple(dict.fromkeys(filter(None, (key, own))))
        yield (
            Event(fixed or kind, keys, file, _time(message), True, int(parameters.get("block_count") or 1)),
            cells,
        )
