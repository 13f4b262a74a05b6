"""The tau that `auto` and a random forest lose when the benchmark sets are made untidy."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path

import auto
import numpy as np
from joblib import Memory
from numpy.random import Generator
from sklearn.ensemble import RandomForestRegressor
from splits import Split, read_set, splits, to_ranks

MAX_ROWS = 600
FOLDS = 3


def copies(split: Split, random: Generator) -> Split:
    """Each training row stands three times."""
    rows = random.permutation(np.tile(np.arange(len(split.x_train)), 3))
    return replace(split, x_train=split.x_train[rows], y_train=split.y_train[rows])


def wild_cells(split: Split, random: Generator) -> Split:
    """Each feature has a 1e20 and a 2e20 among its training cells."""
    x = split.x_train.copy()
    for column in x.T:
        column[random.choice(len(x), 2, replace=False)] = 1e20, 2e20
    return replace(split, x_train=x)


def rare_labels(split: Split, random: Generator) -> Split:
    """One training row ranks a new label first. In truth it is no better than any other."""
    y = np.c_[split.y_train + 1, np.full(len(split.y_train), np.nan)]
    y[random.integers(len(y)), -1] = 1
    return replace(split, y_train=y)


def noise_columns(split: Split, random: Generator) -> Split:
    train, test = (
        np.c_[x, random.normal(size=(len(x), 50))] for x in (split.x_train, split.x_test)
    )
    return replace(split, x_train=train, x_test=test)


def skewed_features(split: Split, _: Generator) -> Split:
    """Each feature becomes exp(2 z)."""
    mean, spread = split.x_train.mean(axis=0), split.x_train.std(axis=0) + 1e-9
    train, test = (
        np.exp((2 * (x - mean) / spread).clip(-30, 30)) for x in (split.x_train, split.x_test)
    )
    return replace(split, x_train=train, x_test=test)


SPOILERS: list[Callable[[Split, Generator], Split]] = [
    copies,
    wild_cells,
    rare_labels,
    noise_columns,
    skewed_features,
]


@Memory(auto.CACHE, verbose=0).cache
def forest(split: Split) -> float:
    """Regression on ranks, with an unobserved label in the middle."""
    targets = np.nan_to_num(split.y_train, nan=float(np.nanmean(split.y_train)))
    fitted = RandomForestRegressor(max_features="sqrt", random_state=0).fit(split.x_train, targets)
    return split.tau(to_ranks(fitted.predict(split.x_test)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="benchmark sets, with columns A* and L*")
    parser.add_argument("--seed", type=int, default=2)
    args = parser.parse_args()
    random = np.random.default_rng(args.seed)
    clean: list[Split] = []
    for path in sorted(args.folder.glob("*.csv")):
        x, y = read_set(path)
        rows = random.permutation(len(x))[:MAX_ROWS]
        clean += islice(splits(x[rows], y[rows], 0.0, args.seed), FOLDS)

    def taus(folds: list[Split]) -> np.ndarray:
        return np.mean([[auto.measure(it)["auto"], forest(it)] for it in folds], axis=0)

    print("| | auto | random forest |\n| --- | --- | --- |")
    unspoiled = taus(clean)
    print("| tau on clean sets |", *(f"{tau:.3f} |" for tau in unspoiled))
    for spoil in SPOILERS:
        lost = unspoiled - taus([spoil(split, random) for split in clean])
        print(
            f"| lost to {spoil.__name__.replace('_', ' ')} |",
            *(f"{it:.3f} |" for it in lost),
            flush=True,
        )


if __name__ == "__main__":
    main()
