"""Kinds of run times under a cutoff: lognormal, with failures that have nothing to do with them."""

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from .score_truth import ScoreTruth
from .signals import Curve, Floats, Size, draw_holes, draw_size, draw_utilities, log_uniform

PENALTY = 10


def time_outs(random: Generator) -> ScoreTruth:
    """The cutoff is near the times, and only slow runs fail."""
    size, none = draw_size(random), np.zeros(1)
    return _solvers(random, size, log_uniform(random, 1.5, 10), none, lambda X: none, "no crashes")


def failing_regions(random: Generator) -> ScoreTruth:
    """Some fast solvers each fail past a threshold of one feature."""
    size = draw_size(random)
    is_fragile = _fragile(random, size)
    features = random.integers(size.features, size=size.labels)
    sides, edges = random.choice([-1, 1], size.labels), random.uniform(0, 1.3, size.labels)

    def crashes(X: Floats) -> Floats:
        return is_fragile * (sides * X[:, features] > edges)

    speedups = is_fragile * random.uniform(1, 4, size.labels)
    words = f"{is_fragile.sum():.0f} failing by region"
    return _solvers(random, size, log_uniform(random, 3, 1000), speedups, crashes, words)


def random_failures(random: Generator) -> ScoreTruth:
    """Some fast solvers fail anywhere, so that they usually win and are seldom worth it."""
    size = draw_size(random)
    is_fragile = _fragile(random, size)
    chances = is_fragile * random.uniform(0.03, 0.3, size.labels)
    speedups = is_fragile * random.uniform(1, 4, size.labels)
    words = f"{is_fragile.sum():.0f} failing at random"
    return _solvers(random, size, log_uniform(random, 3, 1000), speedups, lambda X: chances, words)


def _fragile(random: Generator, size: Size) -> Floats:
    count = random.integers(1, size.labels // 2 + 1)
    return (random.permutation(size.labels) < count).astype(float)


def _solvers(
    random: Generator, size: Size, headroom: float, speedups: Floats, crashes: Curve, name: str
) -> ScoreTruth:
    """The cutoff is ``headroom`` times the typical time, and ``speedups`` are logarithms."""
    utilities, words = draw_utilities(random, size)
    typical, spread = log_uniform(random, 0.1, 100), log_uniform(random, 0.05, 0.8)
    cutoff = typical * headroom

    def log_medians(X: Floats) -> Floats:
        return np.log(typical) - speedups - utilities(X) / 2

    def expected(X: Floats) -> Floats:
        center = log_medians(X)
        margin = (np.log(cutoff) - center) / spread
        # The partial expectation of a lognormal, E[T; T < cutoff].
        solved = np.exp(center + spread**2 / 2) * ndtr(margin - spread)
        without_crashes = solved + PENALTY * cutoff * ndtr(-margin)
        return without_crashes + crashes(X) * (PENALTY * cutoff - without_crashes)

    def sample(random: Generator, X: Floats) -> Floats:
        times = random.lognormal(log_medians(X), spread)
        has_failed = (times >= cutoff) | (random.random(times.shape) < crashes(X))
        return np.where(has_failed, PENALTY * cutoff, times)

    return ScoreTruth(
        f"{words}, log noise {spread:.2f}, {name}, cutoff {headroom:.0f}x",
        size,
        expected,
        sample,
        draw_holes(random),
        lower_is_better=True,
        cutoff=cutoff,
        is_continuous=False,
    )
