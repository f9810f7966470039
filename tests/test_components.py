"""One contract, for every component. Each is tested as the last of a pipeline with those before it."""

import configparser
import csv
import gc
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
import spacy
from conftest import ROOT
from spacy.tokens import DocBin, Span

from spacy_icd10 import Coder, about
from spacy_icd10.errors import PipelineError
from spacy_icd10.pipeline import storage

FACTORIES = [
    "icd10_normalizer",
    "icd10_dictionary",
    "icd10_calibrator",
    "icd10_svm",
    "icd10_encoder_decoder",
    "icd10_combiner",
    "icd10_underlying",
]
TEXTS = [
    "Septic shock\nAspiration pneumonia\nPart II: type 2 diabetes",
    "HTN;DM2",
    "",
    "Fentanyl and cocaine toxicity\nAge: 35\nManner: accident",
    "congestive heart failure, " * 30,
    "Lung cancer",
    "Subdural hematoma\nFall down stairs\nPart II: atrial fibrillation, dementia\nManner: accident",
]


def result(doc):
    spans = [(span.start_char, span.end_char, span.label_) for span in doc.spans.get("icd10", ())]
    ents = [(ent.start_char, ent.end_char, ent.label_, ent.kb_id_) for ent in doc.ents]
    return doc.cats, ents, spans, doc._.icd10_underlying, doc._.icd10_confidence, list(doc._.icd10_review)


def results(nlp, **options):
    return [result(doc) for doc in nlp.pipe(TEXTS, **options)]


@pytest.fixture(scope="module", params=FACTORIES)
def last(request):
    return request.param


@pytest.fixture(scope="module")
def pipeline(last):
    return spacy.load("en_icd10", exclude=FACTORIES[FACTORIES.index(last) + 1 :])


@pytest.fixture(scope="module")
def expected(pipeline, last):
    found = results(pipeline)
    assert last == "icd10_normalizer" or "C34.9" in found[TEXTS.index("Lung cancer")][0]
    return found


@pytest.mark.parametrize("text", ["", "  \n\n", "...", "Age: 80\nManner: suicide"])
def test_blank_text(pipeline, last, text):
    doc = pipeline(text)
    assert (doc.cats, doc.ents, doc._.icd10_underlying) == ({}, (), None)
    assert last == "icd10_normalizer" or len(doc.spans["icd10"]) == 0


def test_alone_and_in_any_batch(pipeline, expected):
    for batch_size in (1, 2, 100):
        pipeline.get_pipe("icd10_normalizer").text._lines.clear()  # or the first answer would be reused
        docs = pipeline.pipe(reversed(TEXTS), batch_size=batch_size)
        assert [result(doc) for doc in docs] == expected[::-1]
    assert [result(pipeline(text)) for text in TEXTS] == expected


def test_every_code_has_evidence(expected):
    for cats, ents, spans, *_ in expected:
        assert sorted(cats) == sorted(label for _, _, label in spans)
        assert all(0 <= probability <= 1 for probability in cats.values())
        assert all(label == kb_id and (start, end, label) in spans for start, end, label, kb_id in ents)


def test_bytes(pipeline, expected):
    blank = spacy.util.load_model_from_config(pipeline.config)
    assert results(blank.from_bytes(pipeline.to_bytes())) == expected


def test_saved_moved_and_loaded_twice(pipeline, expected, tmp_path):
    pipeline.to_disk(tmp_path / "first")
    moved = shutil.move(tmp_path / "first", tmp_path / "second")
    one, other = spacy.load(moved), spacy.load(moved)
    shutil.rmtree(moved)
    assert results(one) == results(other) == expected


def test_docbin(pipeline, expected):
    data = DocBin(store_user_data=True, docs=pipeline.pipe(TEXTS)).to_bytes()
    docs = DocBin(store_user_data=True).from_bytes(data).get_docs(spacy.blank("en").vocab)
    assert [result(doc) for doc in docs] == expected


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_two_processes(pipeline, expected):
    assert results(pipeline, n_process=2, batch_size=2) == expected


