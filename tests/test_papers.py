"""The papers' configs, each on a few invented certificates that only the part under test can tell apart."""

import json
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.training import Example
from thinc.api import use_ops
from thinc.compat import has_gpu

from experiments.ablations import run_ablations
from experiments.systems import AS_IN_LIMSI, KFU_MODEL, limsi_systems
from spacy_icd10 import Certificate
from spacy_icd10.errors import InputError, PipelineError
from spacy_icd10.formats import Coded
from spacy_icd10.training import runs
from spacy_icd10.training.corpus import split_into_lines, write_corpus
from spacy_icd10.training.line_batches import make_batcher
from spacy_icd10.training.vectors import train_vectors

ROOT = Path(__file__).parents[1]
SVM = "components.icd10_svm."
KFU = KFU_MODEL

CAUSES = {
    "cardiac arrest": "I46.9",
    "sepsis and pneumonia": "A41.9 J18.9",
    "lung cancer": "C34.9",
    "dementia": "F03",
    "fall": "W19",
}
TINY_KFU = {
    **{KFU + size: 24 for size in ("embedding", "encoder", "decoder")},
    "training.optimizer.learn_rate": 0.03,
    "training.dropout": 0.1,
    "training.max_epochs": 30,
}


def coded(text, codes, **about):
    return Coded("", Certificate(text.split("\n"), **about), tuple(codes.split()), None)


def numbered(records):
    """Each as another person's. Rows that are alike in every field would count once."""
    return [
        record._replace(id=str(n), certificate=replace(record.certificate, intervals=[f"{n + 1} days"]))
        for n, record in enumerate(records)
    ]


LINES = [coded(text, codes) for text, codes in CAUSES.items()]
CERTIFICATES = numbered(coded(f"{a}\n{b}", f"{CAUSES[a]} {CAUSES[b]}") for a, b in permutations(CAUSES, 2))


@pytest.fixture
def fit(tmp_path):
    def fit(config, records, overrides=None, terms=None, copies=8):
        corpus, dictionary = tmp_path / "train.spacy", tmp_path / "dictionary.csv"
        write_corpus(numbered(records * copies), corpus)
        overrides = dict(overrides or {})
        if terms:
            dictionary.write_text("\n".join(["DiagnosisText;Icd1", *terms]))
            overrides["paths.clef_dictionary"] = str(dictionary)
            overrides["initialize.components.icd10_dictionary.mine"] = False
        return runs.train(ROOT / "configs" / f"{config}.cfg", corpus, corpus, overrides)

    return fit


def codes(nlp, text, **about):
    return " ".join(sorted(nlp(Certificate(text.split("\n"), **about).to_doc(nlp)).cats))


def by_system(nlp, text, **about):
    return {name: codes(each, text, **about) for name, each in limsi_systems(nlp)}


@pytest.mark.parametrize(
    ("group", "records", "text", "about", "wanted"),
    [
        ("b", [coded("heart failure\nrenal disease", "I50.9"), coded("renal failure\nheart disease", "N19")],
         "renal failure\nheart disease", {}, "N19"),
        ("t", [], "dementiia", {}, "F03"),
        ("y", [coded("colitis", "K52.9", year=2007), *[coded("colitis", "A09.9", year=2012)] * 2,
               coded("fall", "W19", year=2007)],
         "colitis", {"year": 2006}, "K52.9"),
        ("a", [coded("hypoxia", "P21.9", age=0), *[coded("hypoxia", "R09.0", age=80)] * 2],
         "hypoxia", {"age": 1}, "P21.9"),
        ("fst", [], "amentia", {}, "F03"),
    ],
)  # fmt: skip
def test_each_feature_group_adds_what_unigrams_miss(fit, group, records, text, about, wanted):
    terms = ["dementia;F03", "amentia;F03", "senile decay;F03", "mind decay;F03"]
    records = [*LINES, coded("senile decay", "F03"), coded("mind decay", "F03"), *records]
    settings = AS_IN_LIMSI | {"initialize.components.icd10_svm.cost": 1.0}
    plain, full = (fit("limsi", records, settings | {SVM + "features": f}, terms) for f in ("u", "u" + group))
    assert by_system(full, text, **about)["SVM"] == wanted
    assert by_system(plain, text, **about)["SVM"] != wanted


def test_the_five_systems_of_one_pipeline(fit):
    terms = ["shock;R579", "shock;T794", "dementia;F03", "amentia;F03", "fall;W19"]
    records = [*LINES, coded("shock", "R57.9"), coded("shock\nfall", "T79.4 W19")]
    nlp = fit("limsi", records, {SVM + "features": "u", "initialize.components.icd10_svm.cost": 1.0}, terms)
    assert by_system(nlp, "shock\nlung cancer\namentia") == {
        "dictionary": "F03 R57.9 T79.4",
        "calibrated dictionary": "F03 R57.9",
        "SVM": "C34.9 R57.9",
        "union": "C34.9 F03 R57.9",
        "intersection": "R57.9",
    }
    assert by_system(nlp, "shock\nfall")["calibrated dictionary"] == "T79.4 W19"
    assert codes(nlp, "lung cancer\namentia") == "C34.9 F03"


