"""IJE, TRX and FHIR: which records count, the facts and official codes in them, and IJE's own bytes."""

import json

import pytest

from spacy_icd10.certificate import Facts, Form
from spacy_icd10.formats import open_records

from .samples import NAME, bundle, fhir_document, ije_record, records, saved

ALIAS, UPDATE = {138: "1"}, {2541: "1"}
CODES = {705: "W19  ", 710: "J189 ", 715: "11A419  21J189  22W19  &61I10   ", 876: "W19  A419 I10  J189 "}
GOLD = {
    "gold_codes": "W19 A41.9 I10 J18.9",
    "gold_underlying": "W19",
    "gold_line_codes": "A41.9/J18.9 W19*I10",
}


def written(record, fields):
    for start, text in fields.items():
        record = record[: start - 1] + text + record[start - 1 + len(text) :]
    return record


def ije(number=1, fields=None, **options):
    return written(ije_record(number, **options), fields or {})


def rows(path):
    with open_records(path) as found:
        return [dict(zip(found.table.columns, record.cells)) for record in found]


def reasons(path):
    with open_records(path) as found:
        marks = [(record.cells[found.roles["void"]], found.void_reason(record)) for record in found]
    assert all(mark == ("1" if reason else "") for mark, reason in marks)
    return [reason for _, reason in marks]


def delivery(length):
    return written(f"2024MN0000010{'':12}1430F0704 {NAME}".ljust(length), {2542: NAME})


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([ije(1), ije(2), ije(1, UPDATE), ije(1, {2541: "2"})], ["replaced", "", "replaced", ""]),
        ([ije(1, UPDATE), ije(1)], ["", "replaced"]),
        ([ije(1), ije(1, ALIAS), ije(1, ALIAS | UPDATE)], ["", "alias", "alias"]),
        ([ije(1), ije(2), ije(1, void="1")], ["voided", "", "void"]),
        ([ije(1, UPDATE), ije(1, void="1"), ije(1)], ["voided", "void", ""]),
        ([ije(1), ije(1, {5: "WI"} | UPDATE)], ["", ""]),
        ([ije(1), delivery(4000), delivery(6000)], ["", "birth", "fetal death"]),
    ],
    ids=range(7),
)
def test_ije_histories(tmp_path, lines, expected):
    assert reasons(path := saved(tmp_path, "deaths.ije", "\n".join(lines))) == expected
    assert NAME not in str(rows(path))


def test_ije_facts(tmp_path):
    lines = [ije(1, {237: "0301", 978: "P3 03012022", 2409: "PE"}), ije(2, {1: "0000", 981: "9" * 8})]
    first, second = (
        Form(each.certificate.to_text()) for each in records(saved(tmp_path, "a.ije", "\n".join(lines)))
    )
    assert first.facts[3:8] == (2024, "within 42 days", True, "pedestrian", 731 / 365.25)
    assert (second.year, second.facts.years_since_injury, second.unreadable) == (None, None, ())


def test_ije_official_codes(tmp_path):
    first, second, third = rows(
        saved(tmp_path, "a.ije", "\n".join([ije(1, CODES), ije(2, {710: "I10"}), ije(3)]))
    )
    assert first.items() >= (GOLD | {"line_a": "Sepsis"}).items()
    assert (second["gold_underlying"], third["gold_underlying"]) == ("I10", "")
    assert "gold_codes" not in rows(saved(tmp_path, "b.ije", ije()))[0]


