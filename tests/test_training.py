"""`spacy project run all` in a copy of the project, and what it leaves behind."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import spacy
import srsly
from conftest import ROOT
from spacy.training import Corpus, Example
from thinc.api import SGD, Adam, fix_random_seed

from spacy_icd10 import convert
from spacy_icd10.bridge.support import supported
from spacy_icd10.errors import InputError, PipelineError
from spacy_icd10.text.grammar import get_grammar
from spacy_icd10.training import export, runs
from spacy_icd10.training.coded_files import coded_files

RARE_WORD = "Quillfeather"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for name in ("configs", "corpus"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "project.yml", folder)
    # Reading all the term sources would take longer than the rest.
    config = (folder / "configs/en.cfg").read_text("utf-8")
    config = config.replace('"icd10.CmTerms.v1"', '"icd10.TermFile.v1"\npath = null')
    (folder / "configs/en.cfg").write_text(config.replace('{"@misc": "icd10.Lexicon.v1"}', "null"), "utf-8")
    for path in (*folder.glob("corpus/en/*terms.csv"), *folder.glob("corpus/en/wordings/*.csv")):
        path.write_text("".join(path.read_text("utf-8").splitlines(keepends=True)[::40]), "utf-8")
    rows = [f"x{n},70,F,natural,Pneumonia at {RARE_WORD},,,,,J18.9,J18.9\n" for n in range(5)]
    rows += [f"a{n},{40 + n},F,accident,Lost at sea,,,,,W74,W74\n" for n in range(25)]
    rows += [f"s{n},{40 + n},F,suicide,Lost at sea,,,,,X71,X71\n" for n in range(25)]
    (folder / "mine.csv").write_text((folder / "corpus/en/train.csv").read_text() + "".join(rows))
    (folder / "terms.csv").write_text("phrase,codes\nthe grey wobbles,G25.9\n")
    settings = ["--vars.train", "mine.csv", "--vars.dictionary", "terms.csv", "--vars.steps", "40"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [sys.executable, "-m", "spacy", "project", "run", "all", ".", *settings]
    subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, check=True)
    (folder / "terms.csv").unlink()
    return folder


@pytest.fixture(scope="module")
def trained(project):
    return spacy.load(project / "training/sample/model-best")


def test_the_best_model_scores_what_its_meta_says(project, trained):
    scores = trained.evaluate(Corpus(project / "prepared/sample/dev.spacy")(trained))
    saved, reported = trained.meta["performance"], srsly.read_json(project / "metrics/sample.json")
    for name in ("cats_score", "cats_micro_p", "cats_macro_f", "icd10_underlying_acc"):
        assert scores[name] == pytest.approx(saved[name]) == pytest.approx(reported[name])
    assert scores["cats_score"] > 0.9


def test_false_codes_count_against_precision(trained):
    gold = trained.make_doc("Pneumonia\nLung cancer")
    gold.cats = {"J18.9": 1.0}
    assert trained.evaluate([Example(trained.make_doc(gold.text), gold)])["cats_micro_p"] == 0.5


def test_the_manner_and_a_users_terms_reach_the_model(trained):
    assert set(trained("Lost at sea\nManner: suicide").cats) == {"X71"}
    assert set(trained("Lost at sea\nManner: accident").cats) == {"W74"}
    with trained.select_pipes(enable=["icd10_normalizer", "icd10_dictionary"]):
        assert set(trained("grey wobbles").cats) == {"G25.9"}


def test_what_training_saves_and_its_wheel_hold_no_rare_word_and_no_local_path(project, trained, tmp_path):
    (wheel,) = (project / "packages").glob("en_icd10_custom-*/dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        content = b"".join(archive.read(name) for name in archive.namelist()).lower()
        archive.extractall(tmp_path)
    saved = (path for path in (project / "training").rglob("*") if path.is_file())
    content += b"".join(path.read_bytes() for path in saved).lower()
    for secret in (RARE_WORD[:8], str(project), "mine.csv", "prepared/"):
        assert secret.lower().encode() not in content
    assert b"requires-dist: en_icd10>=" in content
    packaged = spacy.load(next(tmp_path.glob("en_icd10_custom/en_icd10_custom-*")))
    assert packaged("Sepsis\nPneumonia").cats == trained("Sepsis\nPneumonia").cats


def test_a_package_may_not_replace_the_library(project):
    with pytest.raises(PipelineError, match="would replace the shipped one"):
        export.package(project / "training/sample/model-best", project / "packages", "icd10", "1.0")


def test_only_the_research_data_may_be_missing_and_the_rest_is_missed_before_training(tmp_path):
    named = {"dictionary": "", "nchs": str(tmp_path), "lines": "research/lines"}
    assert runs.present(named, "research") == {"nchs": str(tmp_path)}
    with pytest.raises(InputError, match="research/lines: no such file"):
        runs.present(named, "")
    with pytest.raises(InputError, match=r"no file named codes\.csv"):
        coded_files(str(tmp_path), [["codes.csv", "us"]])


@pytest.mark.parametrize(
    ("language", "code_set", "causes"),
    [
        ("fr", "who", {"tétanos": "A35", "accident de voiture": "V49.9"}),
        ("en", "custom", {"lockjaw": "A35.001", "run over by a truck": "V04.100"}),
    ],
)
def test_certificates_teach_in_any_language_and_scheme(language, code_set, causes):
    nlp = spacy.blank(language)
    nlp.add_pipe("icd10_normalizer", config={"code_set": code_set})
    nlp.add_pipe("icd10_svm")
    examples = examples_for(nlp, causes)
    nlp.initialize(lambda: examples)
    assert {text: " ".join(nlp(text).cats) for text in causes} == causes


def examples_for(nlp, causes=None):
    return [
        Example.from_dict(nlp.make_doc(f"{text}\nAge: {age}"), {"cats": {code: 1.0}})
        for text, code in (causes or {"stroke": "I64", "asthma": "J45.9"}).items()
        for age in range(20, 40)
    ]


def test_without_underlying_labels_the_rules_select_and_nothing_is_accepted():
    nlp = spacy.blank("en")
    for name in ("normalizer", "svm", "combiner", "underlying"):
        nlp.add_pipe(f"icd10_{name}")
    nlp.initialize(lambda: examples_for(nlp))
    doc = nlp("asthma")
    assert (list(doc.cats), doc._.icd10_underlying, doc._.icd10_rule) == (["J45.9"], "J45.9", "SP1")
    assert doc._.icd10_review_keys == ["low_confidence"]
    assert nlp.config["training"]["before_to_disk"] == {"@callbacks": "icd10.SafeToShare.v1"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "train.csv"),
        ("line_a\nsepsis\n", r"train\.csv.*gold_codes"),
        ("line_a,gold_codes\nsepsis,A41.9\nstroke,I64.9\n", r"train\.csv, row 3: .*I64\.9"),
    ],
)
def test_a_bad_training_file_gets_one_line(tmp_path, content, message):
    if content:
        (tmp_path / "train.csv").write_text(content)
    with pytest.raises(InputError, match=message) as error:
        convert(tmp_path / "train.csv", tmp_path / "train.spacy")
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(("optimizer", "expected"), [(Adam(0.01), ["I64"]), (SGD(0.0), [])])
def test_the_optimizer_trains_the_network(optimizer, expected):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("icd10_normalizer")
    nlp.add_pipe("icd10_encoder_decoder", config={"model": {"buckets": 256}})
    examples = examples_for(nlp)
    nlp.initialize(lambda: examples)
    for _ in range(15):
        nlp.update(examples, sgd=optimizer)
    assert list(nlp("stroke").cats) == expected


@pytest.mark.parametrize(
    ("code", "words", "expected"),
    [
        ("W18", "fall", "W19"),
        ("W10", "fall down stairs", "W10"),
        ("W18", "hip fracture", ""),
        ("X72", "gunshot wound", "X74"),
        ("X72", "pistol wound", "X72"),
        ("V43.5", "blunt injuries", ""),
        ("F11.9", "fentanyl toxicity", ""),
        ("F11.9", "opioid use", "F11.9"),
        ("F17.9", "lung cancer", ""),
    ],
)
def test_a_label_is_reduced_to_what_its_words_support(code, words, expected):
    assert supported(code, words, get_grammar("en")) == expected
