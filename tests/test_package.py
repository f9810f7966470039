"""What ships: the trained pipeline's files, and the shape of the source."""

import ast
import os
import re
import subprocess
import sys

import spacy
from conftest import ROOT

from spacy_icd10 import about
from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.codes.titles import title

FILES = [path for path in (ROOT / "en_icd10").rglob("*") if path.is_file() and path.suffix != ".pyc"]
# A module may import only from its own layer and those before it.
LAYERS = [
    "about denormals errors fixed_point memo value values",
    "certificate coding codes",
    "text mortality",
    "models",
    "bridge",
    "pipeline legacy formats",
    "batch display",
    "analysis explain",
    "report training",
    "cli __init__ __main__",
]


def test_the_pipeline_is_small_and_holds_no_path_or_title():
    content = b"".join(path.read_bytes() for path in FILES)
    assert len(content) < 30e6
    assert not re.search(rb"/(home|root|tmp|usr|work|Users)/|shared/data|site-packages", content)
    assert title("I21.9").encode() not in content


def test_the_model_card(nlp):
    assert nlp.meta["spacy_icd10"] == {"version": about.__version__, "format": about.FORMAT_VERSION}
    assert all(nlp.meta[key] for key in ("sources", "intended_use", "limitations", "privacy", "evaluation"))


def test_every_valid_code_is_an_output(nlp):
    assert set(nlp.get_pipe("icd10_encoder_decoder").labels) >= set(get_code_set("us").current)
    assert len(get_code_set("us").current) == 9434


def test_coding_needs_no_heavy_library_pickle_network_or_home(tmp_path):
    script = """
import sys
for name in ("torch", "sklearn", "scipy", "onnxruntime", "pandas"):
    sys.modules[name] = None
def refuse(event, arguments):
    assert event not in ("pickle.find_class", "socket.connect", "socket.getaddrinfo"), event
import spacy
sys.addaudithook(refuse)
print(*spacy.load("en_icd10")("pneumonia").cats)
from spacy_icd10 import code_file
print(code_file("corpus/certificates.csv", sys.argv[1]).certificates)
"""
    (home := tmp_path / "home").mkdir()
    command = [sys.executable, "-c", script, tmp_path / "coded.csv"]
    env = {k: v for k, v in os.environ.items() if not k.startswith("XDG_")} | {"HOME": str(home)}
    assert subprocess.check_output(command, text=True, env=env, cwd=ROOT).split() == ["J18.9", "20"]
    assert not list(home.iterdir())


def test_the_shipped_weights_load_back_into_the_trainable_network(nlp):
    other = spacy.load("en_icd10")
    other.get_pipe("icd10_encoder_decoder").model.resume([])
    text = "Hip fracture\nFall\nPart II: dementia, osteoporosis"
    assert other(text).cats == nlp(text).cats


def test_imports_point_one_way():
    layer_of = {name: number for number, names in enumerate(LAYERS) for name in names.split()}
    source = ROOT / "spacy_icd10"
    for path in source.rglob("*.py"):
        parts = path.relative_to(source).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                imported = (node.module or node.names[0].name).split(".")[0]
                assert layer_of[imported] <= layer_of[parts[0]], f"{path} imports {imported}"
                assert parts[0] != "mortality" or imported != "text", f"{path}: stage 2 sees no words"
                assert imported != "legacy" or parts == ("pipeline", "component"), f"{path} imports legacy"
