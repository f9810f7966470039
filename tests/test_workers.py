"""Batches, worker processes, and what a run leaves behind when it is stopped."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest
from formats.samples import saved

from spacy_icd10 import code_file, open_coded
from spacy_icd10.batch import streams, workers
from spacy_icd10.errors import Icd10Error
from spacy_icd10.formats import open_records

COMMAND = [sys.executable, "-m", "spacy_icd10", "code"]


@pytest.mark.parametrize("long", [False, True])
def test_any_number_of_jobs_gives_the_same(tmp_path, monkeypatch, long):
    monkeypatch.setattr(streams, "BATCH", 7)
    causes = ["Pneumonia", "COPD", "Lung cancer", "Black lung", ""]
    rows = [f"{i},{causes[i % 5]},{causes[i % 3]}" for i in range(200)]
    path = saved(tmp_path, "deaths.csv", "\n".join(["id,line_a,line_b", *rows]))
    options = {"overrides": saved(tmp_path, "o.csv", "black lung,J61"), "agreement": 0.99, "code_set": "who"}
    for jobs in (1, 2):
        assert code_file(path, tmp_path / f"{jobs}.csv", jobs=jobs, long=long, **options).certificates == 200
    assert (tmp_path / "1.csv").read_text() == (tmp_path / "2.csv").read_text()


def test_rows_are_read_as_they_are_needed(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "BATCH", 2)
    path = saved(
        tmp_path, "deaths.csv", "id,cause\n" + "1,Sepsis\n" * 20_000 + "one,cell,too many\n1,Sepsis\n"
    )
    with open_coded(path, jobs=1) as coded:
        record_id, certificate, coding = next(iter(coded))
    assert (record_id, certificate.part1, coding.underlying) == ("1", ("Sepsis",), "A41.9")


@pytest.mark.parametrize(
    ("cause", "scan", "rows", "sizes"),
    [
        ("Sepsis", "", 2500, [1000, 1000, 500]),
        ("Sepsis " * 2700, "", 30, [14, 14, 2]),
        ("Sepsis", "0" * 1_000_000, 9, [4, 4, 1]),
    ],
    ids=["short rows", "long causes", "long other cells"],
)
def test_a_batch_is_bounded_by_its_rows_and_their_size(tmp_path, cause, scan, rows, sizes):
    with open_records(saved(tmp_path, "deaths.csv", "cause,scan\n" + f"{cause},{scan}\n" * rows)) as records:
        assert [len(texts) for _, texts in streams.in_batches(records, streams.whole)] == sizes


@pytest.mark.parametrize(("quota", "cores"), [("max 100000", 6), ("150000 100000", 2), ("900000 100000", 6)])
def test_a_containers_quota_is_heeded(tmp_path, monkeypatch, quota, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: set(range(6)), raising=False)
    monkeypatch.setattr(workers, "_CPU_QUOTA", saved(tmp_path, "cpu.max", quota))
    assert workers.available_cores() == cores


def test_a_worker_that_fails_says_so_without_a_traceback(capfd):
    with closing(workers.Worker("no_such_model")) as worker:
        worker.load(None, {})
        with pytest.raises(Icd10Error, match="A worker process ended"):
            worker.code("summarize", ["Sepsis"]).result()
    assert capfd.readouterr() == ("", "")


def test_setting_up_for_coding_hides_pytorch_from_shipped_pipelines_only_and_is_undone(monkeypatch):
    monkeypatch.delitem(sys.modules, "torch", raising=False)
    with workers.set_up_for_coding("en_icd10"), pytest.raises(ImportError):
        import_module("torch")
    assert "torch" not in sys.modules
    with workers.set_up_for_coding("my_pipeline"):
        assert "torch" not in sys.modules


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def states_and_parents():
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, parent = path.read_text().rpartition(")")[2].split()[:2]
        except OSError:
            continue
        yield int(path.parent.name), state, int(parent)


@pytest.mark.skipif(sys.platform != "linux", reason="looks into /proc")
def test_a_killed_run_leaves_no_worker_and_no_file(tmp_path):
    script = """
import time
from spacy_icd10 import code_file
from spacy_icd10.formats.results import Layout

def pause(*arguments, calls=[], columns=Layout.columns):
    if len(calls) == 2:
        print(flush=True)
        time.sleep(600)
    calls.append(1)
    return columns(*arguments)

Layout.columns = pause
code_file("-", "out.xlsx", jobs=2)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, env=environment, **pipes) as process:
        process.stdin.write(b"Sepsis\n" * 4000)
        process.stdin.close()
        assert process.stdout.readline() == b"\n"  # two batches have been written
        children = {pid for pid, _, parent in states_and_parents() if parent == process.pid}
        process.kill()
    assert len(children) == 1
    until(lambda: not children & {pid for pid, state, _ in states_and_parents() if state != "Z"})
    assert [*tmp_path.glob("[!.]*"), *tmp_path.glob("*out*")] == []


def test_a_closed_pipe_ends_quietly():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "-"], **pipes) as process:
        process.stdin.write(b"Sepsis\n" * 4000)
        process.stdin.close()
        assert process.stdout.readline().startswith(b"id,text,codes")
        process.stdout.close()
        assert process.stderr.read() == b"Columns used: id, text.\n"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_the_earlier_output(tmp_path, stop):
    path, output = saved(tmp_path, "deaths.txt", "Sepsis\n" * 500_000), saved(tmp_path, "out.csv", "earlier")
    with subprocess.Popen(
        [*COMMAND, path, "-o", output],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        process.stderr.readline()
        process.send_signal(stop)
        assert process.stderr.read().strip() == b""
    assert process.returncode == 128 + stop
    assert sorted(tmp_path.iterdir()) == [path, output] and output.read_text() == "earlier"
