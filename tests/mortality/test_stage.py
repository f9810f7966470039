"""Stage 2 after the rules: the record axis, the learned selector, confidence and queries."""

import random

import numpy as np
import pytest
from test_rules import cases, mentions

from spacy_icd10.certificate import Facts
from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.mortality.acceptance import NEVER, Calibration, Outcome, least_confidence
from spacy_icd10.mortality.confidence import UNCALIBRATED
from spacy_icd10.mortality.judging import edit_and_select
from spacy_icd10.mortality.record_axis import RecordAxis
from spacy_icd10.mortality.record_mining import mine, record_example
from spacy_icd10.mortality.selector import Selector
from spacy_icd10.mortality.stage import Mortality
from spacy_icd10.mortality.verdict import Doubts, Labelled, Reading, Settings, trace

US = get_code_set("us")


def reading(written, **facts):
    return Reading(tuple(mentions(written)), Facts(**facts))


def decide(written, mortality=None, selector="blend", **facts):
    return (mortality or Mortality()).decide([reading(written, **facts)], Settings(US, selector))[0]


def codes(written, axis=None, **facts):
    found, _ = (axis or RecordAxis())(mentions(written), None, (), US, Facts(**facts))
    return " ".join(each.code for each in found)


def learned(*rows, axis=None):
    """A record axis from (entity axis, record axis, count)."""
    examples = [
        record_example(edit_and_select(mentions(written), Facts(), US), official.split())
        for written, official, count in rows
        for _ in range(count)
    ]
    return mine(axis or RecordAxis(), examples)


@pytest.mark.parametrize(
    ("written", "merged"),
    cases("""
    N18.9 / I10 * J45.9          -> I12.0 J45.9
    C61 * I10 E11.9 N18.9        -> C61 I12.0 E11.9
    C61 * E11.9 I10 N18.9        -> C61 E11.2 I10
    K72.9 / K74.6 / F10.2        -> K70.4 K70.3
    F10.2 / K72.9                -> F10.2 K72.9
    I50.0 / I11.9                -> I11.0
    J18.9 / J18.9 * J18.9        -> J18.9
    """),
)
def test_written_merges(written, merged):
    assert codes(written) == merged


def test_a_merged_code_knows_its_parts_and_its_reason():
    (merged,) = decide("N18.9 / I10").codes
    assert (merged.code, merged.mentions) == ("I12.0", (1, 0))
    assert merged.reason == "I10 beside N18.9 is coded I12.0"


def test_a_vote_leaves_a_code_out_only_beside_the_code_that_displaces_it():
    axis = learned(("C61 * F03 G30.9", "C61 G30.9", 12), ("C61 * F03 I48", "C61 F03 I48", 12))
    assert codes("I21.9 * F03 G30.9", axis) == "I21.9 G30.9"
    assert codes("I21.9 * F03", axis) == "I21.9 F03"
    assert [each.reason for each in axis(mentions("* F03 G30.9"), None, (), US)[1]] == [
        "F03 beside G30.9 is left out"
    ]


def test_a_vote_can_stop_a_written_merge():
    axis = learned(
        ("C61 * E14.9 I73.9 I48", "C61 E14.9 I73.9 I48", 12), ("C61 * E14.9 I73.9", "C61 E14.5", 12)
    )
    assert codes("* E14.9 I73.9 I48", axis) == "E14.9 I73.9 I48"
    assert codes("* E14.9 I73.9", axis) == "E14.5"


def test_a_vote_makes_no_late_effect_against_the_intervals():
    axis = learned(("C61 * I64 G81.9", "C61 I69.4 G81.9", 12), ("C61 * I64", "C61 I64", 12))
    assert codes("I64 * G81.9", axis) == "I69.4 G81.9"
    assert codes("I64 * G81.9", axis, intervals=((0, 0.01),)) == "I64 G81.9"


def test_two_certificates_teach_nothing():
    assert learned(("C61 * F03 G30.9", "C61 G30.9", 2)).weights == {}


def test_no_code_becomes_drug_abuse():
    axis = learned(("C61 * F32.9 G40.9", "C61 F11.9 G40.9", 20), ("C61 * F32.9", "C61 F32.9", 20))
    assert codes("* F32.9 G40.9", axis) == "G40.9"


def test_the_underlying_cause_is_always_among_the_codes():
    pool = [
        "I10",
        "N18.9",
        "E11.9",
        "I50.0",
        "I11.9",
        "K74.6",
        "F10.2",
        "J44.9",
        "J18.9",
        "B24",
        "A16.2",
        "C34.9",
        "C61",
        "R99",
        "I73.9",
    ]
    chance = random.Random(0)
    for _ in range(300):
        verdict = decide(" ".join(f"{chance.choice(pool)} {chance.choice('/  *')}" for _ in range(4)))
        given = [each.code for each in verdict.codes]
        assert given.count(verdict.underlying) == 1
        assert len(set(given)) == len(given)


