"""A frame's columns of lists of numbers, as a column for each place."""

import re
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ._frames import column_at, column_names, is_frame, place, to_array
from ._typing import Array, TableLike

_PLACE = re.compile(r"(.*)\[(\d+)\]", re.DOTALL)


def vectors_among(names: Iterable[str]) -> dict[str, int]:
    """Each vector that has one of these places, such as ``embedding[3]``, with its length."""
    lengths: dict[str, int] = {}
    for found in filter(None, (_PLACE.fullmatch(name) for name in names if name[-1:] == "]")):
        lengths[found[1]] = max(lengths.get(found[1], 0), int(found[2]) + 1)
    return lengths


def spread(frame: TableLike, wanted: dict[str, int] | None = None) -> TableLike:
    """Spreads the ``wanted`` vectors, or else all. A table without any comes back as it is."""
    if not is_frame(frame) or wanted == {}:
        return frame
    names, tables = column_names(frame), {}
    for at, (name, dtype) in enumerate(zip(names, frame.dtypes, strict=True)):
        if str(dtype).lower().startswith(("object", "list", "array", "fixed", "large_list")):
            cells = to_array("X", column_at(frame, at))
            length = _first_length(cells) if wanted is None else wanted.get(name)
            if length:
                places = [f"{name}[{place}]" for place in range(length)]
                tables[at] = pd.DataFrame(to_rows(name, cells, length), columns=places)
    if not tables:
        return frame
    own = frame if isinstance(frame, pd.DataFrame) else frame.to_pandas()
    parts = [
        tables[at].set_axis(own.index) if at in tables else own.iloc[:, [at]]
        for at in range(len(names))
    ]
    wider = pd.concat(parts, axis=1)
    wider.attrs = own.attrs
    return wider


def to_rows(name: str, cells: Iterable[Any], length: int) -> Array:
    rows = []
    for index, cell in enumerate(cells):
        if not _is_list(cell) and not pd.isna(cell):
            raise ValueError(f"{place(index, name)}: {cell!r} is no list of numbers")
        if _is_list(cell) and len(cell) != length:
            cause = f"the list has {len(cell)} numbers, where {length} are expected"
            raise ValueError(f"{place(index, name)}: {cause}")
        try:
            rows.append(np.asarray(cell if _is_list(cell) else [np.nan] * length, dtype=np.float64))
        except (TypeError, ValueError):
            raise ValueError(f"{place(index, name)}: the list holds more than numbers") from None
    return np.reshape(rows, (len(rows), length))


def _is_list(cell: Any) -> bool:
    return isinstance(cell, list | tuple | np.ndarray)


def _first_length(cells: Array) -> int:
    """Of the first cell that is there, if it is a list of numbers."""
    first = next((cell for cell in cells if _is_list(cell) or not pd.isna(cell)), None)
    is_vector = isinstance(first, list | np.ndarray) and all(
        it is None or isinstance(it, Real) for it in first
    )
    return len(first) if is_vector and first is not None else 0
