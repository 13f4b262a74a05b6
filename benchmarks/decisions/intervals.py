"""How often 90% score intervals hold the true score, in cross-validation."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from common import Array, mean_of, print_table, random_folds
from labelrank import AutoRanker, Targets, read_table
from reactions import SCREENS, read_screen
from routing import read_routing, topics
from solvers import SCENARIOS

FOLDS = 5


def coverage(X: pd.DataFrame | Array, y: Targets, seed: int) -> dict[str, float]:
    assert y.scores is not None
    ends = np.empty((*y.shape, 2))
    for test in random_folds(len(y), FOLDS, seed):
        ranker = AutoRanker(confidence=0.9, random_state=seed).fit(X[~test], y[~test])
        ends[test] = ranker.decide(X[test]).score_intervals
    truth, (low, high) = y.scores[~np.isnan(y.scores)], ends[~np.isnan(y.scores)].T
    return {
        "coverage": float(np.mean((low <= truth) & (truth <= high))),
        "mean width, as a share of the range": float(np.mean(high - low) / np.ptp(truth)),
    }


def run(data: Path) -> None:
    rows = {}
    for name in SCREENS:
        screen = read_screen(data, name)
        y = Targets.from_scores(screen.yields)
        rows[name] = mean_of(coverage(screen.cases, y, seed) for seed in range(3))
    for folder in (data / "solvers" / name for name in SCENARIOS):
        table = read_table(folder, feature_steps="default")
        rows[folder.name] = coverage(table.X, table.y, 0)
    train, test, prices = read_routing(data)
    X, _ = topics(train["prompt"].tolist(), test["prompt"].tolist())
    rows["routing"] = coverage(X, Targets.from_scores(train[prices.index]), 0)
    print_table(rows, 3, has_mean=False)
