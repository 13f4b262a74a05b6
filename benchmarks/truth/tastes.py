"""Whether `mixed` recovers planted tastes: python -m benchmarks.truth.tastes"""

import argparse
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from labelrank import Cases, MixedRanker, Targets, read_table
from numpy.random import Generator, default_rng
from scipy.stats import invwishart

from .signals import Floats

MEANS = np.array([-1.0, 0.8, 0.0, 0.4])
SPREADS = np.array([0.6, 1.0, 0.8, 0.5])
CORRELATION = 0.5
"""Between the first two tastes. The others have none."""


@dataclass(frozen=True)
class Panel:
    X: Cases
    y: Targets
    person: Any
    tastes: Floats


def panel(random: Generator, n_people: int = 300, n_tasks: int = 10) -> Panel:
    """Choices among three options."""
    correlations = np.eye(len(MEANS))
    correlations[0, 1] = correlations[1, 0] = CORRELATION
    tastes = random.multivariate_normal(MEANS, correlations * np.outer(SPREADS, SPREADS), n_people)
    person = np.repeat(range(n_people), n_tasks)
    offers = random.normal(size=(len(MEANS), len(person), 3))
    utilities = np.einsum("tro,rt->ro", offers, tastes[person]) + random.gumbel(
        size=offers[0].shape
    )
    ranks = np.where(utilities == utilities.max(axis=1, keepdims=True), 1.0, 2.0)
    X = Cases.from_wide(varying={f"x{at}": it for at, it in enumerate(offers)})
    return Panel(X, Targets.from_ranks(ranks), person, tastes)


def coverages(random: Generator) -> dict[str, float]:
    """The shares of the 95% intervals that hold the truth, on one panel."""
    rows = panel(random)
    ranker = MixedRanker().fit(rows.X, rows.y, groups=rows.person)
    found = ranker.tastes_
    assert found is not None
    table, first = found.tastes[: len(MEANS)], np.unique(rows.person, return_index=True)[1]
    history = (rows.X, rows.y, rows.person)
    own = ranker.predict_tastes(rows.X[first], observed=history, groups=rows.person[first])
    pairs, truth = np.triu_indices(len(MEANS), 1), np.eye(1, 6)[0] * CORRELATION
    misses = {
        "means": (table["mean"] - MEANS) / table["mean_error"],
        "spreads": (table["spread"] - SPREADS) / table["spread_error"],
        "correlations": (found.correlations.to_numpy()[pairs] - truth)
        / found.correlation_errors.to_numpy()[pairs],
        "each person's tastes": (own[table.index].to_numpy() - rows.tastes)
        / own["spread_" + table.index].to_numpy(),
    }
    return {name: float(np.mean(np.abs(it) < 1.96)) for name, it in misses.items()}


def max_diff(random: Generator, n_people: int, n_items: int, n_tasks: int) -> tuple[Floats, Any]:
    """Each person's true scores, and the four items of each of their tasks, best first."""
    factors = random.normal(size=(n_people, 2)) @ random.normal(0, 0.6, (2, n_items))
    scores = random.normal(size=n_items) + factors + random.normal(0, 0.8, (n_people, n_items))
    rounds = random.random((n_people, -(-4 * n_tasks // n_items), n_items)).argsort()
    shown = rounds.reshape(n_people, -1, 4)[:, :n_tasks]
    utilities = scores[np.arange(n_people)[:, None, None], shown] + random.gumbel(size=shown.shape)
    return scores, np.take_along_axis(shown, np.argsort(-utilities), axis=2)


def mixed_scores(tasks: Any, n_items: int) -> Floats:
    items = pd.DataFrame(tasks.reshape(-1, 4)).map("item{}".format)
    person = np.repeat(range(len(tasks)), tasks.shape[1])
    frame = items.add_prefix("shown").assign(best=items[0], worst=items[3], person=person)
    table = read_table(frame, options="shown*", best="best", worst="worst", group="person")
    people = pd.DataFrame({"person": range(len(tasks))})
    found = MixedRanker().fit(table.X, table.y).predict_tastes(people, observed=frame)
    return found[[f"item{at}" for at in range(n_items)]].to_numpy()


def counted_scores(tasks: Any, n_items: int) -> Floats:
    best, worst = (np.eye(n_items)[tasks[:, :, at]].sum(axis=1) for at in (0, 3))
    return np.asarray(best - worst)


def sampled_scores(random: Generator, tasks: Any, n_items: int, n_steps: int) -> Floats:
    """Posterior means by Gibbs and Metropolis steps, under an inverse Wishart prior."""
    n_people = len(tasks)

    def log_posteriors(scores: Floats) -> Floats:
        a, b, c, d = np.exp(scores[np.arange(n_people)[:, None, None], tasks]).T
        chances = a / (a + b + c + d) * b * c / (b + c + d) * (1 / (c + d) + 1 / (b + d))
        gaps = np.linalg.solve(root, (scores - mean).T)
        return np.asarray(np.log(chances).sum(axis=0) - (gaps**2).sum(axis=0) / 2)

    (scores, total), covariance = np.zeros((2, n_people, n_items)), np.eye(n_items)
    for step in range(n_steps):
        mean = random.multivariate_normal(scores.mean(axis=0), covariance / n_people)
        root = np.linalg.cholesky(covariance)
        current = log_posteriors(scores)
        for _ in range(5):
            proposed = scores + 0.3 * random.normal(size=scores.shape) @ root.T
            is_taken = np.log(random.random(n_people)) < (new := log_posteriors(proposed)) - current
            scores[is_taken], current[is_taken] = proposed[is_taken], new[is_taken]
        scatter = (scores - mean).T @ (scores - mean) + 3 * np.eye(n_items)
        covariance = invwishart.rvs(n_people + n_items + 3, scatter, random_state=random)
        total += scores * (step >= n_steps // 4)
    return np.asarray(total) / (n_steps - n_steps // 4)


def agreement(found: Floats, truth: Floats) -> float:
    """The mean over people of the correlation between their found and true scores."""
    return float(np.mean([np.corrcoef(*pair)[0, 1] for pair in zip(found, truth, strict=True)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("panels", type=int, nargs="?", default=200, help="(200)")
    draws = [coverages(default_rng(seed)) for seed in range(parser.parse_args().panels)]
    print("| 95% intervals of | cover |\n| --- | --- |")
    for name, share in pd.DataFrame(draws).mean().items():
        print(f"| {name} | {share:.1%} |")
    print("\n| MaxDiff | counts | sampler | mixed | mixed with sampler |\n" + "| --- " * 5 + "|")
    for seed in range(3):
        truth, tasks = max_diff(random := default_rng(seed), 300, 16, 12)
        found = counted_scores(tasks, 16), sampled_scores(random, tasks, 16, 4_000)
        own = mixed_scores(tasks, 16)
        shares = [*(agreement(it, truth) for it in (*found, own)), agreement(own, found[1])]
        print(f"| seed {seed} |", *(f"{it:.3f} |" for it in shares))


if __name__ == "__main__":
    main()
