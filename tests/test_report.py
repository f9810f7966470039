import csv
import json
import re
import shutil
import time
from pathlib import Path

import pytest

from spacy_icd10 import Certificate, code_file
from spacy_icd10.cli import main
from spacy_icd10.coding import Assigned, Coding, Passage
from spacy_icd10.errors import InputError
from spacy_icd10.formats import read_coded
from spacy_icd10.report import write_report
from spacy_icd10.report.contents import QUEUE_LIMIT, gather
from spacy_icd10.report.page import render

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

SAMPLE = Path(__file__).parents[1] / "corpus" / "certificates.csv"
MARKUP = '</script><!--<script><img src=x onerror="document.title=1"><b>{{ 7*7 }}&amp;'
FORMULA = '=SUM(1,2)&"x"'
OVERRIDES = {"pneumonia": ["J18.9"], "lung cancer": ["C34.9"], "ménière disease": ["H81.0"]}
# Each goes to review, whatever the model's confidence.
DEATHS = [
    ["id", "age", "manner", "line_a", "line_b", "part2", "interval_a"],
    ["007", "sixtyish", "", "Pneumonia", "Lung cancer", "", "2 days"],
    ["pending", "70", "pending", "Lung cancer", "", "", ""],
    ["blank", "70", "", "", "", "", ""],
    ["accents", "70", "pending", "😀😀, e\u0301, Ménière disease;\n🫁, pneumonia", "", "", ""],
    [MARKUP, MARKUP, "", MARKUP, "", "Pneumonia", MARKUP],
    ["@formula", "70", "pending", FORMULA, "Lung cancer", "-2+3", ""],
]


def read_table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def data_of(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text("utf-8"))[1])


def result(number, code="I21.9", confidence=0.5, review=("low confidence",), uncoded=()):
    """A coded certificate that owes nothing to the model."""
    text = f"Cause {number}"
    codes = [Assigned(code, 0.9, "icd10_svm", Passage("line_a", 0, 5, "Cause"), 1)]
    passages = [Passage("line_a", 6, len(text), words) for words in uncoded]
    coding = Coding(codes, code, confidence, list(review), [("I50.0", 0.25)], passages)
    return f"n{number}", Certificate([text], age=80), coding


@pytest.fixture(scope="module")
def deaths(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "<b>deaths.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(DEATHS)
    return path


@pytest.fixture(scope="module")
def report(deaths, nlp):
    path = deaths.with_name("report.html")
    assert write_report(deaths, path, model=nlp, overrides=OVERRIDES) == (6, 6)
    return path


@pytest.fixture
def report_of(tmp_path, coder):
    def report_of(results, **options):
        path = tmp_path / "made.html"
        path.write_text(render(gather(results, **options), coder, "made.csv"), "utf-8")
        return path

    return report_of


@pytest.fixture(scope="module")
def context():
    with playwright.sync_playwright() as driver:
        program = shutil.which("chromium") or driver.chromium.executable_path
        if not Path(program).is_file():
            pytest.skip("needs Chromium: install it, or run `playwright install chromium`")
        yield driver.chromium.launch(executable_path=program).new_context()


@pytest.fixture
def visit(context):
    """Opens a report. Any script error, blocked resource or request beyond the page fails the test."""
    page, faults, visited = context.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url in visited or faults.append(request.url))

    def visit(path):
        visited.append(path.as_uri())
        page.goto(path.as_uri())
        page.get_by_role("link", name="Go to the review queue").click()
        return page

    yield visit
    page.evaluate("localStorage.clear()")
    page.close()
    assert faults == []


def find(page, words):
    page.keyboard.press("/")
    page.keyboard.insert_text(words)
    page.keyboard.press("Enter")


def look_up(page, words):
    page.keyboard.press("c")
    page.keyboard.insert_text(words)
    return page.locator("#found .code").all_inner_texts()


def listed(page):
    return page.locator("#list b").all_text_contents()


def download(page, folder):
    with page.expect_download() as event:
        page.click("#download")
    event.value.save_as(folder / "decisions.csv")
    return folder / "decisions.csv"


def test_the_command_writes_a_page_that_names_the_model(tmp_path, capsys, coder):
    output = tmp_path / "page.html"
    with pytest.raises(SystemExit) as stop:
        main(["report", str(SAMPLE), "-o", str(output), "--include-accepted"])
    assert stop.value.code == 0
    assert f"Wrote {output}. Certificates: 20." in capsys.readouterr().err
    assert coder.name in output.read_text("utf-8")
    assert len(data_of(output)["queue"]) == 20


