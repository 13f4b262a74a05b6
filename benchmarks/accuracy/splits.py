"""The folds and deleted labels that every contestant gets."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

MAX_ROWS = 3000
FOLDS = 5


@dataclass(frozen=True)
class Split:
    """One fold. Deleted training labels are NaN and the rest are renumbered."""

    x_train: Array
    y_train: Array
    x_test: Array
    y_test: Array

    def digest(self) -> str:
        """A key for caching results on exactly this split."""
        arrays = (self.x_train, self.y_train, self.x_test, self.y_test)
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]

    def tau(self, predicted: NDArray[Any]) -> float:
        """Mean Kendall tau of predicted ranks against the complete test rankings."""
        i, j = np.triu_indices(self.y_test.shape[1], 1)
        truth = np.sign(self.y_test[:, i] - self.y_test[:, j])
        return float(np.mean(truth * np.sign(predicted[:, i] - predicted[:, j])))


def to_ranks(keys: Array) -> Array:
    """Rank each row's keys, lowest first and NaN last."""
    return np.argsort(np.argsort(keys, axis=1, kind="stable"), axis=1).astype(np.float64) + 1


def read_set(path: Path) -> tuple[Array, Array]:
    """Read a benchmark set's feature columns (A*) and rank columns (L*)."""
    with path.open() as file:
        is_rank = np.array([name.startswith("L") for name in file.readline().split(",")])
        table = np.loadtxt(file, delimiter=",")
    return table[:, ~is_rank], table[:, is_rank]


def splits(x: Array, y: Array, drop: float, seed: int, most: int = MAX_ROWS) -> Iterator[Split]:
    """Shuffle, cap the rows, delete each training label with probability `drop`, and fold."""
    random = np.random.default_rng(seed)
    rows = random.permutation(len(x))[:most]
    x, y = x[rows], y[rows]
    deleted = random.random(y.shape) < drop
    partial = np.where(deleted, np.nan, to_ranks(np.where(deleted, np.nan, y)))
    usable = (~deleted).sum(axis=1) >= 2
    for fold in range(FOLDS):
        test = np.arange(len(x)) % FOLDS == fold
        train = ~test & usable
        yield Split(x[train], partial[train], x[test], y[test])
