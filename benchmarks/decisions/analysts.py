"""Estimates beside independent fits, the direction of a price, and the time to simulate."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import Array
from labelrank import AutoRanker, BoostRanker, LogitRanker, consensus, read_table
from scipy.special import softmax
from scipy.stats import spearmanr

MODES = {"id": "case", "label_column": "alt", "choice": "choice", "ignore": "noalt"}
VARYING = ["cost", "ivt", "ovt", "freq"]


def newton(design: Array, chosen: Array, weights: Array, units: Array) -> tuple[Array, Array]:
    """The weighted conditional logit, with the plain sandwich over units."""
    estimate = np.zeros(design.shape[2])
    for _ in range(30):
        chances = softmax(design @ estimate, axis=1)
        centered = design - np.einsum("ij,ijk->ik", chances, design)[:, None]
        scores = np.einsum("i,ij,ijk->ik", weights, chosen, centered)
        bread = np.linalg.inv(np.einsum("i,ij,ijk,ijl->kl", weights, chances, centered, centered))
        estimate += bread @ scores.sum(axis=0)
    sums = pd.DataFrame(scores).groupby(units).sum().to_numpy()
    return estimate, bread @ sums.T @ sums @ bread


def gap(own: Array | pd.Series, other: Array) -> str:
    return f"{np.abs(np.asarray(own) / other - 1).max():.1e}"


def cars(path: Path) -> None:
    table = read_table(path, id="obsnum", choice="choice", weight_column="weights", group="id")
    ranker, frame = LogitRanker().fit(table.X, table.y, table.sample_weight), pd.read_csv(path)
    own, first = ranker.coefficients_, frame[::3]
    design = frame[own["feature"]].to_numpy().reshape(len(first), 3, -1)
    chosen = frame["choice"].to_numpy().reshape(-1, 3)
    estimate, covariance = newton(design, chosen, *first[["weights", "id"]].to_numpy().T)
    price = own["feature"].tolist().index("price")
    worths = -estimate / estimate[price]
    slopes = -(np.eye(len(worths)) + np.outer(worths, np.eye(len(worths))[price])) / estimate[price]
    widths = 2 * 1.96 * np.sqrt(np.diag(slopes @ covariance @ slopes.T).clip(0))
    paid = ranker.willingness_to_pay("price").table
    print("cars_us, the largest relative gaps: estimates", gap(own["estimate"], estimate), end=", ")
    print("errors", gap(own["std_error"], np.sqrt(np.diag(covariance))), end=", ")
    print("willingness", gap(paid["estimate"], np.delete(worths, price)), end=", ")
    print("its width", gap(paid["high"] - paid["low"], np.delete(widths, price)))


def seconds(job: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def modes(path: Path) -> None:
    table, frame = read_table(path, **MODES, varying=VARYING), pd.read_csv(path)
    logit, auto, boost = (
        it().fit(table.X, table.y) for it in (LogitRanker, AutoRanker, BoostRanker)
    )
    chances = logit.predict_first(table.X)
    costs = frame.pivot(index="case", columns="alt", values="cost")[logit.labels_].fillna(0)
    each = (
        logit.coefficients_["estimate"][0]
        * costs.to_numpy()[:, None]
        * (np.eye(4) - chances[:, None])
    )
    closed = np.einsum("ia,iab->ab", chances, each) / chances.sum(axis=0)[:, None]
    found = np.asarray(logit.simulate(table.X, elasticity="cost").elasticities)
    print("modecanada, the largest relative gap in an elasticity:", gap(found, closed))
    dearer = frame.assign(cost=frame["cost"] * np.where(frame["alt"] == "train", 1.2, 1))
    for name, ranker in {"auto": auto, "boost": boost}.items():
        gains = ranker.predict_first(dearer) - ranker.predict_first(frame)
        share = (gains[:, ranker.labels_ == "train"] > 1e-9).mean()
        print(f"a dearer train gains in {share:.1%} of the cases under {name}")
    many = table.X[np.arange(100_000) % len(table.X)]
    for name, ranker in {"logit": logit, "auto": auto}.items():
        once = seconds(partial(ranker.predict_first, many))
        both = seconds(partial(ranker.simulate, many, "train:cost+20%"))
        print(f"{name}, 100,000 cases: a change takes {both:.2f} s, {both / once:.1f} predictions")


def battles(path: Path) -> None:
    """Zermelo's iteration for Bradley-Terry."""
    own = consensus(read_table(path, options=["left", "right"], best="winner").y).worths["estimate"]
    frame, wins = pd.read_csv(path), np.zeros((len(own), len(own)))
    left, right = (own.index.get_indexer(pd.Index(frame[it])) for it in ("left", "right"))
    won = frame["winner"].map({"left": 1, "tie": 0.5, "right": 0}).to_numpy()
    np.add.at(wins, (left, right), won)
    np.add.at(wins, (right, left), 1 - won)
    worths = np.ones(len(own))
    for _ in range(2000):
        worths = wins.sum(axis=1) / ((wins + wins.T) / (worths[:, None] + worths)).sum(axis=1)
    print(f"llmfao, Spearman's rho with Bradley-Terry: {spearmanr(own, worths)[0]:.4f}")


def run(data: Path) -> None:
    cars(data / "choices" / "cars_us.csv")
    modes(data / "choices" / "modecanada.csv")
    battles(data / "battles" / "llmfao.csv")
