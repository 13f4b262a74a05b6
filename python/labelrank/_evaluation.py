"""Comparing methods with a baseline, as ``labelrank evaluate`` does."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any, Literal

import numpy as np
import pandas as pd

from . import _native
from ._cases import Cases, has_names, query_input, training_input
from ._dataset import to_codes, to_dataset
from ._drawn import Drawn
from ._features import Schema, named_kinds
from ._frames import to_frame
from ._ids import check_pairing
from ._notices import warn_of
from ._params import (
    DropMode,
    HoldOut,
    RandomState,
    check_count,
    to_list,
    to_options,
    to_picks,
    to_threads,
)
from ._ranker import Ranker
from ._sparse import refuse_sparse_distances
from ._targets import to_targets
from ._typing import Array, ColumnLike, TableLike, TargetsLike


class Report(Drawn):
    """The outcome of `evaluate`."""

    def __init__(self, content: dict[str, Any], drawn: tuple[str, str]) -> None:
        self._content, self._drawn = content, drawn

    @property
    def conclusion(self) -> str:
        """One sentence on whether the best method beats the baseline."""
        return str(self._content["conclusion"])

    @property
    def means(self) -> pd.DataFrame:
        """Each measure's mean, with a row for each method and share of deleted labels.

        Estimators of the same method are numbered as on the page: ``lwd #1``, ``lwd #2``.
        """
        rows = [
            key | {name: metric["mean"] for name, metric in result["metrics"].items()}
            for key, result in self._results()
        ]
        return pd.DataFrame(rows).set_index(["method", "drop"])

    @property
    def importance(self) -> pd.DataFrame:
        """The Kendall tau lost when each feature is permuted; empty unless it was asked for."""
        rows = [
            key | feature
            for key, result in self._results()
            for feature in result.get("importance", ())
        ]
        return pd.DataFrame(rows, columns=["method", "drop", "column", "mean", "std"])

    @property
    def decisions(self) -> pd.DataFrame:
        """The means of each decision's measures. Its baseline is listed as ``constant-score``."""
        index = ["method", "drop", "decision", "value"]
        rows = [
            key
            | {"decision": decision["decision"], "value": decision.get("value")}
            | {name: metric["mean"] for name, metric in decision["metrics"].items()}
            for key, result in self._results()
            for decision in result.get("decisions", ())
        ]
        return pd.DataFrame(rows, columns=None if rows else index).set_index(index).sort_index()

    def to_dict(self) -> dict[str, Any]:
        """Everything, with intervals and differences, as ``labelrank evaluate --json`` gives it."""
        return deepcopy(self._content)

    def _results(self) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        """Each result, after the method and share that tell it from the others."""
        for result in self._content["results"]:
            yield {"method": result["method"], "drop": result["drop"]}, result

    def __repr__(self) -> str:
        tables = [self.means.T, self.decisions]
        return "\n\n".join([*(str(it.round(3)) for it in tables if len(it)), self.conclusion])


