"""Other layouts of preferences, as tables with one column for each label."""

import warnings
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from . import _native
from ._cells import convert
from ._frames import check_size, column_at, column_names, is_frame, place, to_array
from ._ids import ids_of
from ._labels import finder, found_labels, listed, to_labels
from ._typing import Array, ColumnLike, Floats, TableLike


def ranks_of_orders(orders: TableLike, labels: Iterable[Hashable] | None) -> tuple[Floats, Array]:
    check_size(orders)
    rows = to_array("orders", orders) if is_frame(orders) else orders
    placed = [list(_places(order, row)) for row, order in enumerate(rows)]
    found = (label for order in placed for label, _ in order)
    known = found_labels(found) if labels is None else to_labels(labels)
    _native.check_size(len(placed), n_labels=len(known))
    find, ranks = finder(known), np.full((len(placed), len(known)), np.nan)
    for row, order in enumerate(placed):
        for label, rank in order:
            cell = row, find(label, row)
            if not np.isnan(ranks[cell]):
                raise ValueError(f"{place(row)}: the label {label!r} is in the order twice")
            ranks[cell] = rank
    return ranks, known


def _places(order: Any, row: int) -> Iterable[tuple[Hashable, int]]:
    if isinstance(order, str | set | frozenset) or not isinstance(order, Iterable):
        raise TypeError(f"{place(row)}: an order is a list of labels, best first, not {order!r}")
    for rank, entry in enumerate(order, start=1):
        tied = entry if isinstance(entry, list | tuple | set | frozenset) else [entry]
        # A numeric column turns to floats when it has a gap, and 2.0 is still the label 2.
        for label in (label for label in tied if not pd.isna(label)):
            yield int(label) if isinstance(label, float) and label.is_integer() else label, rank


def widen(
    frame: TableLike,
    names: tuple[Hashable, Hashable, Hashable],
    ids: ColumnLike | None,
    labels: Iterable[Hashable] | None,
) -> tuple[Floats, Array, pd.Index | None]:
    """Spread a long frame, given the names of its columns of ids, labels and values."""
    cases, options, cells = (_column(frame, name) for name in names)
    for name, keys in zip(names, (cases, options), strict=False):
        for row in np.flatnonzero(pd.isna(keys))[:1]:
            raise ValueError(f"{place(int(row), name)}: the cell is empty")
    _, values = convert(cells, str(names[2]), "number")

    known = found_labels(pd.unique(options).tolist()) if labels is None else to_labels(labels)
    columns = pd.Index(known).get_indexer(pd.Index(options))
    for row in np.flatnonzero(columns < 0)[:1]:
        finder(known)(options[row], int(row))
    rows, distinct = pd.factorize(cases)
    _native.check_size(len(distinct), n_labels=len(known))
    observed = ~np.isnan(values)
    shape, at = (len(distinct) + 1, len(known)), (rows[observed], columns[observed])
    sums, counts = np.zeros(shape), np.zeros(shape)
    np.add.at(sums, at, values[observed])
    np.add.at(counts, at, 1)
    if n_repeated := np.count_nonzero(counts > 1):
        warnings.warn(f"averaged the repeated measurements of {n_repeated} cells", stacklevel=3)
    # The spare last row is all NaN, and is the one that an unknown id (-1) gets.
    means = sums / np.where(counts > 0, counts, np.nan)
    if ids is None:
        return means[:-1], known, pd.Index(distinct, name=names[0])
    keys = to_array("ids", ids)
    _native.check_size(len(keys), n_labels=len(known))
    wanted = pd.Index(distinct).get_indexer(pd.Index(keys))
    if len(wanted) and (wanted < 0).all():
        raise ValueError(f'none of ids is in the column "{names[0]}"; are they of the same type?')
    return means[wanted], known, ids_of(ids)


def _column(frame: TableLike, name: Hashable) -> Array:
    if not is_frame(frame):
        raise TypeError(f"expected a pandas or Polars frame, not {type(frame).__name__}")
    names = column_names(frame)
    if name not in names:
        raise ValueError(f"there is no column {name!r} (columns: {listed(names)})")
    return to_array("frame", column_at(frame, names.index(name)))
