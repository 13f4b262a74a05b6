"""Reading a file as the command does."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
import pandas as pd

from . import _native
from ._labels import to_labels
from ._notices import warn_of
from ._params import Unranked
from ._targets import Targets
from ._typing import Array, Floats

_MICROSECONDS_A_DAY = 86_400e6
_LISTS = (
    "ranks",
    "scores",
    "order",
    "costs",
    "feature_steps",
    "labels",
    "ignore",
    "categorical",
    "na",
)
_TEXTS = ("features", "sheet", "features_sheet", "costs_file")


class _ReadOptions(TypedDict, total=False):
    ranking: str
    ranks: str | Sequence[str]
    scores: str | Sequence[str]
    order: Sequence[str]
    lower_is_better: bool
    cutoff: float
    costs: str | Sequence[str]
    costs_file: str | os.PathLike[str]
    costs_column: str
    feature_steps: str | Sequence[str]
    labels: Sequence[str]
    unranked: Unranked
    id: str | Sequence[str]
    skip_missing_id: bool
    label_column: str
    features: str | os.PathLike[str]
    group: str
    fold_column: str
    weight_column: str
    ignore: str | Sequence[str]
    categorical: str | Sequence[str]
    na: str | Sequence[str]
    decimal: Literal["point", "comma"]
    encoding: str
    sheet: str | int
    features_sheet: str | int


@dataclass(frozen=True, eq=False)
class Table:
    """What `read_table` gives. The parts have the names of the arguments that take them."""

    X: pd.DataFrame
    """The features, indexed by id if there are ids."""
    y: Targets
    sample_weight: Floats | None
    groups: Array | None
    folds: Array | None
    ids: list[str] | None
    columns: pd.DataFrame
    """How each column was read, as ``labelrank inspect`` shows it."""


def read_table(path: str | os.PathLike[str], **options: Unpack[_ReadOptions]) -> Table:
    """Read CSV, TSV, JSON, Parquet, a workbook, ARFF or an ASlib folder. Text may be gzipped.

    Each option is the command's flag of the same name: ``--label-column solver`` is
    ``label_column="solver"``, and ``--order a,b`` is ``order=["a", "b"]``. The command's notices
    become warnings.

    >>> table = read_table("examples/music.csv", id="person")
    >>> table.X.shape, table.y.labels.tolist()
    ((300, 4), ['Classic', 'Jazz', 'Pop', 'Rock'])
    """
    if unknown := options.keys() - _ReadOptions.__annotations__.keys():
        raise TypeError(f"read_table() got an unexpected keyword argument {min(unknown)!r}")
    given = {name: _plain(name, value) for name, value in options.items() if value is not None}
    read = _native.read_table(path, given)
    warn_of(read["notices"])

    rows, columns, values = read["observations"], read["columns"], read["values"]
    series = {name: _cells(values[:, at], *rest) for at, (name, *rest) in enumerate(columns)}
    index = pd.RangeIndex(len(rows)) if read["ids"] is None else pd.Index(read["ids"])
    labels = to_labels(rows.labels)
    outcomes = {name: read[name] for name in ("cutoff", "costs", "feature_seconds")}
    return Table(
        X=pd.DataFrame(series, index=index),
        y=Targets(labels, rows, read["scores"], read["lower_is_better"], **outcomes, _ids=index),
        sample_weight=read["weights"],
        groups=read["groups"],
        folds=read["folds"],
        ids=read["ids"],
        columns=pd.DataFrame(read["summaries"]),
    )


def _plain(name: str, value: Any) -> Any:
    if name in ("labels", "order") and isinstance(value, str):
        raise TypeError(f"{name} must be a list, not the string {value!r}")
    if name == "id" and isinstance(value, list | tuple):
        return ",".join('"' + str(item).replace('"', '""') + '"' for item in value)
    if name in _LISTS:
        return [str(item) for item in ([value] if np.ndim(value) == 0 else value)]
    return str(value) if name in _TEXTS else value


def _cells(values: Floats, kind: str, levels: list[str]) -> Any:
    if kind == "category":
        codes = np.nan_to_num(values, nan=-1).astype(np.int64)
        return pd.Categorical.from_codes(codes, pd.Index(levels))
    if kind == "boolean":
        return pd.arrays.BooleanArray(values == 1, np.isnan(values))
    if kind == "date":
        return np.round(values * _MICROSECONDS_A_DAY).astype("datetime64[us]")
    return values
