"""`labelrank.dask.fit` on a table that is larger than its two workers' memory."""

from __future__ import annotations

import argparse
import os
import signal
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster
from labelrank import AutoRanker, read_table
from labelrank.dask import fit
from labelrank.metrics import kendall_tau

BLOCK_ROWS, N_FEATURES, N_LABELS = 100_000, 12, 6
LIMIT_MB = 800
PARTS_ROWS = 240_000
CORNER = 2.5
"""Where two features are both past this, in one row of 26,000, the usual order is reversed."""


def block(index: int, is_corner: bool = False) -> pd.DataFrame:
    fixed, random = np.random.default_rng(0), np.random.default_rng([1, index])
    X = random.normal(size=(BLOCK_ROWS, N_FEATURES))
    if is_corner:
        X[:, -2:] = CORNER + random.exponential(1 / (CORNER + 0.6), (BLOCK_ROWS, 2))
    inside = (X[:, fixed.integers(6, size=(10, 2))] > fixed.normal(0, 0.5, (10, 2))).all(axis=2)
    means = inside @ fixed.normal(0, 0.4, (10, N_LABELS)) + np.linspace(-1.5, 1.5, N_LABELS)
    means += X @ fixed.normal(0, 0.1, (N_FEATURES, N_LABELS))
    means[(X[:, -2:] > CORNER).all(axis=1)] -= np.linspace(-3, 3, N_LABELS)
    scores = pd.DataFrame(means + random.normal(0, 0.5, means.shape)).add_prefix("y")
    # One label is seen in only three rows.
    scores["y_rare"] = np.where((scores.index == 7) & (index in (1, 2, 3)), 0.0, np.nan)
    return pd.DataFrame(X).add_prefix("x").join(scores)


def on_cluster(
    folder: Path, objective: Any, kill_after: float | None = None
) -> tuple[AutoRanker, float]:
    settings: dict[str, Any] = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "threads_per_worker": 1,
    }
    with (
        LocalCluster(n_workers=2, memory_limit=f"{LIMIT_MB}MB", **settings) as cluster,
        Client(cluster) as client,
    ):
        pids = set(client.run(os.getpid).values())
        if kill_after:
            threading.Timer(kill_after, os.kill, [min(pids), signal.SIGKILL]).start()
        start = time.perf_counter()
        ranker = fit(AutoRanker(objective=objective), dd.read_parquet(folder), scores="y*")
        seconds = time.perf_counter() - start
        assert len(pids - set(client.run(os.getpid).values())) == (kill_after is not None)
        return ranker, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objectives", nargs="+", default=["order", "score"])
    parser.add_argument("--blocks", type=int, default=80, help="of 100,000 rows")
    args = parser.parse_args()
    tests = [read_table(block(999, it)[:5_000], scores="y*") for it in (False, True)]
    sample = read_table(
        pd.concat(map(block, range(3)), ignore_index=True)[:PARTS_ROWS], scores="y*"
    )
    print(
        "| objective | rows | tau | of 240,000 rows | in the corner | of 240,000 "
        "| s | MB | after a kill |"
    )
    print("| --- " * 9 + "|")
    with tempfile.TemporaryDirectory() as name, tempfile.NamedTemporaryFile() as saved:
        for index in range(args.blocks):
            block(index).to_parquet(
                f"{name}/{index:03}.parquet", compression=None, use_dictionary=False
            )
        for objective in args.objectives:
            ranker, seconds = on_cluster(Path(name), objective)
            shaken, _ = on_cluster(Path(name), objective, kill_after=0.6 * seconds)
            is_same = all(
                (ranker.predict_pairwise(it.X) == shaken.predict_pairwise(it.X)).all()
                for it in tests
            )
            single = AutoRanker(objective=objective).fit(sample.X, sample.y)
            ranker.save(saved.name)
            cells = [
                objective,
                f"{ranker.n_rows_:,}",
                *(
                    f"{kendall_tau(it.y, own.predict(it.X)):.3f}"
                    for it in tests
                    for own in (ranker, single)
                ),
                f"{seconds:.0f}",
                f"{os.path.getsize(saved.name) / 1e6:.0f}",
                "the same" if is_same else "DIFFERENT",
            ]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
