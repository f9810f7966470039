"""The look-up."""

from .pages import coder_knowing, is_in_view, result

FIRST = {
    "i219": "I21.9",
    "heart attack": "I21.9",
    "broken hip": "S72.0",
    "COPD": "J44.9",
    "c.o.p.d.": "J44.9",
    "CHF": "I50.0",
    "afib": "I48",
    "fentanyl": "T40.4",
    "heroin": "T40.1",
    "diabetes": "E14.9",
    "diab": "E14.9",
    "type 2 diabetes": "E11.9",
    "stroke": "I64",
    "covid": "U07.1",
    "fall": "W19",
    "hypertension": "I10",
    "lung canc": "C34.9",
    "cancer of the pancreas": "C25.9",
    "Parkinson's": "G20",
    "alzheimers": "G30.9",
    "intracerebral ha": "I61.9",
    "hemorrhage intracerebral": "I61.9",
    "kidney failure": "N19",
    "alzhiemer": "G30.9",
    "cirosis of the liver": "K74.6",
    "B12 deficiency": "E53.8",
}


def found(page, words):
    page.fill("#lookup", words)
    return page.locator("#found .code").all_text_contents()


def test_the_likeliest_code_comes_first_and_the_list_scrolls(work_on, coder):
    page = work_on([result(1)], coder=coder)
    assert {words: "".join(found(page, words)[:1]) for words in FIRST} == FIRST
    assert set(found(page, "overdose")[:2]) == {"T50.9", "X44"}
    assert found(page, "I21.7") == found(page, "constructor xyzzy qqq") == []

    assert len(found(page, "fracture")) == 40
    for _ in range(6):
        page.keyboard.press("PageDown")
    assert is_in_view(page, "#found-48[aria-selected]")
    assert is_in_view(page, "#form .text")
    code = page.text_content("#found-48 .code")
    page.keyboard.press("Enter")
    assert page.text_content("#codes .added .code") == code


def test_events_follow_the_manner_or_the_intent_in_the_query(work_on):
    terms = {"fentanyl": ("T40.4",), "hang": ("W76", "T71"), "gunshot": ("T14.1", "W34")}
    page = work_on([result(1), result(2, facts={"manner": "Suicide"})], coder=coder_knowing(terms))
    assert found(page, "fentanyl") == ["T40.4", "X42"]
    for words, code in {
        "suicide": "X84",
        "homicide": "Y09",
        "suicide by hanging": "X70",
        "self-inflicted gunshot": "X74",
        "fentanyl, undetermined": "Y12",
    }.items():
        assert found(page, words)[0] == code, words
    assert "W76" not in found(page, "suicide by hanging")
    page.keyboard.press("Escape")
    page.keyboard.press("j")
    assert found(page, "fentanyl") == ["T40.4", "X62"]
    assert found(page, "hanging")[:2] == ["X70", "W76"]
    assert found(page, "legal intervention firearm") == ["Y35.0"]
    assert found(page, "accidental fentanyl") == ["X42", "T40.4"]
