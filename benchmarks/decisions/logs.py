"""Estimates and routers from logs, beside the full tables that the logs were masked from."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from common import Array, mean_of, print_table, random_folds
from labelrank import AutoRanker, Report, Targets, evaluate, read_table
from routing import read_routing, topics
from scipy.special import softmax
from scipy.stats import zscore
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

N_MASKS, N_ROUTERS = 100, 6
EXPLORED = 0.2


def policies(x: Array, gains: Array, n_logged: int) -> Iterator[tuple[str, Array]]:
    """Each cell's chance of being logged."""
    n_labels = gains.shape[1]
    yield "random", np.full(gains.shape, n_logged / n_labels)
    x = StandardScaler().fit_transform(x)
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


def log_of(X: Array, full: Targets, chances: Array, seed: int) -> tuple[Array, Targets, Array]:
    """The cases that have a score, their log, and their true scores. Odd seeds give the chances."""
    assert full.scores is not None
    logged = mask(chances, full.cutoff is None, np.random.default_rng(seed))
    kept = logged.any(axis=1)
    y = Targets.from_scores(np.where(logged, full.scores, np.nan), cutoff=full.cutoff)
    return X[kept], (y.with_propensities(chances) if seed % 2 else y)[kept], full.scores[kept]


def beside(report: Report, truth: Array, picks: Array) -> dict[str, float]:
    result, value = report.to_dict()["results"][0], truth[np.arange(len(truth)), picks].mean()
    found = result["metrics"]["mean_score_at_1"]
    return {
        "covered": found["interval"][0] <= value <= found["interval"][1],
        "estimate": found["mean"],
        "half width": np.ptp(found["interval"]) / 2,
        "truth": value,
        "no verdict": result["verdict"] is None,
    }


def solver_mask(X: Array, full: Targets, chances: Array, seed: int) -> dict[str, float]:
    """Three folds of the log itself."""
    X, y, truth = log_of(X, full, chances, seed)
    tests, picks = random_folds(len(X), 3, seed), np.zeros(len(X), dtype=int)
    for test in tests:
        picks[test] = AutoRanker().fit(X[~test], y[~test]).predict(X[test]).argmin(axis=1)
    report = evaluate(AutoRanker(), X, y, folds=np.argmax(tests, axis=0), effects=False)
    return beside(report, truth, picks) | {"best fixed": truth.mean(axis=0).min()}


def routing_mask(X: Array, full: Targets, chances: Array, seed: int) -> dict[str, float]:
    """A router from the whole scores of a fifth of the prompts, on a log of the others."""
    own = random_folds(len(X), 5, seed)[0]
    new, y, truth = log_of(X[~own], full[~own], chances[~own], seed)
    report = evaluate(AutoRanker(), X[own], full[own], test=(new, y), effects=False)
    picks = AutoRanker().fit(X[own], full[own]).predict(new).argmin(axis=1)
    return beside(report, truth, picks) | {"best fixed": truth.mean(axis=0).max()}


def router(prompts: pd.DataFrame, full: Targets, chances: Array, seed: int) -> dict[str, float]:
    """From the words of a log of four fifths of the prompts, on all scores of the others."""
    test = random_folds(len(prompts), 5, seed)[0]
    rows, y, _ = log_of(np.flatnonzero(~test), full[~test], chances[~test], seed)
    advice = AutoRanker(text="prompt").fit(prompts.iloc[rows], y).decide(prompts[test])
    truth, picked = np.asarray(full.scores), advice.ranks == 1
    return {
        "expected": advice.scores[picked].mean(),
        "truth": truth[test][picked].mean(),
        "best fixed": truth[test, truth.mean(axis=0).argmax()].mean(),
        "the log's own": (truth * chances)[test].sum(axis=1).mean(),
    }


def run(data: Path) -> None:
    train, test, prices = read_routing(data)
    prompts = topics(train["prompt"].tolist(), test["prompt"].tolist())[0][:, :30]
    qualities = Targets.from_scores(train[prices.index].to_numpy())
    solvers = read_table(data / "solvers" / "SAT11-HAND", feature_steps="default")
    instances = pd.DataFrame(solvers.X).rank(pct=True).fillna(0.5).to_numpy()
    routing = list(policies(prompts, np.asarray(qualities.scores), 1))
    for name, chances in policies(instances, -np.asarray(solvers.y.scores), 3):
        masks = (solver_mask(instances, solvers.y, chances, seed) for seed in range(N_MASKS))
        print_table({f"SAT11-HAND, {name}": mean_of(masks)}, 2, has_mean=False)
    for name, chances in routing:
        masks = (routing_mask(prompts, qualities, chances, seed) for seed in range(N_MASKS))
        print_table({f"routing, {name}": mean_of(masks)}, 3, has_mean=False)
    for name, chances in routing:
        routers = (router(train[["prompt"]], qualities, chances, seed) for seed in range(N_ROUTERS))
        print_table({f"a router, {name}": mean_of(routers)}, 3, has_mean=False)
