"""The yield that is lost on reaction screens, with all training cells and with a quarter."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from common import Array, cached, mean_of, print_table, random_folds
from labelrank import AutoRanker, Ranker, Targets
from sklearn.ensemble import ExtraTreesRegressor

SEEDS = range(5)
FOLDS = 5
TRIES = 5
# The columns that name a case, and those that name a label.
SCREENS = {
    "fluorination": (["alcohol"], ["base_name", "fluoride_name"]),
    "amidation": (["nucleophile_id"], ["activator_name", "base_name", "solvent_name"]),
    "arylation": (["electrophile_id", "nucleophile_id"], ["ligand_name"]),
    "buchwald": (["substrate_id", "additive_id"], ["base_name", "ligand_name"]),
}


@dataclass(frozen=True)
class Screen:
    cases: pd.DataFrame
    reagents: pd.DataFrame
    yields: Array


def read_screen(data: Path, name: str) -> Screen:
    """A case's features are its descriptors or, if it has none, the parts of its name."""
    (ids, parts), table = SCREENS[name], pd.read_csv(data / "reactions" / f"{name}.csv")
    wide = table.pivot_table(index=ids, columns=parts, values="yield")
    cases = table.drop(columns=[*parts, "yield"]).groupby(ids).first().loc[wide.index]
    if cases.shape[1] == 0:
        cases = wide.index.to_frame()
    return Screen(cases.reset_index(drop=True), wide.columns.to_frame(index=False), wide.to_numpy())


@cached
def trees_expect(cases: Array, labels: Array, yields: Array, queries: Array, seed: int) -> Array:
    """Extra trees on a row for each case and label."""

    def pairs(rows: Array) -> Array:
        return np.hstack([np.repeat(rows, len(labels), axis=0), np.tile(labels, (len(rows), 1))])

    known = ~np.isnan(yields.ravel())
    trees = ExtraTreesRegressor(200, random_state=seed, n_jobs=-1)
    trees.fit(pairs(cases)[known], yields.ravel()[known])
    return np.asarray(trees.predict(pairs(queries))).reshape(len(queries), -1)


def sparse(yields: Array, share: float, seed: int) -> Array:
    return np.where(np.random.default_rng(seed).random(yields.shape) < share, yields, np.nan)


def regrets(order: Array, truth: Array, n_picks: int) -> Array:
    """Labels that the screen did not measure for a case are passed over."""
    found = np.take_along_axis(truth, order, axis=1)
    return np.array([np.nanmax(row) - row[~np.isnan(row)][:n_picks].max() for row in found])


def tried_in_turn(ranker: Ranker, cases: pd.DataFrame, truth: Array) -> Array:
    results, rows = np.full(truth.shape, np.nan), np.arange(len(truth))
    for _ in range(TRIES):
        ranks = ranker.decide(cases, observed=results).ranks
        picks = np.where(np.isnan(truth), np.inf, ranks).argmin(axis=1)
        results[rows, picks] = truth[rows, picks]
    return np.asarray(np.nanmax(truth, axis=1) - np.nanmax(results, axis=1))


def run_seed(screen: Screen, share: float, seed: int) -> dict[str, float]:
    cases, truth = screen.cases, screen.yields
    kept = sparse(truth, share, seed)
    numbers, names = pd.get_dummies(cases).to_numpy(dtype=float), np.eye(truth.shape[1])
    lost: dict[str, list[float]] = {}
    for test in random_folds(len(truth), FOLDS, seed):
        X, y, new = cases[~test], Targets.from_scores(kept[~test]), cases[test]
        order = AutoRanker(objective="order", random_state=seed).fit(X, y)
        score = AutoRanker(random_state=seed).fit(X, y)
        trees = np.argsort(-trees_expect(numbers[~test], names, kept[~test], numbers[test], seed))
        found = {
            "trees": regrets(trees, truth[test], 1),
            "order": regrets(np.argsort(order.predict(new)), truth[test], 1),
            "score": regrets(np.argsort(score.predict(new)), truth[test], 1),
            "trees, top five": regrets(trees, truth[test], TRIES),
            "five tries": tried_in_turn(score, new, truth[test]),
        }
        for name, values in found.items():
            lost.setdefault(name, []).extend(values)
    return {name: float(np.mean(values)) for name, values in lost.items()}


def run(data: Path) -> None:
    screens = {name: read_screen(data, name) for name in SCREENS}
    for share in (1.0, 0.25):
        print(f"Regret in points of yield, with {share:.0%} of the training cells\n")
        rows = {
            name: mean_of(run_seed(screen, share, seed) for seed in SEEDS)
            for name, screen in screens.items()
        }
        print_table(rows, 1)