def test_bad_requests_write_nothing(deaths, nlp, tmp_path):
    with pytest.raises(InputError, match="overwrite an input"):
        write_report(deaths, deaths, model=nlp)
    with pytest.raises(InputError, match="limit"):
        write_report(deaths, tmp_path / "page.html", model=nlp, limit=-1)
    assert not list(tmp_path.iterdir())


def test_the_queue_keeps_the_least_sure_and_the_overview_counts_all():
    results = [result(0, confidence=0.1, review=()), *(result(n, confidence=1 / n) for n in (2, 4, 3))]

    def queued(**options):
        contents = gather(results, **options)
        assert (contents.overview.certificates, contents.overview.for_review) == (4, 3)
        return [entry.id for entry in contents.queue], contents.full_length

    assert queued() == (["n4", "n3", "n2"], 3)
    assert queued(limit=2) == (["n4", "n3"], 3)
    assert queued(limit=0) == ([], 3)
    assert queued(include_accepted=True) == (["n4", "n3", "n2", "n0"], 4)


def test_the_overview(visit, report_of):
    results = [
        result(1, "I21.9", review=()),
        result(2, "I21.4", uncoded=["See  Notes", "see notes"]),
        result(3, "I64", uncoded=["see notes"]),
        result(4, "R99", uncoded=["unknown"]),
    ]
    page = visit(report_of(results))
    assert page.locator(".tiles b").all_inner_texts() == ["4", "1", "3", "25.0%"]
    expect(page.locator("#causes tr")).to_have_text(
        [re.compile(r"I21 Acute myo.*2", re.S), re.compile("I64"), re.compile("R99")]
    )
    assert page.locator("#chapters .count").all_inner_texts() == ["3", "1"]
    assert page.locator("#phrases button, #phrases .count").all_inner_texts() == [
        "see notes",
        "2",
        "unknown",
        "1",
    ]


def test_decisions_from_the_keyboard_survive_a_reload_and_reach_the_results(
    visit, report, deaths, nlp, coder, tmp_path
):
    page = visit(report)
    find(page, "pending")
    page.keyboard.press("a")
    find(page, "007")
    page.keyboard.type("x1")
    assert look_up(page, "i10") == ["I10"]
    page.keyboard.press("Enter")
    assert look_up(page, "alzheimer disease")[0] == "G30.9"
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("a")
    find(page, "blank")
    look_up(page, "R99")
    page.keyboard.press("Enter")

    page.reload()
    expect(page.locator("#progress")).to_have_text(
        "4 waiting (1 edited but not saved), 1 accepted, 1 corrected"
    )
    decisions = download(page, tmp_path)

    code_file(deaths, tmp_path / "final.csv", model=nlp, overrides=OVERRIDES, corrections=decisions)
    final = read_table(tmp_path / "final.csv")
    assert [(row["codes"], row["underlying_cause"], row["decision"], row["review"]) for row in final[:2]] == [
        ("C34.9 I10 G30.9", "G30.9", "corrected", ""),
        ("C34.9", "C34.9", "accepted", ""),
    ]
    assert all(row["review"] and not row["decision"] for row in final[2:])

    corrected, accepted = read_coded(decisions, coder.code_set)
    written = Certificate(["Pneumonia", "Lung cancer"], age="sixtyish", intervals=["2 days"])
    assert (corrected.id, corrected.certificate.to_text()) == ("007", written.to_text())
    assert corrected[2:] == (("C34.9", "I10", "G30.9"), "G30.9")
    assert (accepted.certificate.manner, accepted.codes) == ("pending", ("C34.9",))


def test_users_text_stays_text(visit, report, deaths, nlp, tmp_path):
    page = visit(report)
    find(page, "onerror")
    assert page.text_content("#name") == page.locator("#form .text").first.text_content() == MARKUP
    assert page.locator("img").count() == 0
    assert page.title() == f"Coding report: {deaths.name}"
    find(page, " ")
    for _ in DEATHS[1:]:
        look_up(page, "R99")
        page.keyboard.press("Shift+Enter")
        page.keyboard.press("a")
    decisions = download(page, tmp_path)
    *_, markup, formula = read_table(decisions)
    assert markup["line_a"] == MARKUP
    assert [formula[name] for name in ("id", "line_a", "part2")] == ["'@formula", f"'{FORMULA}", "'-2+3"]
    assert code_file(deaths, tmp_path / "final.csv", model=nlp, corrections=decisions) == (6, 0)


