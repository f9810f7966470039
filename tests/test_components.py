"""One contract, for every component. Each is tested as the last of a pipeline with those before it."""

import configparser
import csv
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
import spacy
from conftest import ROOT
from spacy.pipeline import Pipe, TrainablePipe
from spacy.tokens import Doc, DocBin, Span

from spacy_icd10 import Coder, Proposal, about, configure
from spacy_icd10.errors import InputError, PipelineError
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
    verdict = doc._.icd10_underlying, doc._.icd10_confidence, list(doc._.icd10_review), doc._.icd10_rule
    return (
        doc.cats,
        ents,
        spans,
        *verdict,
        {line: list(codes) for line, codes in doc._.icd10_line_codes.items()},
    )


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
        fresh = pickle.loads(pickle.dumps(pipeline))  # without its caches, as a spawned worker gets it
        docs = fresh.pipe(reversed(TEXTS), batch_size=batch_size)
        assert [result(doc) for doc in docs] == expected[::-1]
    assert [result(pipeline(text)) for text in TEXTS] == expected


def test_every_code_has_evidence(expected):
    for cats, ents, spans, *_ in expected:
        assert set(cats) == {label for _, _, label in spans}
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


def test_each_is_a_pipe_and_the_network_is_trainable(nlp):
    assert nlp.pipe_names == FACTORIES
    assert all(isinstance(component, Pipe) for _, component in nlp.pipeline)
    assert [name for name, each in nlp.pipeline if isinstance(each, TrainablePipe)] == [
        "icd10_encoder_decoder"
    ]


@pytest.mark.parametrize("handed_on", [Doc.copy, lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes())])
def test_a_doc_may_be_copied_or_serialised_between_any_two(nlp, handed_on):
    for text in TEXTS:
        doc = nlp.make_doc(text)
        for _, component in nlp.pipeline:
            doc = handed_on(component(doc))
        assert result(doc) == result(nlp(text))


def test_a_users_component_may_add_or_remove_a_proposal():
    @spacy.Language.component("office_rules")
    def office_rules(doc):
        proposals = doc._.icd10_proposals
        for phrase, own in proposals.items():
            proposals[phrase] = [each for each in own if each.code != "J45.9"]
            if phrase == "wobbles":
                proposals[phrase].append(Proposal("G25.9", 0.99, 0, 0, "office_rules"))
        return doc

    nlp, text = spacy.load("en_icd10"), "Wobbles\nPart II: asthma, gout"
    assert list(nlp(text).cats) == ["J45.9", "M10.9"]
    nlp.add_pipe("office_rules", before="icd10_combiner")
    assert list(nlp(text).cats) == ["G25.9", "M10.9"]
    nlp.remove_pipe("office_rules")
    assert list(nlp(text).cats) == ["J45.9", "M10.9"]


def test_a_setting_given_at_load_wins_over_the_saved_one():
    config = {
        "components.icd10_normalizer.code_set": "who",
        "components.icd10_normalizer.exclusions": False,
        "components.icd10_underlying.agreement": 0.99,
    }
    nlp = spacy.load("en_icd10", config=config)
    assert list(nlp("Atrial fibrillation").cats) == ["I48.9"]
    assert "J45.9" in nlp("Gout, no asthma").cats
    assert nlp.get_pipe("icd10_underlying").agreement == 0.99


def test_options_set_on_a_loaded_pipeline_hold_at_once_and_are_saved(tmp_path):
    nlp = spacy.load("en_icd10")
    assert list(nlp("Atrial fibrillation").cats) == ["I48"]
    configure(nlp, code_set="who", selector="rules", accept_level="113")
    nlp.to_disk(tmp_path)
    for each in (nlp, spacy.load(tmp_path)):
        assert list(each("Atrial fibrillation").cats) == ["I48.9"]
        assert each.get_pipe("icd10_underlying").selector == "rules"
    with pytest.raises(InputError, match="blend, rules"):
        configure(nlp, selector="acme")


def test_a_coders_options_leave_the_pipeline_as_it_was(nlp):
    coder = Coder(nlp, code_set="who", overrides={"wobbles due to age": ["G25.9"]})
    assert list(coder.nlp("Cancer, wobbles due to age").cats) == ["C80.9", "G25.9"]
    assert list(nlp("Cancer").cats) == ["C80"]


def test_the_svm_takes_new_labels():
    svm = spacy.blank("en").add_pipe("icd10_svm")
    assert (svm.add_label("I10"), svm.add_label("I10"), svm.labels) == (1, 0, ("I10",))


def test_threads_may_share_a_pipeline(nlp):
    with (ROOT / "corpus/en/terms.csv").open(encoding="utf-8") as file:
        texts = [row[0] for row in csv.reader(file)][::16]
    shared, usual = spacy.load("en_icd10"), sys.getswitchinterval()
    coder = Coder(shared)

    def codes(text):
        return list(shared(text).cats) if len(text) % 2 else coder.summarize([text])[0][0].split()

    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            found = list(pool.map(codes, texts))
    finally:
        sys.setswitchinterval(usual)
    assert found == [list(doc.cats) for doc in nlp.pipe(texts)]