@pytest.fixture(scope="module")
def trained():
    """An office that, against the rules, takes diabetes in Part II for the cause of an infarction."""
    rows = [("I21.9 * E11.9", "E11.9"), ("I21.9 * J45.9", "I21.9"), ("J18.9 / C34.9", "C34.9")]
    labelled = [
        Labelled(reading(written, age=40 + n % 30), (), cause, "us", "text")
        for written, cause in rows
        for n in range(60)
    ]
    mortality = Mortality()
    mortality.fit(labelled, labelled)
    return mortality


def test_the_selector_overrules_and_shows_both_answers(trained):
    verdict = decide("I21.9 * E11.9", trained)
    assert (verdict.underlying, verdict.rule, verdict.selection.code) == ("E11.9", "learned", "I21.9")
    assert "the rules give I21.9" in trace(verdict)[-1]


def test_the_rules_alone_are_never_overruled_and_know_their_doubt(trained):
    verdict = decide("I21.9 * E11.9", trained, "rules")
    assert (verdict.underlying, verdict.rule, verdict.review_keys) == ("I21.9", "SP2", ("low_confidence",))


def test_the_rules_choice_of_an_unseen_cause_stands(trained):
    verdict = decide("I50.9 / B57.2 * E11.9", trained)
    assert (verdict.underlying, verdict.rule) == ("B57.2", "SP3")


@pytest.mark.parametrize(
    ("written", "rival", "facts"),
    [
        ("B24 * C61", "C61", {}),
        ("O72.1 * I10", "I10", {"sex": "F", "age": 30}),
        ("K35.2", "K35.8", {}),
        ("I21.9 * C61", "C61", {"sex": "F"}),
        ("I64", "I69.4", {"intervals": ((0, 0.01),)}),
        ("S72.0 / W19 * I10", "I10", {"manner": "accident"}),
    ],
)
def test_the_selector_needs_grounds(written, rival, facts):
    ruled = edit_and_select(mentions(written), Facts(**facts), US).ruled
    selector = Selector()
    selector.overruled = {ruled.selection.code[:3]: 100}
    assert selector.choose(ruled, {rival: 0.99}) == ruled.selection.code


def test_doubt_about_the_words_lowers_the_confidence(trained):
    found = tuple(mentions("J18.9 / C34.9"))
    sure, unsure = trained.decide(
        [Reading(found, Facts(), Doubts((1.0, chance))) for chance in (1.0, 0.5)], Settings(US)
    )
    assert unsure.confidence < 0.9 < sure.confidence


def test_a_saved_stage_decides_alike_in_any_order(trained):
    readings = [reading(each) for each in ("I21.9 * E11.9", "I21.9 * J45.9 E11.9", "J18.9 / C34.9", "R99")]
    loaded = Mortality()
    loaded.load(trained.state())
    one_by_one = [loaded.decide([each], Settings(US))[0] for each in reversed(readings)]
    assert trained.decide(readings, Settings(US)) == one_by_one[::-1]


def test_an_untrained_stage_accepts_nothing():
    assert decide("C34.9").review_keys == ("low_confidence",)


def test_the_threshold_holds_the_agreement_with_a_margin():
    confidences = np.repeat([0.99, 0.9, 0.5], [900, 50, 50])
    credits = np.repeat([1.0, 0.9, 0.5], [900, 50, 50])
    assert least_confidence(confidences, credits, 0.97) == 0.9
    assert least_confidence(confidences, credits, 0.9) == 0.0
    assert least_confidence(confidences[:20], credits[:20], 0.9) == NEVER


@pytest.mark.parametrize(
    ("written", "keys"),
    cases("""
    J18.9 / C34.9 * I10          ->
    I21.9 / I25.1                ->
    S72.0 / W19                  ->
    T40.4                        ->
    I46.9                        -> ill_defined_cause
    R54                          -> ill_defined_cause
    A41.9                        -> intermediate_cause
    C34.9 / J96.9                -> reversed_sequence
    C34.9 / G20                  -> impossible_sequence
    C80                          -> cancer_without_site
    S72.0                        -> injury_without_cause
    T50.9                        -> overdose_without_drug
    """),
)
def test_queries(written, keys):
    assert " ".join(query.key for query in decide(written).queries) == keys


def test_adapting_lowers_a_confidence_but_never_raises_it():
    signs = [1.0] * len(UNCALIBRATED)

    def outcomes(wrong):
        return [Outcome(signs, n >= wrong, n >= wrong, True) for n in range(400)]

    earlier = Calibration().refitted(outcomes(40))
    assert earlier.refitted(outcomes(0)).confidence(signs) == earlier.confidence(signs)
    assert earlier.refitted(outcomes(200)).confidence(signs) < earlier.confidence(signs)
