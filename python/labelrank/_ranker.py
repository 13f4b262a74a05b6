"""The estimator over the library's model, which every method shares."""

from copy import copy
from dataclasses import dataclass, fields
from os import PathLike
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.utils import Tags

from . import _native
from ._cases import Cases, conventions_of, has_names, training_input
from ._cells import Column
from ._dataset import to_dataset
from ._deciding import Decisions
from ._features import (
    Features,
    Schema,
    feature_names,
    named_kinds,
    query_features,
)
from ._frames import to_frame
from ._holder import NAMES_KEY, for_any_positions
from ._ids import check_pairing, ids_of
from ._known import TABLE_KEY, Observed
from ._labels import label_metadata, stored_labels, to_labels
from ._market import Markets
from ._notices import warn_of
from ._params import (
    Names,
    Objective,
    RandomState,
    Scale,
    check_count,
    from_options,
    to_options,
    to_threads,
)
from ._sparse import refuse_sparse_distances
from ._targets import to_targets
from ._tastes import Tastes, to_tastes
from ._typing import Array, ColumnLike, Floats, Integers, TableLike, TargetsLike
from .metrics import tau_x

_TIES_KEY = "ties"


@dataclass(frozen=True, eq=False)
class Confidence:
    """How far each row's prediction can be trusted, at the level given as ``confidence``."""

    ranks: Integers
    """The predicted ranks, of shape (rows, labels)."""
    shortlist: list[list[Any]]
    """For each row, the leading labels that hold a truly best one, best first."""
    intervals: Integers
    """Each label's best and worst plausible rank, of shape (rows, labels, 2)."""


