"""What every truth gives to the checks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Protocol

from labelrank import AutoRanker, Ranker, Targets
from numpy.random import Generator

from .signals import Size

LEVEL = 0.9
N_FRESH = 1000
BASELINE = "constant"


class Trial(ABC):
    """One training table and fresh cases. A method is fitted when a check first asks for it."""

    def __init__(self, X: Any, y: Targets, rivals: Mapping[str, Callable[..., Ranker]]) -> None:
        self.X, self.y, self.rivals = X, y, rivals
        self._fitted: dict[str, Ranker] = {}

    @cached_property
    def default(self) -> Ranker:
        return self._fit_default(AutoRanker(confidence=LEVEL, n_jobs=1))

    def rival(self, name: str) -> Ranker:
        if name not in self._fitted:
            self._fitted[name] = self.rivals[name](n_jobs=1).fit(self.X, self.y)
        return self._fitted[name]

    def _fit_default(self, ranker: AutoRanker) -> Ranker:
        return ranker.fit(self.X, self.y)

    @abstractmethod
    def regret(self, ranker: Ranker) -> float:
        """The true expected loss on the fresh cases, less that of knowing the truth."""

    @property
    @abstractmethod
    def resolution(self) -> float:
        """The least difference in regret that the training table could show.

        It is the standard error with which the table tells two rules apart that differ on a
        quarter of the cases: half of that for two rules that always differ.
        """


class Truth(Protocol):
    @property
    def description(self) -> str: ...

    @property
    def size(self) -> Size: ...

    def trial(self, random: Generator) -> Trial: ...
