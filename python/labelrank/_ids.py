"""Rows are paired by position. Where they also carry ids, the ids must not say otherwise."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

import pandas as pd

from ._frames import column_at, column_names, is_frame, place, to_array, to_frame
from ._typing import TableLike


def ids_of(rows: Any) -> pd.Index | None:
    """The index of a pandas object, or the ids that `Targets` kept from one."""
    if isinstance(rows, pd.DataFrame | pd.Series):
        return rows.index
    return rows if isinstance(rows, pd.Index) else getattr(rows, "_ids", None)


def check_pairing(what: str, table: TableLike, **others: Any) -> None:
    """Refuse any of ``others`` that has ids of ``table`` in other places."""
    for name, rows in others.items():
        theirs = ids_of(rows)
        if theirs is None:
            continue
        own = _id_column(table, theirs.name)
        own = ids_of(table) if own is None else own
        if own is None or (row := _first_stray(own, theirs)) is None:
            continue
        raise ValueError(
            f"{what} and {name} share ids in different places, but rows are paired by position: "
            f"{place(row)} is {own[row]} in {what} and {theirs[row]} in {name}; align them with "
            f"{name}.loc[{what}.index], or with ids= in Targets.from_long; if the positions are "
            "right, reset both indexes"
        )


def case_names(*tables: Any) -> pd.Index | None:
    """The first index that has a name. One without may merely number the rows."""
    indexes = (index for index in map(ids_of, tables) if index is not None)
    return next((index for index in indexes if any(index.names)), None)


def _id_column(table: TableLike, name: Hashable) -> pd.Index | None:
    if name is None or not is_frame(table := to_frame(table)):
        return None
    names = column_names(table)
    if name not in names:
        return None
    return pd.Index(to_array("ids", column_at(table, names.index(name))), name=name)


def _first_stray(own: pd.Index, theirs: pd.Index) -> int | None:
    """The first row whose id the other side has in another place."""
    if len(own) != len(theirs) or own.equals(theirs):
        return None
    # Ids from a file are text, whatever they spell.
    left, right = list(map(str, own)), list(map(str, theirs))
    # Beside an index with a name, numbers without one are row numbers, unless all are shared.
    are_numbers = any(it.name is None and it.dtype.kind in "iu" for it in (own, theirs))
    if are_numbers and own.name != theirs.name and Counter(left) != Counter(right):
        return None
    shared = set(right)
    pairs = enumerate(zip(left, right, strict=True))
    return next((row for row, (a, b) in pairs if a != b and a in shared), None)
