"""Times the shipped pipeline beside its peers, and prints the figures of docs/performance.md.

    python benchmarks/speed.py WORK_FOLDER [--data FOLDER] [--only PATTERN]

The fitted peers and the generated files are kept in the work folder. Needs Linux, for CPU affinity.
"""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import certificates
import joblib
from peers import PEERS

Measure = Callable[[], dict[str, float]]

_WARM_UP = 500  # certificates
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def run(arguments: list, cores: int = 1) -> tuple[str, float, float]:
    """A Python process's output, its seconds, and the peak megabytes of it or its largest worker."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    start = perf_counter()
    # A direct child would inherit this process's peak memory.
    process = subprocess.run(
        ["time", "-f", "%M", sys.executable, *map(str, arguments)],
        env=os.environ | _ONE_THREAD,
        preexec_fn=partial(os.sched_setaffinity, 0, allowed),
        capture_output=True,
        text=True,
        check=True,
    )
    return process.stdout, perf_counter() - start, int(process.stderr.split()[-1]) / 1000


def timed(interface: str, model: object, *files: Path, unit: str = "certificates/s") -> dict[str, float]:
    output, _, megabytes = run([Path(__file__).with_name("timed.py"), interface, model, *files])
    return {unit: float(output), "MB": megabytes}


def script(code: str) -> dict[str, float]:
    return {"s": run(["-c", code])[1]}


def fitted_peer(name: str, train: Path, path: Path) -> dict[str, float]:
    if not path.exists():
        rows, start = certificates.read(train), perf_counter()
        joblib.dump(PEERS[name](rows), path)
        path.with_suffix(".seconds").write_text(str(perf_counter() - start))
    return {"s": float(path.with_suffix(".seconds").read_text())}


def written(path: Path, rows: Iterable[certificates.Row]) -> Path:
    return path if path.exists() else certificates.write(path, rows)


def measures(options: argparse.Namespace) -> Iterator[tuple[str, Measure, int]]:
    """Each measurement's name, and how often to repeat it."""
    work, model, data = options.work, options.model, options.data
    train, dev = data / "minnesota/train.csv", data / "minnesota/dev.csv"
    saved = {name: work / f"{kind.__name__}.joblib" for name, kind in PEERS.items()}
    warm_up = written(work / "warm_up.csv", certificates.read(train)[:_WARM_UP])

    def recombined(count: int, new_words: bool = False) -> Path:
        rows = certificates.recombined(certificates.read(dev), count, new_words=new_words)
        return written(work / f"{count}{'_new_words' * new_words}.csv", rows)

    def command(count: int, cores: int, new_words: bool = False) -> dict[str, float]:
        arguments = ["code", recombined(count, new_words), "-o", work / "out.csv", "--model", model]
        _, seconds, peak = run(["-m", "spacy_icd10", *arguments], cores)
        return {"certificates/s": count / seconds, "MB": peak}

    for name, path in saved.items():
        yield f"fit {name}", partial(fitted_peer, name, train, path), 1
    for label, file, repeats in (
        ("Minnesota", dev, 3),
        ("50,000", recombined(50_000), 1),
        ("Milwaukee", data / "examiners/milwaukee_dev.csv", 1),
        ("San Diego", data / "examiners/san_diego_dev.csv", 1),
    ):
        yield f"{label}: new phrases", partial(timed, "new_phrases", model, file, warm_up, unit="%"), 1
        for name, path in saved.items():
            yield f"{label}: {name}", partial(timed, "peer", path, file, warm_up), repeats
        yield f"{label}: nlp.pipe", partial(timed, "pipe", model, file, warm_up), repeats
        yield f"{label}: code_frame", partial(timed, "frame", model, file, warm_up), repeats
    codes = data / "lines/us_2017_dev.csv"
    other_codes = written(
        work / "warm_up_codes.csv", certificates.read(data / "lines/us_2017_train.csv")[:_WARM_UP]
    )
    yield "codes: code_frame", partial(timed, "frame", model, codes, other_codes), 3
    yield "codes: code_frame, rules", partial(timed, "rules", model, codes, other_codes), 3
    yield "one certificate", partial(timed, "single", model, dev, warm_up, unit="ms"), 3
    yield "start: import spacy", partial(script, "import spacy"), 3
    yield "start: first result", partial(script, f"import spacy; spacy.load({model!r})('sepsis')"), 3
    for count, cores in ((20_000, 2), (200_000, 2)):
        yield f"command: {count:,} rows, {cores} cores", partial(command, count, cores), 1
    yield "new words: 200,000 rows, 2 cores", partial(command, 200_000, 2, True), 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--data", type=Path, default=certificates.DATA, help="minnesota/, examiners/, lines/")
    parser.add_argument("--model", default="en_icd10")
    parser.add_argument("--only", default="", help="a pattern for the measurements' names")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    chosen = [entry for entry in measures(options) if re.search(options.only, entry[0])]
    results: dict[str, list[dict[str, float]]] = {name: [] for name, _, _ in chosen}
    # Repeats take turns, so that a slow spell of the machine falls on all alike.
    for turn in range(max(repeats for _, _, repeats in chosen)):
        for name, measure, repeats in chosen:
            if turn < repeats:
                results[name].append(measure())
            if turn == repeats - 1:
                medians = (
                    f"{median(r[unit] for r in results[name]):,.2f} {unit}" for unit in results[name][0]
                )
                print(f"{name:40}", ", ".join(medians), flush=True)


if __name__ == "__main__":
    main()
