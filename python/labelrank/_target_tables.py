"""Frames of choices and long frames, handed to the reader that the command uses for files."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from . import _native
from ._columns import TypedColumn, coded_column, factorize, typed_column, whole_as_int
from ._frames import column_at, column_names, is_frame, place, to_array, to_frame, to_matrix
from ._ids import ids_of
from ._label_tables import arranged
from ._labels import found_labels, listed, names_of, to_labels
from ._notices import warn_of
from ._params import Unranked
from ._typing import Array, Floats, TableLike

_MOST_SETTINGS = 21


class Cases(NamedTuple):
    """A long frame, gathered into a row for each case."""

    labels: Array
    rows: _native.Observations
    scores: Floats | None
    costs: Floats | None
    propensities: Floats | None
    ids: pd.Index | None

    def of_cases(self, ids: Any) -> "Cases":
        """A row for each of ``ids``. One that the frame lacks observes nothing."""
        assert self.ids is not None
        places = _find_cases(self.ids, ids, len(self.labels))
        places = np.where(places < 0, len(self.rows), places).astype(np.uintp)
        scores, costs, propensities = (
            None if table is None else np.vstack([table, np.full(len(self.labels), np.nan)])[places]
            for table in (self.scores, self.costs, self.propensities)
        )
        rows = self.rows.with_empty_row().select(places)
        return Cases(self.labels, rows, scores, costs, propensities, ids_of(ids))


def read_choices(
    choices: Sequence[Array], labels: Iterable[Hashable] | None, unranked: Unranked
) -> tuple[Array, _native.Observations]:
    named = {f"choice {number}": cells for number, cells in enumerate(choices, start=1)}
    columns, known = _label_columns(named, labels, whole_as_int)
    return known, _read(columns, known, {"order": list(named), "unranked": unranked})[0]


def has_words(table: TableLike) -> bool:
    cells = to_matrix("scores", table)
    return cells.dtype == object and str in set(map(type, cells.ravel()))


def read_words(
    table: TableLike, labels: Iterable[Hashable] | None, options: dict[str, Any]
) -> tuple[Array, _native.Observations, Floats | None]:
    """A wide table of scores that has words or bounds among them."""
    cells, known = arranged("scores", table, labels)
    names = names_of(known)
    columns = [typed_column(name, column) for name, column in zip(names, cells.T, strict=True)]
    return known, *_read(columns, known, options | {"scores": names})[:2]


def read_long(
    frame: TableLike,
    id: Hashable | list[Hashable],
    label_column: Hashable,
    values: Mapping[str, Hashable],
    labels: Iterable[Hashable] | None,
    options: dict[str, Any],
    ignore: list[Hashable],
) -> Cases:
    """``values`` names the column of each role, such as ``"scores"``."""
    ids = _case_ids(frame, id_names := _id_names(frame, id))
    named = {_heading(label_column, "label"): _cells_of(frame, label_column)}
    (names,), known = _label_columns(named, labels, lambda cell: cell)
    typed = {
        role: typed_column(_heading(name, role), _cells_of(frame, name))
        for role, name in values.items()
    }
    taken = [*id_names, label_column, *values.values(), *ignore]
    columns = [names, *typed.values(), *_other_columns(frame, taken)]
    # Ids may be of any type, so the reader gets their numbers, under a name that is not taken.
    (codes, _), heading = ids.factorize(), ",".join(_heading(name, "id") for name in id_names)
    while any(column.name == heading for column in columns):
        heading += "_"
    cases = typed_column(heading, codes)
    roles = {
        role: it.name if role in ("status", "propensity") else [it.name]
        for role, it in typed.items()
    }
    options = options | roles | {"id": cases.name, "label_column": names.name}
    first = np.unique(codes, return_index=True)[1]
    return Cases(known, *_read([cases, *columns], known, options), ids[first])


def _other_columns(frame: TableLike, taken: list[Hashable]) -> Iterator[TypedColumn]:
    """Those that the reader checks for a status, and for settings that tell repeats apart."""
    headings = {str(name).strip() for name in taken}
    for name in (name for name in _names(frame) if str(name).strip() not in headings):
        cells = _cells_of(frame, name)
        # Measurements are neither, and nor are cells that the reader does not take.
        if cells.dtype.kind != "f" or len(np.unique(cells[:1_000])) <= _MOST_SETTINGS:
            with suppress(TypeError, ValueError):
                yield typed_column(str(name), cells)


def _heading(name: Hashable, role: str) -> str:
    """The reader trims the names of columns, and cannot be asked for a blank one."""
    return str(name).strip() or role


def _read(
    columns: list[TypedColumn], labels: Array, options: dict[str, Any]
) -> tuple[_native.Observations, Floats | None, Floats | None, Floats | None]:
    options = options | {"labels": names_of(labels)}
    rows, (scores, costs, chances), notices = _native.read_targets(
        columns, len(columns[0].cells), options
    )
    warn_of(notices)
    return rows, scores, costs, chances


def _label_columns(
    columns: Mapping[str, Array], labels: Iterable[Hashable] | None, as_label: Callable[[Any], Any]
) -> tuple[list[TypedColumn], Array]:
    """Columns whose cells are labels, and the labels as the user's own values."""
    coded = {name: factorize(name, cells) for name, cells in columns.items()}
    found = (cell for _, distinct in coded.values() for cell in distinct if str(cell).strip())
    known = found_labels(map(as_label, found)) if labels is None else to_labels(labels)
    _native.check_size(0, n_labels=len(known))
    spelled = dict(zip(known.tolist(), names_of(known), strict=True))
    return [
        coded_column(name, codes, [spelled.get(cell, str(cell)) for cell in distinct])
        for name, (codes, distinct) in coded.items()
    ], known