def test_sourced_into_another_pipeline(pipeline, last):
    other = spacy.blank("en")
    for name in pipeline.pipe_names:
        other.add_pipe(name, source=pipeline)
    doc = other.make_doc("Lung cancer, seen in Duluth")
    doc.ents, doc.cats = [Span(doc, 5, 6, "GPE")], {"urgent": 0.25}
    doc = other(doc)
    assert doc.cats["urgent"] == 0.25
    assert (doc.ents[-1].text, doc.ents[-1].label_) == ("Duluth", "GPE")
    assert last == "icd10_normalizer" or (doc.ents[0].text, doc.ents[0].label_) == ("Lung cancer", "C34.9")


@pytest.mark.parametrize("name", FACTORIES[1:])
def test_untrained(nlp, name):
    other = spacy.blank("en")
    for earlier in FACTORIES[: FACTORIES.index(name)]:
        other.add_pipe(earlier, source=nlp)
    other.add_pipe(name)
    with pytest.raises(PipelineError, match=f"{name} is not trained"):
        other("pneumonia")


@pytest.mark.parametrize(
    ("names", "missing"),
    [
        *(([name], "icd10_normalizer") for name in FACTORIES[1:]),
        (["icd10_normalizer", "icd10_calibrator"], "icd10_dictionary"),
        (["icd10_normalizer", "icd10_svm"], "icd10_dictionary"),
        ([*FACTORIES[:4], "icd10_combiner"], "icd10_encoder_decoder"),
        (["icd10_normalizer", "icd10_underlying"], "icd10_combiner"),
    ],
)
def test_a_missing_component_is_named(nlp, names, missing):
    other = spacy.blank("en")
    for name in names:
        other.add_pipe(name, source=nlp)
    with pytest.raises(PipelineError, match=f"{names[-1]} needs {missing}"):
        other("pneumonia")


@pytest.mark.parametrize("name", FACTORIES)
def test_damaged_and_newer_states_are_refused(nlp, name, monkeypatch):
    data, blank = nlp.get_pipe(name).to_bytes(), spacy.blank("en").add_pipe(name)
    for damaged in (b"", data[:-9], data[:50] + bytes([data[50] ^ 1]) + data[51:]):
        with pytest.raises(PipelineError, match=f"{name} is damaged"):
            blank.from_bytes(damaged)
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT_VERSION", about.FORMAT_VERSION + 1)
        newer = storage.pack({})
    with pytest.raises(PipelineError, match="Upgrade en_icd10"):
        blank.from_bytes(newer)


@pytest.mark.parametrize("group", ["factories", "tokenizers", "architectures", "misc"])
def test_registry_names_resolve(group):
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    for entry in setup["options.entry_points"][f"spacy_{group}"].strip().splitlines():
        name, target = entry.split(" = ")
        module, function = target.split(":")
        assert callable(getattr(import_module(module), function))
        assert callable(spacy.registry.get(group, name))


def test_the_cycle_collector_is_left_as_it_was(nlp):
    usual = gc.get_threshold()
    next(iter(nlp.pipe(TEXTS, batch_size=2)))  # a stream that is never finished
    assert gc.get_threshold() == usual
    assert len(list(nlp.pipe(TEXTS))) == len(TEXTS)
    assert gc.get_threshold() == usual


def test_threads_may_share_a_pipeline(nlp):
    with (ROOT / "corpus/en/terms.csv").open(encoding="utf-8") as file:
        texts = [row[0] for row in csv.reader(file)][::4]
    shared, usual = spacy.load("en_icd10"), sys.getswitchinterval()
    coder = Coder(shared)

    def codes(text):
        return list(shared(text).cats if len(text) % 2 else coder.cases([text])[0].decisions)

    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            found = list(pool.map(codes, texts))
    finally:
        sys.setswitchinterval(usual)
    assert found == [list(doc.cats) for doc in nlp.pipe(texts)]
