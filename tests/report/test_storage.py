"""Decisions in the browser outlive the page that they were made on."""

import json

from .pages import data_of, decisions, is_open, listed, result, results

OLD = "0123456789abcdef0123"


def store_as_0_2_did(page, fingerprint=OLD):
    answers = {
        1: {"codes": ["I21.9", "I10"], "underlying": "I10", "saved": True},
        2: {"codes": ["I21.9"], "underlying": "I21.9", "saved": True},
        3: {"codes": ["I21.9", "I50.0"], "underlying": "I50.0", "saved": False},
    }
    stored = {f"spacy-icd10:{fingerprint}:{row}": json.dumps(answer) for row, answer in answers.items()}
    page.evaluate("(stored) => Object.assign(localStorage, stored) && null", stored)


def recoded():
    """The same certificates from a model that gives other codes, and accepts the second."""
    return [result(1, "I21.4"), result(2, "I21.4", review=[]), result(3, "I21.4"), result(4, review=[])]


def test_a_page_that_replaces_one_of_0_2_has_all_its_decisions(visit, report_of, tmp_path):
    queue = [
        {"row": n, "fields": {"id": f"n{n}", "age": "80", "line_a": f"Cause {n}"}, "review": ["infant death"]}
        for n in (1, 2, 3, 4)
    ]
    data = json.dumps({"fingerprint": OLD, "queue": queue})
    (tmp_path / "made.html").write_text(f'<script type="application/json" id="data">{data}</script>')
    store_as_0_2_did(visit(tmp_path / "made.html"))
    report_of(recoded())  # replaced again before it is opened
    page = visit(report_of(recoded()))
    assert listed(page) == ["n1", "n3", "n2"]
    assert is_open(page) == ("n3", "Not saved")
    assert decisions(page) == [("n1", "I21.9 I10", "I10"), ("n2", "I21.9", "I21.9")]
    page.keyboard.type("ku")
    page.reload()
    assert is_open(page) == ("n1", "Waiting")


def test_a_page_of_another_name_offers_them(visit, report_of):
    store_as_0_2_did(visit(report_of(results(1), "first.html")))
    assert not visit(report_of([result(n, "C34.9") for n in (7, 8, 9)], "other.html")).is_visible("#older")
    page = visit(report_of(recoded()))
    assert page.is_disabled("#download")
    page.click("#older-yes")
    assert decisions(page) == [("n1", "I21.9 I10", "I10")]
    assert "holds 1 decision on certificates that are not in this page" in page.inner_text("#absent")
    page = visit(report_of(recoded(), include_accepted=True))
    assert decisions(page) == [("n1", "I21.9 I10", "I10"), ("n2", "I21.9", "I21.9")]


def test_with_unchanged_codes_they_need_no_question(visit, report_of):
    page = visit(report_of(results(3)))
    store_as_0_2_did(page, "bbdacdc27899a839540a")  # as 0.2.0 names these three
    page.reload()
    assert decisions(page) == [("n1", "I21.9 I10", "I10"), ("n2", "I21.9", "I21.9")]


def test_decisions_stay_with_unchanged_certificates_when_the_input_changes(visit, report_of):
    visit(report_of(results(3))).keyboard.type("aaa")
    amended = [result(1), result(2, facts={"manner": "suicide"}), result(3, text="Other"), result(4)]
    assert decisions(visit(report_of(amended))) == [("n1", "I21.9", "I21.9")]
    assert is_open(visit(report_of([result(9)], "other.html"))) == ("n9", "Waiting")


def test_the_limit_holds_for_certificates_kept_from_an_earlier_page(report_of):
    report_of(results(3))
    assert data_of(report_of(recoded(), limit=0))["queue"] == []


def test_a_browser_that_stores_nothing_is_said_to(visit, report_of):
    page = visit(report_of(results(1)))
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    page.keyboard.press("a")
    assert page.is_visible("#not-stored")
    assert decisions(page) == [("n1", "I21.9", "I21.9")]
