"""Estimates and routers from logs, beside the full tables that the logs were masked from."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from common import Array, mean_of, print_table, random_folds
from labelrank import AutoRanker, Targets, evaluate, read_table
from routing import read_routing, topics
from scipy.special import softmax
from scipy.stats import zscore
from sklearn.linear_model import Ridge

N_MASKS = int(os.environ.get("MASKS", "100"))
EXPLORED = 0.2


def policies(x: Array, gains: Array, n_logged: int) -> Iterator[tuple[str, Array]]:
    """Each cell's chance of being logged."""
    n_labels = gains.shape[1]
    yield "random", np.full(gains.shape, n_logged / n_labels)
    guesses = Ridge(len(x) / 3).fit(x, gains).predict(x) / gains.std()
    easy = zscore(guesses.mean(axis=1))
    # The weaker a label, the easier the cases that it gets, so that its log flatters it.
    weakness = -zscore(gains.mean(axis=0))
    for name, tastes in ("greedy", 8 * guesses), ("flattering", 1.5 * np.outer(easy, weakness)):
        shares = EXPLORED / n_labels + (1 - EXPLORED) * softmax(tastes, axis=1)
        yield name, np.minimum(n_logged * shares, 1)


def mask(chances: Array, is_single: bool, random: np.random.Generator) -> Array:
    if not is_single:
        return np.asarray(random.random(chances.shape) < chances)
    picks = (chances.cumsum(axis=1) < random.random((len(chances), 1))).sum(axis=1)
    return np.asarray(np.arange(chances.shape[1]) == picks[:, None])


def one_mask(X: Array, full: Targets, chances: Array, n_folds: int, seed: int) -> dict[str, float]:
    """With one fold, half of the rows are tested. The chances are given in every second mask."""
    assert full.scores is not None
    logged = mask(chances, full.cutoff is None, np.random.default_rng(seed))
    kept = logged.any(axis=1)
    X, truth = X[kept], full.scores[kept]
    y = Targets.from_scores(np.where(logged, full.scores, np.nan)[kept], cutoff=full.cutoff)
    y = y.with_propensities(chances[kept]) if seed % 2 else y
    tests = random_folds(len(X), max(n_folds, 2), seed)[:n_folds]
    if n_folds == 1:
        own = tests[0]
        report = evaluate(AutoRanker(), X[~own], y[~own], test=(X[own], y[own]), effects=False)
    else:
        report = evaluate(AutoRanker(), X, y, folds=np.argmax(tests, axis=0), effects=False)
    picks = [AutoRanker().fit(X[~it], y[~it]).predict(X[it]).argmin(axis=1) for it in tests]
    tested = np.concatenate([truth[it] for it in tests])
    value = tested[np.arange(len(tested)), np.concatenate(picks)].mean()
    result = report.to_dict()["results"][0]
    found, means = result["metrics"]["mean_score_at_1"], tested.mean(axis=0)
    return {
        "covered": found["interval"][0] <= value <= found["interval"][1],
        "estimate": found["mean"],
        "half width": np.ptp(found["interval"]) / 2,
        "truth": value,
        "best fixed": means.min() if full.cutoff else means.max(),
        "no verdict": result["verdict"] is None,
    }


def run(data: Path) -> None:
    train, test, prices = read_routing(data)
    prompts = topics(train["prompt"].tolist(), test["prompt"].tolist())[0][:, :30]
    solvers = read_table(data / "solvers" / "SAT11-HAND", feature_steps="default")
    instances = pd.DataFrame(solvers.X).rank(pct=True).fillna(0.5).to_numpy()
    tables = {
        "routing": (prompts, Targets.from_scores(train[prices.index].to_numpy()), 1, 1),
        "SAT11-HAND": (instances, solvers.y, 3, 3),
    }
    rows = {}
    for name, (X, y, n_logged, n_folds) in tables.items():
        assert y.scores is not None
        x = np.nan_to_num(zscore(X))
        for policy, chances in policies(x, -y.scores if y.cutoff else y.scores, n_logged):
            masks = (one_mask(X, y, chances, n_folds, seed) for seed in range(N_MASKS))
            rows[f"{name}, {policy}"] = mean_of(masks)
    print_table(rows, 3, has_mean=False)
