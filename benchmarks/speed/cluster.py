"""The default method on a local Dask cluster, with a table four times a worker's memory limit."""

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

LIMIT_MB = 800
PART_ROWS = 60_000
N_FEATURES, N_LABELS, BLOCK_ROWS = 40, 10, 100_000
N_BLOCKS = -(-4 * LIMIT_MB * 10**6 // (8 * (N_FEATURES + N_LABELS) * BLOCK_ROWS))


def block(index: int) -> pd.DataFrame:
    """Scores that are partly linear, and partly jump at the walls of boxes."""
    fixed, random = np.random.default_rng(0), np.random.default_rng(index + 1)
    X = random.normal(size=(BLOCK_ROWS, N_FEATURES))
    inside = (X[:, fixed.integers(6, size=(10, 2))] > fixed.normal(0, 0.5, (10, 2))).all(axis=2)
    scores = inside @ fixed.normal(size=(10, N_LABELS)) + X @ fixed.normal(
        0, 0.1, (N_FEATURES, N_LABELS)
    )
    scores += random.normal(0, 0.5, scores.shape)
    return pd.DataFrame(X).add_prefix("x").join(pd.DataFrame(scores).add_prefix("y"))


def on_cluster(
    folder: Path, objective: Any, n_workers: int, kill_after: float | None = None
) -> tuple[AutoRanker, float]:
    settings: dict[str, Any] = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "threads_per_worker": 1,
    }
    with (
        LocalCluster(n_workers=n_workers, memory_limit=f"{LIMIT_MB}MB", **settings) as cluster,
        Client(cluster) as client,
    ):
        pids = list(client.run(os.getpid).values())
        if kill_after:
            threading.Timer(kill_after, os.kill, [pids[0], signal.SIGKILL]).start()
        start, table = time.perf_counter(), dd.from_map(pd.read_parquet, sorted(folder.iterdir()))
        ranker = fit(AutoRanker(objective=objective), table, scores="y*", part_rows=PART_ROWS)
        seconds = time.perf_counter() - start
        assert (pids[0] in client.run(os.getpid).values()) == (kill_after is None)
        return ranker, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objectives", nargs="+", default=["order", "score"])
    parser.add_argument(
        "--single-blocks", type=int, default=N_BLOCKS, help="those that one machine fits"
    )
    args, test = parser.parse_args(), read_table(block(N_BLOCKS)[:20_000], scores="y*")
    print(
        "| objective | tau alone | on the cluster | 1 worker, s | 2, s | speed-up | after a kill |"
    )
    print("| --- " * 7 + "|")
    with tempfile.TemporaryDirectory() as name:
        for index in range(N_BLOCKS):
            block(index).to_parquet(
                f"{name}/{index:03}.parquet", compression=None, use_dictionary=False
            )
        for objective in args.objectives:
            (ranker, one), (_, two) = (on_cluster(Path(name), objective, count) for count in (1, 2))
            shaken, _ = on_cluster(Path(name), objective, 2, kill_after=two / 2)
            is_same = (ranker.predict_pairwise(test.X) == shaken.predict_pairwise(test.X)).all()
            whole = read_table(
                pd.concat(map(block, range(args.single_blocks)), ignore_index=True), scores="y*"
            )
            single = AutoRanker(objective=objective).fit(whole.X, whole.y)
            taus = (f"{it.score(test.X, test.y):.4f} |" for it in (single, ranker))
            times = f"{one:.0f} | {two:.0f} | {one / two:.2f} |"
            print(
                f"| {objective} |",
                *taus,
                times,
                "the same |" if is_same else "DIFFERENT |",
                flush=True,
            )


if __name__ == "__main__":
    main()
