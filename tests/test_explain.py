import io
import re
import sys

import pytest
from msgspec.structs import replace

from spacy_icd10 import Certificate
from spacy_icd10.cli import main
from spacy_icd10.explain import explain
from spacy_icd10.pipeline.underlying import UnderlyingCause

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
    assert shown["Proposals"].startswith(
        "phrase code dictionary calibrator svm encoder_decoder combined result"
    )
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
    assert re.search(r"C34\.9 match [^A-Z]* - not given", shown["Proposals"])
    assert shown["Codes left out"] == 'C34.9 "Lung cancer" (line a): an override has these words'
    assert "an override gives these words this code" in shown["Codes given"]


def test_it_says_why_a_code_was_edited_or_merged(nlp):
    shown = sections(explain("Acute myocardial infarction\nInterval a: 3 months", model=nlp, width=200))
    assert "interval a 91.3 days" in shown["Read as"]
    assert re.match(r"I25.8 .* gives I21.9: .* I21.9 .*I25.8", shown["Codes given"])
    shown = sections(explain("Chronic kidney disease\nHypertension", model=nlp, width=200))
    assert '"Chronic kidney disease" (line a) gives N18.9' in shown["Codes given"]
    assert "I10 beside N18.9 is coded I12.0" in shown["Codes given"]


def test_it_gives_the_rule_and_both_answers_where_the_selector_overrules(nlp, monkeypatch):
    shown = sections(explain("I50.9\nB57.2", model=nlp, selector="rules", width=200))["Underlying cause"]
    assert re.search("rule SP3 SP3: Chagas disease .*on line b can cause everything above it$", shown)
    assert "overruled" not in shown

    def overruled(self, readings, code_set):
        (verdict,) = self.predict(readings, code_set)
        return [replace(verdict, underlying="I50.9", rule="learned", runners_up=(), threshold=0.625)]

    monkeypatch.setattr(UnderlyingCause, "verdicts", overruled)
    shown = sections(explain("I50.9\nB57.2", model=nlp, selector="rules", width=200))
    assert re.match(
        r"I50.9 \S+ Heart failure.* B57.2 by the rules, and overruled: Chagas .* rule learned SP3: ",
        shown["Underlying cause"],
    )
    assert "a confidence of 62.5% is needed" in shown["Review"]


def test_it_shows_queries_and_what_the_edits_left_out(nlp):
    shown = sections(explain("I46.9 Z99.9\nTobacco: no\nAge: sixtyish", model=nlp, width=200))
    assert "tobacco no age (unreadable: ignored)" in shown["Read as"]
    assert re.match(r'Z99.9 "Z99.9" \(line a\): .*no counterpart in the us code set', shown["Codes left out"])
    assert "Which disease or injury led to it?" in shown["Queries"]


def test_it_says_why_words_were_not_coded(nlp):
    shown = sections(explain("Gout; family history of asthma", model=nlp, width=200))
    assert "family history asthma (in the family: not coded)" in shown["Read as"]


def test_it_explains_part_of_a_pipeline(nlp):
    with nlp.select_pipes(enable=["icd10_normalizer", "icd10_dictionary", "icd10_svm"]):
        shown = sections(explain("Pneumonia", model=nlp))
    assert shown["Proposals"].startswith("phrase code dictionary svm combined result pneumonia J18.9")
    assert shown["Underlying cause"] == "none"
    assert shown["Review"] == "no underlying cause: this pipeline selects none"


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


def test_the_command_prints_on_a_console_that_lacks_the_characters(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    with pytest.raises(SystemExit) as stop:
        main(["explain", "Ménière disease → 肺炎", "--code-set", "who", "--selector", "rules"])
    assert stop.value.code == 0
    assert "Ménière disease > ??" in console.buffer.getvalue().decode("cp1252")
