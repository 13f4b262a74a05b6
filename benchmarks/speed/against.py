"""Time this labelrank beside an earlier one, in turns, and print a Markdown table."""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import labelrank
import numpy as np
import pandas as pd
import workloads
from contestants import CONTESTANTS, Job

LAYOUTS: dict[str, dict[str, Any]] = {
    "ranking column": {},
    "rank columns": {"ranks": "L*"},
    "long table": {"id": "id", "label_column": "item", "scores": "y"},
}
JOBS = [
    *(f"{name}: {method}" for name in workloads.SYNTHETIC for method in ("lwd", "pl")),
    *(f"pendigits: {method}" for method in ("lwd", "pl", "forest", "auto")),
    *(f"{layout}: read CSV" for layout in LAYOUTS),
]


def write_tables(folder: Path, n_rows: int = 300_000) -> None:
    """About 50 MB in each layout: 20 numbers (4 in the long table), a category and 10 labels."""
    random = np.random.default_rng(1)
    cases = pd.DataFrame(random.uniform(-10, 10, (n_rows, 20)).round(4)).add_prefix("x")
    cases["site"] = [f"site {site}" for site in random.integers(50, size=n_rows)]
    labels = np.array([f"L{label}" for label in range(10)])
    orders = random.random((n_rows, 10)).argsort(axis=1)
    long = cases.iloc[np.arange(3 * n_rows) // 10, -5:].reset_index(names="id")
    tables = [
        cases.assign(ranking=list(map(">".join, labels[orders]))),
        cases.join(pd.DataFrame(orders + 1, columns=labels)),
        long.assign(item=np.resize(labels, len(long)), y=random.random(len(long)).round(3)),
    ]
    for layout, table in zip(LAYOUTS, tables, strict=True):
        table.to_csv(folder / f"{layout}.csv", index=False)


def prepare(job: str, data: Path, tables: Path) -> Job:
    name, task = job.split(": ")
    if name in LAYOUTS:
        return lambda: labelrank.read_table(tables / f"{name}.csv", **LAYOUTS[name])
    work = workloads.synthetic(name) if name in workloads.SYNTHETIC else workloads.pendigits(data)
    if task == "auto":
        return lambda: labelrank.AutoRanker(n_jobs=2).fit(work.x, work.y).predict(work.queries)
    return CONTESTANTS[task](work)


def serve(data: Path, tables: Path) -> None:
    """Answer each job's name on standard input with its seconds."""
    warnings.simplefilter("ignore")
    jobs: dict[str, Job] = {}
    for name in map(str.strip, sys.stdin):
        jobs = {name: jobs.get(name) or prepare(name, data, tables)}
        start = time.perf_counter()
        jobs[name]()
        print(time.perf_counter() - start, flush=True)


def timer(python: str, data: Path, tables: str, rounds: int) -> Iterator[float]:
    """The seconds of each round of each job, in a process of that interpreter."""
    command = [python, __file__, python, str(data), "--serve", tables]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as it:
        assert it.stdin and it.stdout
        for job in np.repeat(JOBS, rounds):
            print(job, file=it.stdin, flush=True)
            yield float(it.stdout.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="an interpreter that has the earlier labelrank")
    parser.add_argument("folder", type=Path, help="the folder that holds pendigits.csv")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--serve", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.serve:
        return serve(args.folder, args.serve)
    with tempfile.TemporaryDirectory() as tables:
        write_tables(Path(tables))
        both = [
            timer(one, args.folder, tables, args.rounds) for one in (args.python, sys.executable)
        ]
        print("| job | earlier, seconds | now | ratio |\n| --- | --- | --- | --- |")
        for job in JOBS:
            turns = [list(map(next, both)) for _ in range(args.rounds)]
            before, now = map(median, zip(*turns, strict=True))
            print(f"| {job} | {before:.3g} | {now:.3g} | {now / before:.2f} |", flush=True)


if __name__ == "__main__":
    main()
