"""A quarter of each screen: the yield that a new case's first pick loses, and the holes' error."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from common import mean_of, print_table, random_folds
from labelrank import AutoRanker, GaussianProcessRanker, Targets
from reactions import SCREENS, Screen, read_screen, regrets, sparse

MASKS = range(10)
FOLDS = 4


def run_mask(screen: Screen, seed: int) -> dict[str, float]:
    cases, truth = screen.cases, screen.yields
    kept = sparse(truth, 0.25, seed)
    y = Targets.from_scores(kept).with_label_features(screen.reagents)
    holes, found = np.isnan(kept) & ~np.isnan(truth), {}
    for name, kind in {"gp": GaussianProcessRanker, "auto": AutoRanker}.items():
        lost: list[float] = []
        for test in random_folds(len(truth), FOLDS, seed):
            ranks = kind(random_state=seed).fit(cases[~test], y[~test]).predict(cases[test])
            lost.extend(regrets(np.argsort(ranks), truth[test], 1))
        advice = kind(random_state=seed, confidence=0.9).fit(cases, y).decide(cases, observed=kept)
        assert advice.score_intervals is not None
        low, high = advice.score_intervals[holes].T
        found[f"{name}: lost"] = float(np.mean(lost))
        found[f"{name}: error"] = float(np.sqrt(np.mean((advice.scores - truth)[holes] ** 2)))
        found[f"{name}: % covered"] = 100 * float(
            np.mean((low <= truth[holes]) & (truth[holes] <= high))
        )
    return found


def run(data: Path) -> None:
    screens = {name: read_screen(data, name) for name in SCREENS}
    rows = {name: mean_of(run_mask(it, seed) for seed in MASKS) for name, it in screens.items()}
    print_table(rows, 1)
