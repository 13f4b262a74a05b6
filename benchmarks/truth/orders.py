"""Kinds of orders: complete, with gaps, top-k lists, and with ties."""

from dataclasses import dataclass, replace

import numpy as np
from labelrank import AutoRanker, Ranker, Targets
from numpy.random import Generator
from scipy.special import expit
from scipy.stats import rankdata

from .order_truth import PreferenceTrial
from .signals import Curve, Floats, Size, draw_size, draw_utilities, log_uniform
from .trial import N_FRESH


@dataclass(frozen=True)
class OrderTruth:
    description: str
    size: Size
    utilities: Curve
    gaps: float = 0.0
    top: int | None = None
    tie_width: float | None = None

    def trial(self, random: Generator) -> "OrderTrial":
        return OrderTrial(self, random)

    def sample(self, random: Generator, X: Floats) -> Floats:
        felt = random.gumbel(self.utilities(X))
        return felt if self.tie_width is None else np.floor(felt / self.tie_width)


class OrderTrial(PreferenceTrial):
    def __init__(self, truth: OrderTruth, random: Generator) -> None:
        size, self.truth = truth.size, truth
        X, fresh = (random.normal(size=(rows, size.features)) for rows in (size.rows, N_FRESH))
        felt = truth.sample(random, X)
        felt[random.random(felt.shape) < truth.gaps] = np.nan
        # Ranking after the deletion keeps the true positions from leaking.
        ranks = rankdata(-felt, method="min", axis=1, nan_policy="omit").astype(float)
        ranks[ranks > (truth.top or size.labels)] = np.nan
        self._n_ranked = np.isfinite(ranks).sum()
        y = Targets.from_ranks(ranks, unranked="last" if truth.top else "unknown")
        outcomes = truth.sample(random, fresh)
        super().__init__(X, y, fresh, truth.utilities(fresh), outcomes, has_prices=False)
        self._pairs = np.triu_indices(size.labels, 1)
        self._chances = expit(self._differences(self.utilities))

    @property
    def has_rank_intervals(self) -> bool:
        return self.truth.top is None

    def regret(self, ranker: Ranker) -> float:
        """The expected share of pairs in the wrong order, above the least possible."""
        is_ahead = self._differences(ranker.predict(self.fresh)) < 0
        errors = np.where(is_ahead, 1 - self._chances, self._chances)
        return float(np.mean(errors - np.minimum(self._chances, 1 - self._chances)))

    @property
    def resolution(self) -> float:
        # An order of m labels holds m / 2 independent pairs, each of which is +1 or -1.
        variance = np.mean(4 * self._chances * (1 - self._chances))
        return float(np.sqrt(variance / (self._n_ranked / 2)) / 2)

    def _differences(self, table: np.ndarray) -> Floats:
        return table[:, self._pairs[0]] - table[:, self._pairs[1]]

    def _fit_default(self, ranker: AutoRanker) -> Ranker:
        ranker.set_params(assume="random-gaps" if self.truth.gaps else None)
        return ranker.fit(self.X, self.y)


def complete(random: Generator) -> OrderTruth:
    size, sharpness = draw_size(random), log_uniform(random, 1, 4)
    utilities, words = draw_utilities(random, size)
    description = f"{size}, {words}, sharpness {sharpness:.1f}"
    return OrderTruth(description, size, lambda X: sharpness * utilities(X))


def with_gaps(random: Generator) -> OrderTruth:
    truth, gaps = complete(random), random.uniform(0.2, 0.6)
    return replace(truth, description=f"{truth.description}, {gaps:.0%} gaps", gaps=gaps)


def top_k(random: Generator) -> OrderTruth:
    truth = complete(random)
    top = int(random.integers(1, min(truth.size.labels - 1, 5)))
    return replace(truth, description=f"{truth.description}, top {top}", top=top)


def with_ties(random: Generator) -> OrderTruth:
    truth, width = complete(random), random.uniform(1, 3)
    return replace(truth, description=f"{truth.description}, ties of {width:.1f}", tie_width=width)