def evaluate(
    estimators: Ranker | Sequence[Ranker],
    X: TableLike,
    y: TargetsLike,
    *,
    sample_weight: ColumnLike | None = None,
    counts: ColumnLike | None = None,
    groups: ColumnLike | None = None,
    folds: int | Literal["loo"] | ColumnLike | None = None,
    test: tuple[TableLike, TargetsLike] | None = None,
    hold_out: HoldOut = "cases",
    repeats: int = 1,
    drop: float | Sequence[float] = 0.0,
    drop_mode: DropMode = "random",
    top: int | Sequence[int] = 1,
    importance: bool = False,
    cost_weight: float | Sequence[float] | None = None,
    budget: float | Sequence[float] | None = None,
    portfolio: int | Sequence[int] | None = None,
    tries: int | Sequence[int] | None = None,
    schedule: bool = False,
    ties: bool = False,
    effects: bool = True,
    title: str = "Label ranking",
    random_state: RandomState = 0,
    n_jobs: int | None = None,
) -> Report:
    """Cross-validate estimators on the same folds, beside a baseline, with 95% intervals.

    Parameters
    ----------
    estimators : Ranker or list of Ranker
        They are not changed. One with ``confidence`` set also gets its coverage measured.
    X, y, sample_weight, counts, groups
        As in `Ranker.fit`. Groups never straddle folds. If ``y`` has scores, regret is measured.
    folds : int, "loo" or array of shape (rows,), optional
        The number of folds (10 by default), one for each row or group, or each row's fold.
    test : (X, y), optional
        Train on all the data and measure on the new cases of this instead.
    hold_out : {"cases", "labels", "results"}, default="cases"
        Whether to measure on new cases, or on new labels that are known only by their features.
    repeats : int, default=1
        How often to repeat it all, with new folds and deletions.
    drop, drop_mode
        The shares of training labels to delete, and how; see `drop_labels`.
    top : int or list of int, default=1
        The numbers of picks for hit rate and regret.
    importance : bool, default=False
        Whether to measure each feature's permutation importance.
    cost_weight, budget, portfolio, schedule
        The decisions of `Ranker.decide` to measure, at one value or at each of a list.
    tries : int or list of int, optional
        The numbers of tries to measure, each chosen given the results before it.
    ties : bool, default=False
        Whether to measure rankings with ties, by tau-x. An estimator with ``ties`` turns it on.
    effects : bool, default=True
        Whether the page shows how the features move the labels, which takes one more fit.
    title : str
        The heading of the page.
    random_state, n_jobs
        The source of folds, deletions and permutations, and the number of threads. Each estimator
        keeps its own ``random_state``.

    Examples
    --------
    >>> from labelrank import LWDRanker
    >>> ages = np.r_[20:40, 60:80].reshape(-1, 1)
    >>> report = evaluate(LWDRanker(3), ages, ["Pop>Jazz"] * 20 + ["Jazz>Pop"] * 20)
    >>> float(report.means.loc[("lwd", 0.0), "kendall_tau"])
    1.0
    """
    methods = [_options(estimator) for estimator in _as_list(estimators)]
    if test is not None and folds is not None:
        raise ValueError("give folds or test, not both")
    X = to_frame(X)
    targets = to_targets(y, X.labels if isinstance(X, Cases) else None, to_learn=True)
    for estimator in _as_list(estimators):
        refuse_sparse_distances(estimator, X)
        refuse_sparse_distances(estimator, test and test[0])
    is_exact = any(it._needs_every_column for it in _as_list(estimators))
    features = training_input(X, targets.labels, named_kinds(*_as_list(estimators)), is_exact)
    check_pairing(
        "X", X, y=targets, sample_weight=sample_weight, counts=counts, groups=groups, folds=folds
    )
    held_out = None
    if test is not None:
        X_test, y_test = test
        width = features.sparse.width if features.sparse else None
        schema = Schema("the training data", features.columns, has_names(X), sparse_width=width)
        varying = features.offers.columns if features.offers else []
        queries = query_input(X_test, schema, targets.labels, varying)
        check_pairing("X_test", X_test, y_test=y_test)
        held_out = to_dataset(queries, to_targets(y_test, targets.labels), X=X_test)
    protocol = {
        "hold_out": hold_out,
        "repeats": repeats,
        "drop": np.atleast_1d(drop).tolist(),
        "drop_mode": drop_mode,
        "top": to_picks(top),
        "importance": importance,
        "cost_weight": to_list(cost_weight),
        "budget": to_list(budget),
        "portfolio": to_list(portfolio),
        "tries": to_list(tries),
        "schedule": schedule,
        "ties": ties or any(it.ties for it in _as_list(estimators)),
        "effects": effects,
        "title": title,
        "random_state": random_state,
    }
    data, splits = (
        to_dataset(features, targets, sample_weight, groups, counts=counts, X=X),
        _splits(folds),
    )
    options, threads = to_options(protocol), to_threads(n_jobs)
    content, drawn, notices = _native.evaluate(methods, data, held_out, splits, options, threads)
    warn_of(notices)
    return Report(content, drawn)


def _as_list(estimators: Any) -> list[Any]:
    return list(estimators) if isinstance(estimators, list | tuple) else [estimators]


def _options(estimator: object) -> dict[str, Any]:
    if not isinstance(estimator, Ranker):
        raise TypeError(
            f"evaluate takes the estimators of labelrank's own methods, not {estimator!r}; "
            "use sklearn.model_selection.cross_validate with labelrank.metrics.get_scorer"
        )
    return estimator._options()


def _splits(folds: Any) -> int | Array | None:
    if folds is None:
        return 10
    if isinstance(folds, str) and folds == "loo":
        return None
    if np.ndim(folds) == 0:
        return check_count("folds", folds)
    return to_codes("folds", folds)
