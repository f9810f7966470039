"""What earlier releases stored still opens, and codes as it did. See released/README.md."""

import csv
import json
import pickle
import shutil
import subprocess
import sys
from statistics import mean

import pytest
import spacy
from conftest import ROOT
from spacy.cli.train import train
from spacy.tokens import Doc
from spacy.training import Corpus

from spacy_icd10 import Certificate, Coder, about, adapt, code_file, evaluate
from spacy_icd10.errors import PipelineError
from spacy_icd10.explain import explain

TEXT = "Septic shock\nPneumonia\nPart II: dementia"
TEXTS = [
    TEXT,
    "",
    "Black lung",
    "I21.9\nI25.1",
    "Hip fracture\nFall\nAge: 90\nManner: accident",
    "stroke, " * 60,
]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    for archive in (ROOT / "tests/released").glob("*.zip"):
        shutil.unpack_archive(archive, folder / archive.stem)
    return folder


@pytest.fixture(scope="module")
def format1(stored):
    return spacy.load(stored / "format1")


@pytest.fixture(scope="module")
def shipped(release_020):
    return spacy.load(release_020 / "en_icd10/pipeline")


def result(doc):
    extensions = doc._
    return doc.cats, extensions.icd10_underlying, extensions.icd10_confidence, list(extensions.icd10_review)


def results(nlp):
    return [result(doc) for doc in nlp.pipe(TEXTS)]


def test_format_1_gives_what_it_gave_when_saved(format1):
    doc = format1(TEXT)
    assert doc.cats == pytest.approx({"A41.9": 0.9885, "J18.9": 0.8925, "F03": 0.9807}, abs=2e-4)
    assert (doc._.icd10_underlying, doc._.icd10_confidence) == ("J18.9", pytest.approx(0.9744, abs=2e-4))
    assert doc._.icd10_line_codes == {"line_a": ["A41.9"], "line_b": ["J18.9"], "part2": ["F03"]}
    assert format1("Black lung").cats == {"J60": 1.0}  # an override


@pytest.mark.parametrize(
    "name",
    ["format1_others/limsi", "format1_others/kfu", "format1_others/fr_adapted"]
    + [f"format{n}/pipeline" for n in range(2, about.FORMAT_VERSION + 1)],
)
def test_a_stored_pipeline_gives_its_answers_and_again_once_saved_anew(stored, name, tmp_path):
    folder = stored / name
    answers = json.loads((folder.parent / "answers.json").read_text("utf-8"))[folder.name]
    spacy.load(folder).to_disk(tmp_path)
    for nlp in (spacy.load(folder), spacy.load(tmp_path)):
        changes = []
        for text, codes, underlying in answers:
            doc = nlp(text)
            assert (set(doc.cats), doc._.icd10_underlying) == (set(codes), underlying), text
            changes += [abs(doc.cats[code] - probability) for code, probability in codes.items()]
        assert mean(changes) < 0.02


def test_what_adapt_taught_and_overrides_are_kept(stored):
    french, english = (
        spacy.load(stored / name) for name in ("format1_others/fr_adapted", "format2/pipeline")
    )
    assert list(french("Pneumonie\nPart II: HTA\nPart II: maladie des mineurs").cats) == [
        "J18.0",
        "I10.1",
        "J60",
    ]
    assert list(english("Pneumonia\nPart II: black lung").cats) == ["J18.99", "J60"]


def test_format_1_is_a_pipeline_like_any_other(format1, tmp_path):
    expected = results(format1)
    format1.to_disk(tmp_path)
    assert results(spacy.load(tmp_path)) == expected
    assert (
        results(spacy.util.load_model_from_config(format1.config).from_bytes(format1.to_bytes())) == expected
    )
    assert results(Coder(format1, agreement=0.97).nlp) == expected
    fresh = pickle.loads(pickle.dumps(format1))
    assert [result(fresh(text)) for text in TEXTS] == expected
    other = spacy.blank("en")
    for name in format1.pipe_names:
        other.add_pipe(name, source=format1)
    assert results(other) == expected
    doc = format1.make_doc(TEXT)
    for _, component in format1.pipeline:
        doc = Doc(doc.vocab).from_bytes(component(doc).to_bytes())
    assert result(doc) == expected[0]


def test_a_component_of_format_1_can_be_given_todays_models(stored, nlp):
    old = spacy.load(stored / "format1", config={"components.icd10_encoder_decoder.model.buckets": 1})
    for name, component in old.pipeline:
        component.from_bytes(nlp.get_pipe(name).to_bytes())
        assert type(component) is type(nlp.get_pipe(name))


def test_format_1_codes_a_file_without_heavy_libraries(stored, tmp_path):
    script = """
import sys
sys.modules.update(dict.fromkeys(("torch", "sklearn", "scipy", "onnxruntime", "onnx")))
from spacy_icd10.cli import main
main()
"""
    (tmp_path / "deaths.csv").write_text("line_a,line_b\nSeptic shock,Grey wobbles\n")
    (tmp_path / "overrides.csv").write_text("phrase,codes\ngrey wobbles,G259\n")
    options = ["--model", stored / "format1", "--overrides", "overrides.csv"]
    printed = subprocess.check_output(
        [sys.executable, "-c", script, "code", "deaths.csv", *options], cwd=tmp_path
    )
    (row,) = csv.DictReader(printed.decode().splitlines())
    assert (row["codes"], row["line_codes"], row["overridden"]) == ("A41.9 G25.9", "A41.9/G25.9", "G25.9")


