import csv
import json
import subprocess
import sys

import pytest
from conftest import ROOT

from spacy_icd10 import Certificate, Coder, code_file, evaluate
from spacy_icd10.analysis.audit import DISAGREEMENT_COLUMNS, disagreement
from spacy_icd10.analysis.evaluation import compare
from spacy_icd10.cli import main
from spacy_icd10.codes.scoring import Tally
from spacy_icd10.coding import Assigned, Coding, Passage
from spacy_icd10.errors import InputError
from spacy_icd10.formats import Coded

# Four hits among six codes given and seven wanted. F17.9 does not count.
PAIRS = [
    (["I21.9", "I10", "F17.9"], ["I21.9", "I10"]),
    (["I21.9", "E11.9"], ["I21.9", "E14.9"]),
    (["S72.0", "W19"], ["S72.0", "W18"]),
    (["I10"], []),
]


def test_values_worked_out_on_paper():
    tally = Tally(PAIRS)
    assert tally.micro() == pytest.approx((400 / 6, 400 / 7, 800 / 13))
    assert tally.external() == (0, 0, 0)
    assert tally.macro().f == pytest.approx((100 + 200 / 3 + 0 + 100 + 0) / 5)
    assert tally.exact() == 25
    assert Tally(PAIRS, level=lambda code: code[0]).micro() == pytest.approx((100, 500 / 6, 1000 / 11))
    assert Tally([]).micro() == (0, 0, 0)


def test_the_report():
    records = [
        Coded(str(n), Certificate([f"text {n}"]), tuple(gold), gold[0]) for n, (gold, _) in enumerate(PAIRS)
    ]
    codings = [
        Coding(
            [Assigned(code, 0.9, "", Passage("line_a", 0, 4, "text"), 1) for code in given],
            given[-1] if given else None,
            0.9 if given else None,
            [] if given else ["no cause found"],
            [],
            [],
        )
        for _, given in PAIRS
    ]
    codings[0] = codings[0]._replace(underlying="I21.9", confidence=0.99)
    report = compare(records, codings, seen={("text 0",), ("text 1",)})
    low, high = report["micro"]["f_interval"]
    assert low < report["micro"]["f"] == 61.54 < high
    assert report["by_depth"]["chapter"]["recall"] == 83.33
    assert (report["unseen"]["certificates"], report["unseen"]["f"]) == (2, 40)
    assert report["calibration_error"] == pytest.approx(0.9 - 4 / 6, abs=1e-4)
    assert {"gold": "W19", "given": "W18", "count": 1} in report["confusions"]
    underlying = report["underlying"]
    assert (underlying["agreement"], underlying["accepted"], underlying["accepted_agreement"]) == (
        25,
        75,
        33.33,
    )
    assert underlying["agreement_by_share"][50] == 50


