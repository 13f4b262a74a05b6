"""Routing by the prompts' words, beside TF-IDF with cross-validated ridge regression."""

from __future__ import annotations

import resource
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import Array, cached, print_table, random_folds
from labelrank import AutoRanker, Targets
from routing import read_routing
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline


@cached
def ridge_expects(prompts: list[str], scores: Array, new: list[str]) -> Array:
    words = TfidfVectorizer(min_df=2, sublinear_tf=True, ngram_range=(1, 2))
    ridge = GridSearchCV(Ridge(), {"alpha": [1, 3, 10, 30]}, scoring="neg_mean_squared_error", cv=3)
    return make_pipeline(words, ridge).fit(prompts, scores).predict(new)


def qualities(train: pd.DataFrame, test: pd.DataFrame, models: pd.Index) -> Array:
    """For each test prompt: the quality of both first picks, then both squared errors."""
    ranker = AutoRanker(text="prompt").fit(train[["prompt"]], Targets.from_scores(train[models]))
    peer = ridge_expects(list(train["prompt"]), train[models].to_numpy(), list(test["prompt"]))
    expected, truth = [ranker.predict_scores(test[["prompt"]]), peer], test[models].to_numpy()
    picked = [truth[np.arange(len(truth)), it.argmax(axis=1)] for it in expected]
    return np.column_stack([*picked, *(((it - truth) ** 2).mean(axis=1) for it in expected)])


def summary(rows: Array) -> dict[str, float]:
    lead, (own, peer, own_error, peer_error) = rows[:, 0] - rows[:, 1], rows.mean(axis=0)
    return {
        "quality": own,
        "ridge's": peer,
        "95% interval of the lead, ±": 1.96 * lead.std(ddof=1) / np.sqrt(len(lead)),
        "squared error": own_error,
        "ridge's error": peer_error,
    }


def fit_sparse(n_rows: int = 100_000, width: int = 50_000, n_filled: int = 50) -> None:
    random = np.random.default_rng(0)
    columns, starts = (
        random.integers(width, size=n_rows * n_filled),
        np.arange(n_rows + 1) * n_filled,
    )
    X = csr_array((random.random(len(columns)), columns, starts), shape=(n_rows, width))
    utilities = X @ random.normal(size=(width, 5)) + random.gumbel(size=(n_rows, 5))
    y, start = (-utilities).argsort().argsort() + 1, time.perf_counter()
    ranker = AutoRanker().fit(X[2000:], y[2000:])
    seconds, tau = time.perf_counter() - start, ranker.score(X[:2000], y[:2000])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{n_rows} rows of {width} sparse features: {seconds:.0f} s, {peak:.0f} MB, tau {tau:.2f}\n"
    )


def run(data: Path) -> None:
    fit_sparse()
    train, test, prices = read_routing(data)
    prompts, _ = pd.factorize(train["prompt"])
    folds = [fold[prompts] for fold in random_folds(prompts.max() + 1, 5, 0)]
    crossed = np.vstack([qualities(train[~it], train[it], prices.index) for it in folds])
    rows = {"test file": qualities(train, test, prices.index), "five folds": crossed}
    print_table({name: summary(it) for name, it in rows.items()}, 3, has_mean=False)
