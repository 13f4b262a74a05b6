"""Kinds of scores with costs. Dearer labels are clearly better, so that a budget binds."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from .score_truth import Costs, ScoreTruth
from .signals import SHAPES, Floats, Size, draw_curve, draw_size, log_uniform, one_of


def fixed_costs(random: Generator) -> ScoreTruth:
    return _ladder(random, draw_size(random, least_rows=80), one_of(random, SHAPES))


def featureless_costs(random: Generator) -> ScoreTruth:
    """All cases are alike, so only a mix of picks can spend the budget."""
    return _ladder(random, replace(draw_size(random, least_rows=80), features=0), "none")


def varying_costs(random: Generator) -> ScoreTruth:
    """The last feature scales the cost of every label, as the length of a prompt does."""
    truth = fixed_costs(random)
    fixed = truth.costs
    assert fixed is not None
    slope, spread = random.uniform(0.3, 0.8), random.uniform(0.05, 0.4)

    def expected(X: Floats) -> Floats:
        return fixed.expected(X) * np.exp(slope * X[:, -1:])

    def sample(random: Generator, X: Floats) -> Floats:
        return random.lognormal(np.log(expected(X)) - spread**2 / 2, spread)

    costs = Costs(expected, sample, fixed.tightness)
    return replace(truth, words=f"{truth.words} and vary by case", costs=costs)


def _ladder(random: Generator, size: Size, shape: str) -> ScoreTruth:
    steps, ratio = random.permutation(np.linspace(0, 1, size.labels)), log_uniform(random, 4, 50)
    prices = log_uniform(random, 0.001, 10) * ratio**steps
    curve, spread = draw_curve(random, shape, size), random.uniform(2, 8)

    def expected(X: Floats) -> Floats:
        return 40 + 30 * steps + 5 * curve(X)

    truth = ScoreTruth(
        f"{'no signal' if shape == 'none' else shape}, costs span {ratio:.0f}x",
        size,
        expected,
        lambda random, X: random.normal(expected(X), spread),
        costs=Costs(
            lambda X: np.tile(prices, (len(X), 1)),
            lambda random, X: prices,
            tightness=random.uniform(0.15, 0.7),
        ),
    )
    return truth.negated() if random.random() < 0.3 else truth
