"""IJE, FHIR and CLEF."""

import json
import random

import pytest

from spacy_icd10.certificate import Form
from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.errors import InputError
from spacy_icd10.formats import clef

from .samples import ALIGNED, FHIR, NAME, RAW, SSN, bundle, fhir_document, ije_record, records, saved, texts

US = get_code_set("us")
TEXT = (
    "Sepsis\nPneumonia\nPart II: Hypertension\nInterval a: 2 days\nInjury: Fell at home\n"
    "Age: 71\nSex: F\nManner: {}\nYear: 2024"
)


@pytest.mark.parametrize("name", ["deaths.ije", "deaths.MOR", "deaths.txt", "deaths.csv"])
def test_ije_under_any_name(tmp_path, name):
    path = saved(tmp_path, name, f"{ije_record(1)}\r\n\r\n{ije_record(2).rstrip()}\r\n\x1a")
    assert texts(path) == [("2024MN000001", TEXT.format("A")), ("2024MN000002", TEXT.format("A"))]


def test_ije_ages(tmp_path):
    lines = [ije_record(age="2003"), ije_record(age="9999"), ije_record(age="6045")]
    found = records(saved(tmp_path, "deaths.ije", "\n".join(lines)))
    assert [each.certificate.age for each in found] == ["3 months", None, "45 minutes"]


@pytest.mark.parametrize("accented", ["Zébédiah", "Zébédi"], ids=["by characters", "by bytes"])
def test_ije_padding(tmp_path, accented):
    path = saved(tmp_path, "deaths.ije", ije_record().replace(NAME, accented))
    assert texts(path) == [("2024MN000001", TEXT.format("A"))]


@pytest.mark.parametrize("at", [50, 1000])
@pytest.mark.parametrize("shift", [-9, 9])
def test_a_shifted_ije_record_is_refused(tmp_path, at, shift):
    shifted = ije_record(2)[:at] + ije_record(2)[at + shift :]
    with pytest.raises(InputError, match="row 2: not an IJE mortality record"):
        records(saved(tmp_path, "deaths.ije", f"{ije_record()}\n{shifted}"))


def test_fhir_as_a_document_a_message_lines_and_a_folder(tmp_path):
    first, second = fhir_document("1"), fhir_document("2")
    saved(tmp_path, "a.json", json.dumps(first, indent=2))
    saved(tmp_path, "b.ndjson", json.dumps(first) + "\n" + json.dumps(second))
    saved(tmp_path, "c.json", json.dumps(bundle("message", {"resourceType": "MessageHeader"}, second)))
    saved(tmp_path, "d.json", json.dumps(bundle("message")))
    saved(tmp_path, "notes.txt", "not a record")
    assert texts(tmp_path / "a.json") == [("1", TEXT.format("accident"))]
    assert texts(tmp_path) == [(number, TEXT.format("accident")) for number in "1122"]
    with pytest.raises(InputError, match="no FHIR death record"):
        records(tmp_path / "d.json")


def test_public_samples(shared_data):
    folder = shared_data / "formats"
    paths = [folder / "fhir_stu2", folder / "fhir_stu3", *folder.glob("ije/*.MOR"), *folder.glob("ije/*.ije")]
    forms = [Form(text) for path in paths for _, text in texts(path)]
    assert len(forms) == 15
    assert all(form.year and not form.unreadable for form in forms)
    assert sum(bool(form.age) for form in forms) == 11  # the others are coded content
    assert sum(bool(form.lines) for form in forms) == 14


def test_clef_aligned(tmp_path):
    path = saved(tmp_path, "AlignedCauses.csv", ALIGNED)
    lines = list(clef.read_aligned(path, US, by_line=True))
    assert [(each.id, each.certificate.part1, each.codes) for each in lines] == [
        ("007:1", ("sepsis; pneumonia",), ("A41.9", "J18.9")),
        ("8:1", ('lung cancer; "oat" cell',), ("C34.9",)),
        ("007:5", ("hypertension",), ("I10",)),
        ("8:2", ('"see file',), ()),
    ]
    first, second = clef.read_aligned(path, US, by_line=False)
    assert (first.id, first.codes, second.codes) == ("007", ("A41.9", "J18.9", "I10"), ("C34.9",))
    details = "Interval a: 2 days\nAge: 85\nSex: 2\nYear: 2012"
    assert first.certificate.to_text() == f"sepsis; pneumonia\nPart II: hypertension\n{details}"
    assert lines[0].certificate.to_text() == f"sepsis; pneumonia\n{details}"


