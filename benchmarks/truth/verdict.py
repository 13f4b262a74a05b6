"""Tell a fault from bad luck.

The best of many rivals, or the worst of many labels, is lucky or unlucky on any one table. So the
first trial only raises suspicions: a claim *trips* if it passes its limit there by more than one
standard error, or at all where none is known. It *fails* if, on further trials, its mean shortfall
passes its mean limit by two standard errors. The first trial is not among them, since it was
picked for looking bad.
"""

import time
import warnings
from dataclasses import dataclass

import numpy as np

from .checks import Claim, Measure, claims
from .kinds import Draw

FEWEST_RETRIALS = 4
MOST_RETRIALS = 10
BEYOND_DOUBT = 8
"""Standard errors that chance gives to the fewest retrials about once in 500 times."""


@dataclass(frozen=True)
class Finding:
    """The means are of the further trials if the claim tripped, and else of the first."""

    claim: Claim
    shortfall: float
    limit: float
    n_trials: int
    has_tripped: bool
    has_failed: bool

    @property
    def severity(self) -> tuple[bool, bool, float]:
        is_over = self.shortfall > self.limit
        return self.has_failed, self.has_tripped and is_over, self.shortfall / self.limit

    def __str__(self) -> str:
        state = "FAILED" if self.has_failed else "tripped" if self.has_tripped else "passed"
        return (
            f"{state} {self.claim.check} ({self.claim.subject}): {self.shortfall:.3g} "
            f"for a limit of {self.limit:.3g}, on {self.n_trials} of the tables"
        )


@dataclass(frozen=True)
class Verdict:
    kind: str
    seed: int
    description: str
    members: str
    """Of the default, on the first table."""
    findings: list[Finding]
    seconds: float

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.has_failed]

    def __str__(self) -> str:
        return f"--kind {self.kind} --seeds {self.seed}: {self.description} [{self.members}]"


def judge(draw: Draw) -> Verdict:
    start = time.process_time()
    with warnings.catch_warnings():
        # Small and noisy tables earn notices, and a notice excuses nothing.
        warnings.simplefilter("ignore", UserWarning)
        trial = draw.trial(0)
        first = {claim: measure() for claim, measure in claims(trial).items()}
        tripped = [claim for claim, it in first.items() if not it.shortfall <= it.limit + it.noise]
        further = _retry(draw, tripped)
    findings = [
        _finding(claim, further.get(claim, [measure]), claim in further)
        for claim, measure in first.items()
    ]
    members = ", ".join(f"{it['method']} {it['weight']:.2f}" for it in trial.default.members_)
    seconds = time.process_time() - start
    return Verdict(draw.kind, draw.seed, draw.truth.description, members, findings, seconds)


def _retry(draw: Draw, suspects: list[Claim]) -> dict[Claim, list[Measure]]:
    measures: dict[Claim, list[Measure]] = {claim: [] for claim in suspects}
    for number in range(1, MOST_RETRIALS + 1):
        if not suspects:
            break
        measurers = claims(draw.trial(number))
        for claim in suspects:
            measures[claim].append(measurers[claim]())
        if number >= FEWEST_RETRIALS:
            suspects = [claim for claim in suspects if _is_in_doubt(measures[claim])]
    return measures


def _is_in_doubt(measures: list[Measure]) -> bool:
    return _is_over(measures, 0) and not _is_over(measures, BEYOND_DOUBT)


def _is_over(measures: list[Measure], standard_errors: float) -> bool:
    excesses = [measure.shortfall - measure.limit for measure in measures]
    standard_error = np.std(excesses, ddof=1) / np.sqrt(len(excesses))
    # Negated, so that NaN counts as over.
    return not np.mean(excesses) <= standard_errors * standard_error


def _finding(claim: Claim, measures: list[Measure], has_tripped: bool) -> Finding:
    has_failed = has_tripped and _is_over(measures, 2)
    shortfall, limit, _ = np.mean(measures, axis=0)
    return Finding(claim, float(shortfall), float(limit), len(measures), has_tripped, has_failed)
