"""From a file to a page, and from the page's download to the final file."""

import csv
import shutil
from pathlib import Path

import openpyxl
import pytest

from spacy_icd10 import code_file
from spacy_icd10.cli import main
from spacy_icd10.codes.titles import title
from spacy_icd10.errors import InputError
from spacy_icd10.formats import read_coded, read_terms
from spacy_icd10.report import write_report
from spacy_icd10.report.contents import gather

from .pages import add_code, data_of, download, find, read_table, result, write_table

SAMPLE = Path(__file__).parents[2] / "corpus" / "certificates.csv"
MARKUP = '</script><!--<script><img src=x onerror="document.title=1"><b>{{ 7*7 }}&amp;'
FORMULA = '=SUM(1,2)&"x"'
OVERRIDES = {"pneumonia": ["J18.9"], "lung cancer": ["C34.9"], "ménière disease": ["H81.0"]}
# Each goes to review, whatever the model's confidence.
DEATHS = [
    ["id", "age", "manner", "line_a", "line_b", "part2", "interval_a"],
    ["007", "sixtyish", "pending", "Pneumonia", "Lung cancer", "", "2 days"],
    ["pending", "70", "pending", "Lung cancer", "", "", ""],
    ["blank", "70", "pending", "", "", "", ""],
    ["accents", "70", "pending", "😀😀, e\u0301, Ménière disease; 🫁, pneumonia", "", "", ""],
    [MARKUP, MARKUP, "pending", MARKUP, "", "Pneumonia", MARKUP],
    ["@formula", "70", "pending", FORMULA, "Lung cancer", "-2+3", ""],
]


@pytest.fixture(scope="module")
def deaths(tmp_path_factory):
    return write_table(tmp_path_factory.mktemp("report") / "<b>deaths.csv", DEATHS)


@pytest.fixture(scope="module")
def report(deaths, nlp):
    path = deaths.with_name("report.html")
    assert write_report(deaths, path, model=nlp, overrides=OVERRIDES) == (6, 6)
    return path


def saved_download(page, folder):
    return shutil.copy(download(page), folder / "decisions.csv")


def merged(deaths, nlp, decisions):
    final = decisions.with_name("final.csv")
    code_file(deaths, final, model=nlp, overrides=OVERRIDES, corrections=decisions)
    rows = [row for row in read_table(final) if row["decision"]]
    return [(row["id"], set(row["codes"].split()), row["underlying_cause"], row["decision"]) for row in rows]


def test_the_command_writes_a_page_that_names_the_model(tmp_path, capsys, coder):
    output = tmp_path / "page.html"
    output.write_text('<script type="application/json" id="data">[1]</script>')
    options = ["--include-accepted", "--code-set", "who", "--selector", "rules", "--accept-level", "113"]
    with pytest.raises(SystemExit) as stop:
        main(["report", str(SAMPLE), "-o", str(output), *options])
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


def test_void_records_are_neither_queued_nor_counted(visit, nlp, tmp_path):
    rows = [["id", "manner", "line_a", "void"], ["a", "pending", "Gout", "1"], ["b", "pending", "Gout", ""]]
    deaths = write_table(tmp_path / "deaths.csv", rows)
    assert write_report(deaths, tmp_path / "page.html", model=nlp, include_accepted=True) == (1, 1)
    page = visit(tmp_path / "page.html")
    add_code(page, "R99", "Shift+Enter")
    page.keyboard.press("s")
    ((name, _, cause, _),) = merged(deaths, nlp, saved_download(page, tmp_path))
    assert (name, cause) == ("b", "R99")


def test_facts_come_from_a_second_table(nlp, tmp_path):
    deaths = write_table(tmp_path / "deaths.csv", [["id", "line_a"], ["a", "Gout"]])
    facts = write_table(tmp_path / "facts.csv", [["id", "manner"], ["a", "pending"]])
    write_report(deaths, tmp_path / "page.html", model=nlp, facts=facts)
    assert data_of(tmp_path / "page.html")["queue"][0]["fields"]["manner"] == "pending"
    with pytest.raises(InputError, match="overwrite an input"):
        write_report(deaths, facts, model=nlp, facts=facts)


def test_the_queue_keeps_the_least_sure_and_the_overview_counts_all():
    results = [result(0, confidence=0.1, review=[]), *(result(n, confidence=1 / n) for n in (2, 4, 3))]

    def queued(**options):
        contents = gather(results, **options)
        assert (contents.overview.certificates, contents.overview.for_review) == (4, 3)
        return [entry.id for entry in contents.queue], contents.full_length

    assert queued() == (["n4", "n3", "n2"], 3)
    assert queued(limit=2) == (["n4", "n3"], 3)
    assert queued(limit=0) == ([], 3)
    assert queued(include_accepted=True) == (["n4", "n3", "n2", "n0"], 4)


@pytest.mark.parametrize("code", ["U07", "U07.1", "U07.2", "U08.9", "U09", "U09.9", "U10.9", "U12.9"])
def test_titles_name_covid_19(code):
    assert "COVID-19" in title(code)


