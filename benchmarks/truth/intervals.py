"""How often 95% intervals hold a planted truth: python -m benchmarks.truth.intervals

Rows of one unit share part of their noise, through a Gaussian copula. Each row alone still follows
the Plackett-Luce model, so the true worths and coefficients are the planted ones.
"""

import argparse
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import labelrank
import numpy as np
import pandas as pd
from labelrank import Cases, LinearRanker, LogitRanker, Targets, consensus, evaluate
from numpy.random import Generator, default_rng
from scipy.special import log_ndtr

from .signals import Floats

WORTHS = np.array([0.8, 0.4, 0.2, 0.0])
PRICE = -0.7
SLOPES = np.array([[1, -1, 0.5, 0], [0, 0.5, -1, 1]])
NEW_CASES = default_rng(0).normal(size=(4_000, 2))
SIGNS = np.array([[1.0, 1], [1, -1], [-1, 1], [-1, -1]])
SHARED = 0.5
"""The correlation of the noise, and of the features, between two rows of one unit."""
COVERAGE = (0.93, 0.97)
FALSE_HELP = 0.05
EIGHT = ("LWD", "PL", "Vote", "Mallows", "Linear", "Kernel", "Tree", "Forest")


@dataclass(frozen=True)
class Design:
    n_units: int
    rows_of_unit: int = 1
    named_as: str | None = None
    """``"id"`` or ``"groups"``."""
    log_weight_spread: float = 0.0
    weight_scale: float = 1.0
    is_counted: bool = False

    def normals(self, random: Generator, width: int) -> Floats:
        shared = random.normal(size=(self.n_units, 1, width))
        own = random.normal(size=(self.n_units, self.rows_of_unit, width))
        return (np.sqrt(SHARED) * shared + np.sqrt(1 - SHARED) * own).reshape(-1, width)

    def gumbels(self, random: Generator) -> Floats:
        return -np.log(-log_ndtr(self.normals(random, len(WORTHS))))

    def features(self, random: Generator, width: int) -> Floats:
        """Counted rows need few distinct ones."""
        normals = self.normals(random, width)
        return np.sign(normals) if self.is_counted else normals

    def table(self, random: Generator, X: Floats, y: Floats) -> tuple[Floats, Any, dict[str, Any]]:
        """The features and ranks as a user has them, with the keywords that describe the rows."""
        units = np.repeat(range(self.n_units), self.rows_of_unit)
        keywords: dict[str, Any] = {}
        if self.is_counted:
            rows, keywords["counts"] = np.unique(np.hstack([X, y]), axis=0, return_counts=True)
            X, y = np.hsplit(rows, [X.shape[1]])
        if self.log_weight_spread:
            spread = self.log_weight_spread
            keywords["sample_weight"] = self.weight_scale * random.lognormal(0, spread, len(y))
        if self.named_as == "groups":
            keywords["groups"] = units
        index = pd.Index(units, name="id") if self.named_as == "id" else None
        return X, Targets.from_ranks(pd.DataFrame(y, index), unranked="last"), keywords


DESIGNS = {
    "60 ids on 5 rows each": Design(60, 5, "id"),
    "weights, log SD 1, near 1,000": Design(400, log_weight_spread=1, weight_scale=1e3),
    "weights, log SD 2, near 0.001": Design(400, log_weight_spread=2, weight_scale=1e-3),
    "600 cases as counts": Design(600, is_counted=True),
    "60,000 cases as counts": Design(60_000, is_counted=True),
    "5 groups of 60": Design(5, 60, "groups"),
    "10 groups of 30": Design(10, 30, "groups"),
}


def ranks(utilities: Floats) -> Floats:
    return (-utilities).argsort().argsort().astype(float) + 1


def worth_is_held(design: Design, random: Generator) -> bool:
    y = ranks(WORTHS + design.gumbels(random))
    _, targets, keywords = design.table(random, np.empty((len(y), 0)), y)
    found = consensus(targets, reference=3, **keywords).worths.loc[0]
    return bool(found["low"] <= WORTHS[0] <= found["high"])