def test_the_command_prints_tables_and_writes_json(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as stop:
        main(["evaluate", "", "--default", str(ROOT / "corpus/en/dev.csv"), "-o", "scores.json"])
    report = json.loads((tmp_path / "scores.json").read_text())
    assert stop.value.code == 0
    assert report["micro"]["f"] > 85
    assert f"{report['micro']['f']:.2f}" in capsys.readouterr().out


def selected(code, confidence=0.9, review=()):
    return Coding([], code, confidence, list(review), [], [])


def test_agreement_at_each_level():
    pairs = [("I21.9", "I21.9"), ("I21.9", "I21.4"), ("I21.9", "I22.9"), ("I21.9", "C34.9"), ("I64", "I64")]
    codings = [selected(given, review=["low confidence"] * (given == "I64")) for _, given in pairs]
    report = compare([Coded("", Certificate(), (), gold) for gold, _ in pairs], codings, accept_level="113")
    assert set(report) == {"certificates", "underlying"}
    audit = report["underlying"]
    assert (audit["agreement"], audit["agreement_category"], audit["agreement_113_causes"]) == (40, 60, 80)
    assert audit["accepted_agreement_by_level"] == {"code": 25, "category": 50, "113": 75}
    assert (audit["accepted_agreement"], audit["accepted_agreement_at_level"]) == (25, 75)
    heart = {"cause": "Diseases of heart", "gold": 4, "given": 3, "error": -25, "change": -1}
    assert audit["leading_causes"][0] == heart


OFFICIAL = """\
id,line_a,manner,void,gold_underlying
a,Hypertension,natural,,I10X
b,Congestive heart failure,natural,,I50.00
c,Fentanyl toxicity,accident,,X420
d,Lung cancer,natural,,C50.9
e,Pneumonia,natural,,J44.0
f,Lung cancer,natural,1,I64
g,Lung cancer,natural,,
"""


def test_an_audit_of_the_official_underlying_causes(tmp_path, capsys):
    (tmp_path / "official.csv").write_text(OFFICIAL)
    with pytest.raises(SystemExit, match="0"):
        main(["evaluate", str(tmp_path / "official.csv"), "--disagreements", str(tmp_path / "differ.csv")])
    assert "Underlying cause: 60.00 agree" in capsys.readouterr().out
    rows = list(csv.DictReader((tmp_path / "differ.csv").read_text("utf-8-sig").splitlines()))
    assert {(row["id"], row["row"], row["gold_underlying"], row["underlying_cause"]) for row in rows} == {
        ("d", "5", "C50.9", "C34.9"),
        ("e", "6", "J44.0", "J18.9"),
    }
    assert float(rows[0]["confidence"]) >= float(rows[1]["confidence"])


def test_what_an_audit_leaves_out_is_said(tmp_path, nlp, caplog):
    (tmp_path / "official.csv").write_text(OFFICIAL)
    assert evaluate(tmp_path / "official.csv", model=nlp)["certificates"] == 5
    assert "not deaths, are left out: 1." in caplog.text
    assert "no official code, are left out: 1." in caplog.text


def test_the_accept_level_is_the_pipelines(tmp_path, nlp):
    (tmp_path / "official.csv").write_text(OFFICIAL)
    model = Coder(nlp, accept_level="category").nlp
    assert evaluate(tmp_path / "official.csv", model=model)["underlying"]["accept_level"] == "category"


def test_an_ije_file_that_carries_its_codes(tmp_path, nlp):
    def record(number, text, manual, automatic):
        fields = {1: f"2022CT{number:06}0", 189: "F", 200: "1080", 705: manual, 710: automatic, 2542: text}
        line = ""
        for start, value in fields.items():
            line = line.ljust(start - 1) + value
        return line.ljust(5000) + "\n"

    path = tmp_path / "deaths.ije"
    path.write_text(record(1, "Lung cancer", "", "C349") + record(2, "Lung cancer", "C509", "C349"))
    assert evaluate(path, model=nlp)["underlying"]["agreement"] == 50


def test_a_disagreement_has_the_trace():
    coding = selected("J18.9")._replace(rule="SP3", trace=["First step.", "Second step."])
    cells = disagreement(2, Coded("a", Certificate(["Sepsis", "Pneumonia"]), (), "A41.9"), coding)
    row = dict(zip(DISAGREEMENT_COLUMNS, cells, strict=True))
    assert (row["rule"], row["trace"]) == ("SP3", "First step. | Second step.")
    assert row["certificate"] == "Sepsis | Pneumonia"


def test_faults(tmp_path, nlp):
    path = tmp_path / "gold.csv"
    path.write_text("line_a,gold_underlying\nSepsis,\n")
    with pytest.raises(InputError, match="no certificates with codes"):
        evaluate(path, model=nlp)
    with pytest.raises(InputError, match="would overwrite an input"):
        evaluate(path, model=nlp, disagreements=path)
    path.write_text("line_a,gold_codes\nSepsis,A41.9\n")
    with pytest.raises(InputError, match="no column gold_underlying"):
        evaluate(path, model=nlp, disagreements=tmp_path / "differ.csv")
    assert not (tmp_path / "differ.csv").exists()


def test_it_agrees_with_the_reference_scorer(shared_data, nlp, tmp_path):
    gold, coded = shared_data / "minnesota/dev.csv", tmp_path / "coded.csv"
    code_file(gold, coded, model=nlp)
    scorer = shared_data.parent / "tools/score.py"
    theirs = json.loads(subprocess.check_output([sys.executable, scorer, gold, coded]))["official"]
    ours = evaluate(gold, model=nlp)
    assert (ours["micro"]["f"], ours["macro"]["f"], ours["external"]["f"], ours["exact"]) == tuple(
        theirs[name] for name in ("f", "macro_f", "external_f", "exact")
    )
    assert ours["underlying"]["accepted_agreement"] == theirs["accepted_agreement"]
    assert ours["micro"]["f"] == pytest.approx(nlp.meta["evaluation"]["micro"]["f"], abs=0.02), (
        "the model card is out of date"
    )
