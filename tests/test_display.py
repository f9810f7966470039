import re

import pytest
from spacy import displacy

from spacy_icd10 import Coder
from spacy_icd10.codes.groups import chapters
from spacy_icd10.display import CHAPTER_COLORS, chapter_color, displacy_options
from spacy_icd10.errors import InputError

OVERRIDES = {"pneumonia": ["J18.9"], "fentanyl toxicity": ["T40.4", "X42"]}


@pytest.fixture(scope="module")
def doc(nlp):
    return Coder(nlp, overrides=OVERRIDES).nlp("Pneumonia\nFentanyl toxicity\nManner: accident\nAge: <img>")


def labels(html):
    return re.findall(r"\b[A-Z]\d\d(?:\.\d)?\b", html)


def test_each_chapter_has_its_own_colour():
    assert list(CHAPTER_COLORS) == [group.key for group in chapters()]
    assert len({*CHAPTER_COLORS.values(), chapter_color("D49")}) == len(CHAPTER_COLORS) + 1
    assert chapter_color("I21.9") == chapter_color("I64") == CHAPTER_COLORS["IX"]


def test_plain_displacy_shows_the_codes(doc):
    assert set(labels(displacy.render(doc, style="ent"))) == {"J18.9", "T40.4"}
    spans = displacy.render(doc, style="span", options={"spans_key": "icd10"})
    assert set(labels(spans)) == {"J18.9", "T40.4", "X42"}


@pytest.mark.parametrize("style, codes", [("ent", ["J18.9", "T40.4"]), ("span", ["J18.9", "T40.4", "X42"])])
def test_the_options_show_each_code_once_in_its_chapters_colour(doc, style, codes):
    html = displacy.render(doc, style=style, options=displacy_options(doc, style))
    assert labels(html) == codes
    assert all(chapter_color(code) in html for code in codes)
    assert "<img" not in html


def test_the_options_cover_several_docs(doc, nlp):
    assert {"J18.9", "C34.9"} <= displacy_options([doc, nlp("Lung cancer"), nlp("")])["colors"].keys()


def test_an_unknown_style_is_refused(doc):
    with pytest.raises(InputError, match="ent, span"):
        displacy_options(doc, "dep")
