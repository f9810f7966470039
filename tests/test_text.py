import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.models.dictionary import Dictionary
from spacy_icd10.text.grammar import get_grammar
from spacy_icd10.text.normalizer import TextNormalizer
from spacy_icd10.text.phrases import Splitter
from spacy_icd10.text.typos import Speller
from spacy_icd10.text.words import term_key

KNOWN = dict.fromkeys(
    ["pneumonia", "hypertension", "hyperglycemia", "renal", "ileum", "ilium", "hepatitis"], 5
)
SPELLER = Speller(KNOWN | {"parvum": 1, "falling": 9}, real=["failing", "hypertensive"])
ENGLISH, FRENCH = get_grammar("en"), get_grammar("fr")
SPLITTERS = {
    grammar: Splitter(
        TextNormalizer(grammar, grammar.abbreviations(), SPELLER),
        get_code_set("us").written,
        substances=["fentanyl", "cocaine", "heroin"],
    )
    for grammar in (ENGLISH, FRENCH)
}


def words(text):
    return ENGLISH.words(SPLITTERS[ENGLISH].whole(text))


def shown(text, grammar=ENGLISH):
    """The phrases, with "<" before a cause and any assertion but "present" in brackets."""
    return " | ".join(
        "<" * p.depth + p.words + (f" [{p.assertion}]" if p.assertion != "present" else "")
        for p in SPLITTERS[grammar](text)
    )


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("SJÖGREN’S  Syndrome", "sjogren syndrome"),
        ("Haemorrhage of the oesophagus", "hemorrhage esophagus"),
        ("s/p CABG", "status post coronary artery bypass graft"),
        ("type II DM", "type 2 diabetes mellitus"),
        ("pnemonia", "pneumonia"),
        ("complications ofpneumonia", "complications of pneumonia"),
        ("pneu\u00admonia", "pneumonia"),
    ],
)
def test_spellings_meet(written, plain):
    assert term_key(words(written)) == term_key(words(plain))


