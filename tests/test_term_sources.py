import csv

import pytest
from conftest import ROOT

from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.models.values import Term
from spacy_icd10.pipeline.dictionary import spell_terms
from spacy_icd10.training.term_sources import cm_terms, general_terms

US, WHO = get_code_set("us"), get_code_set("who")


@pytest.fixture(scope="module")
def parser(nlp):
    return nlp.get_pipe("icd10_normalizer").parser


def test_a_folder_gives_the_terms_of_its_tables_in_the_code_set(tmp_path):
    (tmp_path / "b.csv").write_text("phrase,codes\nparoxysmal AF,I48.0\n")
    (tmp_path / "a.csv").write_text("phrase,codes\nstroke,I64\n")
    (tmp_path / "notes.txt").write_text("not terms")
    terms = list(general_terms(str(tmp_path), 2.0)(US))
    assert terms == [Term("stroke", ("I64",), 2.0), Term("paroxysmal AF", ("I48",), 2.0)]


@pytest.mark.parametrize("language", ["en", "fr"])
def test_every_wording_has_codes_that_exist(language):
    codes = set()
    for path in (ROOT / "corpus" / language / "wordings").glob("*.csv"):
        with path.open(encoding="utf-8") as file:
            codes.update(code for row in csv.DictReader(file) for code in row["gold_codes"].split())
    assert len(codes) > 2000
    assert [code for code in codes if code not in US and code not in WHO] == []


def test_a_wording_under_several_cm_codes_gets_one():
    terms = list(cm_terms()(US))
    codes = {term.text.lower(): term.codes for term in terms}
    assert len(codes) == len(terms)
    assert [codes["coronary thrombosis"], codes["polyneuropathy"]] == [("I21.9",), ("G62.9",)]


@pytest.mark.parametrize("step", [1, -1])
def test_what_remains_of_a_term_gives_way_to_a_whole_one(parser, step):
    terms = [Term("migraine without aura", ("G43.0",)), Term("migraine", ("G43.9",))]
    assert list(spell_terms(terms[::step], parser).values()) == [("G43.9",)]
    assert list(spell_terms(terms[:1], parser).values()) == [("G43.0",)]


@pytest.mark.parametrize(
    ("text", "line_codes"),
    [("Coronary rupture", ["I21.9"]), ("Migraine", ["G43.9"]), ("Puncture wound", ["T14.1", "X59.9"])],
)
def test_a_vague_term_gets_only_its_own_code(nlp, text, line_codes):
    assert nlp(text)._.icd10_line_codes == {"line_a": line_codes}
