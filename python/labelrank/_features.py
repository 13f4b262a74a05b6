"""``X`` as the library takes it. An array of float64 in C order is passed on untouched."""

import warnings
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from . import _native
from ._cells import Column, convert
from ._frames import (
    check_size,
    column_at,
    column_names,
    has_only_numbers,
    is_categorical,
    is_frame,
    to_array,
    to_frame,
)
from ._labels import listed
from ._typing import Array, Floats, TableLike


class Features(NamedTuple):
    columns: list[Column]
    values: Floats


def training_features(X: TableLike) -> Features:
    """Read a frame's columns by their types. An array has no categories."""
    if not is_frame(X := to_frame(X)):
        array = to_matrix("X", X)
        kind = "date" if array.dtype.kind == "M" else "number"
        columns = [Column(name, kind, []) for name in _positional_names(array.shape[1])]
        return _from_array(array, columns)
    check_size(X, has_features=True)
    names = _names(X) or _positional_names(X.shape[1])
    if has_only_numbers(X):
        return _from_array(to_array("X", X), _numbers(names))
    kinds = ["category" if is_categorical(dtype) else None for dtype in X.dtypes]
    return _from_frame(X, range(len(names)), names, kinds)


def query_features(X: TableLike, columns: list[Column], has_names: bool, owner: str) -> Features:
    """Read the columns of a fitted model: by name where both have names, else by position."""
    features = _read_queries(to_frame(X), columns, has_names, owner)
    for given, known in zip(features.columns, columns, strict=True):
        if given.levels and (unseen := set(given.levels).difference(known.levels)):
            cause = f"has categories that {owner} does not know: {listed(sorted(unseen))}"
            warnings.warn(f'column "{known.name}" {cause}', stacklevel=4)
    return features


def _read_queries(X: TableLike, columns: list[Column], has_names: bool, owner: str) -> Features:
    if not is_frame(X):
        array = to_matrix("X", X)
        _check_width(array.shape[1], len(columns), owner)
        return _from_array(array, columns)
    needed = [column.name for column in columns]
    _native.check_size(len(X), n_features=len(needed))
    places = _find(needed, _names(X), X.shape[1], has_names, owner)
    if places == list(range(X.shape[1])) and has_only_numbers(X):
        return _from_array(to_array("X", X), columns)
    return _from_frame(X, places, needed, [column.kind for column in columns])


def is_named(X: TableLike) -> bool:
    return is_frame(X) and _names(X) is not None


def feature_names(columns: Sequence[Column], has_names: bool) -> Array | None:
    """The value of ``feature_names_in_``, or None if the names were made up by position."""
    names = [column.name for column in columns]
    if names == _positional_names(len(names)) and not has_names:
        return None
    return np.array(names, dtype=object)


def to_matrix(what: str, table: TableLike) -> Array:
    check_size(table, has_features=what == "X")
    array = to_array(what, table)
    if array.ndim != 2:
        raise ValueError(
            f"{what} must have two dimensions, but its shape is {array.shape}. Reshape your data "
            "with reshape(-1, 1) if it is one column, or with reshape(1, -1) if it is one row"
        )
    return array


def to_numbers(array: Array, names: Iterable[str]) -> Floats:
    """A matrix as float64 in C order. An error names the cell that is not a number."""
    return _from_array(array, _numbers(names)).values


def _positional_names(count: int) -> list[str]:
    return [f"x{index}" for index in range(count)]


def _numbers(names: Iterable[str]) -> list[Column]:
    return [Column(name, "number", []) for name in names]


def _names(frame: TableLike) -> list[str] | None:
    """As in scikit-learn, a frame whose columns are only numbered has no names."""
    names = column_names(frame)
    return list(map(str, names)) if any(isinstance(name, str) for name in names) else None


def _find(
    needed: list[str], given: list[str] | None, width: int, has_names: bool, owner: str
) -> list[int]:
    places = {name: index for index, name in enumerate(given or ())}
    missing = [name for name in needed if name not in places]
    if not missing:
        return [places[name] for name in needed]
    if given and has_names:
        raise ValueError(f'{owner} needs the feature "{missing[0]}", which X does not have')
    _check_width(width, len(needed), owner)
    return list(range(width))


def _check_width(found: int, expected: int, owner: str) -> None:
    if found != expected:
        raise ValueError(
            f"X has {found} features, but {owner} is expecting {expected} features as input"
        )


def _from_array(array: Array, columns: list[Column]) -> Features:
    if array.dtype.kind in "fiub" and all(column.kind != "category" for column in columns):
        return Features(columns, np.ascontiguousarray(array, dtype=np.float64))
    read = (convert(array[:, at], name, kind) for at, (name, kind, _) in enumerate(columns))
    return _assemble(read, array.shape)


def _from_frame(
    frame: TableLike, places: Iterable[int], names: list[str], kinds: Sequence[str | None]
) -> Features:
    cells = (to_array("X", column_at(frame, index)) for index in places)
    return _assemble(map(convert, cells, names, kinds), (len(frame), len(names)))


def _assemble(read: Iterable[tuple[Column, Floats]], shape: tuple[int, ...]) -> Features:
    features = Features([], np.empty(shape))
    for index, (column, values) in enumerate(read):
        features.columns.append(column)
        features.values[:, index] = values
    return features