def test_decisions_reach_the_results_also_after_excel_has_saved_them(
    visit, report, deaths, nlp, coder, tmp_path
):
    page = visit(report)
    find(page, "007")
    page.click("[aria-label='Remove J18.9']")
    add_code(page, "i10")
    add_code(page, "alzheimer disease", "Shift+Enter")
    page.keyboard.press("a")
    for name in ("pending", "formula"):
        find(page, name)
        add_code(page, "C34.9", "Shift+Enter")
        page.keyboard.press("a")
    decisions = saved_download(page, tmp_path)
    first, second, last = expected = merged(deaths, nlp, decisions)
    assert first == ("007", {"C34.9", "I10", "G30.9"}, "G30.9", "corrected")
    assert second == ("pending", {"C34.9"}, "C34.9", "accepted")
    assert last[2] == "C34.9"

    corrected, *_ = read_coded(decisions, coder.code_set)
    assert (list(corrected.certificate.part1[:2]), corrected.underlying) == (DEATHS[1][3:5], "G30.9")

    # Excel in much of Europe: semicolons, the Windows code page, no leading zeros and no apostrophes.
    rows = read_table(decisions)
    with decisions.open("w", encoding="cp1252", newline="") as file:
        cells = [[cell.lstrip("0'") for cell in row.values()] for row in rows]
        csv.writer(file, delimiter=";").writerows([list(rows[0]), *cells])
    assert merged(deaths, nlp, decisions) == expected

    book = openpyxl.Workbook()
    for row in [list(rows[0]), *cells]:
        book.active.append([int(cell) if cell.isdigit() else cell or None for cell in row])
    for cell in book.active[book.active.max_row]:  # openpyxl would take the text for a formula
        cell.data_type = "s" if isinstance(cell.value, str) else cell.data_type
    book.save(tmp_path / "decisions.xlsx")
    assert merged(deaths, nlp, tmp_path / "decisions.xlsx") == expected


def test_a_download_of_0_2_merges_but_is_no_list_of_overrides(deaths, nlp, tmp_path):
    decisions = tmp_path / "decisions.csv"
    decisions.write_text(
        "\ufeffrow,id,age,sex,manner,year,line_a,line_b,line_c,line_d,part2,injury,"
        "interval_a,interval_b,interval_c,interval_d,gold_codes,gold_underlying,decision\n"
        "2,pending,70,,pending,,Lung cancer,,,,,,,,,,C34.1,C34.1,corrected\n",
        "utf-8",
    )
    assert merged(deaths, nlp, decisions) == [("pending", {"C34.1"}, "C34.1", "corrected")]
    with pytest.raises(InputError, match="Give the file as --corrections"):
        code_file(deaths, tmp_path / "final.csv", model=nlp, overrides=decisions)


def test_the_download_is_both_corrections_and_overrides(visit, report_of, nlp, coder, tmp_path):
    texts = ["Quarry lung", "quarry lung", "Gout"]
    page = visit(report_of([result(n, "J98.4", text) for n, text in enumerate(texts, 1)]))
    page.keyboard.type("x1")
    add_code(page, "J62.8", "Shift+Enter")
    page.keyboard.type("soa")
    decisions = saved_download(page, tmp_path)
    assert list(read_terms(decisions, coder.code_set)) == [("Quarry lung", ("J62.8",))]
    rows = [[f"n{n}", 80, text] for n, text in enumerate([*texts, "QUARRY LUNG"], 1)]
    deaths = write_table(tmp_path / "deaths.csv", [["id", "age", "line_a"], *rows])
    code_file(deaths, tmp_path / "final.csv", model=nlp, corrections=decisions, overrides=decisions)
    causes = [row["underlying_cause"] for row in read_table(tmp_path / "final.csv")]
    assert causes == ["J62.8", "J62.8", "J98.4", "J62.8"]


def test_users_text_stays_text_and_evidence_stays_in_place(visit, report, deaths, nlp, tmp_path):
    page = visit(report)
    find(page, "meniere")
    assert page.text_content("mark[data-codes~='H81.0']") == "Ménière disease"
    assert page.text_content("mark[data-codes~='J18.9']") == "pneumonia"
    find(page, "onerror")
    assert page.text_content("#name") == page.locator("#form .text").first.text_content() == MARKUP
    assert page.locator("img").count() == 0
    assert page.title() == f"Coding report: {deaths.name}"
    find(page, " ")
    for _ in DEATHS[1:]:
        add_code(page, "R99", "Shift+Enter")
        page.keyboard.press("a")
    decisions = saved_download(page, tmp_path)
    *_, markup, formula = read_table(decisions)
    assert markup["line_a"] == MARKUP
    assert [formula[name] for name in ("id", "line_a", "part2")] == ["'@formula", f"'{FORMULA}", "'-2+3"]
    assert code_file(deaths, tmp_path / "final.csv", model=nlp, corrections=decisions) == (6, 0)
