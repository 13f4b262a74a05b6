"""Seconds to fit the conditional logit, beside xlogit, and as the problem grows."""

from __future__ import annotations

import resource
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from common import print_table
from labelrank import LogitRanker, read_table
from xlogit import MultinomialLogit


def synthetic(n_cases: int, n_labels: int) -> pd.DataFrame:
    """A long table with ten of the labels for each case, and ten varying features."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(10 * n_cases, 10))).add_prefix("v")
    utility = frame.to_numpy() @ np.linspace(-1, 1, 10) + random.gumbel(size=len(frame))
    best = utility.reshape(-1, 10).max(axis=1).repeat(10)
    first = random.integers(0, n_labels - 9, n_cases).repeat(10)
    case, slot = np.divmod(np.arange(len(frame)), 10)
    return frame.assign(case=case, label=first + slot, chosen=(utility == best).astype(int))


def seconds(frame: pd.DataFrame, has_peer: bool) -> dict[str, float]:
    """The median of three fits, from the frame to the standard errors."""
    names = [f"v{at}" for at in range(10)]

    def own() -> None:
        table = read_table(frame, id="case", label_column="label", choice="chosen", varying=names)
        LogitRanker().fit(table.X, table.y)

    def peer() -> None:
        columns = frame[names], frame["chosen"], names, frame["label"], frame["case"]
        MultinomialLogit().fit(*columns, fit_intercept=True, verbose=0)

    times: dict[str, list[float]] = {"logit": [], "xlogit": [] if has_peer else [np.nan]}
    for _ in range(3):
        for name, fit in [("logit", own), ("xlogit", peer)][: 1 + has_peer]:
            start = time.perf_counter()
            fit()
            times[name].append(time.perf_counter() - start)
    return {name: median(rounds) for name, rounds in times.items()}


def peak_megabytes() -> float:
    """Of this process so far, so the jobs run from small to large."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def run(_: Path) -> None:
    jobs = {
        "100,000 choices among 10 labels": (100_000, 10),
        "the same among 10 of 100 labels": (100_000, 100),
        "a million choices among 10 labels": (1_000_000, 10),
    }
    rows = {}
    for name, size in jobs.items():
        rows[name] = seconds(synthetic(*size), has_peer=False) | {"peak MB": peak_megabytes()}
    first = next(iter(jobs))
    rows[first] |= seconds(synthetic(*jobs[first]), has_peer=True)
    print_table(rows, 2, has_mean=False)
