"""``X`` as the library takes it. An array of float64 in C order is passed on untouched."""

import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from . import _native
from ._cells import Column
from ._columns import TypedColumn, named_column, typed_column
from ._frames import (
    check_size,
    column_at,
    column_names,
    has_only_numbers,
    is_categorical,
    is_frame,
    to_array,
    to_frame,
    to_matrix,
)
from ._notices import warn_of
from ._params import to_list
from ._sparse import MAX_DENSE_WIDTH, Sparse, to_sparse
from ._typing import Array, Floats, TableLike
from ._vectors import spread, vectors_among

SMILES = "labelrank_smiles"
"""The key in a frame's ``attrs`` under which `read_table` lists its columns of molecules."""
_CODED = ("category", "text", "molecule")
_FEW_ROWS = 256


class Offers(NamedTuple):
    """The available (case, label) pairs, and their features."""

    n_labels: int
    cases: Array
    labels: Array
    columns: list[Column]
    values: Floats
    is_unlabeled: bool


class Features(NamedTuple):
    columns: list[Column]
    """For a model's query it may be left empty, if they are the model's own."""
    values: Floats
    offers: Offers | None = None
    sparse: Sparse | None = None
    known: _native.Known | None = None


class Schema(NamedTuple):
    """What a fitted estimator expects of queries."""

    owner: str
    """The estimator, as errors call it."""
    columns: list[Column]
    has_names: bool
    """Whether the names of the columns are the user's, and not made up by position."""
    model: _native.Model | None = None
    """The model, whose training file may have had conventions such as codes for missing cells."""
    sparse_width: int | None = None


def training_features(
    X: TableLike, named: Mapping[str, str] | None = None, is_exact: bool = False
) -> Features:
    """Read a frame's columns by their types, unless their kinds are ``named``.

    An array has no categories.
    With ``is_exact``, a distance needs every column of a sparse matrix as a feature of its own.
    """
    if issparse(X):
        if X.shape[-1] > MAX_DENSE_WIDTH and not is_exact:
            return Features([], np.empty((X.shape[0], 0)), sparse=to_sparse(X))
        check_size(X, has_features=True)
        X = X.toarray()
    X = spread(to_frame(X))
    noted = dict.fromkeys(getattr(X, "attrs", {}).get(SMILES, ()), "molecule")
    named = named or {}
    for name in sorted(set(named).difference((_names(X) or ()) if is_frame(X) else ()))[:1]:
        option = "text" if named[name] == "text" else "smiles"
        raise ValueError(f"{option} names the column {name!r}, which X does not have")
    if not is_frame(X):
        array = to_matrix("X", X)
        kind = "date" if array.dtype.kind == "M" else "number"
        return _of_one_kind(array, _positional_names(array.shape[1]), kind)
    check_size(X, has_features=True)
    names = _names(X) or _numbered_names(X)
    if has_only_numbers(X) and not named:
        return _of_one_kind(to_array("X", X), names, "number")
    kinds = ["category" if is_categorical(dtype) else None for dtype in X.dtypes]
    kinds = [{**noted, **named}.get(name, kind) for name, kind in zip(names, kinds, strict=True)]
    columns = map(_column, names, _cells(X, range(len(names))), kinds)
    found = _features(
        *_native.training_features(columns, len(X), list(zip(names, kinds, strict=True)))
    )
    warn_of(
        f'column "{column.name}" is text that differs in nearly every row, and is read as '
        "categories; text= learns from its words"
        for column in found.columns
        if column.kind == "category" and _is_prose(column.levels, len(X))
    )
    return found


def named_kinds(*estimators: Any) -> dict[str, str]:
    """The kind of each column that any of them names in ``text`` or ``smiles``."""
    options = ("text", "text"), ("smiles", "molecule")
    return {
        name: kind
        for option, kind in options
        for estimator in estimators
        for name in to_list(getattr(estimator, option))
    }


def _is_prose(levels: Sequence[str], n_rows: int) -> bool:
    return sum(level.count(" ") > 2 for level in levels) > max(20, n_rows / 2)


def query_features(X: TableLike, schema: Schema) -> Features:
    """Read the columns of a fitted model: by name where both have names, else by position."""
    columns = schema.columns
    if schema.sparse_width is not None:
        X = X if issparse(X) else to_matrix("X", X)
        _check_width(X.shape[-1], schema)
        return Features([], np.empty((X.shape[0], 0)), sparse=to_sparse(X))
    if issparse(X):
        _check_width(X.shape[-1], schema)
        X = X.toarray()
    if is_frame(X := to_frame(X)):
        X = spread(X, vectors_among(column.name for column in columns))
        _native.check_size(len(X), n_features=len(columns))
        numbered = _names(X) is None and {it.name for it in columns} == set(_numbered_names(X))
        places = _find(schema, _numbered_names(X) if numbered else _names(X), X.shape[1])
        if places != list(range(X.shape[1])) or not has_only_numbers(X):
            return _read_queries(_cells(X, places), len(X), schema)
    array = to_matrix("X", X)
    _check_width(array.shape[1], schema)
    if _are_numbers(array, columns) and not (schema.model and schema.model.changes_numbers):
        return Features(columns, np.ascontiguousarray(array, dtype=np.float64))
    return _read_queries(array.T, len(array), schema)


