"""The estimator over the library's model, which every method shares."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, fields
from functools import wraps
from os import PathLike
from typing import Any, ClassVar, Concatenate, Literal, ParamSpec, Self, TypeVar

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.utils import Tags

from . import _native
from ._advice import Advice
from ._base import BaseRanker
from ._cases import Cases, conventions_of, from_native, has_names, query_input, training_input
from ._cells import Column
from ._dataset import to_dataset, to_weights
from ._deciding import Router
from ._features import (
    Features,
    Schema,
    feature_names,
    named_kinds,
    plain_numbers,
    query_features,
    typed_columns,
)
from ._frames import column_names, is_frame, listed_columns, to_frame
from ._ids import check_pairing, ids_of
from ._known import TABLE_KEY, Observed, join, layout_of
from ._label_tables import read_costs
from ._labels import label_metadata, stored_labels, to_labels
from ._market import Simulation, Willingness, to_simulation, to_willingness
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
from ._records import record_features, with_chat
from ._sparse import refuse_sparse_distances
from ._targets import to_targets
from ._tastes import Tastes, to_tastes
from ._typing import Array, ColumnLike, Floats, Integers, TableLike, TargetsLike
from .metrics import tau_x

_NAMES_KEY = "feature_names"
_TIES_KEY = "ties"
_Rest = ParamSpec("_Rest")
_Answer = TypeVar("_Answer")


def _for_any_positions(
    method: Callable[Concatenate[Any, TableLike, _Rest], _Answer],
) -> Callable[Concatenate[Any, TableLike, _Rest], _Answer]:
    """Lets an unlabeled model answer for more options than it was fitted with."""

    @wraps(method)
    def answer(self: "Ranker", X: TableLike, *rest: _Rest.args, **named: _Rest.kwargs) -> _Answer:
        return method(
            self._with_positions(X)._with_positions(named.get("observed")), X, *rest, **named
        )

    return answer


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
class Ranker(BaseRanker):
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
            metadata[_NAMES_KEY] = "given"
        model = _native.Model.fit(data, options, metadata, threads)
        warn_of(model.notices)
        return self._adopt(model, targets.labels)

    @_for_any_positions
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

    @_for_any_positions
    def score(self, X: TableLike, y: TargetsLike, sample_weight: ColumnLike | None = None) -> float:
        """The mean Kendall tau over the pairs that ``y`` observes; with ``ties``, tau-x."""
        X = self._as_cases(X)
        if not self.ties:
            return super().score(X, y, sample_weight)
        check_pairing("X", X, y=y, sample_weight=sample_weight)
        return tau_x(y, self.predict(X), labels=self.labels_, sample_weight=sample_weight)

    @_for_any_positions
    def predict_first(
        self, X: TableLike, *, observed: Observed = None, groups: ColumnLike | None = None
    ) -> Floats:
        """For each row, each label's chance of being best; 0 if it is not available."""
        queries = self._queries(X, observed, groups)
        return self._model.predict_first(queries, to_threads(self.n_jobs))

    @_for_any_positions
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

    @_for_any_positions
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

    @_for_any_positions
    def simulate(
        self,
        X: TableLike,
        changes: str | Iterable[str] = (),
        *,
        elasticity: str | None = None,
        sample_weight: ColumnLike | None = None,
        observed: Observed = None,
        groups: ColumnLike | None = None,
        title: str = "Shares",
    ) -> Simulation:
        """Each label's mean chance of being first over the rows, and what changes do to it.

        Parameters
        ----------
        changes : str or list of str
            Such as ``"train:cost+20%"``, ``"train:cost-5"``, ``"train:cost=30"`` or
            ``"train:withdraw"``. They are made together.
        elasticity : str, optional
            The varying feature whose elasticities are wanted.
        sample_weight : array of shape (cases,), optional
            By default, the column of weights or counts that `read_table` read, if ``X`` has it.
        observed, groups
            See `predict`.
        """
        self._check_fitted()
        layout, frame = layout_of(self._model), to_frame(X)
        named = {layout.get("weight_column"), layout.get("layout", {}).get("count_column")}
        if sample_weight is None and is_frame(frame) and named & set(column_names(frame)):
            sample_weight = _native.read_weights(typed_columns(frame), len(frame), self._model)
        else:
            check_pairing("X", X := self._as_cases(X), sample_weight=sample_weight)
        weights = None if sample_weight is None else to_weights(sample_weight)
        request = [changes] if isinstance(changes, str) else list(changes), elasticity
        queries, threads = self._queries(X, observed, groups), to_threads(self.n_jobs)
        found = _native.simulate(self._model, queries, request, weights, title, threads)
        return to_simulation(*found, self.labels_)

    def willingness_to_pay(self, price: str, *, title: str = "Willingness to pay") -> Willingness:
        """What each feature is worth in the units of ``price``. It needs `logit` or `mixed`."""
        self._check_fitted()
        return to_willingness(*_native.willingness_to_pay(self._model, price, title))

    def with_option(self, label: Hashable, *, like: Hashable) -> Self:
        """A copy that also ranks a new label, with the constant of the one that it is ``like``."""
        self._check_fitted()
        model = self._model.with_option(str(label), str(like))
        return copy(self)._adopt(model, to_labels([*self.labels_.tolist(), label]))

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

    @_for_any_positions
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

    def predict_scores(
        self, X: TableLike, *, observed: Observed = None, groups: ColumnLike | None = None
    ) -> Floats:
        """For each row, the score to expect of each label. The model must have learned scores."""
        return self.decide(X, observed=observed, groups=groups).scores[:, : len(self.labels_)]

    def decide(
        self,
        X: TableLike,
        *,
        cost_weight: float | None = None,
        budget: float | None = None,
        portfolio: int | None = None,
        schedule: bool = False,
        observed: Observed = None,
        groups: ColumnLike | None = None,
        only: Iterable[Hashable] | None = None,
        ids: Iterable[Hashable] | None = None,
        elapsed: float | ColumnLike | None = None,
        explore: bool = False,
    ) -> Advice:
        """Decide by the outcomes that the model expects. It must have learned scores.

        Parameters
        ----------
        X : table, or dict
            A dict is one case. Its chat ``messages`` may stand for the model's text. A case may
            have its own ``only``, ``budget``, ``cost_weight`` or ``elapsed``.
        cost_weight : float, optional
            Orders by expected score, made worse by this many times the expected cost.
        budget : float, optional
            The same, with the weight that keeps the mean cost of first picks within this.
        portfolio : int, optional
            Chooses so many labels to run side by side.
        schedule : bool, default=False
            For run times with a cutoff: shares it among labels that run one after another.
        observed : table of shape (rows, labels), list of dicts, or Targets, optional
            The scores so far, NaN where untried. The label most worth trying next then leads.
            After `read_table`, it may also be a long frame like the training table.
        groups : array of shape (rows,), optional
            See `predict`.
        only : list of labels, optional
            The labels that may be used.
        ids : list, optional
            A name for each case, by which a budget mixes picks. Give them if equal cases come in
            separate calls, since those otherwise all get the same pick.
        elapsed : float or array of shape (rows,), optional
            The seconds of the cutoff that are gone, beside those of the runs in ``observed``,
            where ``">10"`` is one that was stopped after 10.
        explore : bool, default=False
            Draws the first pick by Thompson sampling, and gives its propensity.
        """
        request = {"cost_weight": cost_weight, "budget": budget, "only": only, "explore": explore}
        request |= {"portfolio": portfolio, "schedule": schedule}
        router = Router(self._with_observed_labels(observed), request, is_lasting=False)
        return router._decide(X, ids, observed, groups, elapsed)

    def router(
        self,
        *,
        cost_weight: float | None = None,
        budget: float | None = None,
        only: Iterable[Hashable] | None = None,
        explore: bool = False,
    ) -> Router:
        """The same for a stream of requests, whose budget holds even if the traffic shifts."""
        self._check_fitted()
        request = {"cost_weight": cost_weight, "budget": budget, "only": only, "explore": explore}
        return Router(copy(self), request, is_lasting=True)

    def with_costs(self, costs: Any) -> Self:
        """A copy in which each label has this fixed cost: a list, a dict or a Series."""
        self._check_fitted()
        if (values := read_costs(costs, self.labels_)).ndim != 1:
            raise ValueError("with_costs takes one cost for each label")
        return copy(self)._adopt(self._model.with_costs(values.tolist()), self.labels_)

    @property
    def n_rows_(self) -> int:
        self._check_fitted()
        return self._model.n_rows

    @property
    def presolver_(self) -> tuple[Any, float] | None:
        self._check_fitted()
        run = self._model.presolver
        return run and (self.labels_.tolist()[run[0]], run[1])

    @_for_any_positions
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

    @_for_any_positions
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

    def _adopt(self, model: _native.Model, labels: Array) -> Self:
        self._model, self._columns = model, list(map(Column._make, model.columns))
        # Names such as x0 and x1 are made up for an array, unless a file or a frame gave them.
        are_given = not model.metadata.keys().isdisjoint((TABLE_KEY, _NAMES_KEY))
        names = None if model.sparse_width else feature_names(self._columns, are_given)
        self._set_fitted(labels, model.sparse_width or len(self._columns), names)
        return self

    def _with_positions(self, X: Any) -> Self:
        """Itself, unless its labels are only positions, and these cases have others."""
        if not hasattr(self, "_model") or not self._model.is_unlabeled:
            return self
        labels = self.labels_.tolist()
        if isinstance(X, Cases):
            known = set(map(str, labels))
            new = [it for it in X.labels.tolist() if str(it) not in known]
        elif is_frame(frame := to_frame(X)):
            found = _native.with_positions_in(typed_columns(frame), len(frame), self._model)
            new = found.labels[len(labels) :]
        else:
            return self
        model = self._model.with_positions(list(map(str, new)))
        return copy(self)._adopt(model, to_labels(labels + new)) if new else self

    def _with_observed_labels(self, observed: Observed) -> Self:
        """Itself, unless a long frame of results has combinations of parts that it has not met."""
        self._check_fitted()
        if not (is_frame(frame := to_frame(observed)) and self._model.label_columns):
            return self
        model = _native.with_observed_labels(typed_columns(frame), len(frame), self._model)
        if len(model.labels) == len(self.labels_):
            return self
        return copy(self)._adopt(model, to_labels(model.labels))

    def _queries(
        self, X: TableLike, observed: Observed = None, groups: ColumnLike | None = None
    ) -> Features:
        self._check_fitted()
        if observed is None and groups is not None:
            raise ValueError("groups joins the rows to observed, and needs it")
        owner, model = type(self).__name__, self._model
        if isinstance(X, Mapping) and observed is None and not model.has_offers:
            schema = Schema(owner, self._columns, self._has_names, model)
            return record_features(with_chat(X, self._columns), schema)
        values = plain_numbers(X, len(self._columns), getattr(self, "feature_names_in_", None))
        if values is not None and model.takes_numbers and observed is None:
            return Features([], values)
        refuse_sparse_distances(self, X)
        schema = Schema(owner, self._columns, self._has_names, model, model.sparse_width)
        X, varying = self._as_cases(X), list(map(Column._make, self._model.varying_columns))
        queries = query_input(X, schema, self.labels_, varying)
        if observed is None:
            return queries
        return queries._replace(known=join(schema, self.labels_, X, observed, groups))

    def _long_id(self, frame: TableLike) -> list[Any] | None:
        """The columns of the id, if the frame is long as the training table was."""
        conventions, names = layout_of(self._model), column_names(frame)
        if not conventions.get("label_column"):
            return None
        keys = listed_columns(conventions["id"], names) if conventions["id"] else []
        return (
            None if None in [*keys, *listed_columns(conventions["label_column"], names)] else keys
        )

    def _as_cases(self, X: TableLike) -> TableLike:
        """Reads a frame as the training table was read, if that had offers, or both are long."""
        self._check_fitted()
        records = [X] if isinstance(X, Mapping) else X
        if isinstance(records, list) and records and isinstance(records[0], Mapping):
            X = pd.DataFrame([with_chat(record, self._columns) for record in records])
        if not (
            is_frame(X := to_frame(X))
            and ("offers" in layout_of(self._model) or self._long_id(X) is not None)
        ):
            return X
        read = _native.read_cases(typed_columns(X), len(X), self._model)
        warn_of(read["notices"])
        return from_native(read, self.labels_)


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
