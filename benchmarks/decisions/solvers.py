"""The gap closed on ASlib scenarios, on their own folds, with the default steps charged."""

from __future__ import annotations

import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from common import Array, cached, mean_of, print_table
from labelrank import AutoRanker, Table, Targets, read_table
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

SCENARIOS = ("ASP-POTASSCO", "QBF-2016", "SAT11-HAND", "SAT11-RAND", "MIP-2016")
SEEDS = range(3)
Schedule = list[tuple[int, float]]


@cached
def forest_picks(x: Array, par10: Array, queries: Array, seed: int) -> Array:
    forest = RandomForestRegressor(random_state=seed, n_jobs=-1)
    model = make_pipeline(SimpleImputer(strategy="median"), forest)
    return np.asarray(model.fit(x, par10).predict(queries).argmin(axis=1))


def par10_of(schedule: Schedule, times: Array, elapsed: float, cutoff: float) -> float:
    for solver, seconds in schedule:
        if times[solver] <= seconds and elapsed + times[solver] <= cutoff:
            return float(elapsed + times[solver])
        elapsed += seconds
    return 10 * cutoff


def after_features(plans: list[Schedule], y: Targets, before: float = 0.0) -> Array:
    """An instance that a feature step solves takes the features' time alone."""
    assert y.scores is not None and y.cutoff and y.feature_seconds is not None
    elapsed = before + y.feature_seconds
    found = [par10_of(*row, y.cutoff) for row in zip(plans, y.scores, elapsed, strict=True)]
    return np.where(False if y.presolved is None else y.presolved, elapsed, found)


def scheduled(ranker: AutoRanker, X: pd.DataFrame, y: Targets) -> Array:
    """The presolver if there is one, the features, and a schedule of the time left."""
    assert y.scores is not None
    place = {label: at for at, label in enumerate(y.labels.tolist())}
    first, seconds = ranker.presolver_ or (y.labels[0], 0.0)
    stopped = [{first: f">{seconds}"}] * len(X) if seconds else None
    advice = ranker.decide(X, schedule=True, elapsed=y.feature_seconds, observed=stopped)
    plans = [[(place[label], share) for label, share in it] for it in advice.schedule or []]
    own = y.scores[:, place[first]]
    return np.where(own < seconds, own, after_features(plans, y, seconds))


def run_seed(table: Table, seed: int) -> dict[str, float]:
    X, y, times, cutoff = table.X, table.y, table.y.scores, table.y.cutoff
    assert times is not None and cutoff and y.feature_seconds is not None
    totals = defaultdict[str, float](float)
    single, seconds = 0.0, {"score": 0.0, "order": 0.0}
    for fold in np.unique(np.asarray(table.folds)):
        test = table.folds == fold
        fits = {}
        for ranker in (AutoRanker(objective="score"), AutoRanker(objective="order")):
            start = time.perf_counter()
            fits[ranker.objective] = ranker.set_params(random_state=seed).fit(X[~test], y[~test])
            seconds[str(ranker.objective)] += time.perf_counter() - start
        numbers = X.to_numpy(dtype=float)
        picks = {
            "random forest": forest_picks(numbers[~test], times[~test], numbers[test], seed),
            "order": fits["order"].predict(X[test]).argmin(axis=1),
            "one pick": fits["score"].predict(X[test]).argmin(axis=1),
        }
        plans = {name: [[(pick, cutoff)] for pick in found] for name, found in picks.items()}
        for name, plan in plans.items():
            totals[name] += after_features(plan, y[test]).sum()
        totals["schedule"] += scheduled(fits["score"], X[test], y[test]).sum()
        single += times[test, times[~test].mean(axis=0).argmin()].sum()
    gap = single - times.min(axis=1).sum()
    closed = {name: (single - total) / gap for name, total in totals.items()}
    return closed | {"fit time, score over order": seconds["score"] / seconds["order"]}


def run(data: Path) -> None:
    rows = {}
    for folder in (data / "solvers" / name for name in SCENARIOS):
        table = read_table(folder, feature_steps="default")
        rows[folder.name] = mean_of(run_seed(table, seed) for seed in SEEDS)
    print_table(rows, 3, has_mean=False)
