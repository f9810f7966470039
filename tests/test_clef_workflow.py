"""The `clef` workflow, on invented files in the corpora's layouts."""

import json
import subprocess
import sys
from itertools import permutations
from pathlib import Path
from shutil import copy, copytree

import pytest

from experiments.clef_folder import find_datasets
from spacy_icd10.errors import InputError

ROOT = Path(__file__).parents[1]

ALIGNED = "DocID;YearCoded;Gender;Age;LocationOfDeath;LineID;RawText;IntType;IntValue"
RAW = "DocID;YearCoded;LineID;RawText;IntType;IntValue"
GOLD = "DocID;YearCoded;LineID;Rank;StandardText;ICD10"
IDENT = "DocID;YearCoded;Gender;PrimCauseCode;Age;LocationOfDeath"

# French files leave a semicolon in the text unquoted, and American ones quote it.
FRENCH = {
    "arrêt cardiaque": ["I469"],
    "œdème du poumon; infarctus": ["J81", "I219"],
    "cancer de l'œsophage": ["C159"],
    "chute": ["W19"],
    "voir dossier": [],
}
ENGLISH = {
    "CARDIAC ARREST": ["I469"],
    '"SEPSIS; PNEUMONIA"': ["A419", "J189"],
    "ALZHEIMER'S DISEASE": ["G309"],
    "FALL": ["W19"],
    "SEE FILE": [],
}
FRENCH_TERMS = """DiagnosisText;Icd1;IcdC;Icd2
arrêt cardiaque;I469;NULL;NULL
oedème poumon;J81;;
infarctus;I2199;;;;;;;
ligne cassée
cancer oesophage;C159
chute;W19
"""
ENGLISH_TERMS = """DiagnosisText;Icd1;IcdC;Icd2
cardiac arrest;I469;NULL;NULL
sepsis;A4190;;
"pneumonia";J189
broken;row;here
alzheimer disease;G309
fall;W19
"""


