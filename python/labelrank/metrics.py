"""Measures of predicted rankings, and scorers for scikit-learn.

``y_true`` is in any form that ``fit`` takes, and may have gaps and ties. ``y_pred`` has a complete
ranking for each row of it, as ranks or as a string. A prediction is first restricted to the labels
that its row observes, and rows that state no preference are left out. ``labels`` names the columns
of ``y_pred``; it is needed only if they are not the labels of ``y_true``, in the same order. A
label that only the strings of ``y_true`` mention counts as predicted last, with a warning.

>>> truth, predicted = [[4, 1, 3, 2]], [[2, 1, 3, 4]]
>>> kendall_tau(truth, predicted), kendall_distance(truth, predicted)
(0.0, 3.0)
>>> kendall_tau(["a>c"], [[2, 1, 3]], labels=["a", "b", "c"])
1.0
"""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypedDict, TypeVar, Unpack, overload

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRequest

from . import _native
from ._alignment import align
from ._dataset import to_dataset
from ._ids import check_pairing
from ._labels import fitted_labels
from ._notices import warn_of
from ._params import check_count, to_picks
from ._targets import Targets
from ._typing import ColumnLike, TableLike, TargetsLike

__all__ = [
    "footrule",
    "footrule_distance",
    "get_scorer",
    "get_scorer_names",
    "hit_rate",
    "kendall_distance",
    "kendall_tau",
    "log_loss",
    "mean_score",
    "ndcg",
    "reciprocal_rank",
    "regret",
    "score",
    "spearman_distance",
    "spearman_rho",
    "tau_x",
]

_SCORERS = (
    "footrule",
    "hit_rate_at_1",
    "kendall_tau",
    "mean_score_at_1",
    "ndcg",
    "neg_footrule_distance",
    "neg_kendall_distance",
    "neg_log_loss",
    "neg_regret_at_1",
    "neg_spearman_distance",
    "reciprocal_rank",
    "spearman_rho",
    "tau_x",
)

_Given = TypeVar("_Given", bound=Callable[..., Any] | None)


class _Keywords(TypedDict, total=False):
    labels: Iterable[Hashable] | None
    sample_weight: ColumnLike | None


def score(
    y_true: TargetsLike,
    y_pred: TableLike,
    *,
    top: int | Sequence[int] = 1,
    labels: Iterable[Hashable] | None = None,
    sample_weight: ColumnLike | None = None,
) -> dict[str, float]:
    """Every measure by name, as ``labelrank score`` gives them. ``top`` has the numbers of picks.

    >>> score(["a>b>c"], [[2, 1, 3]], top=[2])["hit_rate_at_2"]
    1.0
    """
    truth, ranks = align(y_true, y_pred, labels)
    check_pairing("y_true", y_true, sample_weight=sample_weight)
    means, notices = _native.score(to_dataset(None, truth, sample_weight), ranks, to_picks(top), 1)
    warn_of(notices)
    return dict(means)


def _of_order(y_true: TargetsLike, y_pred: TableLike, **keywords: Any) -> dict[str, float]:
    """Without the scores, whose holes would be estimated to no purpose."""
    if isinstance(y_true, Targets):
        y_true = replace(y_true, scores=None, costs=None, propensities=None)
    return score(y_true, y_pred, **keywords)


def kendall_tau(y_true: TargetsLike, y_pred: TableLike, **keywords: Unpack[_Keywords]) -> float:
    """The share of ordered pairs that are right, minus the share that are wrong."""
    return _of_order(y_true, y_pred, **keywords)["kendall_tau"]


def tau_x(y_true: TargetsLike, y_pred: TableLike, **keywords: Unpack[_Keywords]) -> float:
    """Emond and Mason's correlation, for which ``y_pred`` may have ties too.

    >>> tau_x(["a=b>c", "a>b>c"], [[1, 1, 2], [1, 1, 1]])
    0.5
    """
    truth, ranks = align(y_true, y_pred, keywords.get("labels"))
    check_pairing("y_true", y_true, sample_weight=(weights := keywords.get("sample_weight")))
    return _native.tau_x(to_dataset(None, truth, weights), ranks)


def kendall_distance(
    y_true: TargetsLike, y_pred: TableLike, **keywords: Unpack[_Keywords]
) -> float:
    """The mean number of pairs in the wrong order."""
    return _of_order(y_true, y_pred, **keywords)["kendall_distance"]


def footrule(y_true: TargetsLike, y_pred: TableLike, **keywords: Unpack[_Keywords]) -> float:
    """Spearman's footrule as a correlation, from -1 to 1."""
    return _of_order(y_true, y_pred, **keywords)["footrule"]


def footrule_distance(
    y_true: TargetsLike, y_pred: TableLike, **keywords: Unpack[_Keywords]
) -> float:
    """The mean of each row's summed absolute differences of ranks."""
    return _of_order(y_true, y_pred, **keywords)["footrule_distance"]


def spearman_rho(y_true: TargetsLike, y_pred: TableLike, **keywords: Unpack[_Keywords]) -> float:
    """The correlation of true and predicted ranks, with mid-ranks for ties."""
    return _of_order(y_true, y_pred, **keywords)["spearman_rho"]


def spearman_distance(
    y_true: TargetsLike, y_pred: TableLike, **keywords: Unpack[_Keywords]
) -> float:
    """The mean of each row's summed squared differences of ranks."""
    return _of_order(y_true, y_pred, **keywords)["spearman_distance"]


def reciprocal_rank(y_true: TargetsLike, y_pred: TableLike, **keywords: Unpack[_Keywords]) -> float:
    """The mean of one over the predicted rank of the first truly best label."""
    return _of_order(y_true, y_pred, **keywords)["reciprocal_rank"]


