"""Cases whose labels are not all available, or have features that vary from case to case."""

import json
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ._cells import Column
from ._features import SMILES, Features, Offers, Schema, is_named, query_features, training_features
from ._frames import is_frame, take_rows, to_frame, to_matrix
from ._label_tables import find_labels, read_wide
from ._labels import listed
from ._typing import Array, Floats, Integers, TableLike

CONVENTIONS = "labelrank"
"""The key in a frame's ``attrs`` under which `read_table` notes how its file was written."""
_MICROSECONDS_A_DAY = 86_400e6


@dataclass(frozen=True, eq=False, repr=False)
class Cases:
    """An ``X`` that also says which labels each case can have, and what they are like there.

    `read_table` makes one from a file or a frame, and `from_wide` from arrays. It is indexed by
    rows like an array, so scikit-learn can split it.

    >>> prices = pd.DataFrame({"bus": [2.0, 3.0], "taxi": [9.0, np.nan]})
    >>> cases = Cases.from_wide([[31], [58]], varying={"price": prices}, available=prices.notna())
    >>> cases[1:].varying["price"].tolist()
    [3.0]
    """

    features: TableLike
    """A row for each case."""
    labels: Array
    pairs: Integers
    """For each available pair, its row and its place in ``labels``, in order of the rows."""
    varying: pd.DataFrame
    """A row of features for each pair."""
    units: Array | None = None
    """The name of each case's unit, by which ``observed`` is joined."""
    unlabeled: bool = False
    """Whether the labels are only positions, so that options differ by their features alone."""

    @classmethod
    def from_wide(
        cls,
        X: TableLike | None = None,
        *,
        varying: Mapping[str, TableLike] | None = None,
        available: TableLike | None = None,
        labels: Iterable[Hashable] | None = None,
        unlabeled: bool = False,
    ) -> "Cases":
        """Each table of ``varying``, and ``available``, has a column for each label."""
        tables, known = {}, None if labels is None else list(labels)
        for name, table in [*(varying or {}).items(), (None, available)]:
            if table is not None:
                tables[name], found = read_wide(name or "available", table, known)
                known = found.tolist()
        if len({table.shape for table in tables.values()}) != 1:
            raise ValueError("give varying or available, as tables that all have the same shape")
        shape = next(iter(tables.values())).shape
        is_offered = tables.pop(None, np.ones(shape))
        if not np.isin(is_offered, (0, 1)).all():
            raise ValueError("available must hold only 1 and 0, or True and False")
        X = np.empty((shape[0], 0)) if X is None else to_frame(X)
        X = X if is_frame(X) else to_matrix("X", X)
        if len(X) != shape[0]:
            raise ValueError(f"there are {len(X)} rows of features but {shape[0]} of offers")
        pairs = np.argwhere(is_offered)
        cells = {name: table[is_offered == 1] for name, table in tables.items()}
        return cls(X, found, pairs, pd.DataFrame(cells, pd.RangeIndex(len(pairs))), None, unlabeled)

    @property
    def available(self) -> Array:
        """For each row, whether it can have each label."""
        mask = np.zeros((len(self), len(self.labels)), dtype=bool)
        mask[*self.pairs.T] = True
        return mask

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of their own features."""
        return len(self), self.features.shape[1]

    @property
    def _ids(self) -> pd.Index | None:
        return self.features.index if isinstance(self.features, pd.DataFrame) else None

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, key: Any) -> "Cases":
        rows = np.atleast_1d(np.arange(len(self))[key]).ravel()
        starts, ends = (np.searchsorted(self.pairs[:, 0], rows + step) for step in (0, 1))
        cases = np.repeat(np.arange(len(rows)), ends - starts)
        places = np.arange(len(cases)) + (ends - np.cumsum(ends - starts))[cases]
        pairs = np.column_stack([cases, self.pairs[places, 1]])
        varying = self.varying.iloc[places].reset_index(drop=True)
        units = None if self.units is None else self.units[rows]
        return Cases(
            take_rows(self.features, rows), self.labels, pairs, varying, units, self.unlabeled
        )

    def __repr__(self) -> str:
        labels, varying = listed(self.labels), listed(self.varying.columns)
        return f"Cases({len(self)} rows, labels=[{labels}], varying=[{varying}])"


def own_features(X: TableLike) -> TableLike:
    return X.features if isinstance(X, Cases) else X


def conventions_of(X: TableLike) -> str | None:
    return getattr(own_features(X), "attrs", {}).get(CONVENTIONS)


def training_input(X: TableLike, labels: Array, named: dict[str, str], is_exact: bool) -> Features:
    noted = json.loads(conventions_of(X) or "{}").get("text", ())
    named = {name: "text" for name in noted if name in own_features(X)} | named
    own = training_features(own_features(X), named, is_exact)
    return (
        _with_offers(own, X, labels, training_features(X.varying)) if isinstance(X, Cases) else own
    )


def query_input(X: TableLike, schema: Schema, labels: Array, varying: list[Column]) -> Features:
    if (noted := conventions_of(X)) and "styles" in json.loads(noted):
        # Its percentages have been read already.
        schema = schema._replace(model=None)
    if not isinstance(X, Cases):
        return query_features(X, schema)
    offered = query_features(X.varying, Schema(schema.owner, varying, has_names=True))
    return _with_offers(query_features(X.features, schema), X, labels, offered)


def has_names(X: TableLike) -> bool:
    return is_named(own_features(X))


def _with_offers(own: Features, X: Cases, labels: Array, varying: Features) -> Features:
    places = np.array(find_labels("X", X.labels.tolist(), labels), dtype=np.uintp)
    cases, offered = X.pairs[:, 0].astype(np.uintp), places[X.pairs[:, 1]]
    offers = Offers(len(labels), cases, offered, varying.columns, varying.values, X.unlabeled)
    return own._replace(offers=offers)


def from_native(read: dict[str, Any], labels: Array) -> pd.DataFrame | Cases:
    """The cases that the library has read, indexed by id if they have ids."""
    columns, values = read["features"]
    features = to_pandas(columns, values, None if read["ids"] is None else pd.Index(read["ids"]))
    if read["offers"] is None:
        return features
    pairs, (columns, values) = read["offers"]
    units = None if read["units"] is None else np.array(read["units"], dtype=object)
    return Cases(
        features, labels, pairs, to_pandas(columns, values, None), units, read["is_unlabeled"]
    )


def to_pandas(columns: list[Column], values: Floats, index: pd.Index | None) -> pd.DataFrame:
    series = {name: _cells(values[:, at], *rest) for at, (name, *rest) in enumerate(columns)}
    frame = pd.DataFrame(series, index=pd.RangeIndex(len(values)) if index is None else index)
    if molecules := [name for name, kind, _ in columns if kind == "molecule"]:
        frame.attrs[SMILES] = molecules
    return frame


def _cells(values: Floats, kind: Any, levels: Any) -> Any:
    if kind in ("text", "molecule"):
        return np.array([*levels, None], dtype=object)[np.nan_to_num(values, nan=-1).astype(int)]
    if kind == "category":
        codes = np.nan_to_num(values, nan=-1).astype(np.int64)
        return pd.Categorical.from_codes(codes, pd.Index(levels))
    if kind == "boolean":
        return pd.arrays.BooleanArray(values == 1, np.isnan(values))
    if kind == "date":
        return np.round(values * _MICROSECONDS_A_DAY).astype("datetime64[us]")
    return values
