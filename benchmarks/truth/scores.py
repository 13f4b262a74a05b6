"""Kinds of scores: measurements with light or heavy tails, successes and yields."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from .score_truth import ScoreTruth
from .signals import (
    Floats,
    Size,
    draw_curve,
    draw_holes,
    draw_size,
    draw_utilities,
    log_uniform,
    one_of,
)

Noise = Callable[[Generator, tuple[int, ...]], Floats]
"""Errors of mean 0."""


def plain(random: Generator) -> ScoreTruth:
    return _in_any_units(random, _measured(random, draw_size(random), _normal, "normal noise"))


def heavy_tails(random: Generator) -> ScoreTruth:
    tails: dict[str, Noise] = {
        "t(3) noise": lambda random, shape: random.standard_t(3, shape) / np.sqrt(3),
        "lognormal noise": lambda random, shape: (random.lognormal(size=shape) - np.exp(0.5)) / 2,
    }
    name = one_of(random, list(tails))
    return _in_any_units(random, _measured(random, draw_size(random), tails[name], name))


def unequal_noise(random: Generator) -> ScoreTruth:
    size, ratio = draw_size(random), log_uniform(random, 5, 100)
    spreads = 3 / ratio ** random.permutation([0, 1, *random.random(size.labels - 2)])

    def noise(random: Generator, shape: tuple[int, ...]) -> Floats:
        return spreads * random.normal(size=shape)

    return _in_any_units(random, _measured(random, size, noise, f"{ratio:.0f}-fold noise"))


def jackpots(random: Generator) -> ScoreTruth:
    """One label is usually poor, and good on average: trimming its tail loses the truth."""
    size = draw_size(random, least_rows=300)
    usual = _measured(random, size, _normal, "normal noise")
    chance, gain = random.uniform(0.02, 0.06), random.uniform(3, 6)
    is_lucky = np.arange(size.labels) == random.integers(size.labels)

    def sample(random: Generator, X: Floats) -> Floats:
        prizes = (random.random(len(X)) < chance) * random.uniform(0.5, 1.5, len(X)) * gain / chance
        return usual.sample(random, X) + is_lucky * (prizes[:, None] - 1)

    truth = replace(
        usual,
        words=f"{usual.words}, {chance:.0%} jackpots of {gain / chance:.0f}",
        expected=lambda X: usual.expected(X) + is_lucky * (gain - 1),
        sample=sample,
        # An interval that reaches up to the mean of such a label covers more than its level.
        is_continuous=False,
    )
    return _in_any_units(random, truth)


def wild_cell(random: Generator) -> ScoreTruth:
    truth = _measured(random, draw_size(random), _normal, "normal noise")
    truth = _rescaled(truth.negated() if random.random() < 0.5 else truth, 5, 50)
    return replace(truth, words=f"{truth.words}, one typo", has_typo=True)


def successes(random: Generator) -> ScoreTruth:
    size = draw_size(random)
    utilities, words = draw_utilities(random, size)

    def chances(X: Floats) -> Floats:
        return 0.02 + 0.96 * expit(utilities(X))

    def sample(random: Generator, X: Floats) -> Floats:
        return random.binomial(1, chances(X)).astype(float)

    holes = draw_holes(random)
    return ScoreTruth(f"{words}, 0 or 1", size, chances, sample, holes, is_continuous=False)


def yields(random: Generator) -> ScoreTruth:
    size = draw_size(random)
    utilities, words = draw_utilities(random, size)
    precision, shift = log_uniform(random, 4, 40), random.uniform(-1.5, 1)

    def expected(X: Floats) -> Floats:
        return 2 + 96 * expit(utilities(X) + shift)

    def sample(random: Generator, X: Floats) -> Floats:
        share = expected(X) / 100
        return 100 * random.beta(precision * share, precision * (1 - share))

    words = f"{words}, beta yields of precision {precision:.0f}"
    # Yields pile up at the bounds, where an interval cannot help but hold them all.
    return ScoreTruth(words, size, expected, sample, draw_holes(random), is_continuous=False)


def _normal(random: Generator, shape: tuple[int, ...]) -> Floats:
    return random.normal(size=shape)


def _measured(random: Generator, size: Size, noise: Noise, name: str) -> ScoreTruth:
    """Utilities and noise, on top of a level that all the labels of a case share."""
    utilities, words = draw_utilities(random, size)
    spread, level_spread = log_uniform(random, 0.3, 2), one_of(random, (0, 0, 1, 3))
    level = draw_curve(random, one_of(random, ("linear", "none")), size)

    def expected(X: Floats) -> Floats:
        return utilities(X) + level_spread * level(X)[:, :1]

    def sample(random: Generator, X: Floats) -> Floats:
        shared = level_spread * random.normal(size=(len(X), 1)) / 2
        return expected(X) + shared + spread * noise(random, (len(X), size.labels))

    words = f"{words}, {name} x{spread:.1f}" + f", level x{level_spread}" * (level_spread > 0)
    return ScoreTruth(words, size, expected, sample, draw_holes(random))


def _in_any_units(random: Generator, truth: ScoreTruth) -> ScoreTruth:
    scale = 10.0 ** random.integers(-4, 6)
    offset = scale * one_of(random, (0, 10, -100, 1000))
    return _rescaled(truth.negated() if random.random() < 0.5 else truth, scale, offset)


def _rescaled(truth: ScoreTruth, scale: float, offset: float) -> ScoreTruth:
    return replace(
        truth,
        words=f"{truth.words}, units of {scale:g} from {offset:g}",
        expected=lambda X: offset + scale * truth.expected(X),
        sample=lambda random, X: offset + scale * truth.sample(random, X),
    )
