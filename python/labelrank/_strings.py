"""Columns of ranking strings such as ``a>b=c``."""

import json
from uuid import uuid4

import numpy as np
import pandas as pd

from . import _native
from ._frames import is_frame, place, to_array, to_frame
from ._labels import found_labels, names_of
from ._typing import ColumnLike, TableLike

ORDERS_HINT = "for lists of labels, use labelrank.Targets.from_orders"


def is_text(y: TableLike) -> bool:
    """Whether a table is a single column of ranking strings."""
    table = y if is_frame(y := to_frame(y)) else to_array("y", y)
    return table.shape[1:] in ((), (1,)) and to_array("y", table).dtype.kind in "OUT"


def to_texts(rankings: ColumnLike) -> list[str]:
    cells = to_array("rankings", rankings)
    if cells.ndim == 0 or cells.size != len(cells):
        raise ValueError(f"expected one string for each row, but the shape is {cells.shape}")
    texts = np.where(pd.isna(cells.ravel()), "", cells.ravel().astype(object)).tolist()
    for row, text in enumerate(texts):
        if isinstance(text, list | np.ndarray) and all(isinstance(name, str) for name in text):
            texts[row] = text = json.dumps(list(text))
        if not isinstance(text, str):
            cause = f"expected a ranking such as 'a>b>c', not {text!r}; {ORDERS_HINT}"
            raise TypeError(f"{place(row)}: {cause}")
    return list(texts)


def names_in(texts: list[str]) -> list[str]:
    """The labels that the texts mention."""
    # The reader refuses fewer than two labels, so one more row names two that no user has.
    spare = [uuid4().hex, uuid4().hex]
    rows, _ = _native.Observations.from_strings(None, [*texts, ">".join(spare)], "last")
    return names_of(found_labels(set(rows.labels).difference(spare)))
