"""Columns of ranking strings such as ``a>b=c``."""

import numpy as np
import pandas as pd

from . import _native
from ._frames import is_frame, place, to_array
from ._typing import ColumnLike, TableLike

ORDERS_HINT = "for lists of labels, use labelrank.Targets.from_orders"


def is_text(y: TableLike) -> bool:
    """Whether a table is a single column of ranking strings."""
    table = y if is_frame(y) else to_array("y", y)
    return table.shape[1:] in ((), (1,)) and to_array("y", table).dtype.kind in "OUT"


def to_texts(rankings: ColumnLike) -> list[str]:
    cells = to_array("rankings", rankings)
    if cells.ndim == 0 or cells.size != len(cells):
        raise ValueError(f"expected one string for each row, but the shape is {cells.shape}")
    texts = np.where(pd.isna(cells.ravel()), "", cells.ravel().astype(object)).tolist()
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            cause = f"expected a ranking such as 'a>b>c', not {text!r}; {ORDERS_HINT}"
            raise TypeError(f"{place(row)}: {cause}")
    return list(texts)


def names_in(texts: list[str]) -> list[str]:
    """The labels that the texts mention."""
    # Read as top-k lists, rows that name one label each are not refused.
    return _native.Observations.from_strings(None, texts, "last")[0].labels