def test_evidence_is_marked_in_place_after_emoji_and_accents(visit, report):
    page = visit(report)
    find(page, "meniere")
    assert page.locator("#form .text").first.text_content() == DEATHS[4][3]
    assert page.text_content("mark[data-codes~='H81.0']") == "Ménière disease"
    assert page.text_content("mark[data-codes~='J18.9']") == "pneumonia"
    assert page.locator("#form th").all_inner_texts() == ["Part I", "a", "b", "c", "d", "Part II"]


def test_search_and_filters(visit, report):
    page = visit(report)
    for words, names in (("CANCER lung", {"007", "pending", "@formula"}), ("h810", {"accents"})):
        find(page, words)
        assert set(listed(page)) == names
    page.select_option("#reason", "no cause found")
    expect(page.locator("#empty")).to_have_text("No certificate matches.")
    page.fill("#search", "")
    assert listed(page) == ["blank"]
    page.select_option("#reason", "unreadable value")
    assert set(listed(page)) == {"007", MARKUP}


def test_choosing_refusing_and_undoing(visit, report_of):
    page = visit(report_of([result(1), result(2, confidence=0.6)]))
    chosen, message = page.locator("#codes .underlying"), page.locator("#message")
    expect(chosen).to_contain_text(re.compile("I21.9.*Acute myocardial infarction.*90%.*Underlying · 50%"))
    page.keyboard.press("2")
    expect(chosen).to_contain_text("I50.0")
    page.keyboard.type("x2a")
    expect(message).to_have_text("Choose an underlying cause first.")
    look_up(page, "S06.5")
    page.keyboard.press("Shift+Enter")
    expect(message).to_have_text("S06.5 may not be an underlying cause.")
    assert look_up(page, "I21.7") == []
    page.keyboard.press("Escape")
    page.keyboard.type("ua")
    expect(page.locator("#name")).to_have_text("n2")
    page.keyboard.press("k")
    expect(page.locator("#status")).to_have_text("Accepted")
    page.select_option("#state", "waiting")
    assert listed(page) == ["n2"]


def test_the_look_up_puts_the_general_code_first(visit, report_of):
    page = visit(report_of([result(1)]))
    wanted = {
        "i219": "I21.9",
        "hypertension": "I10",
        "lung canc": "C34.9",
        "Parkinson's": "G20",
        "intracerebral ha": "I61.9",
        "hemorrhage intracerebral": "I61.9",
    }
    for words, code in wanted.items():
        page.fill("#lookup", words)
        assert page.locator("#found .code").first.text_content() == code


def test_decisions_belong_to_their_own_report(visit, report_of):
    visit(report_of([result(1)])).keyboard.press("a")
    expect(visit(report_of([result(2)])).locator("#status")).to_have_text("Waiting")


def test_a_browser_that_stores_nothing_is_said_to(visit, report_of):
    page = visit(report_of([result(1)]))
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    page.keyboard.press("a")
    expect(page.locator("#not-stored")).to_be_visible()
    expect(page.locator("#download")).to_be_enabled()


@pytest.mark.parametrize("results", [[], [result(1, review=())]])
def test_an_empty_queue(visit, report_of, results):
    page = visit(report_of(results))
    page.keyboard.type("jacx1u")
    expect(page.locator("#empty")).to_be_visible()
    expect(page.locator("#empty")).to_have_text("The queue is empty.")
    expect(page.locator("#download")).to_be_disabled()


def test_nothing_spills_over_a_narrow_screen(visit, report):
    page = visit(report)
    page.set_viewport_size({"width": 360, "height": 700})
    for _ in DEATHS[1:]:
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.locator("#form").scroll_into_view_if_needed()
        page.keyboard.press("j")


def test_a_full_queue_is_quick_and_says_what_it_leaves_out(visit, report_of):
    page = visit(report_of(result(number) for number in range(QUEUE_LIMIT + 1)))
    expect(page.locator("#partial")).to_contain_text("the 50,000 least sure of the 50,001")
    start = time.perf_counter()
    page.keyboard.type("aaaaa")
    find(page, "n49999")
    assert listed(page) == ["n49999"]
    assert time.perf_counter() - start < 5
    expect(page.locator("#progress")).to_contain_text("49,995 waiting, 5 accepted")
