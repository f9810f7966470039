import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_icd10.models.dictionary import Dictionary
from spacy_icd10.text.grammar import get_grammar
from spacy_icd10.text.normalizer import TextNormalizer

KNOWN = dict.fromkeys(["pneumonia", "hypertension", "hyperglycemia", "renal", "ileum", "ilium"], 5)
normalize = TextNormalizer("en", abbreviations=get_grammar("en").abbreviations(), known=KNOWN)


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("SJÖGREN’S  Syndrome", "sjogren syndrome"),
        ("Haemorrhage of the oesophagus", "hemorrhage esophagus"),
        ("s/p CABG", "status post coronary artery bypass graft"),
        ("type II DM", "type 2 diabetes mellitus"),
        ("pnemonia", "pneumonia"),
        ("pneu\u00admonia", "pneumonia"),
    ],
)
def test_spellings_meet(written, plain):
    assert normalize(written).key() == normalize(plain).key()


@pytest.mark.parametrize("word", ["hypoglycemia", "penal", "ilium"])
def test_repair_leaves_opposites_short_words_and_known_words(word):
    assert normalize(word).words[0].form == word


@given(st.text())
def test_offsets_are_in_order_and_within_the_text(text):
    line = normalize(text)
    assert len(line.words) == len(line.offsets)
    assert line.offsets == sorted(line.offsets)
    assert all(0 <= start < end <= len(text) for start, end in line.offsets)


def test_the_dictionary_takes_the_longest_whole_word_match_from_the_left():
    terms = {"heart": ("I51.9",), "heart failure": ("I50.9", "I50.0"), "failure to thrive": ("R62.8",)}
    dictionary = Dictionary({normalize(term).key(): codes for term, codes in terms.items()})
    matches = dictionary(normalize("heartburn, heart failure to thrive; heart"))
    assert [(match.first, match.last, match.codes) for match in matches] == [
        (2, 3, ("I50.9", "I50.0")),
        (7, 7, ("I51.9",)),
    ]


@given(
    st.lists(st.sampled_from("xyz"), max_size=12), st.sets(st.text("xyz", min_size=1, max_size=3), min_size=1)
)
def test_the_dictionary_agrees_with_a_plain_scan(words, terms):
    expected, at = [], 0
    while at < len(words):
        length = max((len(term) for term in terms if "".join(words[at:]).startswith(term)), default=0)
        expected += [(at, at + length - 1)] * bool(length)
        at += length or 1
    dictionary = Dictionary({" ".join(term): ("R99",) for term in terms})
    assert [match[:2] for match in dictionary(TextNormalizer("en")(" ".join(words)))] == expected


def test_a_full_cache_keeps_the_lines_that_recur(monkeypatch):
    monkeypatch.setattr("spacy_icd10.text.normalizer._CACHE_SIZE", 10)
    cached = TextNormalizer("en")
    common, rare = cached("sepsis"), cached("kuru")
    for number in range(100):
        cached(f"line {number}")
        assert cached("sepsis") is common
    assert cached("kuru") is not rare
