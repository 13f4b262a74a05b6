"""Joining results so far to the cases that they belong to."""

import json
from typing import Any, TypeAlias

import pandas as pd

from . import _native
from ._advice import to_results
from ._cases import Cases, own_features, query_input
from ._cells import Column
from ._dataset import to_dataset
from ._features import Schema, typed_columns
from ._frames import column_at, column_names, is_frame, listed_columns, to_array, to_frame
from ._ids import check_pairing, ids_of
from ._notices import warn_of
from ._table import Table
from ._targets import Targets, to_targets
from ._typing import Array, ColumnLike, TableLike, TargetsLike

Observed: TypeAlias = "TableLike | Targets | Table | tuple[Any, ...] | None"
TABLE_KEY = "table"


def layout_of(model: _native.Model) -> dict[str, Any]:
    """How the training table was laid out, if it was read as a file is."""
    noted = model.metadata.get(TABLE_KEY, "")
    return json.loads(noted) if noted.startswith('{"id":') else {}


def join(
    schema: Schema, labels: Array, X: TableLike, observed: Observed, groups: ColumnLike | None
) -> _native.Known:
    """``schema`` is that of a fitted estimator with these ``labels``."""
    model = schema.model
    assert model is not None
    layout = layout_of(model)
    if isinstance(observed, Table):
        groups = observed.groups if groups is None and X is observed.X else groups
        observed = (observed.X, observed.y, observed.groups)
    if isinstance(observed, tuple) and len(observed) in (2, 3) and _is_table(observed[0]):
        known, notices = _join_rows(schema, labels, X, groups, *observed)
        warn_of(notices)
        return known
    if is_frame(frame := to_frame(observed)) and _is_like_training(frame, layout, model):
        ids, units_of_X = _names(X, layout.get("id")), _units(X, groups, layout)
        known, notices = _native.Known.read(
            typed_columns(frame), len(frame), model, ids, units_of_X, len(X)
        )
        warn_of(notices)
        return known
    if not model.learned_scores:
        raise ValueError(
            "observed must be (X, y, groups) of the earlier results or, after read_table, a frame "
            "like the training table"
        )
    check_pairing("X", X, observed=frame)
    return _native.Known.of_scores(*to_results(frame, labels), model)


def _join_rows(
    schema: Schema,
    labels: Array,
    X: TableLike,
    groups: ColumnLike | None,
    cases: TableLike,
    y: TargetsLike,
    own_groups: ColumnLike | None = None,
) -> tuple[_native.Known, list[str]]:
    model = schema.model
    assert model is not None
    layout, varying = layout_of(model), list(map(Column._make, model.varying_columns))
    own_units, units = _units(cases, own_groups, layout), _units(X, groups, layout)
    has_ids = model.learned_scores and layout.get("id") not in (None, layout.get("group"))
    own_ids, ids = (_names(it, layout["id"]) if has_ids else None for it in (cases, X))
    if None in (own_units, units) and None in (own_ids, ids):
        raise ValueError("observed is joined by unit: give groups, or frames indexed by unit")
    features = query_input(cases, schema, labels, varying)
    data = to_dataset(features, to_targets(y, labels), ids=own_ids)
    units = None if own_units is None else units
    return _native.Known.of_rows(data, own_units or own_ids or [], model, ids, units, len(X))


def _is_table(cases: Any) -> bool:
    return isinstance(cases, Cases) or is_frame(cases) or getattr(cases, "ndim", 0) == 2


def _is_like_training(frame: TableLike, layout: dict[str, Any], model: _native.Model) -> bool:
    if not model.learned_scores:
        return "layout" in layout or "group" in layout
    scores, names = layout.get("scores", {}), column_names(frame)
    is_long = scores.get("label") is not None and scores["names"][0] in names
    has_id = bool(layout.get("id")) and None not in listed_columns(layout["id"], names)
    return is_long or has_id or (model.knows_units and layout.get("group") in names)


def _spelled(names: Any) -> list[str]:
    return [",".join(map(str, it)) if isinstance(it, tuple) else str(it) for it in names]


def _names(X: TableLike, columns: str | None) -> list[str] | None:
    """The cells of these columns, or else the index."""
    frame = to_frame(own_features(X))
    names = column_names(frame) if is_frame(frame) else []
    found = listed_columns(columns, names) if columns else [None]
    if None in found:
        return None if (ids := ids_of(X)) is None else _spelled(ids)
    cells = [to_array("ids", column_at(frame, names.index(it))).tolist() for it in found]
    return _spelled(zip(*cells, strict=True))


def _units(X: TableLike, groups: ColumnLike | None, layout: dict[str, Any]) -> list[str] | None:
    if groups is None and isinstance(X, Cases):
        groups = X.units
    if groups is not None:
        return _spelled(to_array("groups", groups).tolist())
    group, frame = layout.get("group"), to_frame(own_features(X))
    index = frame.index if isinstance(frame, pd.DataFrame) else None
    has_column = is_frame(frame) and group in column_names(frame)
    if group is not None and group != layout.get("id") and not has_column:
        return _spelled(index) if index is not None and index.name == group else None
    # An index that only numbers the rows names no unit.
    if not layout and isinstance(index, pd.RangeIndex) and index.name is None:
        return None
    return _names(X, group or layout.get("id"))