def plain_numbers(X: TableLike, width: int, names: Array | None) -> Floats | None:
    """The cells of a few rows that are just a model's columns as floats, which is quick to tell."""
    if (
        type(X) not in (np.ndarray, pd.DataFrame)
        or X.shape[1:] != (width,)
        or not 0 < len(X) <= _FEW_ROWS
    ):
        return None
    if isinstance(X, pd.DataFrame):
        if names is None or X.columns.tolist() != names.tolist():
            return None
        X = X.to_numpy()
    return np.ascontiguousarray(X, dtype=np.float64) if X.dtype.kind == "f" and width else None


def typed_columns(frame: TableLike) -> Iterable[TypedColumn]:
    """Every column of a frame, for a reader that finds their roles itself."""
    names = list(map(str, column_names(frame)))
    kinds = ["category" if is_categorical(dtype) else None for dtype in frame.dtypes]
    return map(_column, names, _cells(frame, range(len(names))), kinds)


def to_numbers(array: Array, names: Iterable[str]) -> Floats:
    """A matrix as float64 in C order. An error names the cell that is not a number."""
    return _of_one_kind(array, names, "number").values


def is_named(X: TableLike) -> bool:
    return is_frame(X) and _names(X) is not None


def feature_names(columns: Sequence[Column], has_names: bool) -> Array | None:
    """The value of ``feature_names_in_``, or None if the names were made up by position."""
    names = [column.name for column in columns]
    if not has_names and all(re.fullmatch(r"x\d+", name) for name in names):
        return None
    return np.array(names, dtype=object)


def _of_one_kind(array: Array, names: Iterable[str], kind: str) -> Features:
    if array.dtype.kind in "fiub":
        columns = [Column(name, kind, []) for name in names]
        return Features(columns, np.ascontiguousarray(array, dtype=np.float64))
    wanted = [(name, kind) for name in names]
    typed = (typed_column(name, cells) for (name, _), cells in zip(wanted, array.T, strict=True))
    return _features(*_native.training_features(typed, len(array), wanted))


def _read_queries(cells: Iterable[Array], n_rows: int, schema: Schema) -> Features:
    pairs = list(zip(schema.columns, cells, strict=True))
    # As in an array of numbers, a boolean may be any number, such as an imputed mean.
    asked = [
        column._replace(kind="number") if _are_numbers(given, [column]) else column
        for column, given in pairs
    ]
    typed = (_column(column.name, given, column.kind) for column, given in pairs)
    found, values, *_ = _features(*_native.query_features(typed, n_rows, asked, schema.model))
    both = zip(schema.columns, found, strict=True)
    return Features([known._replace(levels=new.levels) for known, new in both], values)


def _are_numbers(cells: Array, columns: list[Column]) -> bool:
    return cells.dtype.kind in "fiub" and all(column.kind not in _CODED for column in columns)


def _cells(frame: TableLike, places: Iterable[int]) -> Iterable[Array]:
    return (to_array("X", column_at(frame, index)) for index in places)


def _column(name: str, cells: Array, kind: str | None) -> TypedColumn:
    # Durations go to the reader as seconds, which it could not tell from days.
    if cells.dtype.kind == "m" and kind in ("date", "boolean"):
        raise ValueError(f'column "{name}": a duration is not a {kind}')
    return named_column(name, cells) if kind in _CODED else typed_column(name, cells)


def _features(
    columns: list[tuple[str, str, list[str]]], values: Floats, notices: list[str]
) -> Features:
    warn_of(notices)
    return Features(list(map(Column._make, columns)), values)


def _positional_names(count: int) -> list[str]:
    return [f"x{index}" for index in range(count)]


def _numbered_names(frame: TableLike) -> list[str]:
    """Columns that are only numbered keep their numbers, so that their order does not matter."""
    numbers = column_names(frame)
    if all(isinstance(number, Integral) and int(number) >= 0 for number in numbers):
        return [f"x{number}" for number in numbers]
    return _positional_names(len(numbers))


def _names(frame: TableLike) -> list[str] | None:
    """As in scikit-learn, a frame whose columns are only numbered has no names."""
    names = column_names(frame)
    return list(map(str, names)) if any(isinstance(name, str) for name in names) else None


def _find(schema: Schema, given: list[str] | None, width: int) -> list[int]:
    places = {name: index for index, name in enumerate(given or ())}
    missing = [column.name for column in schema.columns if column.name not in places]
    if not missing:
        return [places[column.name] for column in schema.columns]
    if given and schema.has_names:
        raise ValueError(f'{schema.owner} needs the feature "{missing[0]}", which X does not have')
    _check_width(width, schema)
    return list(range(width))


def _check_width(found: int, schema: Schema) -> None:
    if found != (expected := schema.sparse_width or len(schema.columns)):
        raise ValueError(
            f"X has {found} features, but {schema.owner} is expecting {expected} features as input"
        )
