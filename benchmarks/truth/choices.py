"""Kinds of choices: each case picks one of the labels on offer."""

from dataclasses import dataclass, replace

import numpy as np
from labelrank import Cases, Ranker, Targets
from numpy.random import Generator
from scipy.special import softmax

from .order_truth import PreferenceTrial
from .signals import Curve, Floats, Size, draw_size, draw_utilities, one_of
from .trial import N_FRESH


@dataclass(frozen=True)
class ChoiceTruth:
    description: str
    size: Size
    utilities: Curve
    price_effect: Curve | None = None
    """From prices to what they take off the utilities."""
    unavailable: float = 0.0

    def trial(self, random: Generator) -> "ChoiceTrial":
        return ChoiceTrial(self, random)

    def cases(self, random: Generator, n_rows: int) -> tuple[Floats | Cases, Floats]:
        """Cases, and their utilities."""
        X = random.normal(size=(n_rows, self.size.features))
        utilities = self.utilities(X)
        if self.price_effect is None:
            return X, utilities
        prices, lots = random.lognormal(1, 0.4, utilities.shape), random.random(utilities.shape)
        # A choice needs two labels.
        is_offered = (lots >= self.unavailable) | (lots >= np.sort(lots, axis=1)[:, [-2]])
        cases = Cases.from_wide(X, varying={"price": prices}, available=is_offered)
        return cases, np.where(is_offered, utilities - self.price_effect(prices), -np.inf)


class ChoiceTrial(PreferenceTrial):
    def __init__(self, truth: ChoiceTruth, random: Generator) -> None:
        X, known = truth.cases(random, truth.size.rows)
        felt = known + random.gumbel(size=known.shape)
        ranks = np.where(felt == felt.max(axis=1, keepdims=True), 1, np.nan)
        y = Targets.from_ranks(ranks, unranked="last")
        fresh, utilities = truth.cases(random, N_FRESH)
        outcomes = utilities + random.gumbel(size=utilities.shape)
        super().__init__(X, y, fresh, utilities, outcomes, truth.price_effect is not None)
        self._chances = softmax(utilities, axis=1)

    @property
    def has_rank_intervals(self) -> bool:
        return False

    def regret(self, ranker: Ranker) -> float:
        picks = ranker.predict(self.fresh).argmin(axis=1)
        return float(np.mean(self._chances.max(axis=1) - self._chances[np.arange(N_FRESH), picks]))

    @property
    def resolution(self) -> float:
        second, best = np.sort(self._chances, axis=1).T[-2:]
        variance = np.mean(best + second - (best - second) ** 2)
        return float(np.sqrt(variance / len(self.y)) / 2)


def plain(random: Generator) -> ChoiceTruth:
    size = draw_size(random, least_rows=50)
    utilities, words = draw_utilities(random, size)
    return ChoiceTruth(f"{size}, {words}", size, lambda X: 1.5 * utilities(X))


def with_offers(random: Generator) -> ChoiceTruth:
    truth, slope = plain(random), random.uniform(0.3, 1.5)
    effects: dict[str, Curve] = {
        "linear": lambda prices: slope * prices,
        "logarithmic": lambda prices: 3 * slope * np.log(prices),
        "stepped": lambda prices: np.where(prices > 3, 3 * slope, 0.0),
    }
    name, unavailable = one_of(random, list(effects)), one_of(random, (0.0, 0.2, 0.4))
    description = f"{truth.description}, {name} price x{slope:.1f}, {unavailable:.0%} unavailable"
    return replace(
        truth, description=description, price_effect=effects[name], unavailable=unavailable
    )
