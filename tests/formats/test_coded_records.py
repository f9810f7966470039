"""IJE, TRX and FHIR with their codes: first from given results, then through the command and back."""

import io
import json
from uuid import UUID

import pytest
from fhir.resources.R4B.bundle import Bundle

from spacy_icd10 import code_file
from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.errors import InputError
from spacy_icd10.formats import open_records, read_coded
from spacy_icd10.formats.results import Decision, Result
from spacy_icd10.formats.writers.fhir import write_fhir
from spacy_icd10.formats.writers.nchs import write_ije, write_trx

from .samples import FHIR, NAME, SSN, ije_record, saved

FALL = Result("A41.9 S72.0 W19 I10", "W19", 0.99, (), (), "A41.9//S72.0 W19*I10", "SP3", (), "")
ENTITY_AXIS = "11A419  31S720  32W19  &61I10   ".ljust(160)
RECORD_AXIS = "W19  A419 I10  S720 ".ljust(100)
TABLE = "id,cause\n2024MN000001,Fall\n"


@pytest.fixture
def written(tmp_path):
    def written(write, content, result=FALL, decision=None):
        with open_records(saved(tmp_path, "deaths", content)) as records:
            write(file := io.BytesIO(), records, ((record, result, decision) for record in records))
        return file.getvalue()

    return written


def with_field(record, start, text):
    return record[: start - 1] + text + record[start - 1 + len(text) :]


def filled(record):
    return with_field(with_field(record, 703, "0"), 710, f"W19  {ENTITY_AXIS} {RECORD_AXIS}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_ije_changes_only_its_coded_fields(written, encoding, end):
    first, second = with_field(ije_record(1), 78, "Muñoz"), ije_record(2).rstrip()
    void = "2024MN0000031".ljust(5000)
    before, after = (end.join([each(first), "", void, each(second)]) for each in (str, filled))
    assert written(write_ije, before.encode(encoding)) == after.encode(encoding)


def test_ije_replaces_earlier_automatic_codes(written):
    earlier = with_field(ije_record(), 710, "I219 " + "11I219  " * 20 + " " + "I219 " * 20)
    assert written(write_ije, earlier).decode() == filled(ije_record())


@pytest.mark.parametrize(
    ("review", "decision", "earlier", "fields"),
    [
        (["words left uncoded: x", "low confidence"], None, "", "1      W19  "),
        (["low confidence"], None, "", "2      W19  "),
        (["unreadable value: age", "low confidence"], None, "", "3      W19  "),
        ([], Decision("corrected", "A41.9"), "", "4 W19  A419 "),
        ([], Decision("accepted", "W19"), "", "4 W19  W19  "),
        ([], None, "  X59", "0 X59  W19  "),
        (["low confidence"], None, "4 X59", "4 X59  W19  "),
        ([], Decision("corrected", "A41.9"), "  X59", "4 X59  A419 "),
    ],
)
def test_reject_codes_and_the_manual_cause(written, caplog, review, decision, earlier, fields):
    given = with_field(ije_record(), 703, earlier), FALL._replace(review=review), decision
    assert written(write_ije, *given).decode()[702:714] == fields
    assert written(write_trx, *given).decode()[43:55] == fields
    assert ("row 1: MAN_UC already holds" in caplog.text) == bool(earlier and decision)


def test_trx_from_ije(written):
    record = with_field(with_field(ije_record(), 673, "20240315"), 976, "YNP2")
    fields = {1: "2024MN000001", 22: "03152024", 42: "A 0", 51: "W19", 56: ENTITY_AXIS, 217: RECORD_AXIS}
    expected = " " * 500
    for start, text in (fields | {317: "YNP2"}).items():
        expected = with_field(expected, start, text)
    assert written(write_trx, record).decode() == expected + "\n"


def test_trx_from_a_table(written):
    table = "id,year,state,manner,tobacco,pregnancy,cause\n123,2024,mn,Accident,no,within 42 days,Fall\n"
    line = written(write_trx, table).decode()
    assert (line[:41].rstrip(), line[41], line[318:320], len(line)) == ("2024MN000123", "A", "N3", 501)


def observations(bundle):
    return [
        (
            resource["code"]["coding"][0]["code"],
            resource["valueCodeableConcept"]["coding"][0]["code"],
            *[part.get("valueInteger", part.get("valueBoolean")) for part in resource.get("component", [])],
        )
        for resource in (entry["resource"] for entry in bundle["entry"])
        if resource["resourceType"] == "Observation"
    ]


def test_fhir(written):
    line = written(write_fhir, TABLE, decision=Decision("corrected", "A41.9"))
    parsed, bundle = Bundle.model_validate_json(line), json.loads(line)
    assert (parsed.type, parsed.identifier.value) == ("collection", "2024MN000001")
    assert observations(bundle) == [
        ("80358-5", "A41.9"),
        ("80359-3", "W19"),
        ("80357-7", "W19", 1),
        ("80357-7", "A41.9", 2),
        ("80357-7", "I10", 3),
        ("80357-7", "S72.0", 4),
        ("80356-9", "A41.9", 1, 1, False),
        ("80356-9", "S72.0", 3, 1, False),
        ("80356-9", "W19", 3, 2, True),
        ("80356-9", "I10", 6, 1, False),
    ]
    (reject,) = parsed.entry[-1].resource.parameter
    assert (reject.name, reject.valueCodeableConcept.coding[0].code) == ("acmeSystemReject", "4")
    assert len({entry.fullUrl for entry in parsed.entry}) == len(parsed.entry)
    assert all(UUID(entry.fullUrl).urn == entry.fullUrl for entry in parsed.entry)


def facts_of(value, path=""):
    """Each path in some JSON, with its value if that is an address."""
    if isinstance(value, dict):
        return set().union(*(facts_of(child, f"{path}.{key}") for key, child in value.items()))
    if isinstance(value, list):
        return set().union(*(facts_of(child, path) for child in value))
    return {(path, value if str(value).startswith("http") and "fullUrl" not in path else None)}


def test_fhir_says_nothing_that_the_published_example_does_not(written, shared_data):
    example = shared_data / "formats/fhir_stu3/Bundle-CauseOfDeathCodedContentBundle-Example1.json"
    bundle = json.loads(written(write_fhir, TABLE, decision=Decision("corrected", "A41.9")))
    profile = "http://hl7.org/fhir/us/vrdr/StructureDefinition/vrdr-cause-of-death-coded-content-bundle"
    # The example still has the profile's earlier name.
    assert facts_of(bundle) - facts_of(json.loads(example.read_bytes())) == {(".meta.profile", profile)}


def test_more_codes_than_a_record_holds(written, caplog):
    codes = " ".join(f"C{number}" for number in range(10, 33))
    result = FALL._replace(codes=codes, underlying="C32", line_codes=f"C10/////C11*{codes[8:]}")
    line = written(write_trx, TABLE, result).decode()
    assert (line[43], line[55:79], line[207:226]) == ("3", "11C10   51C11   61C12   ", "69C29    C32  C10  ")
    assert len(line) == 501 and "row 2: more than 20 codes" in caplog.text
    assert len(observations(json.loads(written(write_fhir, TABLE, result)))) == 41


@pytest.mark.parametrize("write", [write_trx, write_fhir])
@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,cause\n123,Fall", "needs an id such as 2024MN000123"),
        ("id,year,state,cause\n1234567,2024,MN,Fall", "does not fit"),
        ('id,year,state,cause\n"1""2",2024,MN,Fall', "does not fit"),
        ("id,year,state,cause\n123,2024,Minnesota,Fall", "does not fit"),
    ],
)
def test_an_id_that_does_not_fit(written, write, table, message):
    with pytest.raises(InputError, match=f"row 2: .*{message}"):
        written(write, table)


