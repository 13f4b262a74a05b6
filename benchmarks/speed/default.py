"""What the default method costs on one thread, as a Markdown table."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import labelrank
import numpy as np
import pandas as pd

N_TEST = 2_000
Figures = dict[str, float]


def ranks_of(utilities: np.ndarray) -> np.ndarray:
    return (-utilities).argsort().argsort() + 1.0


def fitted(X: Any, y: Any, truth: Any, n_test: int = N_TEST) -> tuple[Any, Figures]:
    start = time.perf_counter()
    ranker = labelrank.AutoRanker(n_jobs=1).fit(X[n_test:], y[n_test:])
    taken = time.perf_counter() - start
    return ranker, {"fit, s": taken, "tau": ranker.score(X[:n_test], truth[:n_test])}


def boxes(random: np.random.Generator, folder: Path) -> Figures:
    """20,000 rows of 10 features, and 10 labels whose utilities jump at the walls of boxes."""
    X = random.normal(size=(20_000 + N_TEST, 10)).round(4)
    axes, walls = random.integers(10, size=(30, 3)), random.normal(0, 0.5, (30, 3))
    inside = (X[:, axes] > walls).all(axis=2)
    y = ranks_of(inside @ random.normal(size=(30, 10)) + random.normal(0, 0.15, (len(X), 10)))
    ranker, figures = fitted(X, y, y)
    assert any(member["method"] == "forest" for member in ranker.members_)
    ranker.save(path := folder / "boxes.lrk")
    table = pd.DataFrame(X[N_TEST:]).join(pd.DataFrame(y[N_TEST:].astype(int)).add_prefix("L"))
    size = path.stat().st_size
    return figures | {
        "model file, MB": size / 1e6,
        "times its CSV": size / len(table.to_csv(index=False)),
    }


def opening(_: np.random.Generator, folder: Path) -> Figures:
    """Opening the model of `boxes` and answering one query, through the command's own code."""
    (folder / "one.csv").write_text(",".join(f"x{at}" for at in range(10)) + "\n0" + ",0" * 9)
    line = ["labelrank", "predict", f"{folder}/boxes.lrk", f"{folder}/one.csv", "--threads=1"]
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, start = peak_mb(), time.perf_counter()
    assert labelrank._native.run_command([*line, "-o", f"{folder}/ranks.csv"]) == 0
    return {"one query, s": time.perf_counter() - start, "peak MB": peak_mb() - before}


def peak_mb() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def categories(random: np.random.Generator, _: Path) -> Figures:
    """2,000 rows of 30 categories with 120 levels each, of which 3 matter; 10 labels."""
    codes = random.integers(120, size=(2_000 + N_TEST, 30))
    effects = random.normal(size=(3, 120, 10))[range(3), codes[:, :3]].sum(axis=1)
    y = ranks_of(effects + random.gumbel(size=effects.shape))
    return fitted(pd.DataFrame(codes).add_prefix("c").astype(str), y, y)[1]


def top_lists(random: np.random.Generator, _: Path) -> Figures:
    """1,000 top-three lists over 2,000 labels, with 10 features."""
    X = random.normal(size=(1_100, 10))
    utilities = X @ random.normal(0, 0.3, (10, 2_000)) + random.normal(size=2_000)
    ranks = ranks_of(utilities + random.gumbel(size=utilities.shape))
    lists = labelrank.Targets.from_ranks(np.where(ranks <= 3, ranks, np.nan), unranked="last")
    return fitted(X, lists, lists, n_test=100)[1]


def seconds(job: Callable[[], object]) -> float:
    return min(timeit.repeat(job, number=1, repeat=2))


