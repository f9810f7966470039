"""Small files of invented people, in each layout."""

import json

from spacy_icd10.formats import open_records

NAME, SSN = "Zebediah", "987654321"


def records(path, **options):
    with open_records(path, **options) as found:
        return list(found)


def texts(path, **options):
    return [(record.id, record.certificate.to_text()) for record in records(path, **options)]


def saved(folder, name, content, encoding="utf-8"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def ije_record(number=1, age="1071", void="0", line_a="Sepsis"):
    fields = {
        1: f"2024MN{number:06}{void}",
        27: NAME,
        189: "F",
        191: SSN,
        200: age,
        701: "A",
        2159: "Fell at home",
        2542: line_a,
        2662: "2 days",
        2682: "Pneumonia",
        3102: "Hypertension",
        3342: NAME,
    }
    record = [" "] * 5000
    for start, text in fields.items():
        record[start - 1 : start - 1 + len(text)] = text
    return "".join(record)


def fhir_document(identifier="2024MN000001"):
    def concept(code):
        return {"coding": [{"code": code}]}

    def observation(code, **fields):
        return {"resourceType": "Observation", "code": concept(code), **fields}

    def line(number, text, *parts):
        parts = [{"code": concept("lineNumber"), "valueInteger": number}, *parts]
        return observation("69453-9", valueCodeableConcept={"text": text}, component=parts)

    year = {
        "url": "http://x/PartialDateTime",
        "extension": [{"url": "x/Date-Year", "valueUnsignedInt": 2024}],
    }
    resources = [
        {
            "resourceType": "Patient",
            "name": [{"given": [NAME]}],
            "identifier": [{"value": SSN}],
            "extension": [{"url": "http://x/NVSS-SexAtDeath", "valueCodeableConcept": concept("F")}],
        },
        line(2, "Pneumonia"),
        line(1, "Sepsis", {"code": concept("69440-6"), "valueString": "2 days"}),
        observation("69441-4", valueCodeableConcept={"text": "Hypertension"}),
        observation("39016-1", valueQuantity={"value": 71, "code": "a"}),
        observation("81956-5", _valueDateTime={"extension": [year]}),
        observation("69449-7", valueCodeableConcept=concept("7878000")),
        observation("11374-6", valueString="Fell at home"),
    ]
    return bundle("document", *resources) | {"identifier": {"value": identifier}}


def bundle(kind, *resources):
    return {"resourceType": "Bundle", "type": kind, "entry": [{"resource": each} for each in resources]}


FHIR = json.dumps(fhir_document(), indent=1)

ALIGNED = """\
DocID;YearCoded;Gender;Age;LocationOfDeath;LineID;RawText;IntType;IntValue;CauseRank;StandardText;ICD10
007;2012;2;85;1;1;sepsis; pneumonia;3;2;1-1;sepsis;A4190
007;2012;2;85;1;1;sepsis; pneumonia;3;2;1-2;pneumonia;J189
8;2012;1;60;1;1;"lung cancer; ""oat"" cell";NULL;NULL;1-1;lung cancer;C349
007;2012;2;85;1;5;hypertension;NULL;NULL;6-1;hypertension;I10
8;2012;1;60;1;2;"see file;NULL;NULL;NULL;NULL;NULL
"""
RAW = """\
DocID;YearCoded;LineID;RawText;IntType;IntValue
1;2012;1;sepsis;3;2
1;2012;6;hypertension;NULL;NULL
1;2013;1;lung cancer;NULL;NULL
"""