@pytest.mark.parametrize("write", [write_trx, write_fhir])
def test_a_void_record_is_not_handed_on_as_a_death(written, caplog, write):
    (line,) = written(write, f"{ije_record(1, void='1')}\n{ije_record(2)}\n").splitlines()
    assert b"2024MN000002" in line and "row 1: void" in caplog.text


def test_ije_needs_an_ije_input(written):
    with pytest.raises(InputError, match="Use --to trx or --to fhir"):
        written(write_ije, TABLE)


@pytest.mark.parametrize(
    ("content", "kind"),
    [(ije_record(), "ije"), (ije_record(), "trx"), (ije_record(), "fhir"), (FHIR, "trx"), (FHIR, "fhir")],
    ids=["ije", "ije to trx", "ije to fhir", "fhir to trx", "fhir"],
)
def test_a_coders_decision_reads_back(tmp_path, content, kind):
    decisions = (
        "row,id,line_a,line_b,part2,injury,gold_codes,gold_underlying,decision\n"
        "1,2024MN000001,Sepsis,Pneumonia,Hypertension,Fell at home,A41.9 J15.9 I10,J15.9,corrected\n"
    )
    output = tmp_path / f"coded.{kind}"
    summary = code_file(
        saved(tmp_path, "deaths", content), output, corrections=saved(tmp_path, "d.csv", decisions)
    )
    (coded,) = read_coded(output, get_code_set("us"))
    assert (coded.id, coded.codes, coded.underlying) == ("2024MN000001", ("J15.9", "A41.9", "I10"), "J15.9")
    assert summary == (1, 0)
    assert (NAME in output.read_text(), SSN in output.read_text()) == (kind == "ije", kind == "ije")


def test_published_ije_files_keep_their_other_bytes(shared_data, tmp_path):
    for path in [*(shared_data / "formats/ije").glob("*.ije"), *(shared_data / "formats/ije").glob("*.MOR")]:
        code_file(path, tmp_path / "coded.ije")
        before, after = path.read_bytes(), (tmp_path / "coded.ije").read_bytes()
        assert (before[:702], before[703:709], before[975:]) == (after[:702], after[703:709], after[975:])
        assert after[702:703].isdigit()