def choices(random: np.random.Generator, _: Path) -> Figures:
    """1,000 choices among 8 options with 4 varying features, beside 1,000 orders of 8 labels."""
    X, varying = random.normal(size=(1_000, 10)), random.normal(size=(1_000, 8, 4))
    utilities = X @ random.normal(0, 0.4, (10, 8)) + random.gumbel(size=(1_000, 8))
    is_chosen = ranks_of(utilities + varying @ random.normal(size=4)) == 1
    frame = pd.DataFrame(np.c_[varying.reshape(-1, 4), X.repeat(8, axis=0)]).add_prefix("x")
    frame = frame.assign(id=frame.index // 8, option=frame.index % 8, chosen=is_chosen.ravel() * 1)
    layout: dict[str, Any] = {"id": "id", "label_column": "option", "choice": "chosen"}
    table = labelrank.read_table(frame, varying=["x0", "x1", "x2", "x3"], **layout)
    ranker = labelrank.AutoRanker(n_jobs=1)
    own = seconds(lambda: ranker.fit(table.X, table.y))
    return {
        "fit, s": own,
        "times orders": own / seconds(lambda: ranker.fit(X, ranks_of(utilities))),
    }


def many_labels(random: np.random.Generator, _: Path) -> Figures:
    """Predicting 1,000 orders of 800 labels, beside a model that learned their scores."""
    X = random.normal(size=(1_600, 10))
    scores = np.c_[X, np.sin(2 * X)][:600] @ random.normal(0, 0.4, (20, 800))
    scores += random.normal(size=scores.shape)
    of_orders, of_scores = (
        seconds(partial(labelrank.AutoRanker(n_jobs=1).fit(X[:600], y).predict, X[600:]))
        for y in (ranks_of(scores), labelrank.Targets.from_scores(scores))
    )
    return {"predict, s": of_orders, "times scores": of_orders / of_scores}


def scored(random: np.random.Generator, targets: Callable[[np.ndarray], Any]) -> Figures:
    X = random.normal(size=(3_000, 20))
    signal = np.sin(X @ random.normal(0, 0.3, (20, 12))) @ random.normal(0, 0.5, (12, 10))
    y = targets(signal + random.normal(0, 0.5, signal.shape))
    start = time.perf_counter()
    labelrank.AutoRanker(n_jobs=1).fit(X, y)
    return {"fit, s": time.perf_counter() - start}


def scores(random: np.random.Generator, _: Path) -> Figures:
    """3,000 rows of 20 features, with scores of 10 labels."""
    return scored(random, labelrank.Targets.from_scores)


def run_times(random: np.random.Generator, _: Path) -> Figures:
    """The same as run times, of which about a fifth fail."""
    return scored(random, lambda it: labelrank.Targets.from_scores(np.exp(2 * it), cutoff=8))


def one_row(random: np.random.Generator, _: Path) -> Figures:
    """One row of 768 features from Python, for a model of 1,000 rows and 10 labels."""
    X = pd.DataFrame(random.normal(size=(1_000, 768))).add_prefix("e")
    y = ranks_of(X.to_numpy()[:, :20] @ random.normal(size=(20, 10)))
    ranker, rows = labelrank.AutoRanker().fit(X, y), {"array": X[:1].to_numpy(), "frame": X[:1]}
    return {
        f"{kind}, ms": 10 * median(timeit.repeat(lambda it=row: ranker.predict(it), number=100))  # type: ignore[misc]
        for kind, row in rows.items()
    }


WORKLOADS: dict[str, Callable[[np.random.Generator, Path], Figures]] = {
    job.__name__: job
    for job in (
        boxes,
        opening,
        categories,
        top_lists,
        choices,
        many_labels,
        scores,
        run_times,
        one_row,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.inside:
        warnings.simplefilter("ignore", UserWarning)
        print(json.dumps(WORKLOADS[args.workloads[0]](np.random.default_rng(1), args.inside)))
        return
    print("| workload | figure | value |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for name in args.workloads:
            # In a process of its own, so that its memory can be told apart.
            line = [sys.executable, __file__, "--workloads", name, "--inside", folder]
            for key, value in json.loads(subprocess.check_output(line)).items():
                print(f"| {name} | {key} | {value:.4g} |", flush=True)


if __name__ == "__main__":
    main()
