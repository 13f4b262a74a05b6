"""Columns with their types, as the library's table reader takes them. It gives them meaning."""

from datetime import date
from numbers import Integral, Number
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from ._frames import place
from ._typing import Array

_SECONDS_A_DAY = 86_400


class Days(NamedTuple):
    """A moment, counted from 1970-01-01."""

    days: float


class TypedColumn(NamedTuple):
    name: str
    type: Literal["numbers", "booleans", "dates", "coded"]
    cells: Array
    """Floats, of which NaN is missing; if coded, places in ``distinct``, of which -1 is."""
    distinct: list[bool | int | float | str | Days | list[Any]]


def typed_column(name: str, cells: Array) -> TypedColumn:
    match cells.dtype.kind:
        case "f" | "i" | "u":
            return TypedColumn(name, "numbers", cells.astype(np.float64, copy=False), [])
        case "b":
            return TypedColumn(name, "booleans", cells.astype(np.float64), [])
        case "M":
            days = (cells - np.datetime64(0, "s")) / np.timedelta64(1, "D")
            return TypedColumn(name, "dates", days, [])
        case "m":
            return TypedColumn(name, "numbers", cells / np.timedelta64(1, "s"), [])
    if cells.dtype == object and not {list, np.ndarray}.isdisjoint(map(type, cells)):
        cells = np.fromiter(map(_hashable, cells), dtype=object, count=len(cells))
    codes, distinct = factorize(name, cells)
    values = []
    for code, cell in enumerate(distinct):
        try:
            values.append(_value(cell))
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"{place(int(np.argmax(codes == code)), name)}: {error}") from error
    return coded_column(name, codes, values)


def named_column(name: str, cells: Array) -> TypedColumn:
    """A category. Its cells are spelled as in Python, since models have their levels so."""
    codes, distinct = factorize(name, cells)
    return coded_column(name, codes, [str(whole_as_int(cell)).strip() for cell in distinct])


def coded_column(name: str, codes: Array, distinct: list[Any]) -> TypedColumn:
    return TypedColumn(name, "coded", codes.astype(np.int32), distinct)


def factorize(name: str, cells: Array) -> tuple[Array, list[Any]]:
    """Each cell's place among the distinct ones, or -1 if it is missing."""
    if cells.dtype.kind == "c":
        raise ValueError(f'column "{name}": Complex data not supported')
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError as error:
        row = next((at for at, cell in enumerate(cells) if type(cell).__hash__ is None), 0)
        cause = f"each argument must be a string, a date or a number, not {cells[row]!r}"
        raise TypeError(f"{place(row, name)}: {cause}") from error
    return codes, pd.Index(distinct, tupleize_cols=False).tolist()


def whole_as_int(cell: Any) -> Any:
    """A column of integers turns to floats when it has a gap, and 2.0 is still 2."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


class _Items(tuple[str | None, ...]):
    """A list's names, with None for any other item."""


def _hashable(cell: Any) -> Any:
    if not isinstance(cell, list | np.ndarray):
        return cell
    return _Items(item if isinstance(item, str) else None for item in cell)


def _value(cell: Any) -> bool | int | float | str | Days | list[Any]:
    if isinstance(cell, _Items):
        return list(cell)
    if isinstance(cell, bool | np.bool_):
        return bool(cell)
    if isinstance(cell, date | np.datetime64):
        return Days(pd.Timestamp(cell).timestamp() / _SECONDS_A_DAY)
    if isinstance(cell, Number):
        number: Any = cell
        return int(number) if isinstance(cell, Integral) and abs(number) < 2**63 else float(number)
    return str(cell).strip()
