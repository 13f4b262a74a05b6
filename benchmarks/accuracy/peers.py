"""Other label rankers, each as a function from a split to predicted ranks."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklr.neighbors import KNeighborsLabelRanker
from sklr.tree import DecisionTreeLabelRanker
from splits import Array, Split, to_ranks


def scikit_lr(ranker: Any, split: Split) -> Array:
    """One of scikit-lr's own rankers."""
    ranker = clone(ranker)
    if isinstance(ranker, KNeighborsLabelRanker):
        ranker.n_neighbors = min(ranker.n_neighbors, len(split.x_train))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return np.asarray(ranker.fit(split.x_train, split.y_train).predict(split.x_test), float)


def forest_on_ranks(split: Split) -> Array:
    """Regress on expected relative ranks; a deleted label is expected in the middle."""
    observed = np.isfinite(split.y_train).sum(axis=1, keepdims=True)
    targets = np.nan_to_num(split.y_train / (observed + 1), nan=0.5)
    forest = RandomForestRegressor(random_state=0).fit(split.x_train, targets)
    return to_ranks(forest.predict(split.x_test))


def pairwise(classifier: Any, split: Split) -> Array:
    """Train a classifier for each pair on the rows that observe both, then vote softly."""
    scaler = StandardScaler().fit(split.x_train)
    x_train, x_test = scaler.transform(split.x_train), scaler.transform(split.x_test)
    votes: Array = np.zeros(split.y_test.shape)
    for i, j in combinations(range(votes.shape[1]), 2):
        gap = split.y_train[:, j] - split.y_train[:, i]
        known = np.isfinite(gap)
        wins = gap[known] > 0
        if wins.all() or not wins.any():
            share = wins.mean() if known.any() else 0.5
        else:
            fitted = clone(classifier).fit(x_train[known], wins)
            if isinstance(fitted, SVC):
                share = expit(3 * fitted.decision_function(x_test))
            else:
                share = fitted.predict_proba(x_test)[:, 1]
        votes[:, i] += share
        votes[:, j] += 1 - share
    return to_ranks(-votes)


PEERS: dict[str, Callable[[Split], Array]] = {
    **{
        f"{name} {k}-NN": partial(scikit_lr, KNeighborsLabelRanker(n_neighbors=k, model=model))
        for name, model in [("Mallows", "mallows"), ("Plackett-Luce", "plackett_luce")]
        for k in (5, 10, 20, 50)
    },
    "Mallows tree": partial(scikit_lr, DecisionTreeLabelRanker(random_state=0)),
    "forest on ranks": forest_on_ranks,
    "pairwise logistic": partial(pairwise, LogisticRegression(max_iter=1000)),
    "pairwise SVM, C=1": partial(pairwise, SVC()),
    "pairwise SVM, C=10": partial(pairwise, SVC(C=10)),
    "pairwise forest": partial(pairwise, RandomForestClassifier(random_state=0)),
}
