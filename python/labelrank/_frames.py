"""What the package needs of frames and arrays, without importing Polars or PyArrow."""

import csv
import re
import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Sized
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import issparse

from . import _native
from ._typing import Array, ColumnLike, TableLike


def to_frame(table: TableLike) -> TableLike:
    """An Arrow table, record batch or column as its pandas form, and anything else as it is."""
    arrow = sys.modules.get("pyarrow")
    if arrow is None:
        return table
    kinds = arrow.Table, arrow.RecordBatch, arrow.Array, arrow.ChunkedArray
    return table.to_pandas() if isinstance(table, kinds) else table


def is_frame(table: TableLike) -> bool:
    return hasattr(table, "to_numpy") and hasattr(table, "columns")


def column_names(frame: TableLike) -> list[Any]:
    names = list(frame.columns)
    check_distinct("columns", names)
    return names


def listed_columns(listing: str, names: list[Any]) -> list[Any]:
    """The columns that a text such as ``plate,well`` means, as the command finds them, or None."""

    def fold(name: object) -> str:
        return re.sub("[_-]", " ", str(name).strip().lower())

    known = {fold(name): name for name in names} | {str(name): name for name in names}
    wanted = [listing] if fold(listing) in known else next(csv.reader([listing]))
    return [known.get(name, known.get(fold(name))) for name in wanted]


def check_distinct(what: str, names: Iterable[Hashable]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{count} {what} are named {name!r}")


def column_at(frame: TableLike, index: int) -> ColumnLike:
    return frame.iloc[:, index] if hasattr(frame, "iloc") else frame.to_series(index)


def is_categorical(dtype: object) -> bool:
    return str(dtype).lower().startswith(("categor", "enum", "dictionary"))


def has_only_numbers(frame: TableLike) -> bool:
    return all(re.match(r"(float|u?int)\d", str(dtype).lower()) for dtype in set(frame.dtypes))


def take_rows(table: TableLike, rows: Array | slice) -> TableLike:
    return table.iloc[rows] if hasattr(table, "iloc") else table[rows]


def check_size(table: TableLike, *, has_features: bool = False) -> None:
    """Refuse a table past the limits before it is copied. Its columns are labels by default."""
    shape = getattr(table, "shape", ())
    if isinstance(table, list | tuple) and table:
        first = table[0]
        is_row = isinstance(first, list | tuple)
        shape = len(table), *((len(first),) if is_row else getattr(first, "shape", ()))
    # The shape of a lazy table is not known yet.
    if shape and all(isinstance(length, int) for length in shape):
        width = shape[1] if len(shape) > 1 else 0
        if has_features:
            _native.check_size(shape[0], n_features=width)
        else:
            _native.check_size(shape[0], n_labels=width)


def to_array(what: str, table: TableLike) -> Array:
    """Any array-like as an array, with no copy if it is one. Masked cells become missing."""
    if type(table) is np.ndarray:
        return table
    if issparse(table):
        raise TypeError(f"{what} is a sparse matrix; pass {what}.toarray()")
    if isinstance(table, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(table), np.nan, table.data)
    if hasattr(table := to_frame(table), "to_numpy"):
        return np.asarray(table.to_numpy())
    if hasattr(kind := type(table), "columns") and getattr(table, "ndim", 2) == 2:
        # NumPy would take the cells of a lazy table, and silently lose the names.
        raise TypeError(
            f"{what} must be a pandas, Polars or Arrow table in memory, not {kind.__name__} from "
            f"{kind.__module__.partition('.')[0]}; for a Dask frame, see labelrank.dask"
        )
    if _has_text(table):
        # NumPy would turn numbers and NaN into text, and pad every cell to the longest.
        _check_lengths(what, table)
        return np.asarray(table, dtype=object)
    try:
        array = np.asarray(table)
    except ValueError as error:
        _check_lengths(what, table)
        raise ValueError(f"{what} is not a table: {error}") from error
    if array.ndim == 0:
        raise TypeError(f"{what} must be an array, a list or a frame, not {type(table).__name__}")
    return np.asarray(table, dtype=object) if array.dtype.kind == "U" else array


def to_matrix(what: str, table: TableLike) -> Array:
    check_size(table, has_features=what == "X")
    array = to_array(what, table)
    if array.ndim != 2:
        raise ValueError(
            f"{what} must have two dimensions, but its shape is {array.shape}. Reshape your data "
            "with reshape(-1, 1) if it is one column, or with reshape(1, -1) if it is one row"
        )
    return array


def _has_text(table: TableLike) -> bool:
    if not isinstance(table, list | tuple):
        return False
    rows = (row for row in table if isinstance(row, list | tuple))
    cells = chain(table, chain.from_iterable(rows))
    return any(issubclass(kind, str) for kind in set(map(type, cells)))


def _check_lengths(what: str, rows: TableLike) -> None:
    lengths = [
        len(row) if isinstance(row, Sized) and not isinstance(row, str) else 1 for row in rows
    ]
    for index, length in enumerate(lengths):
        if length != lengths[0]:
            cause = f"{what} has {length} values here, but {lengths[0]} in its first row"
            raise ValueError(f"{place(index)}: {cause}") from None


def place(index: int, column: object = None) -> str:
    """A row in the words of the library's own errors."""
    row = f"row {index + 1} (index {index})"
    return row if column is None else f'{row}, column "{column}"'
