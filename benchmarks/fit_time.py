"""Time the default `labelrank fit` on two threads, without and with calibration."""

from __future__ import annotations

import argparse
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median


def seconds(table: Path, *options: str) -> float:
    """The wall time of one whole command, reading and saving included."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["labelrank", "fit", str(table), "--ranks", "L*", "--threads", "2", *options]
        start = time.perf_counter()
        subprocess.run([*command, "-o", f"{folder}/model.lrk"], check=True, capture_output=True)
        return time.perf_counter() - start


def main() -> None:
    """Print a Markdown row for each table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+", help="CSV files with rank columns L*")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print("| set | seconds | with `--confidence 0.9` | ratio |\n| --- | --- | --- | --- |")
    for table in args.tables:
        turns = [
            (seconds(table), seconds(table, "--confidence", "0.9")) for _ in range(args.rounds)
        ]
        plain, calibrated = map(median, zip(*turns, strict=True))
        print(f"| {table.stem} | {plain:.2f} | {calibrated:.2f} | {calibrated / plain:.2f} |")


if __name__ == "__main__":
    main()
