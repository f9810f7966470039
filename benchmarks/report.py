"""Times a review page with a full queue: opening it, and answering each kind of key.

Needs the `test` extra and Chromium. CPU time is that of all the browser's processes.
"""

import argparse
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page, sync_playwright

from spacy_icd10 import Certificate
from spacy_icd10.batch.files import open_coded
from spacy_icd10.coding import Coding
from spacy_icd10.report.contents import QUEUE_LIMIT, gather
from spacy_icd10.report.page import render

SAMPLE = Path(__file__).parents[1] / "corpus" / "en" / "dev.csv"


def write_page(source: Path, size: int, path: Path) -> None:
    """A page of the file's certificates, repeated under new ids to fill the queue."""
    with open_coded(source) as coded:
        results = list(coded)

    def repeated() -> Iterator[tuple[str, Certificate, Coding]]:
        for number, (_, certificate, coding) in zip(range(size), cycle(results)):
            yield f"n{number}", certificate, coding

    contents = gather(repeated(), size, include_accepted=True)
    path.write_text(render(contents, coded.coder, source.name), "utf-8")


class Stopwatch:
    def __init__(self, browser: Browser, page: Page) -> None:
        self._page = page
        self._session = browser.new_browser_cdp_session()

    def _cpu(self) -> float:
        processes = self._session.send("SystemInfo.getProcessInfo")["processInfo"]
        return float(sum(process["cpuTime"] for process in processes))

    def time(self, action: Callable[[], object]) -> tuple[float, float]:
        """CPU and wall seconds until the page has drawn the action's result."""
        cpu, wall = self._cpu(), time.perf_counter()
        action()
        self._page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        return self._cpu() - cpu, time.perf_counter() - wall

    def wait_until_idle(self) -> None:
        while self.time(partial(self._page.wait_for_timeout, 500))[0] > 0.05:
            pass


def show(name: str, times: list[tuple[float, float]]) -> None:
    cpu, wall = (1000 * max(each) for each in zip(*times))
    print(f"{name:<28}{cpu:>8.0f}{wall:>8.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=SAMPLE)
    parser.add_argument("--size", type=int, default=QUEUE_LIMIT)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        path = Path(folder, "report.html")
        write_page(arguments.file, arguments.size, path)
        print(f"{arguments.size:,} certificates, {path.stat().st_size / 1e6:.1f} MB")
        print(f"{'slowest, in ms':<28}{'CPU':>8}{'wall':>8}")
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        watch = Stopwatch(browser, page)
        watch.wait_until_idle()
        show("opening", [watch.time(partial(page.goto, path.as_uri()))])
        watch.wait_until_idle()
        for name, opener, keys in (
            ("a key that does nothing", "", "zzz"),
            ("moving", "", "jjjkk"),
            ("editing, saving, undoing", "", "a2aaauu"),
            ("deciding all the same", "", "sss"),
            ("look-up", "c", "chronic heart"),
            ("search", "/", "acute pneumonia"),
        ):
            page.keyboard.type(opener)
            show(name, [watch.time(partial(page.keyboard.type, key)) for key in keys])
            page.keyboard.press("Escape")


if __name__ == "__main__":
    main()
