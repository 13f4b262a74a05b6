"""A fixed sample of the planted-truth benchmark, and tests of the benchmark itself."""

from dataclasses import replace
from itertools import count, islice

import numpy as np
import pytest
from labelrank import ConstantRanker
from truth.kinds import KINDS, draw
from truth.score_truth import ScoreTrial, ScoreTruth
from truth.trial import LEVEL, Trial
from truth.verdict import judge

MOST_CELLS = 1500


def small_draws(kind):
    """Size alone picks the sample, so that it is quick and owes nothing to what passes."""
    draws = (draw(seed, kind) for seed in count())
    return (it for it in draws if it.truth.size.rows * it.truth.size.labels <= MOST_CELLS)


SAMPLE = [drawn for kind in KINDS for drawn in islice(small_draws(kind), 2)]
SAMPLE_OF_SCORES = [drawn for drawn in SAMPLE if isinstance(drawn.truth, ScoreTruth)]


def name(drawn):
    return f"{drawn.kind}-{drawn.seed}"


def failed_checks(drawn):
    return {finding.claim.check for finding in judge(drawn).failures}


@pytest.mark.parametrize("drawn", SAMPLE, ids=name)
def test_the_default_holds_to_the_planted_truth(drawn):
    verdict = judge(drawn)
    assert not verdict.failures, "\n".join(map(str, [verdict, *verdict.failures]))


@pytest.mark.parametrize("drawn", SAMPLE_OF_SCORES, ids=name)
def test_outcomes_average_to_the_planted_scores(drawn):
    trial = drawn.trial(0)
    errors = (trial.outcomes - trial.expected).reshape(-1, trial.expected.shape[1])
    standard_errors = errors.std(axis=0) / np.sqrt(len(errors))
    # Failures too rare to be sampled still move the mean, though by fewer than ten of them.
    unseen = 10 * (10 * (trial.truth.cutoff or 0)) / len(errors)
    assert (np.abs(errors.mean(axis=0)) <= 5 * standard_errors + unseen).all()


def use_as_default(monkeypatch, fit):
    monkeypatch.setattr(Trial.default, "func", fit)


def fit_constant(trial, confidence):
    objective = "score" if isinstance(trial, ScoreTrial) else None
    return ConstantRanker(objective=objective, confidence=confidence).fit(trial.X, trial.y)


def with_plain_signal(kind):
    """A small draw in which each of three labels is clearly best where its feature is largest."""
    drawn = draw(0, kind)
    truth = replace(drawn.truth, size=replace(drawn.truth.size, rows=150, labels=3, features=3))
    if isinstance(truth, ScoreTruth):
        truth = ScoreTruth("", truth.size, lambda X: 3 * X, lambda random, X: random.normal(3 * X))
    else:
        truth = replace(truth, utilities=lambda X: 3 * X)
    return replace(drawn, truth=truth)


@pytest.mark.parametrize(
    ("kind", "confidence", "expected"),
    [
        ("orders", 0.3, {"regret", "coverage"}),
        ("choices", LEVEL, {"regret"}),
        ("scores", 0.7, {"regret", "score error", "coverage"}),
        ("scores", 0.99, {"regret", "score error", "over-coverage"}),
    ],
)
def test_the_checks_catch_a_default_that_ignores_features_or_its_level(
    kind, confidence, expected, monkeypatch
):
    use_as_default(monkeypatch, lambda trial: fit_constant(trial, confidence))
    assert failed_checks(with_plain_signal(kind)) == expected
