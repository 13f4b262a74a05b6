"""The arrays on which all contestants are timed."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

MISSING = 0.3

# Rows, queries, features, labels and neighbors.
SYNTHETIC = {
    "tall": (1_000_000, 100_000, 4, 10, 10),
    "wide": (100_000, 5_000, 128, 10, 10),
    "many labels": (20_000, 2_000, 16, 100, 20),
}


@dataclass(frozen=True)
class Workload:
    """Training features, training ranks with NaN for missing labels, queries and k."""

    x: Array
    y: Array
    queries: Array
    k: int


def with_gaps(keys: Array, random: np.random.Generator) -> Array:
    """Delete labels at random, and rank the rest from 1 by their keys."""
    deleted = random.random(keys.shape) < MISSING
    ranks = np.argsort(np.argsort(np.where(deleted, np.inf, keys), axis=1), axis=1) + 1.0
    return np.where(deleted, np.nan, ranks)


def synthetic(name: str) -> Workload:
    """Gaussian features, and rankings by linear utilities with noise of half their spread."""
    rows, queries, features, labels, k = SYNTHETIC[name]
    random = np.random.default_rng(1)
    x = random.standard_normal((rows, features))
    utilities = x @ random.standard_normal((features, labels)) / np.sqrt(features)
    y = with_gaps(-utilities - 0.5 * random.standard_normal(utilities.shape), random)
    return Workload(x, y, random.standard_normal((queries, features)), k)


def pendigits(folder: Path) -> Workload:
    """The first 9,000 rows of the public set, with the others as queries."""
    table = np.loadtxt(folder / "pendigits.csv", delimiter=",", skiprows=1)
    y = with_gaps(table[:9000, 16:], np.random.default_rng(1))
    return Workload(table[:9000, :16].copy(), y, table[9000:, :16].copy(), 10)
