"""Every name that 0.2.0's manual and configs show still works."""

import re
import shutil
from importlib import import_module
from inspect import signature

import pytest
import spacy
from conftest import ROOT
from typer.testing import CliRunner

from spacy_icd10 import code_file, tabulate
from spacy_icd10.cli import app

IMPORTS = {
    "": "Certificate Coder adapt code_file code_frame convert displacy_options evaluate open_coded "
    "set_overrides tabulate write_report",
    ".codes.titles": "title",
    ".display": "chapter_color displacy_options",
    ".errors": "InputError PipelineError",
    ".explain": "explain",
    ".formats": "Coded",
    ".report": "write_report",
    ".training.corpus": "split_into_lines",
}
REGISTERED = {
    "tokenizers": "Tokenizer",
    "architectures": "ParallelDecoder LstmDecoder",
    "misc": "Augmenter ClefDictionary CmTerms DrugFile GeneralTerms NchsTerms TableD TermFile",
}
# Each factory's settings, and its training settings.
FACTORIES = {
    "normalizer": ("code_set abbreviations repair_typos exclusions", "terms"),
    "dictionary": ("", "terms mine own_terms longest_code"),
    "calibrator": ("threshold by_line", "use_entry"),
    "svm": (
        "features tfidf multi_label near_miss threshold by_line",
        "cost min_count least_weight tune_threshold terms jobs",
    ),
    "encoder_decoder": ("model threshold by_line", "all_codes terms augmenter causal_table"),
    "combiner": ("method sources threshold fallback_threshold held_out rules", "drugs"),
    "underlying": ("agreement held_out", ""),
}
READING = "--column --format --sheet --encoding"
COMMANDS = {
    "code": f"-o --to --long --overrides --corrections --agreement --model --jobs {READING}",
    "report": f"-o --limit --include-accepted --agreement --overrides --model --jobs {READING}",
    "explain": "--model --overrides --agreement",
    "tabulate": "--count --level --by --hide-below --column -o --to",
    "evaluate": "-o --train --json --ignore --model",
    "adapt": "-o --model",
    "convert": "--align",
    "workflow package": "--version",
    "workflow vectors": "",
    "workflow cross-validate": "--set --folds",
}


@pytest.mark.parametrize("module", IMPORTS)
def test_imports(module):
    assert all(callable(getattr(import_module(f"spacy_icd10{module}"), n)) for n in IMPORTS[module].split())


@pytest.mark.parametrize("group", REGISTERED)
def test_registered_functions(group):
    assert all(callable(spacy.registry.get(group, f"icd10.{name}.v1")) for name in REGISTERED[group].split())


@pytest.mark.parametrize("name", FACTORIES)
def test_settings(name):
    settings, training_settings = (set(each.split()) for each in FACTORIES[name])
    nlp = spacy.blank("en")
    component = nlp.add_pipe(f"icd10_{name}")
    assert settings <= set(nlp.get_pipe_config(component.name))
    assert training_settings <= set(signature(component.initialize).parameters)


@pytest.mark.parametrize("command", COMMANDS)
def test_options(command):
    shown = CliRunner().invoke(app, [*command.split(), "--help"], env={"COLUMNS": "200"})
    assert shown.exit_code == 0
    assert set(COMMANDS[command].split()) <= set(re.findall(r"--?[a-z-]+", shown.output))


def test_the_columns_keep_their_names_and_places(tmp_path, nlp):
    (source := tmp_path / "deaths.csv").write_text("cause\nLung cancer\n")

    def header(**options):
        code_file(source, tmp_path / "coded.csv", model=nlp, **options)
        return (tmp_path / "coded.csv").read_text("utf-8-sig").splitlines()[0]

    assert header(long=True).startswith(
        "cause,record,code,title,line,position,words,start,end,probability,source,is_underlying,"
        "confidence,review,model"
    )
    usual = "cause,codes,underlying_cause,underlying_title,confidence,review,model"
    assert header(overrides={"black lung": ["J60"]}).startswith(f"{usual},overridden")
    assert header().startswith(usual)
    columns = "group,name,deaths,accepted,unreviewed,percent,ill_defined_percent"
    assert ",".join(tabulate(tmp_path / "coded.csv")[0]).startswith(columns)


def test_the_python_examples_of_its_manual_run(release_020, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "corpus", tmp_path / "corpus")
    monkeypatch.chdir(tmp_path)
    for page in sorted(release_020.rglob("*.md")):
        names = {}
        examples = r"^```python\n(.*?)^```\n(?:\n```output\n(.*?)^```)?"
        for code, output in re.findall(examples, page.read_text("utf-8"), re.M | re.S):
            exec(code, names)
            printed = capsys.readouterr().out
            assert not output or printed == output, page.name
