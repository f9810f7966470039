import shutil
from pathlib import Path

import pytest

from spacy_icd10.report.contents import gather
from spacy_icd10.report.earlier import read_earlier_page
from spacy_icd10.report.page import render

from .pages import PLAIN_CODER

SCREENS = {"1280x720": {"width": 1280, "height": 720}, "small laptop": {"width": 1024, "height": 530}}


@pytest.fixture
def report_of(tmp_path):
    def report_of(results, name="made.html", coder=PLAIN_CODER, **options):
        path = tmp_path / name
        contents = gather(results, earlier_page=read_earlier_page(path), **options)
        path.write_text(render(contents, coder, "made.csv"), "utf-8")
        return path

    return report_of


@pytest.fixture(scope="package")
def tab():
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        program = shutil.which("chromium") or driver.chromium.executable_path
        if not Path(program).is_file():
            pytest.skip("needs Chromium: install it, or run `playwright install chromium`")
        yield driver.chromium.launch(executable_path=program).new_context().new_page()


@pytest.fixture
def visit(tab):
    """Opens a report. Any script error, blocked resource or request beyond the page fails the test."""
    faults, visited = [], []
    listeners = {
        "pageerror": lambda error: faults.append(error.message),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.url in visited or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size(SCREENS["1280x720"])

    def visit(path):
        visited.append(path.as_uri())
        tab.goto(path.as_uri())
        return tab

    yield visit
    if visited:
        tab.evaluate("localStorage.clear(); sessionStorage.clear()")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


@pytest.fixture(params=SCREENS)
def work_on(request, tab, visit, report_of):
    """Opens a page of these results, once on each screen."""
    tab.set_viewport_size(SCREENS[request.param])
    return lambda results, **options: visit(report_of(results, **options))
