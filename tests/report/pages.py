"""Making pages from results that owe nothing to the model, and working on them as a coder does."""

import csv
import json
import re
from types import SimpleNamespace

from spacy_icd10 import Certificate
from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.coding import Assigned, Coding, Passage

# Stands in for a coder where the look-up is not under test: its pages are small, and open at once.
PLAIN_CODER = SimpleNamespace(
    name="plain 1.0", code_set=get_code_set("custom"), vocabulary=list, abbreviations=dict, code_counts=dict
)


def coder_knowing(terms):
    """Stands in for a coder of the US code set that has these terms and no others."""
    return SimpleNamespace(**vars(PLAIN_CODER) | {"code_set": get_code_set("us"), "vocabulary": terms.items})


def result(number, code="I21.9", text=None, facts=None, **changes):
    """A certificate of one line, all of which is the evidence for its one code."""
    text = f"Cause {number}" if text is None else text
    codes = [Assigned(code, 0.9, "icd10_svm", Passage("line_a", 0, len(text), text), 1)] if code else []
    coding = Coding(codes, code, code and 0.5, ["low confidence"], [("I50.0", 0.25)] if code else [], [])
    return f"n{number}", Certificate([text], **{"age": 80, **(facts or {})}), coding._replace(**changes)


def results(count):
    return [result(number) for number in range(1, count + 1)]


def read_table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def data_of(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text("utf-8"))[1])


def find(page, words):
    page.keyboard.press("/")
    page.keyboard.insert_text(words)
    page.keyboard.press("Enter")


def add_code(page, words, key="Enter"):
    page.keyboard.press("c")
    page.keyboard.insert_text(words)
    page.keyboard.press(key)


def listed(page):
    return page.locator("#list b").all_text_contents()


def is_open(page):
    """The open certificate's name and state."""
    return tuple(page.locator("#name, #status").all_text_contents())


def is_in_view(page, selector):
    """Whether the element is on the screen, and neither covered nor scrolled out of its pane."""
    return page.eval_on_selector(
        selector,
        """(node) => {
            const { x, y, width, height } = node.getBoundingClientRect();
            return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }""",
    )


def download(page):
    with page.expect_download() as event:
        page.dispatch_event("#download", "click")
    return event.value.path()


def decisions(page):
    return [(row["id"], row["gold_codes"], row["gold_underlying"]) for row in read_table(download(page))]
