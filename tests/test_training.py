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
from thinc.api import Adam, fix_random_seed

from spacy_icd10 import convert
from spacy_icd10.errors import InputError, PipelineError
from spacy_icd10.training import export

RARE_WORD = "Quillfeather"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for name in ("configs", "corpus"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "project.yml", folder)
    rows = [f"x{n},70,F,natural,Pneumonia at {RARE_WORD},,,,,J18.9,J18.9\n" for n in range(2)]
    rows += [f"a{n},70,F,accident,Lost at sea,,,,,W74,W74\n" for n in range(25)]
    rows += [f"s{n},70,F,suicide,Lost at sea,,,,,X71,X71\n" for n in range(25)]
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


def test_the_wheel_holds_no_rare_word_and_no_local_path(project, trained, tmp_path):
    (wheel,) = (project / "packages").glob("en_icd10_custom-*/dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        content = b"".join(archive.read(name) for name in archive.namelist()).lower()
        archive.extractall(tmp_path)
    assert RARE_WORD in trained.vocab.strings
    for secret in (RARE_WORD[:8], str(project), "mine.csv", "prepared/"):
        assert secret.lower().encode() not in content
    assert b"requires-dist: en_icd10>=" in content
    packaged = spacy.load(next(tmp_path.glob("en_icd10_custom/en_icd10_custom-*")))
    assert packaged("Sepsis\nPneumonia").cats == trained("Sepsis\nPneumonia").cats


def test_a_package_may_not_replace_the_library(project):
    with pytest.raises(PipelineError, match="would replace this library"):
        export.package(project / "training/sample/model-best", project / "packages", "icd10", "1.0")


def test_without_underlying_labels_the_fields_stay_empty():
    nlp = spacy.blank("en")
    for name in ("normalizer", "svm", "combiner", "underlying"):
        nlp.add_pipe(f"icd10_{name}")
    examples = [
        Example.from_dict(nlp.make_doc(f"{text}\nAge: {age}"), {"cats": {code: 1.0}})
        for text, code in (("stroke", "I64"), ("asthma", "J45.9"))
        for age in range(20, 40)
    ]
    nlp.initialize(lambda: examples)
    doc = nlp("asthma")
    assert (list(doc.cats), doc._.icd10_underlying, doc._.icd10_confidence) == (["J45.9"], None, None)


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


def test_the_saved_weights_are_the_mean_of_the_last_evaluations():
    def weights(steps, averaged):
        fix_random_seed(0)
        nlp = spacy.blank("en", config={"training": {"max_steps": 4, "eval_frequency": 2}})
        nlp.add_pipe("icd10_normalizer")
        coder = nlp.add_pipe("icd10_encoder_decoder", config={"model": {"buckets": 64}})
        examples = [Example.from_dict(nlp.make_doc("stroke"), {"cats": {"I64": 1.0}})]
        coder.initialize(lambda: examples, nlp=nlp, averaged_evaluations=averaged)
        for _ in range(steps + 1):  # spaCy counts steps from 0
            coder.update(examples, sgd=Adam(0.05))
        return coder.network.state()["weights"]["group_scorer.groups"].astype(float)

    earlier, last = weights(2, 1), weights(4, 1)
    assert abs(earlier - last).max() > 0.1
    assert weights(4, 2) == pytest.approx((earlier + last) / 2, abs=0.002)