def _id_names(frame: TableLike, id: Hashable | list[Hashable]) -> list[Hashable]:
    """A tuple may be the name of one column."""
    if isinstance(id, list) or (isinstance(id, tuple) and id not in _names(frame)):
        if not id:
            raise ValueError("id must name at least one column")
        return list(id)
    return [id]


def _case_ids(frame: TableLike, names: list[Hashable]) -> pd.Index:
    """Each row's id, from one column or several."""
    columns = [_cells_of(frame, name) for name in names]
    for name, cells in zip(names, columns, strict=True):
        for row in np.flatnonzero(pd.isna(cells))[:1]:
            raise ValueError(f"{place(int(row), name)}: the cell is empty")
    if len(names) == 1:
        return pd.Index(columns[0], name=names[0], tupleize_cols=False)
    return pd.MultiIndex.from_arrays(columns, names=names)


def _find_cases(cases: pd.Index, ids: Any, n_labels: int) -> Array:
    """The place of each of ``ids`` among the distinct ``cases``, or -1."""
    ids, names = to_frame(ids), list(cases.names)
    _native.check_size(len(ids), n_labels=n_labels)
    if is_frame(ids):
        columns = [_cells_of(ids, name) for name in names]
        keys = pd.MultiIndex.from_arrays(columns) if len(names) > 1 else pd.Index(columns[0])
    elif len(names) > 1:
        if not all(np.ndim(key) == 1 and len(key) == len(names) for key in ids):
            raise ValueError(f"each of ids needs a value for each of {listed(names)}")
        keys = pd.MultiIndex.from_tuples(map(tuple, ids), names=names)
    else:
        keys = pd.Index(to_array("ids", ids), tupleize_cols=False)
    places = cases.get_indexer(keys)
    if len(places) and (places < 0).all():
        cause = f'none of ids is in the column "{listed(names)}"; are they of the same type?'
        raise ValueError(cause)
    return places


def _cells_of(frame: TableLike, name: Hashable) -> Array:
    names = _names(frame)
    if name not in names:
        raise ValueError(f"there is no column {name!r} (columns: {listed(names)})")
    return to_array("frame", column_at(frame, names.index(name)))


def _names(frame: TableLike) -> list[Any]:
    if not is_frame(frame):
        raise TypeError(f"expected a pandas, Polars or Arrow table, not {type(frame).__name__}")
    return column_names(frame)
