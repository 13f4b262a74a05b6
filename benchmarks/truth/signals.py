"""The size of a table, and how its labels depend on its features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Curve = Callable[[Floats], Floats]
"""From standard normal features to a number for each case and label."""

SHAPES = ("linear", "smooth", "thresholds", "interactions", "none")
Option = TypeVar("Option")


def one_of(random: Generator, options: Sequence[Option]) -> Option:
    return options[int(random.integers(len(options)))]


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


@dataclass(frozen=True)
class Size:
    rows: int
    labels: int
    features: int

    def __str__(self) -> str:
        return f"{self.rows} rows, {self.labels} labels, {self.features} features"


def draw_size(random: Generator, least_rows: int = 30) -> Size:
    """Small tables are the commonest, as they are among users' tables."""
    return Size(
        rows=round(log_uniform(random, least_rows, 1000)),
        labels=int(log_uniform(random, 3, 13)),
        features=int(log_uniform(random, 1, 11)),
    )


def draw_curve(random: Generator, shape: str, size: Size) -> Curve:
    """A curve of mean 0 and variance 1 for each label; all 0 for the shape "none"."""
    if shape == "none":
        return lambda X: np.zeros((len(X), size.labels))
    n_terms, n_relevant = 4, random.integers(1, min(size.features, 4) + 1)
    first, second = random.integers(n_relevant, size=(2, n_terms))
    shifts, rates = random.uniform(-1, 1, n_terms), random.uniform(1, 2, n_terms)
    weights = random.normal(size=(n_terms, size.labels))
    terms: dict[str, Curve] = {
        "linear": lambda X: X[:, first],
        "smooth": lambda X: np.sin(rates * X[:, first] + np.pi * shifts),
        "thresholds": lambda X: (X[:, first] > shifts).astype(float),
        "interactions": lambda X: X[:, first] * X[:, (second + 1) % size.features],
    }
    typical = terms[shape](random.normal(size=(4000, size.features))) @ weights
    center, spread = typical.mean(axis=0), typical.std(axis=0)
    return lambda X: (terms[shape](X) @ weights - center) / spread


def draw_utilities(random: Generator, size: Size) -> tuple[Curve, str]:
    """How good each label is for each case, on a scale of about 1, and that in words."""
    shape = one_of(random, SHAPES)
    curve, strength = draw_curve(random, shape, size), log_uniform(random, 0.3, 2)
    constants = random.normal(size=size.labels) * one_of(random, (0.1, 0.5, 1.0))
    # Pure noise stays pure, so it has no specialist.
    has_specialist = shape != "none" and random.random() < 0.3
    has_useless = random.random() < 0.3
    specialist, useless = random.permutation(size.labels)[:2]
    edge = random.uniform(0.5, 1.3)

    def utilities(X: Floats) -> Floats:
        values = constants + strength * curve(X)
        if has_specialist:
            values[:, specialist] = np.where(X[:, 0] > edge, 3.0, -2.0) * max(strength, 1)
        if has_useless:
            values[:, useless] = -4 * max(strength, 1)
        return values

    words = ["no signal" if shape == "none" else f"{shape} x{strength:.1f}"]
    words += ["a specialist"] * has_specialist + ["a useless label"] * has_useless
    return utilities, ", ".join(words)


def draw_holes(random: Generator) -> float:
    """The share of cells that a table of scores lacks."""
    return one_of(random, (0.0, 0.0, 0.0, 0.2, 0.5))
