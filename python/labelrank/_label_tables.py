"""Numbers that are given for each label, put in the order of the labels."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._features import to_numbers
from ._frames import check_distinct, column_names, is_frame, to_frame, to_matrix
from ._labels import check_positions, listed, match_labels, names_of, to_labels
from ._strings import ORDERS_HINT
from ._typing import Array, Floats, TableLike


def arranged(what: str, table: TableLike, labels: Iterable[Hashable] | None) -> tuple[Array, Array]:
    """A table's cells and labels, with a frame's columns put in the order of ``labels``."""
    table = to_frame(table)
    array = to_matrix(what, table)
    if array.dtype.kind == "b" and what == "ranks":
        raise TypeError(f"{what} must be numbers, not booleans")
    own = to_labels(column_names(table)) if is_frame(table) else np.arange(array.shape[1])
    known = own if labels is None else to_labels(labels)
    order = slice(None) if labels is None else match_labels(own, known)
    if is_frame(table):
        check_positions(own, known)
    return array[:, order], known


def read_wide(
    what: str, table: TableLike, labels: Iterable[Hashable] | None
) -> tuple[Floats, Array]:
    """As `arranged`, for cells that must be numbers."""
    cells, known = arranged(what, table, labels)
    try:
        return to_numbers(cells, names_of(known)), known
    except ValueError as error:
        hint = f"; {ORDERS_HINT}" if what in ("ranks", "scores") else ""
        raise ValueError(f"{error}{hint}") from None


def read_some(what: str, table: TableLike, labels: Array) -> Floats:
    """As `read_wide`, but a frame may leave labels out, which are NaN."""
    if not is_frame(table := to_frame(table)):
        return read_wide(what, table, labels)[0]
    values = np.full((len(table), len(labels)), np.nan)
    if table.shape[1]:
        given, own = read_wide(what, table, None)
        values[:, find_labels(what, own.tolist(), labels)] = given
    return values


def read_costs(costs: Any, labels: Array) -> Floats:
    """A vector of fixed costs, or a matrix with a row for each case."""
    if isinstance(costs, Mapping | pd.Series):
        by_name = {str(label): cost for label, cost in costs.items()}
        if missing := [name for name in names_of(labels) if name not in by_name]:
            raise ValueError(f"costs has nothing for the labels {listed(missing)}")
        costs = [by_name[name] for name in names_of(labels)]
    if not is_frame(costs := to_frame(costs)) and np.ndim(costs) == 1:
        return read_wide("costs", [list(costs)], labels)[0][0]
    return read_wide("costs", costs, labels)[0]


def read_label_features(table: TableLike, labels: Array) -> pd.DataFrame:
    """A frame with a row for each label. Rows of other labels are passed over."""
    if not isinstance(table := to_frame(table), pd.DataFrame):
        frame = pd.DataFrame(table.to_dict(as_series=False) if is_frame(table) else table)
        if len(frame) != len(labels):
            raise ValueError(f"there are {len(labels)} labels but {len(frame)} rows of features")
        return frame.set_axis(pd.Index(labels))
    check_distinct("rows of label features", table.index.astype(str))
    rows = table.index.astype(str).get_indexer(pd.Index(names_of(labels)))
    if (rows < 0).any():
        raise ValueError(f"the index of the label features lacks {listed(labels[rows < 0])}")
    return table.iloc[rows]


def find_labels(what: str, given: Iterable[Hashable], labels: Array) -> list[int]:
    """The index of each given label, by its text."""
    indices = {name: index for index, name in enumerate(names_of(labels))}
    for label in (given := list(given)):
        if str(label) not in indices:
            raise ValueError(f"{what} has the unknown label {label!r} (known: {listed(labels)})")
    return [indices[str(label)] for label in given]
