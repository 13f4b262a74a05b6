"""The truth behind orders and choices: Plackett-Luce, or utility plus Gumbel noise."""

from abc import abstractmethod
from typing import Any

import labelrank
import numpy as np
from labelrank import Ranker, Targets

from .signals import Floats
from .trial import BASELINE, Trial

METHODS: dict[str, type[Ranker]] = {
    "lwd": labelrank.LWDRanker,
    "forest": labelrank.ForestRanker,
    "linear": labelrank.LinearRanker,
    "additive": labelrank.AdditiveRanker,
    "kernel": labelrank.KernelRanker,
    "laplace": labelrank.LaplaceRanker,
    BASELINE: labelrank.ConstantRanker,
}
METHODS_OF_OFFERS: dict[str, type[Ranker]] = {
    "logit": labelrank.LogitRanker,
    "boost": labelrank.BoostRanker,
}


class PreferenceTrial(Trial):
    """``utilities`` and ``outcomes`` are those of the fresh cases; -inf is unavailable."""

    def __init__(
        self, X: Any, y: Targets, fresh: Any, utilities: Floats, outcomes: Floats, has_prices: bool
    ) -> None:
        super().__init__(X, y, {**METHODS, **METHODS_OF_OFFERS} if has_prices else METHODS)
        self.fresh, self.utilities, self.outcomes = fresh, utilities, outcomes

    @property
    @abstractmethod
    def has_rank_intervals(self) -> bool:
        """Whether the rows can calibrate intervals; otherwise these hold every rank."""

    @property
    def true_ranks(self) -> tuple[Floats, Floats]:
        """The best and the worst rank of each label's tie, in the fresh outcomes."""
        others, own = self.outcomes[:, None, :], self.outcomes[:, :, None]
        return 1 + np.sum(others > own, axis=2), np.sum(others >= own, axis=2)
