"""One column of any type as the numbers that the library takes."""

import warnings
from collections.abc import Callable
from datetime import date
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ._frames import place
from ._typing import Array, Floats

_SECONDS_A_DAY = 86_400
_MISSING = ("", "NA", "?")
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


class Column(NamedTuple):
    """A feature. Its kind is number, boolean, date or category; only a category has levels."""

    name: str
    kind: str
    levels: list[str]


def convert(cells: Array, name: str, kind: str | None) -> tuple[Column, Floats]:
    """Read cells as the given kind, or else as the kind that their type suggests."""
    code = cells.dtype.kind
    if code == "c":
        raise ValueError(f'column "{name}": Complex data not supported')
    if code in "fiub" and kind != "category":
        kind = kind or ("boolean" if code == "b" else "number")
        return Column(name, kind, []), cells.astype(np.float64, copy=False)
    if code == "M" and kind in (None, "date"):
        return Column(name, "date", []), (cells - np.datetime64(0, "s")) / np.timedelta64(1, "D")
    if code == "m" and kind in (None, "number"):
        return Column(name, "number", []), cells / np.timedelta64(1, "s")

    codes, distinct = _factorize(cells, name)
    if kind is None:
        kind = _infer_kind(distinct, name)
    levels: dict[str, int] = {}
    read = _READERS.get(kind, lambda cell: levels.setdefault(_level(cell), len(levels)))
    values = np.full(len(distinct) + 1, np.nan)  # The code of a missing cell is -1.
    for index, cell in enumerate(distinct):
        try:
            values[index] = read(cell)
        except (TypeError, ValueError, OverflowError) as error:
            row = int(np.argmax(codes == index))
            raise ValueError(f"{place(row, name)}: {cell!r} is not a {kind}") from error
    return Column(name, kind, list(levels)), values[codes]


def _factorize(cells: Array, name: str) -> tuple[Array, list[Any]]:
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError as error:
        row = next((at for at, cell in enumerate(cells) if type(cell).__hash__ is None), 0)
        cause = f"each argument must be a string, a date or a number, not {cells[row]!r}"
        raise TypeError(f"{place(row, name)}: {cause}") from error
    return codes, pd.Index(distinct).tolist()


def _infer_kind(distinct: list[Any], name: str) -> str:
    for kind, types in (("boolean", bool | np.bool_), ("date", date), ("number", Number)):
        if any(isinstance(cell, types) for cell in distinct):
            return kind
    if not distinct:
        return "number"
    sample = pd.Series(distinct[:100], dtype=object)
    if len(sample) > 10 and pd.to_numeric(sample, errors="coerce").notna().mean() > 0.8:
        warnings.warn(
            f'column "{name}" holds numbers as text, and is read as categories; '
            "give it a numeric or a categorical type",
            stacklevel=2,
        )
    return "category"


def _level(cell: object) -> str:
    """The text that a table file would have, so that models match levels from either source."""
    is_whole = isinstance(cell, float) and cell.is_integer()
    return f"{cell:.0f}" if is_whole else str(cell).strip()


def _number(cell: Any) -> float:
    return np.nan if cell in _MISSING else float(cell)


def _boolean(cell: Any) -> float:
    word = str(cell).strip().lower()
    return _TRUTHS[word] if word in _TRUTHS else _number(cell)


def _date(cell: Any) -> float:
    if cell in _MISSING:
        return np.nan
    moment = pd.to_datetime(cell, format="ISO8601") if isinstance(cell, str) else pd.Timestamp(cell)
    return moment.timestamp() / _SECONDS_A_DAY


_READERS: dict[str, Callable[[Any], float]] = {
    "number": _number,
    "boolean": _boolean,
    "date": _date,
}
