"""Labelwise decomposition over any probabilistic scikit-learn classifier."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import issparse
from sklearn import get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import validate_data

from . import _native
from ._base import BaseRanker
from ._dataset import to_weights
from ._frames import is_frame, place, take_rows, to_frame, to_matrix
from ._ids import check_pairing
from ._params import Loss, TieBreak, to_options, to_threads
from ._targets import Targets, to_targets
from ._typing import Array, ColumnLike, Floats, Integers, TableLike, TargetsLike

_SLOPE_ROWS = 2_000
_CELLS_PER_BATCH = 1 << 23


class _Source(NamedTuple):
    """Where the probability of a yes to one question comes from."""

    classifier: int | None
    """An index into ``estimators_``, or None if the answer never varied."""
    is_negated: bool


@dataclass(eq=False, repr=False)
class LabelwiseRanker(BaseRanker):
    """Labelwise decomposition with a classifier of your choice.

    For each label and rank t, a copy of ``estimator`` learns whether the label's interval of
    possible ranks starts after t, and another whether it ends by t. Their probabilities give the
    expected loss of each rank, and an optimal assignment gives the ranking. Questions with the same
    or opposite answers share a classifier, which halves the work on complete rankings.

    It can be pickled, but not saved as a model file.

    Parameters
    ----------
    estimator : classifier with ``predict_proba``
        It gets ``X`` as given, so use a ``Pipeline`` to scale, encode or impute.
    loss, tie_break
        As in `LWDRanker`.
    n_jobs : int, optional
        The number of classifiers fitted at once, through joblib; one by default.

    Attributes
    ----------
    estimators_ : list
        The fitted classifiers.
    labels_, n_features_in_, feature_names_in_
        See `Ranker`.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = [[-2], [-1], [1], [2]], ["a>b>c", "a>c", "c>a", "c>b>a"]
    >>> LabelwiseRanker(LogisticRegression()).fit(X, y).predict_top([[3]], top=3).tolist()
    [['c', 'b', 'a']]
    """

    estimator: Any
    _: KW_ONLY
    loss: Loss = "l1"
    tie_break: TieBreak = "evidence"
    n_jobs: int | None = None

    def fit(self, X: TableLike, y: TargetsLike, sample_weight: ColumnLike | None = None) -> Self:
        """Learn from the rows that state a preference. The arguments are as in `Ranker.fit`."""
        if not hasattr(self.estimator, "predict_proba"):
            raise TypeError(f"estimator must have predict_proba, and {self.estimator!r} has none")
        X, targets = _to_table(X), to_targets(y, to_learn=True)
        weights = None if sample_weight is None else to_weights(sample_weight)
        if targets.counts is not None:
            weights = targets.counts * (1 if weights is None else weights)
        rows = _usable_rows(X.shape[0], targets, weights)
        check_pairing("X", X, y=targets, sample_weight=sample_weight)
        X, targets = take_rows(X, rows), targets[rows]
        weights = None if weights is None else weights[rows] / weights[rows].mean()

        options = to_options({"loss": self.loss, "tie_break": self.tie_break})
        questions = _native.Decomposition(len(targets.labels), options)
        sources, tasks = _distinct_tasks(questions, targets)
        self.estimators_ = Parallel(n_jobs=self.n_jobs)(
            delayed(_fit_classifier)(self.estimator, X, task, weights) for task in tasks
        )
        self._questions, self._sources = questions, sources
        sample = np.arange(0, len(rows), -(-len(rows) // _SLOPE_ROWS))
        yes = self._probabilities(take_rows(X, sample))
        sample_weights = None if weights is None else weights[sample]
        self._slope = questions.fit_slope(targets[sample]._rows, sample_weights, yes)
        validate_data(self, X, skip_check_array=True)
        self.labels_ = targets.labels
        return self

    def predict(self, X: TableLike) -> Integers:
        """For each row, the rank of each label, in the order of ``labels_``; 1 is best."""
        return self._decode(X, _native.Decomposition.ranks)

    def predict_pairwise(self, X: TableLike) -> Floats:
        """At ``[row, a, b]``, the probability that label ``a`` beats label ``b``."""
        return self._decode(X, _native.Decomposition.pairwise)

    def _decode(self, X: TableLike, decode: Callable[..., Array]) -> Array:
        self._check_fitted()
        X = validate_data(self, _to_table(X), reset=False, skip_check_array=True)
        step, threads = max(1, _CELLS_PER_BATCH // len(self._sources)), to_threads(self.n_jobs)
        batches = (take_rows(X, slice(at, at + step)) for at in range(0, X.shape[0] or 1, step))
        answers = map(self._probabilities, batches)
        return np.concatenate(
            [decode(self._questions, yes, self._slope, threads) for yes in answers]
        )

    def _probabilities(self, X: TableLike) -> Floats:
        learned = [classifier.predict_proba(X)[:, 1] for classifier in self.estimators_]
        yes = np.empty((X.shape[0], len(self._sources)))
        for question, (classifier, is_negated) in enumerate(self._sources):
            probability = 0.0 if classifier is None else learned[classifier]
            yes[:, question] = 1.0 - probability if is_negated else probability
        return yes

    def get_metadata_routing(self) -> MetadataRequest:
        """Unless told otherwise, ``fit`` asks for ``sample_weight`` if the classifier does."""
        request = super().get_metadata_routing()
        is_wanted = get_routing_for_object(self.estimator).consumes("fit", ["sample_weight"])
        if is_wanted and request.fit.requests["sample_weight"] is None:
            request.fit.add_request(param="sample_weight", alias=True)
        return request

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags


def _to_table(X: TableLike) -> TableLike:
    if issparse(X):
        return X.tocsr()
    return X if is_frame(X := to_frame(X)) else to_matrix("X", X)


def _usable_rows(n_rows: int, targets: Targets, weights: Floats | None) -> Array:
    usable = targets._rows.usable()
    for what, cells in (("rankings", usable), ("weights", weights)):
        if cells is not None and len(cells) != n_rows:
            raise ValueError(f"there are {n_rows} rows of features but {len(cells)} of {what}")
    if weights is not None:
        for row in np.flatnonzero(~np.isfinite(weights) | (weights < 0))[:1]:
            cause = f"the weight is {weights[row]}; weights are finite and not negative"
            raise ValueError(f"{place(int(row))}: {cause}")
        usable &= weights > 0
    if not usable.any():
        raise ValueError(
            "no usable row: none with a weight above zero puts one label above another"
        )
    return np.flatnonzero(usable)


def _distinct_tasks(
    questions: _native.Decomposition, targets: Targets
) -> tuple[list[_Source], list[bytes]]:
    """Each question's source, and the answers that each classifier is to learn, as packed bits."""
    sources, tasks = [], dict[bytes, int]()
    for question in range(questions.n_questions):
        answers = questions.answers(question, targets._rows)
        # Negating so that the first answer is no makes opposite questions the same task.
        task = answers ^ answers[0]
        index = tasks.setdefault(np.packbits(task).tobytes(), len(tasks)) if task.any() else None
        sources.append(_Source(index, bool(answers[0])))
    return sources, list(tasks)


def _fit_classifier(estimator: Any, X: TableLike, task: bytes, weights: Floats | None) -> Any:
    answers = np.unpackbits(np.frombuffer(task, dtype=np.uint8), count=X.shape[0])
    keywords = {} if weights is None else {_weight_keyword(estimator): weights}
    return clone(estimator).fit(X, answers, **keywords)


def _weight_keyword(estimator: Any) -> str:
    # With routing, a pipeline itself finds the steps that asked for weights.
    if isinstance(estimator, Pipeline) and not get_config()["enable_metadata_routing"]:
        name, last = estimator.steps[-1]
        return f"{name}__{_weight_keyword(last)}"
    return "sample_weight"
