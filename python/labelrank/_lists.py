"""Preferences as nested lists of labels, a layout that only Python has."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from . import _native
from ._columns import whole_as_int
from ._frames import place
from ._labels import finder, found_labels, to_labels
from ._typing import Array, Floats

_TIE = list | tuple | set | frozenset


def has_ties(cells: Array) -> bool:
    return cells.dtype == object and any(issubclass(kind, _TIE) for kind in set(map(type, cells)))


def ranks_of_orders(
    orders: Iterable[Any], labels: Iterable[Hashable] | None
) -> tuple[Floats, Array]:
    placed = [list(_places(order, row)) for row, order in enumerate(orders)]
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


def indices_of_pairs(
    pairs: Iterable[Iterable[Any]], labels: Iterable[Hashable] | None
) -> tuple[list[list[tuple[int, int]]], Array]:
    given = [[_check_pair(pair, at) for pair in row] for at, row in enumerate(pairs)]
    found = (label for row in given for pair in row for label in pair)
    known = found_labels(found) if labels is None else to_labels(labels)
    find = finder(known)
    return [[(find(a, at), find(b, at)) for a, b in row] for at, row in enumerate(given)], known


def _places(order: Any, row: int) -> Iterable[tuple[Hashable, int]]:
    if isinstance(order, str | set | frozenset) or not isinstance(order, Iterable):
        raise TypeError(f"{place(row)}: an order is a list of labels, best first, not {order!r}")
    for rank, entry in enumerate(order, start=1):
        tied = entry if isinstance(entry, _TIE) else [entry]
        yield from ((whole_as_int(label), rank) for label in tied if not pd.isna(label))


def _check_pair(pair: Any, row: int) -> tuple[Hashable, Hashable]:
    if isinstance(pair, tuple | list | np.ndarray) and len(pair) == 2:
        return pair[0], pair[1]
    raise TypeError(f"{place(row)}: expected a (winner, loser) pair, not {pair!r}")