def test_clef_saved_by_a_spreadsheet(tmp_path):
    expected = texts(saved(tmp_path, "raw.csv", RAW))
    for content in ["sep=;\n" + RAW, RAW.replace(";", ","), RAW.replace("lung cancer", '"lung\ncancer"')]:
        assert texts(saved(tmp_path, "raw.csv", content)) == expected


def test_clef_raw(tmp_path):
    gold = "DocID;YearCoded;LineID;Rank;StandardText;ICD10\n"
    gold += "1;2012;1;1;a;b;A419\n1;2012;6;1;c;I10\n1;2013;1;1;d;C349"
    ident = "DocID;YearCoded;Gender;PrimCauseCode;Age;LocationOfDeath\n1;2012;1;A419;70;2\n"
    paths = [saved(tmp_path, f"{i}.csv", content) for i, content in enumerate([RAW, gold, ident])]
    assert [(*each[2:], each.certificate.age) for each in clef.read_raw(*paths, code_set=US)] == [
        (("A41.9", "I10"), "A41.9", "70"),
        (("C34.9",), None, None),
    ]
    lines = clef.read_raw(*paths, code_set=US, by_line=True)
    assert [(each.id, *each.codes) for each in lines] == [("1:1", "A41.9"), ("1:6", "I10"), ("1:1", "C34.9")]


def test_clef_dictionary(tmp_path):
    content = 'DiagnosisText;Icd1;IcdC\nsepsis;A419;\nbroken\n"a; b";I4890;;;\nno code;NULL\n;I10\n'
    assert list(clef.read_dictionary(saved(tmp_path, "d.csv", content))) == [
        ("sepsis", "A41.9"),
        ("a; b", "I48.90"),
    ]


def mutations(content, count):
    choice = random.Random(0)
    for _ in range(count):
        data = bytearray(content)
        for _ in range(choice.randint(1, 3)):
            start = choice.choice([i for i, byte in enumerate(data) if byte != 32] or [0])
            insert = choice.choice([b"", b"\n", b'"', b";", b"0", b"\xe9", b"\0", b"x", b" "])
            data[start : start + choice.choice([0, 1, 1, 9, 10_000])] = insert
        yield bytes(data)


def json_mutations(count):
    choice = random.Random(0)
    for _ in range(count):
        node = document = fhir_document()
        while True:
            key = choice.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not isinstance(node[key], dict | list) or choice.random() < 0.15:
                break
            node = node[key]
        node[key] = choice.choice([None, 7, -1, 1e400, "x", [], {}, [None], {"url": 1}, True])
        yield json.dumps(document)


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("deaths.ije", lambda: mutations(f"{ije_record(1)}\n{ije_record(2)}\n".encode(), 200)),
        ("deaths.txt", lambda: mutations(f"{ije_record(1)}\n".encode(), 200)),
        ("deaths.json", lambda: mutations(FHIR.encode(), 100)),
        ("fields.json", lambda: json_mutations(400)),
        ("aligned.csv", lambda: mutations(ALIGNED.encode(), 200)),
        ("raw.csv", lambda: mutations(RAW.encode(), 200)),
    ],
)
def test_a_mutated_file_is_read_or_refused_and_gives_no_name_away(tmp_path, name, files):
    refused = set()
    for content in files():
        try:
            shown = str(records(saved(tmp_path, name, content)))
            refused.add(False)
        except InputError as error:
            shown = str(error)
            assert name in shown
            refused.add(True)
        assert NAME not in shown and SSN not in shown
    assert refused == {False, True}
