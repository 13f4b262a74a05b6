"""Columns with their types, as the library's table reader takes them. It gives them meaning."""

from datetime import date
from numbers import Integral, Number
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from ._frames import place
from ._typing import Array

_SECONDS_A_DAY = 86_400
_FIRST, _NONE = np.zeros(1, np.int32), np.full(1, -1, np.int32)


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
    if cells.dtype == object and not {list, np.ndarray}.isdisjoint(map(type, cells)):
        return typed_column(name, cells)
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


class _Items(tuple[Any, ...]):
    """A list's items."""


class _Message(tuple[tuple[str, Any], ...]):
    """A dict among them."""


def _hashable(cell: Any) -> Any:
    if isinstance(cell, np.ndarray) and cell.dtype != object:
        return _Items(cell.tolist())
    return _Items(map(_item, cell)) if isinstance(cell, list | np.ndarray) else cell


def _item(item: Any) -> Any:
    if isinstance(item, dict):
        return _Message((key, _item(value)) for key, value in item.items())
    return item.item() if isinstance(item, np.generic) else _hashable(item)


def _plain(item: Any) -> Any:
    if isinstance(item, _Message):
        return {key: _plain(value) for key, value in item}
    return list(map(_plain, item)) if isinstance(item, _Items) else item


def one_cell(name: str, cell: Any, is_named: bool) -> TypedColumn:
    """A column of one row, without the cost of an array's checks."""
    if isinstance(cell, list | np.ndarray):
        return TypedColumn(name, "coded", _FIRST, [_value(_hashable(cell))])
    if cell is None or (not isinstance(cell, str) and pd.isna(cell)):
        return TypedColumn(name, "coded", _NONE, [])
    return TypedColumn(
        name, "coded", _FIRST, [str(whole_as_int(cell)).strip() if is_named else _value(cell)]
    )


def _value(cell: Any) -> bool | int | float | str | Days | list[Any]:
    if isinstance(cell, _Items):
        return list(map(_plain, cell))
    if isinstance(cell, bool | np.bool_):
        return bool(cell)
    if isinstance(cell, date | np.datetime64):
        return Days(pd.Timestamp(cell).timestamp() / _SECONDS_A_DAY)
    if isinstance(cell, Number):
        number: Any = cell
        return int(number) if isinstance(cell, Integral) and abs(number) < 2**63 else float(number)
    return str(cell).strip()