def write(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\r\n".join([header, *rows]) + "\r\n", "utf-8", newline="")


def lines_of(causes, count, part2):
    triples = list(permutations(causes, 3))
    for number in range(1, count + 1):
        for line, text in zip((1, 2, part2), triples[7 * number % len(triples)]):
            yield number, line, text, causes[text]


def write_aligned(path, count, year, labelled=True):
    rows = []
    for number, line, text, codes in lines_of(FRENCH, count, 5):
        start = f"{number};{year};2;85;1;{line};{text};NULL;NULL"
        gold = [f"{start};{line}-{rank};terme;{code}" for rank, code in enumerate(codes, 1)]
        rows += (gold or [f"{start};NULL;NULL;NULL"]) if labelled else [start]
    write(path, ALIGNED + ";CauseRank;StandardText;ICD10" * labelled, rows)


def write_raw(folder, name, count, labelled=True):
    causes, part2 = (ENGLISH, 6) if name.startswith("EN") else (FRENCH, 5)
    lines = list(lines_of(causes, count, part2))
    write(folder / f"CausesBrutes_{name}.csv", RAW, (f"{n};2015;{i};{text};3;2" for n, i, text, _ in lines))
    write(folder / f"Ident_{name}.csv", IDENT, (f"{n};2015;1;I469;70;1" for n in range(1, count + 1)))
    if labelled:
        gold = (f"{n};2015;{i};1;;{code}" for n, i, _, codes in lines for code in codes)
        write(folder / f"CausesCalculees_{name}.csv", GOLD, gold)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    root = tmp_path_factory.mktemp("corpus")
    french, english = root / "training_FR", root / "training_EN"
    write_aligned(french / "aligned" / "AlignedCauses_2006-2012full.csv", 30, 2012)
    write_aligned(french / "aligned" / "AlignedCauses_2013full.csv", 5, 2013)
    write_aligned(root / "test_FR" / "AlignedCauses_2014test.csv", 4, 2014, labelled=False)
    write_raw(french / "raw" / "train", "FR_training", 30)
    write_raw(french / "raw" / "dev", "FR_dev", 5)
    write_raw(english / "corpus", "EN_training", 40)
    write_raw(root / "test_EN", "EN_test", 4)
    (french / "Dictionnaire2015.csv").write_text(FRENCH_TERMS, "utf-8")
    (english / "AmericanDictionary.csv").write_text(ENGLISH_TERMS, "utf-8")
    return root


@pytest.fixture(scope="module")
def output(corpus, tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    copy(ROOT / "project.yml", project)
    for folder in ("configs", "experiments"):
        copytree(ROOT / folder, project / folder)
    sizes = [f"components.icd10_encoder_decoder.model.{n}=24" for n in ("embedding", "encoder", "decoder")]
    settings = " ".join([*sizes, "training.optimizer.learn_rate=0.03", "training.dropout=0.1"])
    variables = ["--vars.corpus", corpus, "--vars.kfu_settings", settings]
    subprocess.run([sys.executable, "-m", "spacy", "project", "run", "clef", project, *variables], check=True)
    return project / "training" / "clef"


def test_every_run_of_both_papers_is_scored(output):
    scores = json.loads((output / "scores.json").read_text())
    limsi = [f"{name} limsi-run{n}" for name in ("fr-aligned", "fr-raw", "en-raw") for n in (1, 2, 3, 4)]
    assert list(scores) == [*limsi, "en-raw kfu-run1", "en-raw kfu-run2"]
    for name, stages in scores.items():
        assert list(stages) == (["dev", "test"] if name.startswith("en") else ["dev"])
        assert all(each["f"] > 90 and each["external_f"] > 90 for each in stages.values()), name


def test_an_aligned_submission_has_a_row_for_each_code_of_each_line(output):
    header, *rows = (output / "fr-aligned" / "limsi-run4.csv").read_text("utf-8-sig").splitlines()
    assert header == ALIGNED + ";CauseRank;StandardText;ICD10"
    given = [(int(cells[0]), int(cells[5]), cells[-1]) for cells in (row.split(";") for row in rows)]
    assert given == [
        (n, line, code) for n, line, _, codes in lines_of(FRENCH, 4, 5) for code in codes or [""]
    ]


@pytest.mark.parametrize("run", ["limsi-run4", "kfu-run2"])
def test_a_raw_submission_is_laid_out_as_the_gold(output, run):
    header, *rows = (output / "en-raw" / f"{run}.csv").read_text("utf-8-sig").splitlines()
    assert header == GOLD
    given = {(int(cells[0]), int(cells[2]), cells[-1]) for cells in (row.split(";") for row in rows)}
    assert given == {(n, line, code) for n, line, _, codes in lines_of(ENGLISH, 4, 6) for code in codes}


def test_files_are_told_apart_by_their_names_and_folders(corpus):
    found = {
        each.name: (each.dictionary.name, {split: len(records) for split, records in each.splits.items()})
        for each in find_datasets(str(corpus))
    }
    assert found == {
        "fr-aligned": ("Dictionnaire2015.csv", {"train": 90, "dev": 15, "test": 12}),
        "fr-raw": ("Dictionnaire2015.csv", {"train": 30, "dev": 5}),
        "en-raw": ("AmericanDictionary.csv", {"train": 32, "dev": 8, "test": 4}),
    }


def test_the_english_dev_split_is_the_last_666_certificates_by_number(tmp_path):
    write_raw(tmp_path, "EN_training", 1100)
    (dataset,) = find_datasets(str(tmp_path))
    assert [int(record.id) for record in dataset.splits["dev"]] == list(range(435, 1101))
    assert len(dataset.splits["train"]) == 434
    assert dataset.splits["dev"][0].certificate.age == "70"


def test_a_folder_that_cannot_be_trained_on_is_refused(tmp_path):
    with pytest.raises(InputError, match="is not a folder"):
        list(find_datasets(""))
    with pytest.raises(InputError, match="no training file"):
        list(find_datasets(str(tmp_path)))
    write_raw(tmp_path, "EN_training", 5, labelled=False)
    with pytest.raises(InputError, match="no gold codes"):
        list(find_datasets(str(tmp_path)))
