"""The page saves the decision that the coder meant, and no other."""

import pytest

from spacy_icd10.coding import Passage

from .pages import (
    add_code,
    coder_knowing,
    decisions,
    download,
    find,
    is_in_view,
    is_open,
    listed,
    read_table,
    result,
    results,
)


def choose_a_filter(page):
    page.focus("#state")
    page.keyboard.press("ArrowDown")


def scroll_to_the_overview(page):
    page.evaluate("scrollTo(0, document.body.scrollHeight)")


def search_in_vain(page):
    find(page, "zebra")
    page.keyboard.press("a")
    assert page.text_content("#message") == "No certificate is open, so that key did nothing."
    page.keyboard.press("Escape")


def test_no_key_is_dropped(work_on):
    page = work_on(results(4))
    for prelude in (search_in_vain, scroll_to_the_overview, choose_a_filter):
        prelude(page)
        page.keyboard.type("2a")
        assert is_in_view(page, "#form")
    assert page.input_value("#state") == "waiting"
    assert decisions(page) == [(name, "I21.9 I50.0", "I50.0") for name in ("n1", "n2", "n3")]


def test_undo_takes_back_the_decisions_just_made(work_on):
    page = work_on(results(4))
    page.keyboard.type("a2aa")
    for state in [("n3", "Waiting"), ("n2", "Not saved"), ("n2", "Waiting"), ("n1", "Waiting")]:
        page.keyboard.press("u")
        assert is_open(page) == state
    page.keyboard.type("aakku")  # having gone back to n1, the coder means n1
    assert is_open(page) == ("n1", "Waiting")
    find(page, "n4")
    page.keyboard.press("u")  # the last decision is outside the search
    assert is_open(page) == ("n2", "Waiting")
    assert page.text_content("#progress") == "4 waiting, 0 accepted, 0 corrected"


def test_a_double_click_or_a_held_key_decides_once(work_on):
    page = work_on(results(4))
    page.dblclick("#save")
    page.keyboard.press("Enter")
    assert is_open(page) == ("n2", "Waiting")
    for _ in range(3):
        page.keyboard.down("a")
    page.keyboard.up("a")
    assert is_open(page) == ("n3", "Waiting")
    page.dblclick("[aria-label='Remove I21.9']")
    assert page.text_content("#cause") == "No underlying cause"
    assert page.locator("#codes .removed").count() == 1


def test_no_underlying_cause_takes_a_key_of_its_own(work_on):
    page = work_on([result(1, None, ""), result(2, "S06.5", underlying=None, confidence=None), result(3)])
    page.keyboard.type("naaa")
    assert is_open(page) == ("n1", "Waiting")
    assert page.text_content("#message").startswith("There is no underlying cause.")
    assert is_in_view(page, "#message")
    page.keyboard.type("n1")
    assert page.text_content("#message") == "S06.5 may not be an underlying cause."
    page.click("#save")
    page.click("#without-cause")
    page.keyboard.type("x1as")
    assert decisions(page) == [("n1", "", ""), ("n2", "S06.5", "")]


def test_a_refused_key_stops_the_save_that_follows_it(work_on):
    page = work_on([result(1, runners_up=[("S06.5", 0.1)]), result(2)])
    for keys in ("2a", "9a"):
        page.keyboard.type(keys)
        assert is_open(page) == ("n1", "Waiting")
    assert page.text_content("#message").startswith("Not saved. No code has the number 9.")
    page.keyboard.press("a")
    assert decisions(page) == [("n1", "I21.9", "I21.9")]


def test_an_edit_leaves_the_decision_in_the_download_until_it_is_saved(work_on):
    page = work_on(results(2))
    page.keyboard.type("ak2")
    page.reload()
    assert is_open(page) == ("n1", "Not saved")
    assert decisions(page) == [("n1", "I21.9", "I21.9")]
    assert "lacks the unsaved edits on 1 certificate." in page.text_content("#downloaded")
    page.keyboard.press("u")
    assert is_open(page) == ("n1", "Accepted")
    page.keyboard.type("2a")
    assert decisions(page) == [("n1", "I21.9 I50.0", "I50.0")]


