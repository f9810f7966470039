import re

import pytest

from spacy_icd10 import Certificate
from spacy_icd10.cli import main
from spacy_icd10.explain import explain

CERTIFICATE = Certificate(["Pneumonia", "Lung cancer"], part2="HTN", age=71, sex="M", manner="pending")


def sections(text):
    """Each heading's rows, on one line with single spaces."""
    blocks = (block.partition("\n") for block in text.split("\n\n"))
    return {heading: " ".join(rows.split()) for heading, _, rows in blocks}


def test_it_shows_each_component_and_the_result_that_coding_gives(nlp, coder):
    shown = sections(explain(CERTIFICATE, model=nlp, width=200))
    (coding,) = coder.code([CERTIFICATE])
    assert "Part II HTN -> hypertension age 71 sex M manner pending" in shown["Read as"]
    assert "line a Pneumonia J18.9" in shown["Dictionary terms"]
    assert shown["Proposals"].startswith("phrase code dictionary calibrator svm encoder_decoder combined result")
    for assigned in coding.codes:
        assert f"{assigned.probability:.1%} given" in shown["Proposals"]
        assert f'"{assigned.evidence.words}"' in shown["Codes given"]
    assert shown["Line codes"] == "J18.9/C34.9*I10"
    assert shown["Underlying cause"].startswith(f"C34.9 {coding.confidence:.1%}")
    assert re.search("SP3: .* on line b can cause everything above it", shown["Underlying cause"])
    assert "manner pending" in shown["Review"]
    assert shown["Model"] == coder.name


def test_it_says_when_an_override_won(nlp):
    shown = sections(explain("Lung cancer", model=nlp, overrides={"lung cancer": ["C34.1"]}, width=200))
    assert re.search(r"C34\.9 [^A-Z]* refused: an override has these words", shown["Proposals"])
    assert "an override gives these words this code" in shown["Codes given"]


def test_it_says_why_a_code_was_edited_or_merged(nlp):
    shown = sections(explain("Acute myocardial infarction\nInterval a: 3 months", model=nlp, width=200))
    assert "interval a 91.3 days" in shown["Read as"]
    assert re.match(r"I25.8 .* gives I21.9: .* I21.9 .*I25.8", shown["Codes given"])
    shown = sections(explain("Chronic kidney disease\nHypertension", model=nlp, width=200))
    assert '"Chronic kidney disease" (line a) gives N18.9' in shown["Codes given"]
    assert "I10 beside N18.9 is coded I12.0" in shown["Codes given"]


def test_it_says_why_words_were_not_coded(nlp):
    shown = sections(explain("Gout; family history of asthma", model=nlp, width=200))
    assert "family history asthma (in the family: not coded)" in shown["Read as"]


def test_it_explains_part_of_a_pipeline(nlp):
    with nlp.select_pipes(enable=["icd10_normalizer", "icd10_dictionary", "icd10_svm"]):
        shown = sections(explain("Pneumonia", model=nlp))
    assert shown["Proposals"].startswith("phrase code dictionary svm combined result pneumonia J18.9")
    assert shown["Underlying cause"] == "none"


@pytest.mark.parametrize(
    "text, reason", [("", "no cause found"), ("sepsis " * 3000, "too long")], ids=["empty", "long"]
)
def test_it_says_why_nothing_was_coded(nlp, text, reason):
    shown = sections(explain(text, model=nlp))
    assert shown["Codes given"] == "none"
    assert reason in shown["Review"]


def test_text_stays_text_and_fits_the_terminal(nlp):
    assert "[/bold] :smile: [2J" in explain("[/bold] :smile:\x1b[2J", model=nlp)
    assert max(map(len, explain(CERTIFICATE, model=nlp, width=60).splitlines())) <= 60


def test_the_command_reads_backslash_n_as_a_new_line(capsys):
    with pytest.raises(SystemExit) as stop:
        main(["explain", r"Sepsis\nPneumonia\nAge: 80"])
    assert stop.value.code == 0
    assert "line b Pneumonia -> pneumonia age 80" in sections(capsys.readouterr().out)["Read as"]
