"""Each reason for review."""

import pytest

from spacy_icd10.certificate import INJURY, PART2, Facts
from spacy_icd10.mortality import review
from spacy_icd10.mortality.edits.events import against_the_manner
from spacy_icd10.mortality.mentions import Mention
from spacy_icd10.mortality.verdict import Doubts


def reasons(codes, underlying, slot=0, **facts):
    """The last code stands in `slot`, and the others on the first line."""
    *first, last = codes.split()
    mentions = [*(Mention(code, 0, 0) for code in first), Mention(last, slot, slot)]
    return review.of_codes(mentions, Facts(**facts), underlying, ())


def test_a_certificate_without_a_cause():
    assert review.of_codes([], Facts(), None, ["I21.7"]) == ["invalid code: I21.7", "no cause found"]
    assert reasons("Z95.0", None) == ["no underlying cause: none of the codes may be one"]


def test_a_code_that_the_facts_rule_out():
    assert reasons("C61 G30.9", "C61", sex="F", age=4) == [
        "impossible for the sex: C61",
        "impossible for the age: G30.9",
    ]


def test_a_manner_that_is_missing():
    assert reasons("I21.9", "I21.9", manner="pending") == ["manner pending"]
    assert reasons("S72.0 W19", "W19") == ["external cause without a manner"]
    assert reasons("I21.9", "I21.9") == []
    assert review.of_codes([Mention("W19", 0, 0, is_written=True)], Facts(), "W19", ()) == []


@pytest.mark.parametrize(
    ("manner", "fitting", "contradicting"),
    [
        ("natural", "I25.1 Y83.1", "X42 Y86"),
        ("accident", "W19 Y44.2 Y86", "I25.1 X70"),
        ("suicide", "X70 Y87.0", "I25.1 W76"),
        ("homicide", "X95 Y35.0 Y87.1", "I25.1 X74"),
        ("undetermined", "Y12 R99 I25.1", "X42 X70"),
        ("legal intervention", "Y35.0", "X95"),
        ("war", "Y36.2", "X96"),
    ],
)
def test_a_cause_against_the_manner(manner, fitting, contradicting):
    for code in fitting.split():
        assert reasons(code, code, manner=manner) == []
    for code in contradicting.split():
        assert reasons(code, code, manner=manner) == [f"cause contradicts the manner: {code}, {manner}"]


@pytest.mark.parametrize(
    ("code", "slot", "manner", "is_against"),
    [
        ("X70", 0, "accident", True),
        ("X99", INJURY, "suicide", True),
        ("X59.9", 0, "suicide", True),
        ("W76", 0, "suicide", False),
        ("X84", PART2, "accident", False),
        ("Y35.0", 0, "homicide", False),
    ],
)
def test_words_that_state_another_intent(code, slot, manner, is_against):
    assert against_the_manner([Mention(code, slot, slot)], manner) == (code if is_against else None)


@pytest.mark.parametrize(
    ("codes", "slot", "expected"),
    [
        ("W34 W74", 0, ["conflicting mechanisms: W34 and W74"]),
        ("W19 V47.5", INJURY, ["conflicting mechanisms: W19 and V47.5"]),
        ("V47.5 W74", 0, []),
        ("W74 X45", PART2, []),
    ],
)
def test_two_events_that_cannot_be_one(codes, slot, expected):
    assert reasons(codes, codes.split()[0], slot, manner="accident") == expected


def test_doubts_about_the_text():
    doubts = Doubts(uncoded=("blorf; zap", "blorf; zap"), unreadable=("age",))
    assert review.with_doubts(("manner pending",), doubts) == (
        "unreadable value: age",
        "manner pending",
        "words left uncoded: blorf, zap",
    )
    assert review.with_doubts(("no cause found",), Doubts(too_long=True)) == (
        "too long: over 20,000 characters",
    )


def test_low_confidence_names_the_runner_up():
    reason = review.low_confidence("I21.9", 0.614, [("I25.1", 0.3)])
    assert (reason, review.key(reason)) == ("low confidence: I21.9 at 61%, runner-up I25.1", "low_confidence")