def coefficient_is_held(design: Design, random: Generator) -> bool:
    prices = design.features(random, len(WORTHS))
    chosen = np.where(ranks(WORTHS + PRICE * prices + design.gumbels(random)) == 1, 1.0, 2.0)
    prices, targets, keywords = design.table(random, prices, chosen)
    ranker = LogitRanker(n_jobs=1).fit(Cases.from_wide(varying={"x": prices}), targets, **keywords)
    found = ranker.coefficients_.iloc[0]
    return bool(found["low"] <= PRICE <= found["high"])


def tau_is_held(design: Design, random: Generator) -> bool:
    """The truth is the expected tau, on new units, of the model that the whole table gives."""
    X = design.features(random, 2)
    X, targets, keywords = design.table(
        random, X, ranks(WORTHS + X @ SLOPES + design.gumbels(random))
    )
    ranker = LinearRanker(penalty=1, n_jobs=1)
    report = evaluate(ranker, X, targets, effects=False, n_jobs=1, **keywords).to_dict()
    low, high = report["results"][0]["metrics"]["kendall_tau"]["interval"]

    ranker.fit(X, targets, **keywords)
    new = SIGNS if design.is_counted else NEW_CASES
    utilities, predicted = WORTHS + new @ SLOPES, np.asarray(ranker.predict(new), float)
    leads = np.tanh((utilities[:, :, None] - utilities[:, None, :]) / 2)
    taus = (leads * np.sign(predicted[:, None, :] - predicted[:, :, None])).sum(axis=(1, 2))
    return bool(low <= taus.mean() / (len(WORTHS) * (len(WORTHS) - 1)) <= high)


def noise_helps(methods: tuple[str, ...], has_scores: bool, random: Generator) -> bool:
    """Each of 30 ids has the same features on four rows, and outcomes that owe nothing to them."""
    X, outcomes = np.repeat(random.normal(size=(30, 3)), 4, axis=0), Design(30, 4).gumbels(random)
    y = Targets.from_scores(outcomes) if has_scores else ranks(outcomes)
    rankers = [getattr(labelrank, f"{name}Ranker")() for name in methods]
    report = evaluate(rankers, X, y, folds=5, effects=False, n_jobs=1)
    return "features help" in report.conclusion


INTERVALS = {"consensus": worth_is_held, "logit": coefficient_is_held, "evaluate": tau_is_held}
VERDICTS = {
    "the default, on orders": partial(noise_helps, ("Auto",), False),
    "the default, on scores": partial(noise_helps, ("Auto",), True),
    "eight methods, on orders": partial(noise_helps, EIGHT, False),
    "eight methods, on scores": partial(noise_helps, EIGHT, True),
}


def share(trial: Callable[[Generator], bool], n_tables: int) -> float:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return float(np.mean([trial(default_rng([n_tables, seed])) for seed in range(n_tables)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=int, nargs="?", default=1_000, help="for each cell (1,000)")
    parser.add_argument("--jobs", type=int, default=1, help="processes (1)")
    args = parser.parse_args()
    trials = [partial(trial, design) for design in DESIGNS.values() for trial in INTERVALS.values()]
    with ProcessPoolExecutor(args.jobs) as pool:
        coverages = np.array(list(pool.map(partial(share, n_tables=args.tables), trials)))
        print("| rows |", *(f"{name} |" for name in INTERVALS), "\n" + "| --- " * 4 + "|")
        for name, row in zip(DESIGNS, coverages.reshape(len(DESIGNS), -1), strict=True):
            print(f"| {name} |", *(f"{it:.1%} |" for it in row), flush=True)
        helps = list(pool.map(partial(share, n_tables=args.tables // 4), VERDICTS.values()))
    print('\n| pure noise | "helps" |\n| --- | --- |')
    for name, it in zip(VERDICTS, helps, strict=True):
        print(f"| {name} | {it:.1%} |")
    is_met = COVERAGE[0] <= coverages.min() and coverages.max() <= COVERAGE[1]
    sys.exit(0 if is_met and max(helps) <= FALSE_HELP else 1)


if __name__ == "__main__":
    main()
