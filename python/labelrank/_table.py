"""Reading a file as the command does."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from . import _native
from ._cases import CONVENTIONS, from_native, own_features, to_pandas
from ._features import typed_columns
from ._frames import is_frame, to_frame
from ._ids import ids_of
from ._labels import to_labels
from ._notices import warn_of
from ._targets import Targets
from ._typing import Array, Floats, TableLike


@dataclass(frozen=True, eq=False)
class Table:
    """What `read_table` gives. The parts have the names of the arguments that take them."""

    X: Any
    """A frame of features, indexed by id if there are ids; `Cases` if the table has offers."""
    y: Targets
    """It carries the counts and the groups too, so that they need not be passed."""
    sample_weight: Floats | None
    counts: Floats | None
    groups: Array | None
    """The name of each case's group; integers if all are."""
    folds: Array | None
    ids: list[str] | None
    columns: pd.DataFrame
    """How each column was read, as ``labelrank inspect`` shows it."""
    by: pd.Categorical | None = None
    """With ``by=COLUMN``: each case's group, for `consensus`."""


def read_table(path: str | os.PathLike[str] | TableLike, **options: Any) -> Table:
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
    names = "cutoff", "costs", "propensities", "feature_seconds", "presolved", "counts"
    parts = {name: read[name] for name in names}
    ids = ids_of(X)
    if ids is not None and read["cases"]["ids"] is not None:
        ids = ids.rename(given.get("id", "id"))
    if read["label_features"] is not None:
        columns, values = read["label_features"]
        parts["label_features"] = to_pandas(columns, values, pd.Index(labels))
    return Table(
        X=X,
        y=Targets(
            labels,
            rows,
            read["scores"],
            read["lower_is_better"],
            **parts,
            _groups=read["groups"],
            _ids=ids,
        ),
        sample_weight=read["weights"],
        counts=read["counts"],
        groups=None if read["groups"] is None else _group_names(read["cases"]["units"]),
        folds=read["folds"],
        ids=read["cases"]["ids"],
        columns=pd.DataFrame(read["summaries"]),
        by=read["by"] and _categories(*read["by"]),
    )


def _categories(names: list[str], codes: list[int | None]) -> "pd.Categorical[Any]":
    return pd.Categorical.from_codes([-1 if it is None else it for it in codes], pd.Index(names))


def _group_names(names: list[str]) -> Array:
    are_numbers = all(re.fullmatch("0|[1-9][0-9]{0,17}", name) for name in set(names))
    return np.array(names, dtype=np.int64 if are_numbers else object)


def to_layout(caller: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `read_table` as the library takes them."""
    defaults = _native.read_defaults()
    if unknown := options.keys() - defaults.keys():
        raise TypeError(f"{caller}() got an unexpected keyword argument {min(unknown)!r}")
    return {
        name: _plain(name, value, is_list=defaults[name] == [])
        for name, value in options.items()
        if value is not None
    }


def _plain(name: str, value: Any, is_list: bool) -> Any:
    if isinstance(value, str) and (name == "labels" or (name == "order" and "*" not in value)):
        raise TypeError(f"{name} must be a list, not the string {value!r}")
    if is_frame(to_frame(value)):
        raise TypeError(f"{name} takes a name or a file's path, not a frame")
    if name == "choice_codes" and isinstance(value, Mapping):
        return [f"{code}={'' if label is None else label}" for code, label in value.items()]
    if name in ("id", "label_column") and isinstance(value, list | tuple):
        return ",".join('"' + str(item).replace('"', '""') + '"' for item in value)
    if is_list:
        return [str(item) for item in ([value] if np.ndim(value) == 0 else value)]
    if name in ("sheet", "features_sheet"):
        return str(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value
