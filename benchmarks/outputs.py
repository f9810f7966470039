"""The time and peak memory of each output format, beside CSV's: outputs.py [--rows N] [--jobs N].

Every format is written from the same IJE file, and all but IJE also from the same table. Each run is a new
process, and is made on a tenth of the rows too, to show whether memory grows with the input.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import certificates
from certificates import Row

OUTPUTS = {
    "ije": ("csv", "ije", "trx", "fhir"),
    "csv": ("csv", "trx", "fhir", "jsonl", "parquet", "xlsx"),
}
_CAUSES = {"line_a": 2542, "line_b": 2682, "line_c": 2822, "line_d": 2962, "part2": 3102}
_MANNERS = {"natural": "N", "accident": "A", "suicide": "S", "homicide": "H", "pending": "P"}


def with_ids(rows: Iterable[Row]) -> Iterator[Row]:
    return (row | {"id": f"2024MN{number:06}"} for number, row in enumerate(rows, 1))


def ije_record(row: Row) -> str:
    age = f"1{int(row['age']):03}" if row["age"].isdigit() else "9999"
    fields = {1: row["id"] + "0", 189: "U", 200: age, 701: _MANNERS.get(row["manner"].lower(), " ")}
    for name, start in _CAUSES.items():
        fields[start] = " ".join(row[name].split())[: 240 if name == "part2" else 120]
    record = ""
    for start, text in fields.items():
        record = record.ljust(start - 1) + text
    return record.ljust(5000) + "\n"


def write_input(path: Path, source: Path, count: int) -> Path:
    rows = with_ids(certificates.recombined(certificates.read(source), count))
    if path.suffix == ".csv":
        return certificates.write(path, rows)
    with path.open("w", encoding="ascii", errors="replace") as file:
        file.writelines(map(ije_record, rows))
    return path


def measure(path: Path, kind: str, jobs: int | None) -> tuple[float, float]:
    """Seconds, and the megabytes of the largest process."""
    output = path.with_name("output")
    command = [sys.executable, "-m", "spacy_icd10", "code", str(path), "--to", kind, "-o", str(output)]
    start = perf_counter()
    process = subprocess.Popen(command + (["--jobs", str(jobs)] if jobs else []), stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = perf_counter() - start
    if status:
        sys.exit(f"Failed: {' '.join(command)}")
    output.unlink()
    return seconds, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--source", type=Path, default=certificates.MINNESOTA / "dev.csv")
    options = parser.parse_args()
    print(
        f"| Input | Output | Seconds | Times CSV's | MB, {options.rows // 10:,} rows | MB, {options.rows:,} |"
    )
    print("| --- " * 6 + "|")
    for source, kinds in OUTPUTS.items():
        with TemporaryDirectory() as folder:
            small = write_input(Path(folder, f"small.{source}"), options.source, options.rows // 10)
            large = write_input(Path(folder, f"large.{source}"), options.source, options.rows)
            times = {}
            for kind in kinds:
                _, least = measure(small, kind, options.jobs)
                times[kind], peak = measure(large, kind, options.jobs)
                cells = f"{times[kind]:.1f} | {times[kind] / times['csv']:.2f} | {least:.0f} | {peak:.0f}"
                print(f"| {source} | {kind} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
