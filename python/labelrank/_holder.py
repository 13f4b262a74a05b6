"""Holding the library's model, and reading new cases as it needs them."""

from collections.abc import Callable, Mapping
from copy import copy
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import pandas as pd

from . import _native
from ._base import BaseRanker
from ._cases import Cases, from_native, query_input
from ._cells import Column
from ._features import (
    Features,
    Schema,
    feature_names,
    plain_numbers,
    typed_columns,
)
from ._frames import column_names, is_frame, listed_columns, to_frame
from ._known import TABLE_KEY, Observed, join, layout_of
from ._labels import to_labels
from ._notices import warn_of
from ._records import record_features, with_chat
from ._sparse import refuse_sparse_distances
from ._typing import Array, ColumnLike, TableLike

NAMES_KEY = "feature_names"
_Rest = ParamSpec("_Rest")
_Answer = TypeVar("_Answer")


def for_any_positions(
    method: Callable[Concatenate[Any, TableLike, _Rest], _Answer],
) -> Callable[Concatenate[Any, TableLike, _Rest], _Answer]:
    """Lets an unlabeled model answer for more options than it was fitted with."""

    @wraps(method)
    def answer(self: Any, X: TableLike, *rest: _Rest.args, **named: _Rest.kwargs) -> _Answer:
        return method(
            self._with_positions(X)._with_positions(named.get("observed")), X, *rest, **named
        )

    return answer


class ModelHolder(BaseRanker):
    """What all parts of `Ranker` stand on."""

    n_jobs: int | None

    def _adopt(self, model: _native.Model, labels: Array) -> Self:
        self._model, self._columns = model, list(map(Column._make, model.columns))
        # Names such as x0 and x1 are made up for an array, unless a file or a frame gave them.
        are_given = not model.metadata.keys().isdisjoint((TABLE_KEY, NAMES_KEY))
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