@pytest.mark.parametrize("word", ["hypoglycemia", "penal", "ilium", "partum", "failing", "hepatosis"])
def test_repair_turns_no_real_word_into_another(word):
    assert SPELLER.repair(word) == word


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sepsis, anemia and dementia", "sepsis | anemia | dementia"),
        ("sepsis due to pneumonia secondary to stroke", "sepsis | <pneumonia | <<stroke"),
        ("fall from ladder causing head injury", "head injury | <fall from ladder"),
        ("sepsis due to acute and chronic pancreatitis", "sepsis | <acute and chronic pancreatitis"),
        ("pneumonia due to klebsiella", "pneumonia due to klebsiella"),
        ("gout, hypertensive and ischemic heart disease", "gout | hypertensive and ischemic heart disease"),
        (
            "melanoma with metastases to lung, liver and bone",
            "melanoma | metastases to lung , liver and bone",
        ),
        ("fentanyl, cocaine and heroin toxicity", "fentanyl , cocaine and heroin toxicity"),
        ("breast and colon cancer", "breast cancer | colon cancer"),
        ("Hypertension, pulmonary", "pulmonary hypertension"),
        ("Arrest; cardiac", "cardiac arrest"),
        ("Aneurysm, cerebral, ruptured", "ruptured cerebral aneurysm"),
    ],
)
def test_a_line_is_cut_at_its_connectors_unless_that_would_cut_a_cause(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("myocarditis following measles vaccination", "myocarditis | <measles [named] | <vaccination"),
        ("found in the stroke unit, sepsis", "found in | stroke unit [named] | sepsis"),
        ("stroke hospital acquired pneumonia", "stroke hospital acquired pneumonia"),
        ("depression during COVID lockdown", "depression | during covid lockdown [named]"),
        ("sepsis unrelated to influenza", "sepsis | unrelated to influenza [denied]"),
        ("pneumonia: none", "pneumonia , none [denied]"),
        ("family history of gout, asthma and cancer", "family history gout , asthma and cancer [family]"),
        ("family history of gout; asthma", "family history gout [family] | asthma"),
        ("asthma; aunt with gout", "asthma | aunt with gout [family]"),
        ("stabbed by her husband with knife", "stabbed by her husband with knife"),
        ("no history of gout, asthma or cancer", "no history gout , asthma or cancer [denied]"),
        ("no gout/asthma; sepsis", "no gout , asthma [denied] | sepsis"),
        ("influenza A/B negative", "influenza a , b negative [denied]"),
        ("sepsis was considered but ruled out", "sepsis was considered but ruled out [denied]"),
        ("sepsis cannot be excluded", "sepsis | cannot be excluded [named]"),
        ("sepsis workup negative", "sepsis workup | negative [unclear]"),
        ("gram negative sepsis", "gram negative sepsis"),
        ("fell into an old well", "fell into old well"),
        ("stroke 0.5 years ago", "stroke | 0 5 years ago [duration]"),
        ("remote stroke", "remote stroke [remote]"),
        ("stroke 10 years ago", "stroke [remote] | 10 years ago [duration]"),
        ("stroke (4 years)", "stroke [remote] | 4 years [duration]"),
        ("stroke (4 days)", "stroke | 4 days [duration]"),
        ("old age", "old age"),
    ],
)
def test_how_a_phrase_is_asserted(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sepsis suite à une pneumopathie", "sepsis | <pneumopathie"),
        ("chute dans un contexte de démence", "chute | <demence"),
        ("sepsis, pas de signe de méningite", "sepsis | pas signe meningite [denied]"),
        ("myocardite après vaccin covid", "myocardite | <vaccin | <covid [named]"),
        ("antécédents familiaux de cancer, diabète", "antecedents familiaux cancer , diabete [family]"),
        ("infarctus il y a 10 ans", "infarctus [remote] | il y 10 ans [duration]"),
    ],
)
def test_french_has_the_same_mechanism(text, expected):
    assert shown(text, FRENCH) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I21.9 i10", "I21.9 [written] | I10 [written]"),
        ("I219, asthma", "I21.9 [written] | asthma"),
        ("asthma due to J44.9", "asthma | <J44.9 [written]"),
        ("B12 deficiency", "b 12 deficiency"),
        ("C5 fracture", "c 5 fracture"),
        ("T12, L1 fractures", "t 12 , l 1 fractures"),
    ],
)
def test_a_code_may_stand_in_place_of_words(text, expected):
    assert shown(text) == expected


@given(
    st.text() | st.lists(st.sampled_from(["no ", "due to ", ", ", "left ", "I10 ", "cancer "])).map("".join)
)
def test_every_word_has_offsets_within_the_text(text):
    for phrase in SPLITTERS[ENGLISH](text):
        assert len(phrase.words.split() or [""]) == len(phrase.offsets)
        assert all(0 <= start < end <= len(text) for start, end in phrase.offsets)


def test_the_dictionary_takes_the_longest_whole_word_match_from_the_left():
    terms = {"heart": ("I51.9",), "heart failure": ("I50.9", "I50.0"), "failure to thrive": ("R62.8",)}
    dictionary = Dictionary({term_key(words(term)): codes for term, codes in terms.items()})
    assert dictionary(words("heartburn, heart failure to thrive; heart")) == [
        (2, 3, ("I50.9", "I50.0")),
        (7, 7, ("I51.9",)),
    ]


@given(
    st.lists(st.sampled_from("xyz"), max_size=12), st.sets(st.text("xyz", min_size=1, max_size=3), min_size=1)
)
def test_the_dictionary_agrees_with_a_plain_scan(forms, terms):
    expected, at = [], 0
    while at < len(forms):
        length = max((len(term) for term in terms if "".join(forms[at:]).startswith(term)), default=0)
        expected += [(at, at + length - 1)] * bool(length)
        at += length or 1
    dictionary = Dictionary({" ".join(term): ("R99",) for term in terms})
    assert [match[:2] for match in dictionary(ENGLISH.words(" ".join(forms)))] == expected