@pytest.mark.parametrize("name", ["coded.trx", "coded.txt"])
def test_trx(tmp_path, name):
    fields = {1: "2024MN000001", 22: "03012024", 42: "A", 319: "Y2"}
    record = written(" " * 500, fields | {start - 659: text for start, text in CODES.items()})
    path = saved(tmp_path, name, f"{record}\r\n{record.rstrip()}\r\n")
    assert [row.items() >= GOLD.items() for row in rows(path)] == [True, True]
    assert records(path)[0].certificate.to_text() == (
        "A41.9\nJ18.9 W19\nPart II: I10\nManner: A\nYear: 2024\nPregnancy: 2\nTobacco: Y"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_ije_keeps_every_byte_but_those_filled(tmp_path, encoding):
    def content(fields):
        lines = [ije(1, fields).replace(NAME, "Zébédiah"), "", ije(2, fields).rstrip(), ije(3, fields)]
        if "8" in encoding:  # padded to 5,000 bytes
            lines.append(ije(4, fields).replace(NAME, "Zébédi"))
        return ("\r\n".join(lines) + "\n\n\x1a").encode(encoding)

    found = records(saved(tmp_path, "deaths.ije", content({})))
    assert b"".join(record.original.filled({}) for record in found) == content({})
    assert b"".join(record.original.filled(CODES) for record in found) == content(CODES)
    assert found[-1].original.field(2542, 120) == "Sepsis"
    assert NAME not in str(found) + repr(found[-1].original)


def message(action, number=1, *inner, time=None, **more):
    values = {"death_year": 2024, "jurisdiction_id": "MN", "cert_no": number, **more}
    header = {"resourceType": "MessageHeader", "eventUri": f"http://nchs.cdc.gov/{action}"}
    parameters = {
        "resourceType": "Parameters",
        "parameter": [{"name": k, "valueString": v} for k, v in values.items()],
    }
    return bundle("message", header, parameters, *inner) | {"timestamp": time}


def submission(number=1, action="vrdr_submission", time=None):
    return message(action, number, fhir_document(f"2024MN{number:06}"), time=time)


def observation(loinc, code=None, **fields):
    value = {"valueCodeableConcept": {"coding": [{"code": code}]}} if code else {}
    return {"resourceType": "Observation", "code": {"coding": [{"code": loinc}]}, **value, **fields}


def coded_content():
    def at(**numbers):
        return {"component": [observation(name, valueInteger=number) for name, number in numbers.items()]}

    entities = [(6, 1, "I10"), (2, 2, "W19"), (2, 1, "J18.9"), (1, 1, "A41.9")]
    return bundle(
        "collection",
        observation("80358-5", "J18.9"),
        observation("80359-3", "W19"),
        *(
            observation("80356-9", code, **at(lineNumber=line, position=place))
            for line, place, code in entities
        ),
        *(
            observation("80357-7", code, **at(position=i))
            for i, code in enumerate(GOLD["gold_codes"].split(), 1)
        ),
    ) | {"identifier": {"value": "2024MN000001"}}


def report(loinc):
    composition = {"resourceType": "Composition", "type": {"coding": [{"code": loinc}]}}
    return bundle("document", composition, {"resourceType": "Patient", "gender": "male"})


def fhir(tmp_path, *bundles):
    return saved(tmp_path, "deaths.ndjson", "\n".join(map(json.dumps, bundles)))


VOID, UPDATED = "vrdr_submission_void", "vrdr_submission_update"


@pytest.mark.parametrize(
    ("bundles", "expected"),
    [
        ([submission(1), submission(2), submission(1, UPDATED)], ["replaced", "", ""]),
        ([submission(1, UPDATED), fhir_document()], ["", "replaced"]),
        ([submission(1), submission(1)], ["replaced", ""]),
        ([submission(1), message(VOID), submission(1)], ["voided", "void", ""]),
        (
            [*map(submission, (1, 2, 3, 4)), message(VOID, 2, block_count=2)],
            ["", "voided", "voided", "", "void"],
        ),
        ([submission(1), submission(9), message(VOID, 2, block_count=10**9)], ["", "voided", "void"]),
        ([submission(1), message("vrdr_alias", alias_decedent_first_name=NAME)], ["", "alias"]),
        ([report("92011-6"), message("fd_submission", 1, report("92010-8"))], ["birth", "fetal death"]),
        ([submission(1), message("bfdr_submission_void")], ["", "birth"]),
        ([report("34133-9"), message("vrdr_acknowledgement")], ["not a death record"] * 2),
    ],
    ids=range(10),
)
def test_fhir_histories(tmp_path, bundles, expected):
    assert reasons(path := fhir(tmp_path, *bundles)) == expected
    assert NAME not in str(rows(path))


def test_in_a_folder_times_count_before_names(tmp_path):
    bundles = [
        submission(1, UPDATED, "2024-03-02T00:00:00Z"),
        submission(1, UPDATED, "2024-03-01T00:00:00Z"),
        message(VOID, 2, time="2024-03-02T00:00:00Z"),
        submission(2, time="2024-03-01T00:00:00Z"),
    ]
    for number, each in enumerate(bundles):
        saved(tmp_path, f"{number}.json", json.dumps(each))
    assert reasons(tmp_path) == ["", "replaced", "void", "voided"]


def test_fhir_facts_and_withdrawn_observations(tmp_path):
    injury = {
        "effectiveDateTime": "2022-03-01T13:00:00-05:00",
        "component": [observation("69451-3", "236320001")],
    }
    document = bundle(
        "document",
        observation("69453-9", valueCodeableConcept={"text": "Gout"}, status="entered-in-error"),
        observation("69453-9", valueCodeableConcept={"text": "Sepsis"}),
        observation("30525-0", valueQuantity={"value": 31, "code": "a"}),
        observation("81956-5", valueDateTime="2024-03-01T01:00:00Z"),
        observation("69442-2", "2"),
        observation("69443-0", "373067005"),
        observation("11374-6", **injury),
    )
    unknown = [
        bundle("document", observation("39016-1", valueQuantity=age), observation("69449-7", "UNK"))
        for age in ({"value": 999, "code": "a"}, {"value": 5, "code": "UNK"})
    ]
    form, *others = (Form(each.certificate.to_text()) for each in records(fhir(tmp_path, document, *unknown)))
    assert form.lines == [(0, 0, "Sepsis")]
    assert form.facts == Facts(31, None, None, 2024, "pregnant", False, "driver", 731 / 365.25)
    assert [(each.facts, each.unreadable) for each in others] == [(Facts(), ())] * 2


def test_fhir_coded_content_alone_and_beside_its_death(tmp_path):
    (alone,) = rows(fhir(tmp_path, coded_content()))
    assert alone.items() >= (GOLD | {"line_b": "J18.9 W19", "year": "2024", "void": ""}).items()
    coding, death = rows(
        fhir(tmp_path, message("vrdr_causeofdeath_coding", 1, coded_content()), submission(1))
    )
    assert death.items() >= (GOLD | {"line_a": "Sepsis", "void": ""}).items()
    assert coding["void_reason"] == "codes of another row"


def test_public_messages(shared_data):
    assert reasons(shared_data / "formats" / "fhir_messages") == [
        "birth",
        "fetal death",
        "",
        "alias",
        "voided",
        "void",
    ]