def ndcg(y_true: TargetsLike, y_pred: TableLike, **keywords: Unpack[_Keywords]) -> float:
    """Normalized discounted cumulative gain; a label's gain is the number of labels it beats."""
    return _of_order(y_true, y_pred, **keywords)["ndcg"]


def hit_rate(
    y_true: TargetsLike, y_pred: TableLike, *, top: int = 1, **keywords: Unpack[_Keywords]
) -> float:
    """How often a truly best label is among the first ``top`` picks."""
    return _of_order(y_true, y_pred, top=check_count("top", top), **keywords)[f"hit_rate_at_{top}"]


def mean_score(
    y_true: TargetsLike, y_pred: TableLike, *, top: int = 1, **keywords: Unpack[_Keywords]
) -> float:
    """The best score among the first ``top`` picks. Where the truth lacks them, it is estimated.

    >>> mean_score(Targets.from_scores([[90, 75, 20]]), [[2, 1, 3]])
    75.0
    """
    measures = score(y_true, y_pred, top=check_count("top", top), **keywords)
    return _pick(measures, f"mean_score_at_{top}")


def regret(
    y_true: TargetsLike, y_pred: TableLike, *, top: int = 1, **keywords: Unpack[_Keywords]
) -> float:
    """How far the best of the first ``top`` picks is from the best score. The truth needs scores.

    >>> regret(Targets.from_scores([[90, 75, 20]]), [[2, 1, 3]])
    15.0
    """
    return _pick(score(y_true, y_pred, top=check_count("top", top), **keywords), f"regret_at_{top}")


def log_loss(y_true: TargetsLike, y_first: TableLike, **keywords: Unpack[_Keywords]) -> float:
    """Minus the logarithm of the chance that ``predict_first`` gave to the true best labels.

    Only the labels that a row observes compete.

    >>> round(log_loss(["a>b"], [[0.2, 0.2, 0.6]], labels=["a", "b", "c"]), 3)
    0.693
    """
    truth, chances = align(y_true, y_first, keywords.get("labels"), are_chances=True)
    weights = keywords.get("sample_weight")
    check_pairing("y_true", y_true, sample_weight=weights)
    return _native.log_loss(to_dataset(None, truth, weights), chances)


def _pick(measures: dict[str, float], name: str) -> float:
    if name not in measures and "mean_score_at_1" in measures:
        raise ValueError(f"too many scores are missing to tell {name}; use mean_score_at_1")
    if name not in measures:
        raise ValueError(f"{name} needs scores: make y with Targets.from_scores or from_long")
    return measures[name]


def _chances(estimator: Any, X: TableLike) -> TableLike:
    """A search or a pipeline passes on only ``predict``."""
    if hasattr(estimator, "best_estimator_"):
        return _chances(estimator.best_estimator_, X)
    if isinstance(estimator, Pipeline):
        return _chances(estimator[-1], estimator[:-1].transform(X) if len(estimator) > 1 else X)
    return estimator.predict_first(X)


@dataclass(eq=False)
class _Scorer:
    """Unlike one from ``make_scorer``, it knows the estimator's labels, which a fold may lack."""

    name: str
    top: int
    weight_request: bool | str | None = None

    def __call__(
        self, estimator: Any, X: TableLike, y: TargetsLike, sample_weight: ColumnLike | None = None
    ) -> float:
        check_pairing("X", X, y=y)
        labels = fitted_labels(estimator)
        if self.name == "neg_log_loss":
            return -log_loss(y, _chances(estimator, X), labels=labels, sample_weight=sample_weight)
        ranks = np.asarray(estimator.predict(X))
        if self.name == "tau_x":
            return tau_x(y, ranks, labels=labels, sample_weight=sample_weight)
        measure = score if "score" in self.name or "regret" in self.name else _of_order
        measures = measure(y, ranks, top=self.top, labels=labels, sample_weight=sample_weight)
        value = _pick(measures, self.name.removeprefix("neg_"))
        is_loss = self.name.startswith("mean_") and getattr(y, "lower_is_better", False)
        return -value if is_loss or self.name.startswith("neg_") else value

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether metadata routing is to pass ``sample_weight``, as for any scorer."""
        self.weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> MetadataRequest:
        request = MetadataRequest(owner=self.name)
        request.score.add_request(param="sample_weight", alias=self.weight_request)
        return request

    def _accept_sample_weight(self) -> bool:
        # Without routing, a weighted search over several measures fails on a scorer that lacks it.
        return True


@overload
def get_scorer(name: str) -> _Scorer: ...
@overload
def get_scorer(name: _Given) -> _Given: ...
def get_scorer(name: Any) -> Any:
    """A value for scikit-learn's ``scoring``. A name that ends in ``_at_1`` takes any number.

    A scorer or None comes back as it is.

    >>> from sklearn.model_selection import cross_val_score
    >>> from labelrank import ConstantRanker
    >>> X, y = [[0]] * 4, ["a>b>c", "a>b>c", "a>b>c", "b>a"]
    >>> cross_val_score(ConstantRanker(), X, y, cv=2, scoring=get_scorer("hit_rate_at_2"))
    array([1., 1.])
    """
    if name is None or callable(name):
        return name
    if not isinstance(name, str):
        raise TypeError(f"expected the name of a scorer, a callable or None, not {name!r}")
    picks = re.fullmatch(r"(.*_at_)([1-9][0-9]*)", name)
    if (f"{picks[1]}1" if picks else name) not in _SCORERS:
        raise ValueError(f"there is no scorer {name!r} (known: {', '.join(_SCORERS)})")
    return _Scorer(name, int(picks[2]) if picks else 1)


def get_scorer_names() -> list[str]:
    """The names that `get_scorer` takes. Losses and run times are negated, so more is better."""
    return list(_SCORERS)
