"""Reading a file as the command does."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
import pandas as pd

from . import _native
from ._cases import CONVENTIONS, from_native, own_features, to_pandas
from ._features import typed_columns
from ._frames import is_frame, to_frame
from ._ids import ids_of
from ._labels import to_labels
from ._notices import warn_of
from ._params import Unranked
from ._targets import Targets
from ._typing import Array, Floats, TableLike

_LISTS = (
    "ranks",
    "scores",
    "order",
    "options",
    "choice_codes",
    "varying",
    "available",
    "costs",
    "feature_steps",
    "labels",
    "ignore",
    "categorical",
    "text",
    "na",
)
_TEXTS = ("features", "sheet", "features_sheet", "costs_file", "label_features")


class ReadOptions(TypedDict, total=False):
    ranking: str
    ranks: str | Sequence[str]
    scores: str | Sequence[str]
    order: Sequence[str]
    separator: str
    repeated: Literal["first"]
    options: str | Sequence[str]
    best: str
    worst: str
    choice: str
    choice_codes: Mapping[Any, str | None] | Sequence[str]
    varying: str | Sequence[str]
    available: str | Sequence[str]
    label_features: str | os.PathLike[str]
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
    label_column: str | Sequence[str]
    features: str | os.PathLike[str]
    group: str
    fold_column: str
    weight_column: str
    ignore: str | Sequence[str]
    categorical: str | Sequence[str]
    text: str | Sequence[str]
    na: str | Sequence[str]
    decimal: Literal["point", "comma"]
    encoding: str
    header_rows: int
    sheet: str | int
    features_sheet: str | int


@dataclass(frozen=True, eq=False)
class Table:
    """What `read_table` gives. The parts have the names of the arguments that take them."""

    X: Any
    """A frame of features, indexed by id if there are ids; `Cases` if the table has offers."""
    y: Targets
    sample_weight: Floats | None
    groups: Array | None
    folds: Array | None
    ids: list[str] | None
    columns: pd.DataFrame
    """How each column was read, as ``labelrank inspect`` shows it."""


def read_table(path: str | os.PathLike[str] | TableLike, **options: Unpack[ReadOptions]) -> Table:
    """Read CSV, TSV, JSON, Parquet, a workbook, ARFF, PrefLib or an ASlib folder.

    Text may be gzipped. A pandas, Polars or Arrow table is read as if it were such a file.

    Each option is the command's flag of the same name: ``--label-column solver`` is
    ``label_column="solver"``, and ``--order a,b`` is ``order=["a", "b"]``. The command's notices
    become warnings.

    >>> table = read_table("examples/music.csv", id="person")
    >>> table.X.shape, table.y.labels.tolist()
    ((300, 4), ['Classic', 'Jazz', 'Pop', 'Rock'])
    """
    given = to_layout("read_table", options)
    if is_frame(frame := to_frame(path)):
        read = _native.read_frame(typed_columns(frame), len(frame), given)
    else:
        read = _native.read_table(path, given)
    warn_of(read["cases"]["notices"])

    rows, labels = read["observations"], to_labels(read["observations"].labels)
    X = from_native(read["cases"], labels)
    if read["conventions"] is not None:
        own_features(X).attrs[CONVENTIONS] = read["conventions"]
    parts = {name: read[name] for name in ("cutoff", "costs", "feature_seconds")}
    if read["label_features"] is not None:
        columns, values = read["label_features"]
        parts["label_features"] = to_pandas(columns, values, pd.Index(labels))
    return Table(
        X=X,
        y=Targets(labels, rows, read["scores"], read["lower_is_better"], **parts, _ids=ids_of(X)),
        sample_weight=read["weights"],
        groups=read["groups"],
        folds=read["folds"],
        ids=read["cases"]["ids"],
        columns=pd.DataFrame(read["summaries"]),
    )


def to_layout(caller: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `read_table` as the library takes them."""
    if unknown := options.keys() - ReadOptions.__annotations__.keys():
        raise TypeError(f"{caller}() got an unexpected keyword argument {min(unknown)!r}")
    return {name: _plain(name, value) for name, value in options.items() if value is not None}


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, str) and (name == "labels" or (name == "order" and "*" not in value)):
        raise TypeError(f"{name} must be a list, not the string {value!r}")
    if name == "choice_codes" and isinstance(value, Mapping):
        return [f"{code}={'' if label is None else label}" for code, label in value.items()]
    if name in ("id", "label_column") and isinstance(value, list | tuple):
        return ",".join('"' + str(item).replace('"', '""') + '"' for item in value)
    if name in _LISTS:
        return [str(item) for item in ([value] if np.ndim(value) == 0 else value)]
    return str(value) if name in _TEXTS else value