def test_the_list_shows_the_corrected_cause(work_on):
    page = work_on(results(2))
    page.keyboard.type("2a")
    assert page.locator("#list .quiet").all_text_contents() == ["I50.0", "I21.9 · 50%"]
    page.click("#list button")
    assert is_open(page) == ("n1", "Corrected")


def test_a_code_keeps_its_number_through_edits(visit, report_of):
    page = visit(report_of([result(1, runners_up=[("I50.0", 0.2), ("I25.1", 0.1)])]))
    page.keyboard.type("32x3x1a")
    assert decisions(page) == [("n1", "I50.0", "I50.0")]


def test_certificates_that_read_the_same_are_decided_and_undone_together(work_on):
    page = work_on(
        [
            result(1, text="Heart trouble"),
            result(2, text="HEART  TROUBLE.", facts={"age": 61, "sex": "F"}),
            result(3, text="Heart trouble"),
            result(4, text="Heart trouble", facts={"manner": "accident"}),
            result(5, text="Heart trouble", facts={"age": "3 days"}),
            result(6, "I51.9", text="Heart trouble"),
            result(7, text="Heart trouble", facts={"part2": "Gout"}),
        ]
    )
    page.keyboard.type("jjakkk2")
    assert page.text_content("#same") == "Save for all 2 that read the same"
    page.keyboard.press("s")
    corrected = ("I21.9 I50.0", "I50.0")
    assert decisions(page) == [("n1", *corrected), ("n2", *corrected), ("n3", "I21.9", "I21.9")]
    page.keyboard.press("u")
    assert decisions(page) == [("n3", "I21.9", "I21.9")]


def overrides(page):
    rows = read_table(download(page))
    return [(row["override_phrase"], row["override_codes"]) for row in rows if row["override_codes"]]


def test_a_repeated_correction_becomes_an_override_for_its_whole_phrase(work_on):
    def black_lung(number, text):
        name, certificate, coding = result(number, "J98.4", text)
        start = text.lower().index("lung")
        evidence = Passage("line_a", start, start + 4, "lung")
        return name, certificate, coding._replace(codes=[coding.codes[0]._replace(evidence=evidence)])

    page = work_on([black_lung(1, "BLACK LUNG"), black_lung(2, "😀, black lung and frailty"), result(3)])
    for is_offered in (False, True):
        page.keyboard.type("x1")
        add_code(page, "J60", "Shift+Enter")
        page.keyboard.press("a")
        assert page.is_visible("#offer") == is_offered
    assert page.text_content("#offer-text") == "You coded “black lung” as J60 on 2 certificates."
    assert overrides(page) == []
    page.keyboard.press("o")
    page.reload()
    assert overrides(page) == [("black lung", "J60")]
    assert "--overrides made-decisions.csv" in page.inner_text("#downloaded")
    page.click("#overrides button")
    assert overrides(page) == []


def test_an_override_of_a_drug_leaves_the_intent_to_each_certificate(visit, report_of):
    made = [result(n, "T50.9", "Blue pill overdose", underlying=None) for n in (1, 2)]
    page = visit(report_of(made, coder=coder_knowing({})))
    for event in ("X42", "X62"):
        page.keyboard.type("x1")
        add_code(page, "T40.4")
        add_code(page, event, "Shift+Enter")
        page.keyboard.press("a")
    page.keyboard.press("o")
    assert overrides(page) == [("Blue pill overdose", "T40.4")]


@pytest.mark.parametrize("keys", ["aa", "2a2a"])
def test_accepting_or_selecting_makes_no_override(visit, report_of, keys):
    page = visit(report_of([result(1, text="Frailty"), result(2, text="Frailty")]))
    page.keyboard.type(f"{keys}o")
    assert overrides(page) == []


def test_two_tabs_share_their_decisions(visit, report_of):
    path = report_of(results(2))
    page = visit(path)
    with page.context.new_page() as other:
        other.goto(path.as_uri())
        other.keyboard.type("ja")
        page.wait_for_selector("#list .accepted")
    page.keyboard.press("a")
    page.select_option("#state", "accepted")
    assert listed(page) == ["n1", "n2"]