@pytest.mark.parametrize(("longest", "wanted"), [(4, "A41.9"), (0, "A41.90")])
def test_overlong_dictionary_codes_are_cut(fit, longest, wanted):
    overrides = {
        "initialize.components.icd10_dictionary.longest_code": longest,
        "components.icd10_normalizer.code_set": "custom",
    }
    assert by_system(fit("limsi", LINES, overrides, ["sepsis;A4190"]), "sepsis")["dictionary"] == wanted


def test_a_mono_label_svm_gives_one_code_a_certificate_or_by_line_one_a_line(fit):
    mono = {SVM + "multi_label": False}
    text = "sepsis and pneumonia\ndementia"
    assert by_system(fit("limsi", LINES, {SVM + "by_line": True}), text)["SVM"] == "A41.9 F03 J18.9"
    assert len(by_system(fit("limsi", LINES, mono), text)["SVM"].split()) == 1
    assert by_system(fit("limsi", LINES, mono | {SVM + "by_line": True}), text)["SVM"] in (
        "A41.9 F03",
        "F03 J18.9",
    )


def test_alignment_gives_each_line_its_own_codes():
    lines = list(split_into_lines(CERTIFICATES))
    assert len(lines) == 2 * len(CERTIFICATES)
    assert {(line.certificate.part1[0], " ".join(line.codes)) for line in lines} == set(CAUSES.items())


def test_a_corpus_of_lines_keeps_the_words_of_three_certificates_and_not_of_three_lines(tmp_path):
    rare = coded("kuru\nsevere kuru\nlate kuru", "A81.8")
    corpus = tmp_path / "lines.spacy"
    write_corpus(split_into_lines(numbered([*CERTIFICATES, rare, rare, rare])), corpus)
    nlp = runs.train(ROOT / "configs" / "kfu.cfg", corpus, corpus, TINY_KFU | {"training.max_epochs": 1})
    assert set(nlp.get_pipe("icd10_encoder_decoder").model.state()["words"]) == set(" ".join(CAUSES).split())


def test_an_epoch_has_every_distinct_line_by_the_root_of_its_count():
    nlp = spacy.blank("en")
    texts = ["Sepsis\nAge: 70", "SEPSIS\nAge: 80"] * 50 + ["fall"] * 9 + ["lung cancer"]
    batches = make_batcher(4)([Example(nlp(text), nlp(text)) for text in texts])
    shown = Counter(example.text.lower().split("\n")[0] for batch in batches for example in batch)
    assert shown == {"sepsis": 10, "fall": 3, "lung cancer": 1}
    assert sorted(map(len, batches)) == [2, 4, 4, 4]


@pytest.mark.skipif(has_gpu, reason="there is a GPU")
def test_a_gpu_that_is_not_there_is_a_clear_error():
    with pytest.raises(PipelineError, match="-1 uses the CPU"):
        runs.setup_gpu(0)


@pytest.mark.skipif(not has_gpu, reason="needs a GPU")
def test_kfu_trained_on_a_gpu_codes_alike_on_the_cpu(fit, tmp_path):
    with use_ops("cupy"):
        nlp = fit("kfu", LINES, TINY_KFU)
        assert type(nlp.get_pipe("icd10_encoder_decoder").model.get_param("output.bias")) is not np.ndarray
        assert {text: codes(nlp, text) for text in CAUSES} == CAUSES
        nlp.to_disk(tmp_path / "kfu")
    loaded = spacy.load(tmp_path / "kfu")
    assert {text: codes(loaded, text) for text in CAUSES} == CAUSES


def test_kfu_learns_lines_and_is_the_same_after_saving(fit, tmp_path):
    nlp = fit("kfu", LINES, TINY_KFU)
    nlp.to_disk(tmp_path / "kfu")
    loaded = spacy.load(tmp_path / "kfu")
    assert {text: codes(nlp, text) for text in CAUSES} == CAUSES
    assert codes(loaded, "fall\n\nsepsis and pneumonia") == "A41.9 J18.9 W19"
    assert [loaded(text).cats for text in CAUSES] == [nlp(text).cats for text in CAUSES]
    assert loaded("").cats == {}


def test_kfu_takes_the_mean_of_a_list_and_its_pieces(fit, tmp_path):
    nlp = fit("kfu", LINES, TINY_KFU | {"components.icd10_encoder_decoder.threshold": 0.0})
    nlp.to_disk(tmp_path / "kfu")
    whole = spacy.load(tmp_path / "kfu", config={KFU + "pieces": False})
    line = "lung cancer, dementia"
    for piece, code in (("lung cancer", "C34.9"), ("dementia", "F03")):
        assert nlp(piece).cats == whole(piece).cats
        mean = (whole(line).cats.get(code, 0) + whole(piece).cats[code]) / 2
        assert nlp(line).cats[code] == pytest.approx(mean, abs=1e-3)


