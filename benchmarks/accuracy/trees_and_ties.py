"""`tree` beside scikit-lr's tree, and rankings with ties beside its partial label rankers."""

from __future__ import annotations

import argparse
import warnings
from pathlib import Path
from statistics import fmean
from typing import Any

import labelrank
import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler
from sklr.metrics import tau_x_score
from sklr.neighbors import KNeighborsPartialLabelRanker
from sklr.tree import DecisionTreeLabelRanker, DecisionTreePartialLabelRanker
from splits import Array, Split, read_set, splits

PARTIAL_PEERS = {
    **{f"{k}-NN": KNeighborsPartialLabelRanker(k) for k in (5, 10, 20)},
    **{f"weighted {k}-NN": KNeighborsPartialLabelRanker(k, weights="distance") for k in (10, 20)},
    **{
        f"tree, leaves of {size}": DecisionTreePartialLabelRanker(
            min_samples_leaf=size, random_state=0
        )
        for size in (1, 10)
    },
}


def trees(split: Split) -> list[float]:
    own = labelrank.TreeRanker().fit(split.x_train, split.y_train)
    peer = DecisionTreeLabelRanker(random_state=0).fit(split.x_train, split.y_train)
    taus = [split.tau(it.predict(split.x_test)) for it in (own, peer)]
    return [*taus, (len(own.tree_) + 1) / 2, peer.get_n_leaves()]


def read_tied(path: Path) -> tuple[Array, Array]:
    """Indicators and mean-filled standard scores, which every contestant gets alike."""
    layout: dict[str, Any] = (
        {"labels": list("abcdefg")} if path.stem == "algae" else {"ranks": "L*"}
    )
    table = labelrank.read_table(path, **layout)
    x = StandardScaler().fit_transform(pd.get_dummies(table.X).astype(float))
    ranks = table.y.to_ranks()
    return np.nan_to_num(x), rankdata(ranks, method="dense", axis=1)


def tau_x(ranker: Any, x: Array, y: Array, seeds: list[int]) -> float:
    folds = [fold for seed in seeds for fold in KFold(10, shuffle=True, random_state=seed).split(x)]
    predicted = [clone(ranker).fit(x[train], y[train]).predict(x[test]) for train, test in folds]
    return fmean(
        tau_x_score(y[test], ranks) for (_, test), ranks in zip(folds, predicted, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/accuracy.md lays out")
    parser.add_argument("--seeds", type=int, nargs="+", default=[2, 3])
    args = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    sets = [read_set(path) for path in sorted((args.data / "kebi").glob("*.csv"))]
    folds = [split for it in sets for seed in args.seeds for split in splits(*it, 0.0, seed)]
    own, peer, own_leaves, peer_leaves = np.mean(list(map(trees, folds)), axis=0)
    print(f"tree: tau {own:.3f} with {own_leaves:.0f} leaves")
    print(f"scikit-lr's tree: tau {peer:.3f} with {peer_leaves:.0f} leaves\n")
    print("| tau-x | `auto` | `vote` | `tree` | best of scikit-lr |\n" + "| --- " * 5 + "|")
    for path in sorted((args.data / "ties").glob("*.csv")):
        x, y = read_tied(path)
        ours = (labelrank.AutoRanker, labelrank.VoteRanker, labelrank.TreeRanker)
        best, name = max((tau_x(it, x, y, args.seeds), name) for name, it in PARTIAL_PEERS.items())
        cells = (f"{tau_x(it(ties=True), x, y, args.seeds):.3f} |" for it in ours)
        print(f"| {path.stem} |", *cells, f"{best:.3f} ({name}) |", flush=True)


if __name__ == "__main__":
    main()