@dataclass(eq=False, repr=False, kw_only=True)
class Ranker(Decisions, Markets):
    """The base of the estimators, one for each method of the command.

    Parameters
    ----------
    objective : {"score", "order"}, optional
        What to learn. `AutoRanker` learns the scores if ``y`` has any, and the others the order.
    scale : {"standard", "minmax", "quantile", None}, default="standard"
        How numeric features are put on a common scale.
    confidence : float, optional
        Calibrates `predict_confidence` to hold the truth with this probability.
    assume : {"random-gaps"}, optional
        Lets rows with gaps calibrate too, by taking their labels to be missing at random.
    text : str or list of str, optional
        The columns of a frame that hold free text.
    smiles : str or list of str, optional
        Those that hold molecules. A column of strings that plainly does need not be named.
    ties : bool, default=False
        Whether `predict` lets labels tie, with ranks such as 1, 2, 2, 3. `score` is then tau-x.
    random_state : int, RandomState or None, default=0
        The source of every random choice.
    n_jobs : int, optional
        The number of threads; all cores by default. It never changes a result.

    Attributes
    ----------
    labels_ : ndarray
        The labels, in the order of the columns of ranks; 0, 1, ... if ``y`` had no names.
    members_ : list of dict
        The ``method``, ``weight`` and tuned ``params`` of each part of the model.
    tastes_ : Tastes or None
        How units differ, if ``mixed`` is a member.
    presolver_ : (label, seconds) or None
        A short run to try before the features, if that saved time on held-out rows.
    n_rows_ : int
        The cases that it learned from.
    n_features_in_ : int
    feature_names_in_ : ndarray
        Defined if the features had names.
    """

    _method: ClassVar[str]
    _by_method: ClassVar[dict[str, type["Ranker"]]] = {}
    # Routed groups are usually meant for the splitter alone, as they are without routing.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": False}

    objective: Objective = None
    scale: Scale = "standard"
    confidence: float | None = None
    assume: Literal["random-gaps"] | None = None
    ties: bool = False
    text: Names = None
    smiles: Names = None
    random_state: RandomState = 0
    n_jobs: int | None = None

    def __init_subclass__(cls, method: str | None = None, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if method is not None:
            cls._method = method
            cls._by_method[method] = cls

    def fit(
        self,
        X: TableLike,
        y: TargetsLike,
        sample_weight: ColumnLike | None = None,
        *,
        counts: ColumnLike | None = None,
        groups: ColumnLike | None = None,
        ids: ColumnLike | None = None,
    ) -> Self:
        """Learn from the rows that state a preference, and tune the settings left at ``"auto"``.

        Parameters
        ----------
        X : array, sparse matrix, Cases, or pandas, Polars or Arrow table, of shape (rows, features)
            Cells may be missing. A frame may also have categories, booleans and dates.
        y : array or frame of shape (rows, labels), ranking strings, or Targets
            In a table of ranks, 1 is best, equal numbers tie and NaN is unobserved.
        sample_weight : array of shape (rows,), optional
            Sampling weights. Only ratios matter, and a row of weight 0 is left out.
        counts : array of shape (rows,), optional
            How many equal cases each row stands for.
        groups : array of shape (rows,), optional
            Rows of one group count as one in tuning, calibration and standard errors. Without
            groups, so do those of one id, or of one value of an index that has a name.
        ids : array of shape (rows,), optional
            Names for the rows, which the model then holds, and `explain` shows.
        """
        options, threads = self._options(), to_threads(self.n_jobs)
        refuse_sparse_distances(self, X)
        X = to_frame(X)
        targets = to_targets(y, X.labels if isinstance(X, Cases) else None, threads, to_learn=True)
        features = training_input(X, targets.labels, named_kinds(self), self._needs_every_column)
        data = to_dataset(features, targets, sample_weight, groups, ids, counts=counts, X=X)
        if data.weights is not None and not data.weights.any():
            raise ValueError("no usable row: every sample_weight is zero")
        check_pairing(
            "X",
            X,
            y=targets,
            sample_weight=sample_weight,
            counts=counts,
            groups=groups,
            ids=None if isinstance(ids, pd.Index) else ids,
        )
        metadata = label_metadata(targets.labels)
        if (conventions := conventions_of(X)) is not None:
            metadata[TABLE_KEY] = conventions
        if has_names(X) and feature_names(features.columns, has_names=False) is None:
            metadata[NAMES_KEY] = "given"
        model = _native.Model.fit(data, options, metadata, threads)
        warn_of(model.notices)
        return self._adopt(model, targets.labels)

    @for_any_positions
    def predict(
        self, X: TableLike, *, observed: Observed = None, groups: ColumnLike | None = None
    ) -> Integers:
        """For each row, the rank of each label, in the order of ``labels_``; 1 is best.

        A frame's columns are matched by name, and extra ones are ignored. A label that is not
        available ranks after all that are.

        Parameters
        ----------
        observed : frame, Table or (X, y, groups), optional
            Earlier results of the rows' units, such as a person's other choices. A frame is laid
            out like the one given to `read_table`. For a case's own scores, see `decide`.
        groups : array of shape (rows,), optional
            Each row's unit, unless ``X`` has the model's group column, or an index that names it.
        """
        if (wider := self._with_observed_labels(observed)) is not self:
            ranks = wider.predict(X, observed=observed, groups=groups)[:, : len(self.labels_)]
            return rankdata(ranks, "dense", axis=1).astype(ranks.dtype)
        queries = self._queries(X, observed, groups)
        if self.ties:
            return self._model.predict_ties(queries, to_threads(self.n_jobs))
        return self._ranks_of(queries)

    @for_any_positions
    def score(self, X: TableLike, y: TargetsLike, sample_weight: ColumnLike | None = None) -> float:
        """The mean Kendall tau over the pairs that ``y`` observes; with ``ties``, tau-x."""
        X = self._as_cases(X)
        if not self.ties:
            return super().score(X, y, sample_weight)
        check_pairing("X", X, y=y, sample_weight=sample_weight)
        return tau_x(y, self.predict(X), labels=self.labels_, sample_weight=sample_weight)

    @for_any_positions
    def predict_first(
        self, X: TableLike, *, observed: Observed = None, groups: ColumnLike | None = None
    ) -> Floats:
        """For each row, each label's chance of being best; 0 if it is not available."""
        queries = self._queries(X, observed, groups)
        return self._model.predict_first(queries, to_threads(self.n_jobs))

    @for_any_positions
    def predict_top(
        self,
        X: TableLike,
        top: int = 1,
        *,
        observed: Observed = None,
        groups: ColumnLike | None = None,
    ) -> Array:
        """For each row, its ``top`` leading labels, best first; None past the available ones."""
        if (wider := self._with_observed_labels(observed)) is not self:
            return wider.predict_top(X, top, observed=observed, groups=groups)
        top, X = check_count("top", top), self._as_cases(X)
        labels = self._leading(self._ranks_of(self._queries(X, observed, groups)), top)
        if not isinstance(X, Cases):
            return labels
        is_offered = np.arange(labels.shape[1]) < X.available.sum(axis=1, keepdims=True)
        return labels if is_offered.all() else np.where(is_offered, labels, np.array(None))

    @for_any_positions
    def predict_frame(
        self, X: TableLike, *, observed: Observed = None, groups: ColumnLike | None = None
    ) -> pd.DataFrame:
        """The ranks with the labels' names and the index of ``X``; NaN where not available."""
        if (wider := self._with_observed_labels(observed)) is not self:
            return wider.predict_frame(X, observed=observed, groups=groups)
        queries = self._queries(X := self._as_cases(X), observed, groups)
        strict = self._ranks_of(queries)
        cells = self._model.predict_ties(queries, to_threads(self.n_jobs)) if self.ties else strict
        ranks = pd.DataFrame(
            cells, X.index if isinstance(X, pd.DataFrame) else None, self.labels_.tolist()
        )
        if not isinstance(X, Cases):
            return ranks
        ranks = ranks.where(strict <= X.available.sum(axis=1, keepdims=True))
        return ranks if (index := ids_of(X)) is None else ranks.set_axis(index)

    def with_labels(self, features: pd.DataFrame) -> Self:
        """A copy that also ranks new labels: the index of a frame with the labels' features."""
        self._check_fitted()
        columns = list(map(Column._make, self._model.label_columns))
        described = query_features(features, Schema(type(self).__name__, columns, has_names=True))
        model = self._model.with_labels(list(map(str, features.index)), described)
        given = {str(label): label for label in [*features.index, *self.labels_.tolist()]}
        return copy(self)._adopt(model, to_labels(given[name] for name in model.labels))

    def with_all_combinations(self) -> Self:
        """A copy that also ranks the combinations of the labels' parts that were never run."""
        self._check_fitted()
        model = self._model.with_all_combinations()
        return copy(self)._adopt(model, to_labels(model.labels))

    @for_any_positions
    def predict_pairwise(
        self, X: TableLike, *, observed: Observed = None, groups: ColumnLike | None = None
    ) -> Floats:
        """At ``[row, a, b]``, the probability that label ``a`` beats label ``b``."""
        queries = self._queries(X, observed, groups)
        return self._model.predict_pairwise(queries, to_threads(self.n_jobs))

    def predict_confidence(
        self, X: TableLike, *, observed: Observed = None, groups: ColumnLike | None = None
    ) -> Confidence:
        """The ranks with their shortlists and intervals. ``confidence`` must have been set."""
        queries, threads = self._queries(X, observed, groups), to_threads(self.n_jobs)
        ranks, shortlists, intervals = self._model.predict_confidence(queries, threads)
        labels = self.labels_.tolist()
        return Confidence(ranks, [[labels[at] for at in row] for row in shortlists], intervals)

    @property
    def n_rows_(self) -> int:
        self._check_fitted()
        return self._model.n_rows

    @for_any_positions
    def explain(
        self,
        X: TableLike,
        row: int = 0,
        *,
        observed: Observed = None,
        groups: ColumnLike | None = None,
    ) -> dict[str, Any]:
        """What produced the prediction for one row, as ``labelrank explain --json`` gives it.

        It leaves out the case's own ``"row"`` and ``"id"``. Rows count from 0 here, both ``row``
        and the ``"row"`` of each neighbor.
        """
        ranker = self._with_observed_labels(observed)
        queries = ranker._queries(X, observed, groups)
        if not -(n_rows := len(queries.values)) <= row < n_rows:
            raise ValueError(f"there is no row {row}: X has {n_rows}")
        return ranker._model.explain(queries, row % n_rows)

    @for_any_positions
    def predict_tastes(
        self, X: TableLike, *, observed: Observed = None, groups: ColumnLike | None = None
    ) -> pd.DataFrame:
        """For each row, its unit's own tastes or its expected scores, and then their spreads."""
        queries = self._queries(X := self._as_cases(X), observed, groups)
        names, cells = self._model.predict_tastes(queries, to_threads(self.n_jobs))
        columns = [*names, *(f"spread_{name}" for name in names)]
        return pd.DataFrame(np.hstack([cells[..., 0], cells[..., 1]]), ids_of(X), columns)

    @property
    def tastes_(self) -> Tastes | None:
        self._check_fitted()
        return None if (found := self._model.tastes) is None else to_tastes(found)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file, which `labelrank.load` and the command open."""
        self._check_fitted()
        self._model.save(path, _TIES_KEY, "true" if self.ties else None)

    @property
    def members_(self) -> list[dict[str, Any]]:
        self._check_fitted()
        return [
            {"method": options["method"], "weight": weight, "params": _own_params(options)}
            for weight, options in self._model.members
        ]

    @property
    def _needs_every_column(self) -> bool:
        return getattr(self, "distance", None) in ("jaccard", "precomputed")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = getattr(self, "distance", None) == "precomputed"
        return tags

    def _ranks(self, X: TableLike) -> Integers:
        return self._ranks_of(self._queries(X))

    def _ranks_of(self, queries: Features) -> Integers:
        threads = to_threads(self.n_jobs)
        if queries.known is None or not queries.known.has_scores:
            return self._model.predict(queries, threads)
        return np.asarray(
            _native.Decider(self._model, {}, False, 0).decide(queries, None, [], threads)["ranks"]
        )

    def _options(self) -> dict[str, Any]:
        if not hasattr(self, "_method"):
            raise TypeError("Ranker is only a base class; use AutoRanker, LWDRanker or another")
        params = {field.name: getattr(self, field.name) for field in fields(self)}
        if not isinstance(ties := params.pop("ties"), bool | np.bool_):
            raise ValueError(f"ties must be True or False, not {ties!r}")
        return {"method": self._method, **to_options(params)}


def _own_params(options: dict[str, Any]) -> dict[str, Any]:
    """Of the library's options, those that the estimator of their method takes."""
    own = {field.name for field in fields(Ranker._by_method[options["method"]])}
    return {name: value for name, value in from_options(options).items() if name in own}


def from_model(model: _native.Model) -> Ranker:
    options, labels = model.options, stored_labels(model)
    text, smiles = (
        [it[0] for it in model.columns if it[1] == kind] or None for kind in ("text", "molecule")
    )
    return Ranker._by_method[options["method"]](
        **_own_params(options), text=text, smiles=smiles, ties=_TIES_KEY in model.metadata
    )._adopt(model, labels)