def test_format_1_can_be_adapted_and_keeps_its_overrides(format1, tmp_path, caplog):
    with (ROOT / "corpus/en/train.csv").open(encoding="utf-8") as file:
        rows = [{k: v.replace("A41.9", "A41.99") for k, v in row.items()} for row in csv.DictReader(file)]
    rows += [
        {"id": f"w{n}", "age": 50 + n, "line_a": "Grey wobbles", "gold_codes": "G25.9"} for n in range(8)
    ]
    with (tmp_path / "office.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    adapt(tmp_path / "office.csv", tmp_path / "office", model=format1, epochs=1)
    assert all(f"The {model} is left as it was" in caplog.text for model in ("network", "selector"))
    adapted = spacy.load(tmp_path / "office")
    assert list(adapted(f"{TEXT}, black lung").cats) == ["A41.99", "J18.9", "F03", "J60"]
    assert list(adapted("Grey wobbles").cats) == ["G25.9"]


def test_further_training_of_format_1s_network_is_refused(stored):
    nlp = spacy.load(stored / "format1")
    with pytest.raises(PipelineError, match="saved in format 1"):
        nlp.update(list(Corpus(stored / "format1_others/dev.spacy")(nlp)))


@pytest.mark.parametrize(
    ("text", "codes", "underlying", "confidence", "review"),
    [
        ("Heart attack\nCAD\nManner: natural", ["I21.9", "I25.1"], "I21.9", 0.9704, []),
        ("Hip fracture\nFall\nManner: accident", ["S72.0", "W19"], "W19", 0.5659, ["low_confidence"]),
    ],
)
def test_the_pipeline_of_0_2_0_gives_what_its_readme_shows(
    shipped, text, codes, underlying, confidence, review
):
    doc = shipped(text)
    assert (list(doc.cats), doc._.icd10_underlying, doc._.icd10_review_keys) == (codes, underlying, review)
    assert doc._.icd10_confidence == pytest.approx(confidence, abs=2e-4)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Lung cancer, quillfeather\nAge: 70", "words_left_uncoded"),
        ("Extreme prematurity\nAge: 2 days", "infant_death"),
        ("Amniotic fluid embolism\nAge: 30", "maternal_death"),
        ("Femur fracture", "no_underlying_cause"),
        ("Little", "no_cause_found"),
        ("I21.9", "low_confidence"),
    ],
)
def test_the_pipeline_of_0_2_0_accepts_only_what_its_threshold_was_found_on(shipped, text, key):
    assert key in shipped(text)._.icd10_review_keys


def test_the_pipeline_of_0_2_0_takes_todays_options(shipped):
    certificate = Certificate(["Pneumonia", "Atrial fibrillation"], age=80)
    (coding,) = Coder(shipped, code_set="who", selector="rules").code([certificate])
    assert (coding.line_codes["line_b"], coding.rule) == (["I48.9"], coding.trace[0].split(":")[0])
    assert "Line codes\n  J18.9/I48" in explain(certificate, model=shipped)


def test_the_pipeline_of_0_2_0_keeps_its_figures(shipped, shared_data, tmp_path):
    lines = (shared_data / "minnesota/dev.csv").read_text("utf-8").splitlines(keepends=True)
    (tmp_path / "dev.csv").write_text("".join(lines[:1501]), "utf-8")
    scores = evaluate(tmp_path / "dev.csv", model=shipped)
    assert scores["micro"]["f"] > 93.7  # 0.2.0 scored 93.9, 89.2 and 72.8 on these
    assert scores["underlying"]["agreement"] > 88.9
    assert scores["underlying"]["accepted"] > 71.5


def test_a_stored_corpus_is_read_with_its_labels(stored, format1):
    examples = list(Corpus(stored / "format1_others/dev.spacy")(format1))
    with (ROOT / "corpus/en/dev.csv").open(encoding="utf-8") as file:
        row = next(csv.DictReader(file))
    doc = examples[0].reference
    assert (doc.user_data["id"], doc._.icd10_underlying) == (row["id"], row["gold_underlying"])
    assert format1.evaluate(examples)["icd10_underlying_acc"] > 0.8


@pytest.mark.parametrize(
    ("name", "model"),
    [("limsi", {}), ("kfu", {"embedding": 8, "encoder": 8, "decoder": 8}), ("fr", {"buckets": 256})],
)
def test_a_config_of_0_2_0_still_trains(stored, tmp_path, name, model):
    folder, corpus = stored / "format1_others", str(stored / "format1_others/dev.spacy")
    overrides = {"paths.train": corpus, "paths.dev": corpus, "nlp.lang": "en", "training.max_steps": 2}
    overrides |= {f"components.icd10_encoder_decoder.model.{size}": value for size, value in model.items()}
    if name == "fr":  # with what only en.cfg has, which takes long to read its terms
        (tmp_path / "terms.csv").write_text("phrase,codes\ngout,M10.9\n")
        overrides |= {
            "paths.terms": str(tmp_path / "terms.csv"),
            "components.icd10_normalizer.code_set": "us",
        }
        table = {"@misc": "icd10.TableD.v1", "folder": None}
        overrides["initialize.components.icd10_encoder_decoder.causal_table"] = table
    train(folder / f"configs/{name}.cfg", tmp_path, overrides=overrides)
    assert code_file(ROOT / "corpus/certificates.csv", tmp_path / "coded.csv", model=tmp_path / "model-best")
    assert json.loads((tmp_path / "model-best/vocab/strings.json").read_text()) == []
