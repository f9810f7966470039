"""What a phrase's words earn outright, given what the models made of it."""

import pytest

from spacy_icd10.models.dictionary import Dictionary
from spacy_icd10.models.values import Decision, Outcome
from spacy_icd10.models.wording_rules import everyday_words, harm
from spacy_icd10.text.grammar import get_grammar
from spacy_icd10.text.words import term_key

ENGLISH = get_grammar("en")
DRUGS = Dictionary(
    {
        term_key(ENGLISH.words(name)): (code,)
        for name, code in {"fentanyl": "T40.4", "cocaine": "T40.5", "ethanol": "T51.0"}.items()
    }
)


def ruled(phrase, given, refused=""):
    """The models give their codes at 0.6 for the first word, and refuse theirs at 0.3 for the last."""
    words = ENGLISH.words(phrase)
    last = len(words) - 1
    outcome = Outcome(
        tuple(Decision(code, 0.6, 0, 0, "svm", "") for code in given.split()),
        tuple(Decision(code, 0.3, last, last, "svm", "") for code in refused.split()),
    )
    outcome = harm(outcome, phrase, words, ENGLISH, DRUGS)
    return tuple({each.code: each.probability for each in part} for part in (outcome.given, outcome.refused))


@pytest.mark.parametrize(
    ("phrase", "given", "expected"),
    [
        ("drowning", "T75.1 W74", {"T75.1": 0.6, "W74": 0.99}),
        ("drowned in pool", "W67", {"W67": 0.6}),
        ("shot himself with 12 bore", "X74", {"X74": 0.6, "W33": 0.99}),
        ("shot with pistol by police officer", "W32", {"W32": 0.6, "Y35.0": 0.99}),
        ("fell from first floor window", "W19", {"W19": 0.6, "W13": 0.99}),
        ("fell from ladder near tree", "", {"W11": 0.99}),
        ("fell from standing near bed", "", {"W18": 0.99}),
        ("tree fell on him", "", {"W20": 0.99}),
        ("fell off contraption", "", {"W19": 0.5}),
        ("fell ill", "", {}),
        ("suicide by hanging", "W76", {"W76": 0.99, "X84": 1.0}),
        ("accidental drowning", "W74", {"W74": 0.99, "X59.9": 1.0}),
        ("intentionally left blank", "", {}),
        ("subdural hematoma", "S06.5", {"I62.0": 0.6}),
        ("traumatic subdural hematoma", "S06.5", {"S06.5": 0.6}),
        ("fentanyl , cocaine and ethanol toxicity", "T40.4", {"T40.4": 0.99, "T40.5": 0.99, "T51.0": 0.99}),
        ("cocaine abuse", "F14.1", {"F14.1": 0.6}),
    ],
)
def test_the_words_settle_an_event_or_a_drug(phrase, given, expected):
    assert ruled(phrase, given)[0] == expected


@pytest.mark.parametrize(
    ("phrase", "chance", "is_given"),
    [("green chair lamp", 0.4, False), ("green chair lamp", 0.6, True), ("green stick fracture", 0.4, True)],
)
def test_a_guess_at_everyday_words_is_refused(phrase, chance, is_given):
    guess = Decision("T14.2", chance, 0, 0, "svm", "")
    outcome = everyday_words(Outcome((guess,), ()), ENGLISH.words(phrase), ENGLISH)
    assert outcome.given == ((guess,) if is_given else ())


def test_only_a_doubt_about_the_named_words_is_settled():
    assert ruled("drowning", "W74", "W69")[1] == {"W69": 0.0}
    assert ruled("fentanyl and xanacks", "T40.4", "T50.9 T42.4")[1] == {"T42.4": 0.3, "T50.9": 0.0}
