"""What the default must achieve. Each check measures a shortfall on one trial, beside its limit."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from .order_truth import PreferenceTrial
from .score_truth import ScoreTrial
from .signals import Floats
from .trial import BASELINE, LEVEL, N_FRESH, Trial

REGRET_SHARE = 0.15
ERROR_SHARE = 0.25
OUTSIDE_SHARE = 0.02
UNDER_COVERAGE = 0.03
OVER_COVERAGE = 0.05
ROWS_FOR_OVER_COVERAGE = 100
BUDGET_SHARE = 0.05
LABEL_MEANS = "label means"


class Measure(NamedTuple):
    shortfall: float
    limit: float
    """What the shortfall may be, on average over training tables. It is positive."""
    noise: float = 0.0
    """The standard error of the shortfall on one table, where theory gives one."""


class Claim(NamedTuple):
    check: str
    subject: str
    """The rival or the label that it is about."""


Claims = dict[Claim, Callable[[], Measure]]


def claims(trial: Trial) -> Claims:
    """All that is claimed of a trial. Nothing is fitted until a claim is measured."""
    found = _regret_claims(trial)
    if isinstance(trial, ScoreTrial):
        found |= _score_claims(trial) | _interval_claims(trial) | _budget_claims(trial)
    if isinstance(trial, PreferenceTrial):
        found |= _confidence_claims(trial)
    return found


def _regret_claims(trial: Trial) -> Claims:
    @cache
    def regret(name: str | None) -> float:
        return trial.regret(trial.default if name is None else trial.rival(name))

    def excess(name: str, share: float) -> Measure:
        limit = max(share * regret(BASELINE), trial.resolution)
        return Measure(regret(None) - regret(name), limit)

    found: Claims = {
        Claim("regret", name): partial(excess, name, REGRET_SHARE) for name in trial.rivals
    }
    return found | {Claim("baseline", BASELINE): partial(excess, BASELINE, 0)}


def _score_claims(trial: ScoreTrial) -> Claims:
    # Each label is measured in its own spread, so that a loud one cannot hide a quiet one's error.
    # One that always fails has none, and gets a hundredth of its score.
    spreads = trial.outcomes.std(axis=(0, 1))
    is_fixed = np.ptp(trial.outcomes, axis=(0, 1)) == 0
    spreads[is_fixed] = np.abs(trial.expected).mean(axis=0)[is_fixed] / 100

    def error(scores: Floats) -> float:
        return float(np.sqrt(np.mean(((scores - trial.expected) / spreads) ** 2)))

    def excess(name: str) -> Measure:
        # The plain means are a rival that shares no fault with the library.
        rival = error(
            np.nanmean(trial.table, axis=0)
            if name == LABEL_MEANS
            else trial.rival(name).predict_scores(trial.fresh)
        )
        two_standard_errors = 2 * np.sqrt(np.mean(1 / trial.rows_of_label))
        limit = ERROR_SHARE * rival + two_standard_errors
        return Measure(error(trial.advice.scores) - rival, limit)

    names = [*trial.rivals, LABEL_MEANS]
    return {Claim("score error", name): partial(excess, name) for name in names}


def _interval_claims(trial: ScoreTrial) -> Claims:
    def holds(label: int, values: Floats) -> Floats:
        assert trial.advice.score_intervals is not None
        # Any time from the cutoff on stands for a failure.
        ceiling = trial.truth.cutoff or np.inf
        low, high = np.minimum(trial.advice.score_intervals[:, label], ceiling).T
        values, rounding = np.minimum(values, ceiling), 1e-6 * trial.outcomes[0, :, label].std()
        return (low - rounding <= values) & (values <= high + rounding)

    def outside(label: int) -> Measure:
        # Rare failures or jackpots put even the true mean outside a true interval.
        low, high = np.quantile(trial.outcomes[:, :, label], [0.1, 0.9], axis=0)
        is_central = (low <= trial.expected[:, label]) & (trial.expected[:, label] <= high)
        is_inside = holds(label, trial.advice.scores[:, label])
        return Measure(np.mean(is_central & np.logical_not(is_inside)), OUTSIDE_SHARE)

    def under(label: int) -> Measure:
        coverage = holds(label, trial.outcomes[:, :, label]).mean()
        return _under_coverage(coverage, trial.rows_of_label[label])

    def over(label: int) -> Measure:
        shortfall, _, noise = under(label)
        return Measure(-shortfall, OVER_COVERAGE, noise)

    truth, checks = trial.truth, {"inside interval": outside, "coverage": under}
    if truth.is_continuous and truth.size.rows * (1 - truth.holes) >= ROWS_FOR_OVER_COVERAGE:
        checks["over-coverage"] = over
    return {
        Claim(check, f"label {label}"): partial(measure, label)
        for check, measure in checks.items()
        for label in range(truth.size.labels)
    }


def _budget_claims(trial: ScoreTrial) -> Claims:
    if trial.truth.costs is None:
        return {}
    cases, costs = np.arange(N_FRESH), trial.truth.costs.expected(trial.fresh)
    least, unlimited = costs.min(axis=1).mean(), costs[cases, trial.losses.argmin(axis=1)].mean()
    budget = least + trial.truth.costs.tightness * (unlimited - least)

    def missed(sign: int) -> Measure:
        picks = trial.default.decide(trial.fresh, budget=budget).ranks.argmin(axis=1)
        shares = costs[cases, picks] / budget
        noise = shares.std() * np.sqrt(1 / len(trial.y) + 1 / N_FRESH)
        return Measure(sign * (shares.mean() - 1), BUDGET_SHARE, noise)

    def accepted() -> Measure:
        """1 if half of the least possible cost is accepted, and 0 if it is refused."""
        try:
            trial.default.decide(trial.fresh, budget=least / 2)
        except ValueError as error:
            if "budget" in str(error):
                return Measure(0, 0.01)
            raise
        return Measure(1, 0.01)

    return {
        Claim("budget", "kept"): partial(missed, 1),
        Claim("budget", "spent"): partial(missed, -1),
        Claim("budget", "refused if impossible"): accepted,
    }


def _confidence_claims(trial: PreferenceTrial) -> Claims:
    confidence = cache(lambda: trial.default.predict_confidence(trial.fresh))
    best, worst = trial.true_ranks

    def shortlists() -> Measure:
        hits = [min(best[row, labels]) == 1 for row, labels in enumerate(confidence().shortlist)]
        return _under_coverage(float(np.mean(hits)), len(trial.y))

    def intervals(label: int) -> Measure:
        low, high = confidence().intervals[:, label].T
        coverage = np.mean((low <= worst[:, label]) & (best[:, label] <= high))
        return _under_coverage(coverage, len(trial.y))

    found: Claims = {Claim("coverage", "shortlists"): shortlists}
    for label in range(best.shape[1] if trial.has_rank_intervals else 0):
        found[Claim("coverage", f"ranks of label {label}")] = partial(intervals, label)
    return found


def _under_coverage(coverage: float, n_rows: int) -> Measure:
    noise = np.sqrt(LEVEL * (1 - LEVEL) * (1 / n_rows + 1 / N_FRESH))
    return Measure(LEVEL - coverage, UNDER_COVERAGE, noise)
