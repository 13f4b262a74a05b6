"""The truth behind any table of scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import labelrank
import numpy as np
from labelrank import Advice, AutoRanker, Ranker, Targets
from numpy.random import Generator

from .signals import Curve, Floats, Size
from .trial import BASELINE, N_FRESH, Trial

TYPO = 9999.0
N_OUTCOMES = 60
METHODS: dict[str, type[Ranker]] = {
    "forest": labelrank.ForestRanker,
    "linear": labelrank.LinearRanker,
    "additive": labelrank.AdditiveRanker,
    "kernel": labelrank.KernelRanker,
    "boost": labelrank.BoostRanker,
    BASELINE: labelrank.ConstantRanker,
}


@dataclass(frozen=True)
class Costs:
    expected: Curve
    sample: Callable[[Generator, Floats], Floats]
    """A cost for each case and label, or one for each label."""
    tightness: float
    """Where the budget lies, from the least possible (0) to the cost of the best labels (1)."""


@dataclass(frozen=True)
class ScoreTruth:
    words: str
    size: Size
    expected: Curve
    sample: Callable[[Generator, Floats], Floats]
    """Outcomes whose means are `expected`; a failure is ten times the cutoff."""
    holes: float = 0.0
    lower_is_better: bool = False
    cutoff: float | None = None
    is_continuous: bool = True
    has_typo: bool = False
    costs: Costs | None = None

    @property
    def description(self) -> str:
        words = [str(self.size), self.words]
        words += [f"{self.holes:.0%} holes"] * (self.holes > 0)
        words += ["lower is better"] * (self.lower_is_better and self.cutoff is None)
        return ", ".join(words)

    def trial(self, random: Generator) -> "ScoreTrial":
        return ScoreTrial(self, random)

    def negated(self) -> "ScoreTruth":
        """The same problem, told as losses."""
        return replace(
            self,
            expected=lambda X: -self.expected(X),
            sample=lambda random, X: -self.sample(random, X),
            lower_is_better=not self.lower_is_better,
        )


class ScoreTrial(Trial):
    def __init__(self, truth: ScoreTruth, random: Generator) -> None:
        size, self.truth = truth.size, truth
        X = random.normal(size=(size.rows, size.features))
        self.table = truth.sample(random, X)
        self.table[random.random(self.table.shape) < truth.holes] = np.nan
        self.rows_of_label = np.isfinite(self.table).sum(axis=0)
        self._costs = None if truth.costs is None else truth.costs.sample(random, X)
        self._typo_cell = tuple(random.choice(np.argwhere(np.isfinite(self.table))))

        self.fresh = random.normal(size=(N_FRESH, size.features))
        self.expected = truth.expected(self.fresh)
        self.outcomes = np.stack([truth.sample(random, self.fresh) for _ in range(N_OUTCOMES)])
        self.losses = self.expected if truth.lower_is_better else -self.expected
        names = list(METHODS) if size.features else [BASELINE]
        rivals = {name: partial(METHODS[name], objective="score") for name in names}
        super().__init__(X, self._targets(self.table), rivals)

    @cached_property
    def advice(self) -> Advice:
        return self.default.decide(self.fresh)

    def regret(self, ranker: Ranker) -> float:
        picks = ranker.predict(self.fresh).argmin(axis=1)
        return float(np.mean(self.losses[np.arange(N_FRESH), picks] - self.losses.min(axis=1)))

    @cached_property
    def resolution(self) -> float:
        # Only the two best labels count, or one noisy and hopeless label would excuse anything.
        cases, (best, second) = np.arange(N_FRESH), self.losses.argsort(axis=1).T[:2]
        margins = self.outcomes[:, cases, best] - self.outcomes[:, cases, second]
        return float(np.sqrt(margins.var(axis=0, ddof=1).mean() / self.rows_of_label.mean()) / 2)

    def _targets(self, table: Floats) -> Targets:
        y = Targets.from_scores(
            table,
            lower_is_better=self.truth.lower_is_better,
            cutoff=self.truth.cutoff,
            labels=[f"label{at}" for at in range(table.shape[1])],
        )
        return y if self._costs is None else y.with_costs(self._costs)

    def _fit_default(self, ranker: AutoRanker) -> Ranker:
        """Only the default sees the typo, so it is held to what its rivals make of clean data."""
        if self.truth.has_typo:
            spoiled = self.table.copy()
            spoiled[self._typo_cell] = TYPO
            try:
                return ranker.fit(self.X, self._targets(spoiled))
            except ValueError as error:
                # A refusal that names the cell lets the user correct it.
                if not (f"label{self._typo_cell[1]}" in str(error) and f"{TYPO:.0f}" in str(error)):
                    raise
        return ranker.fit(self.X, self.y)