def test_the_cosine_vector_codes_a_term_that_only_the_dictionary_has(fit):
    # Each term is met once, so the encoder knows none of the words.
    names = [a + b + "x" for a in "bcdfghklmn" for b in "aeiou"]
    terms = {name + ending: code for name in names for ending, code in (("itis", "K52.9"), ("oma", "C80"))}
    seen = list(terms.items())[:-2]
    overrides = TINY_KFU | {"training.max_epochs": 8, "initialize.components.icd10_dictionary.mine": False}
    entries = [f"{term};{code}" for term, code in terms.items()]
    records = [coded(term, code) for term, code in seen]
    with_it, without = (
        fit("kfu", records, overrides | {KFU + "cosine": c}, entries, 1) for c in (True, False)
    )
    assert [codes(with_it, term) for term in ("nuxitis", "nuxoma")] == ["K52.9", "C80"]
    assert codes(without, "nuxitis") == codes(without, "nuxoma")


def test_the_cosine_vector_needs_terms_for_the_codes(fit):
    with pytest.raises(PipelineError, match="cosine vector needs"):
        fit("kfu", LINES, TINY_KFU, ["cholera;A009"])


def test_kfu_reads_metadata_when_asked(fit):
    records = [coded("hanging", "X70", manner="suicide"), coded("hanging", "W76", manner="accident")]
    nlp = fit("kfu", records, TINY_KFU | {KFU + "metadata": True, KFU + "cosine": False})
    assert [codes(nlp, "hanging", manner=manner) for manner in ("suicide", "accident")] == ["X70", "W76"]


def test_kfu_starts_from_cbow_vectors(fit, tmp_path):
    text, vectors = tmp_path / "text.txt", tmp_path / "vectors"
    text.write_text("Lung cancer\n" * 10 + "dementia\n" * 9)
    assert train_vectors(text, vectors) == 2
    start = TINY_KFU | {"paths.vectors": str(vectors), "training.optimizer.learn_rate": 0.0}
    nlp = fit("kfu", LINES, start | {KFU + "embedding": 200})
    state = nlp.get_pipe("icd10_encoder_decoder").model.state()
    row = state["weights"]["words.weight"][2 + state["words"].index("lung")]
    assert np.allclose(row, spacy.load(vectors).vocab.get_vector("lung"))
    with pytest.raises(PipelineError, match="200 dimensions"):
        fit("kfu", LINES, start)
    text.write_text("dementia")
    with pytest.raises(InputError, match="no word occurs 10 times"):
        train_vectors(text, vectors)


def test_cross_validation_tests_on_whole_certificates_that_it_did_not_train_on(tmp_path):
    # Only the first certificate has an external cause, and it has it on both lines.
    others = [coded("dementia\nlung cancer", "F03 C34.9", age=60 + n) for n in range(24)]
    records = [coded("stab wound\nstab wound", "X99"), *others]
    corpus, output = tmp_path / "lines.spacy", tmp_path / "folds.json"
    write_corpus(split_into_lines(numbered(records)), corpus)
    config, settings = ROOT / "configs" / "kfu.cfg", TINY_KFU | {"training.max_epochs": 10}
    summary = runs.cross_validate(config, corpus, output, 5, settings)
    assert [fold["recall"] for fold in summary["folds"]] == [80, 100, 100, 100, 100]
    assert (summary["mean"]["recall"], summary["mean"]["external_f"]) == (96, 0)
    assert json.loads(output.read_text()) == summary
    with pytest.raises(InputError, match="cannot make 1 folds"):
        runs.cross_validate(config, corpus, output, 1, settings)


def test_the_table_has_every_run_and_repeats_only_those_whose_input_changed(tmp_path, caplog):
    write_corpus(CERTIFICATES * 2, tmp_path / "train.spacy")
    write_corpus(CERTIFICATES, tmp_path / "dev.spacy")
    write_corpus(split_into_lines(CERTIFICATES), tmp_path / "lines.spacy")
    train_vectors(tmp_path / "train.spacy", tmp_path / "vectors", width=24)
    run = partial(run_ablations, tmp_path, tmp_path / "metrics", TINY_KFU)
    rows = run().splitlines()[2:]
    assert len(rows) == 20
    assert "| union (ubfst) | 100.0 | 100.0 | 100.0 | 100.0 | 100.0 |" in rows
    assert "| KFU (published size) | 100.0 | 100.0 | 100.0 | 100.0 | 100.0 |" in rows
    assert any(row.startswith("| SVM (ub, by line, mono-label) | 100.0 | 83.3 |") for row in rows)
    write_corpus(split_into_lines(CERTIFICATES[1:]), tmp_path / "lines.spacy")
    with caplog.at_level("INFO", "spacy_icd10"):
        again = run(only="limsi", jobs=2).splitlines()[2:]
    assert sorted(record.args[0] for record in caplog.records if "experiments" in record.name) == [
        "limsi_ub_by_line",
        "limsi_ub_by_line_mono_label",
    ]
    assert again == [row for row in rows if "KFU" not in row]
    with pytest.raises(InputError, match="No run matches"):
        run(only="(")
