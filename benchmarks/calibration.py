"""Cross-validated coverage and size of 90% shortlists and rank intervals, as a Markdown table."""

from __future__ import annotations

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from labelrank import AutoRanker
from numpy.typing import NDArray

MAX_ROWS = 900
FOLDS = 3
COLUMNS = ("shortlist covers", "its size", "intervals cover", "their width")
Array = NDArray[np.float64]


def figures(x: Array, y: Array, hidden: NDArray[np.bool_], assumes: bool) -> Array:
    """Training rows lose the `hidden` labels, and the test rows are complete."""
    folds = []
    for fold in range(FOLDS):
        test = np.arange(len(x)) % FOLDS == fold
        ranker = AutoRanker(confidence=0.9, assume="random-gaps" if assumes else None)
        said = ranker.fit(x[~test], np.where(hidden, np.nan, y)[~test]).predict_confidence(x[test])
        best, (low, high) = (
            ranker.labels_[y[test].argmin(axis=1)],
            said.intervals.transpose(2, 0, 1),
        )
        folds.append(
            [
                np.mean([label in some for label, some in zip(best, said.shortlist, strict=True)]),
                np.mean(list(map(len, said.shortlist))),
                np.mean((low <= y[test]) & (y[test] <= high)),
                np.mean(high - low + 1),
            ]
        )
    return np.mean(folds, axis=0)


def on_set(path: Path, seed: int) -> dict[str, Array]:
    random = np.random.default_rng(seed)
    table = pd.read_csv(path).sample(frac=1, random_state=random)[:MAX_ROWS]
    x, y = (table.filter(regex=f"^{it}").to_numpy(float) for it in "AL")
    chance = random.random(y.shape)
    surprise = np.abs(y - y.mean(axis=0)) + random.random(y.shape) / 100
    is_surprising = surprise > np.quantile(surprise, 0.5)
    return {
        "complete": figures(x, y, chance < 0, False),
        "60% missing at random": figures(x, y, chance < 0.6, True),
        "unusual ranks missing more often": figures(x, y, chance < 0.3 + 0.6 * is_surprising, True),
    }


def main() -> None:
    """Print the means over every CSV file in a folder, and the set that covers least."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="benchmark sets, with columns A* and L*")
    parser.add_argument("--seed", type=int, default=2)
    args = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    results = {path.stem: on_set(path, args.seed) for path in sorted(args.folder.glob("*.csv"))}
    print("| training rows |", *(f"{it} |" for it in COLUMNS), "least shortlist coverage |")
    print("| --- " * 6 + "|")
    for rows in next(iter(results.values())):
        means = np.mean([result[rows] for result in results.values()], axis=0)
        least, name = min((result[rows][0], name) for name, result in results.items())
        print(f"| {rows} |", *(f"{it:.2f} |" for it in means), f"{least:.2f} ({name}) |")


if __name__ == "__main__":
    main()
