"""Makes docs/report.png from the invented certificates in corpus/. Needs the `test` extra and Chromium."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from spacy_icd10.report import write_report

ROOT = Path(__file__).resolve().parents[1]
PICTURE = ROOT / "docs" / "report.png"
MOST_BYTES = 300_000
CANDIDATES = 8


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        report = Path(folder, "report.html")
        # With the accepted certificates the list is full, however few the model doubts.
        summary = write_report(ROOT / "corpus" / "en" / "dev.csv", report, include_accepted=True)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(report.as_uri())
        # The longest of the first certificates shows the most of the form.
        texts = page.locator("#list .text").all_text_contents()[: min(summary.for_review, CANDIDATES) or None]
        page.keyboard.type("j" * texts.index(max(texts, key=len)))
        picture = page.screenshot(full_page=True)
    if len(picture) > MOST_BYTES:
        raise SystemExit(f"The picture would take {len(picture):,} bytes, and {MOST_BYTES:,} are allowed.")
    PICTURE.write_bytes(picture)
    print(f"Wrote {PICTURE.relative_to(ROOT)}: {len(picture):,} bytes.")


if __name__ == "__main__":
    main()
