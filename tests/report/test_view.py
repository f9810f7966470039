"""What the page shows, and finding one's way in it."""

import pytest

from spacy_icd10 import Certificate
from spacy_icd10.coding import Assigned, Coding, Passage, Query

from .pages import download, find, is_in_view, is_open, listed, read_table, result, results


def test_the_overview(work_on):
    def uncoded(*phrases):
        return [Passage("line_a", 0, 5, words) for words in phrases]

    made = [
        result(1, "I21.9", review=[]),
        result(2, "I21.4", uncoded=uncoded("See  Notes", "see notes")),
        None,
        result(3, "U07.1", uncoded=uncoded("see notes")),
        result(4, "R99", uncoded=uncoded("unknown")),
    ]
    page = work_on(made)
    assert page.locator(".tiles b").all_inner_texts() == ["4", "1", "3", "25.0%"]
    assert page.locator("#causes th").all_text_contents() == [
        "I21 Acute myocardial infarction",
        "R99 Other ill-defined and unspecified causes of mortality",
        "U07.1 COVID-19",
    ]
    assert page.locator("#chapters .count").all_inner_texts() == ["2", "1", "1"]
    phrases = page.locator("#phrases button, #phrases .count").all_inner_texts()
    assert phrases == ["see notes", "2", "unknown", "1"]


def test_line_codes_rules_queries_and_facts_are_shown(work_on):
    certificate = Certificate(["CKD", "😀 e\u0301 hypertension"], "asthma", 70, pregnancy="no", tobacco="yes")
    kidney, pressure = Passage("line_a", 0, 3, "CKD"), Passage("line_b", 5, 17, "hypertension")
    coding = Coding(
        [Assigned("I12.0", 0.99, "rule", pressure, 1, (kidney,))],
        *("I12.0", 0.6, ["low confidence"], [], []),
        line_codes={"line_a": ["N18.9"], "line_b": ["I10"], "part2": ["J45.9", "J44.9"]},
        rule="SP3 M1",
        trace=["I10 explains the line above.", "I10 links with N18.9 to give I12.0."],
        queries=[Query("stage", "Which stage?")],
    )
    page = work_on([("n1", certificate, coding)])
    beside_lines = [text.strip() for text in page.locator("#form .line-codes").all_text_contents()]
    assert beside_lines == ["N18.9", "I10", "", "", "J45.9 J44.9"]
    assert page.locator("mark[data-codes='I12.0']").all_text_contents() == ["CKD", "hypertension"]
    assert page.text_content("#rule") == "Why the model chose I12.0 (SP3 M1)"
    assert page.locator("#trace li").all_text_contents() == coding.trace
    assert page.locator("#queries li").all_text_contents() == ["Which stage?"]
    assert page.text_content("#details") == "age 70 · pregnancy no · tobacco yes"
    page.keyboard.press("a")
    (row,) = read_table(download(page))
    assert (row["pregnancy"], row["tobacco"], row["transport_role"]) == ("no", "yes", "")


def test_no_figure_is_higher_than_the_chosen_cause_s(work_on):
    page = work_on([result(1, confidence=0.4, runners_up=[("I50.0", 0.7), ("I25.1", 0.1)])])
    shown = page.locator("#codes :is(.chosen, [data-action=underlying])").all_text_contents()
    assert shown == ["Underlying · 40%", "Choose", "Choose · 10%"]
    assert page.text_content("#codes").count("%") == 2
    page.keyboard.press("3")
    assert "%" not in page.text_content("#codes")


def test_search_matches_words_and_says_what_it_covers(work_on):
    texts = ["Renal failure", "Adrenal crisis, anemia", "Mild Ménière's disease", "Acute MI", "Falls"]
    made = [result(number, text=text) for number, text in enumerate(texts, 1)]
    page = work_on([*made, result(10, "C34.9", "Lung cancer"), result(11, text="Gout", review=[])])
    for words, names in {
        "renal": ["n1"],
        "mi": ["n4"],
        "meniere": ["n3"],
        "fall": ["n5"],
        "CANCER lu": ["n10"],
        "n1": ["n1"],
        "c34": ["n10"],
        "C349": ["n10"],
        "c34.9": ["n10"],
    }.items():
        page.fill("#search", words)
        assert listed(page) == names, words
    page.fill("#search", "gout")
    assert "The 1 that the model accepted are not searched" in page.inner_text("#empty")


def test_place_and_filters_survive_a_reload(work_on):
    page = work_on([result(0, review=["manner pending"]), *results(60)])
    page.select_option("#reason", "low confidence")
    page.select_option("#state", "waiting")
    find(page, "cause")
    page.click("#later")
    page.keyboard.press("j")
    page.reload()
    assert is_open(page) == ("n52", "Waiting")
    values = [page.input_value(f"#{name}") for name in ("search", "reason", "state")]
    assert values == ["cause", "low confidence", "waiting"]
    assert "cause" not in page.evaluate("JSON.stringify(localStorage)").lower()


def assert_the_view_follows(page):
    page.eval_on_selector("#sheet", "(sheet) => sheet.scrollTo(0, 9999)")
    page.keyboard.type("j" * 14)
    for selector in ("#name", "#reasons", "#form th", "#list [aria-current]", "#save"):
        assert is_in_view(page, selector), selector
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


LONG = [result(n, runners_up=[(f"I2{k}.0", 0.01) for k in range(9)] * 3) for n in range(20)]


def test_the_view_follows_the_open_certificate(work_on):
    assert_the_view_follows(work_on(LONG))


def test_the_view_follows_it_on_a_phone(visit, report_of):
    page = visit(report_of(LONG))
    page.set_viewport_size({"width": 360, "height": 700})
    assert_the_view_follows(page)


def test_a_small_screen_gives_the_room_of_blank_lines_to_the_codes(work_on):
    page = work_on([result(1, runners_up=[(f"I2{k}.0", 0.01) for k in range(1, 6)])])
    assert is_in_view(page, "#codes tr:nth-child(6)")


def test_the_page_says_what_to_do_with_the_download(work_on):
    page = work_on(results(1))
    page.keyboard.press("a")
    download(page)
    command = "spacy-icd10 code made.csv --corrections made-decisions.csv -o final.csv"
    assert page.inner_text("#downloaded code") == page.inner_text("#next > p code") == command
    assert is_in_view(page, "#downloaded")


def test_a_page_says_what_it_leaves_out(visit, report_of):
    assert "the 2 least sure of the 3" in visit(report_of(results(3), limit=2)).inner_text("#partial")


@pytest.mark.parametrize("made", [[], [result(1, review=[])]])
def test_an_empty_queue(visit, report_of, made):
    page = visit(report_of(made))
    page.keyboard.type("jacx1usno")
    assert page.inner_text("#empty") == "The queue is empty."
    assert page.is_disabled("#download")
    assert is_in_view(page, ".tiles .card")
