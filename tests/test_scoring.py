import json
import subprocess
import sys

import pytest
from conftest import ROOT

from spacy_icd10 import Certificate, code_file, evaluate
from spacy_icd10.analysis.evaluation import compare
from spacy_icd10.cli import main
from spacy_icd10.codes.scoring import Tally
from spacy_icd10.coding import Assigned, Coding, Passage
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


def test_it_agrees_with_the_reference_scorer(shared_data, nlp, tmp_path):
    gold, coded = shared_data / "minnesota/dev.csv", tmp_path / "coded.csv"
    code_file(gold, coded, model=nlp)
    scorer = shared_data.parent / "tools/score.py"
    theirs = json.loads(subprocess.check_output([sys.executable, scorer, gold, coded]))
    ours = evaluate(gold, model=nlp)
    assert (ours["micro"]["f"], ours["macro"]["f"], ours["external"]["f"], ours["exact"]) == tuple(
        theirs[name] for name in ("f", "macro_f", "external_f", "exact")
    )
    assert ours["underlying"]["accepted_agreement"] == theirs["accepted_agreement"]
    assert ours["micro"]["f"] == pytest.approx(nlp.meta["evaluation"]["micro"]["f"], abs=0.02), (
        "the model card is out of date"
    )
