"""What the benchmarks of decisions share."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Memory
from numpy.typing import NDArray

Array = NDArray[Any]

# Peers are slow, and give the same answer to the same input.
cached = Memory(Path(__file__).parents[1] / "cache", verbose=0).cache
warnings.simplefilter("ignore", UserWarning)


def print_table(rows: dict[str, dict[str, float]], digits: int, has_mean: bool = True) -> None:
    """Print Markdown, with a line for each key of `rows`."""
    columns = list(next(iter(rows.values())))
    if has_mean:
        means = {name: float(np.mean([row[name] for row in rows.values()])) for name in columns}
        rows = rows | {"mean": means}
    print("| |", *(f"{name} |" for name in columns))
    print("| --- " * (len(columns) + 1) + "|")
    for name, row in rows.items():
        print(f"| {name} |", *(f"{row[column]:.{digits}f} |" for column in columns))
    print(flush=True)


def mean_of(runs: Iterable[dict[str, float]]) -> dict[str, float]:
    runs = list(runs)
    return {name: float(np.mean([run[name] for run in runs])) for name in runs[0]}


def random_folds(n_rows: int, n_folds: int, seed: int) -> list[Array]:
    """A mask of the test rows for each fold."""
    fold_of = np.random.default_rng(seed).permutation(n_rows) % n_folds
    return [fold_of == fold for fold in range(n_folds)]
