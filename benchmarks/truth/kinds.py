"""The list of kinds, and the draw that a seed gives."""

from collections.abc import Callable
from dataclasses import dataclass
from zlib import crc32

from numpy.random import Generator, default_rng

from . import budgets, choices, orders, run_times, scores
from .trial import Trial, Truth

KINDS: dict[str, Callable[[Generator], Truth]] = {
    "orders": orders.complete,
    "gaps": orders.with_gaps,
    "top-k": orders.top_k,
    "ties": orders.with_ties,
    "choices": choices.plain,
    "offers": choices.with_offers,
    "scores": scores.plain,
    "heavy-tails": scores.heavy_tails,
    "unequal-noise": scores.unequal_noise,
    "jackpots": scores.jackpots,
    "wild-cell": scores.wild_cell,
    "successes": scores.successes,
    "yields": scores.yields,
    "time-outs": run_times.time_outs,
    "failing-regions": run_times.failing_regions,
    "random-failures": run_times.random_failures,
    "fixed-costs": budgets.fixed_costs,
    "varying-costs": budgets.varying_costs,
    "featureless-costs": budgets.featureless_costs,
}


@dataclass(frozen=True)
class Draw:
    kind: str
    seed: int
    truth: Truth

    def trial(self, number: int) -> Trial:
        """Trials of different numbers are independent."""
        return self.truth.trial(_stream(self.kind, self.seed, 1 + number))


def draw(seed: int, kind: str | None = None) -> Draw:
    """Kinds take turns, unless one is named. Adding a kind changes no named draw."""
    kind = kind or list(KINDS)[seed % len(KINDS)]
    return Draw(kind, seed, KINDS[kind](_stream(kind, seed, 0)))


def _stream(kind: str, seed: int, number: int) -> Generator:
    return default_rng([crc32(kind.encode()), seed, number])
