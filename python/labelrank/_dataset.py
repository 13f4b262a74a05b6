"""Features and targets, with all that may accompany them, as the library takes them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from . import _native
from ._features import Features, to_numbers, training_features
from ._frames import place, to_array
from ._ids import case_names
from ._targets import Targets
from ._typing import Array, ColumnLike, Floats, TableLike


class Dataset(NamedTuple):
    features: Features
    observations: _native.Observations
    scores: Floats | None
    lower_is_better: bool
    weights: Floats | None
    counts: Floats | None
    groups: Array | None
    keeps_ids: bool
    ids: list[str] | None
    cutoff: float | None
    costs: Floats | None
    fixed_costs: Floats | None
    propensities: Floats | None
    feature_seconds: Floats | None
    presolved: Array | None
    label_features: Features | None


def to_dataset(
    features: Features | None,
    targets: Targets,
    sample_weight: ColumnLike | None = None,
    groups: ColumnLike | None = None,
    ids: ColumnLike | None = None,
    *,
    counts: ColumnLike | None = None,
    X: TableLike = None,
) -> Dataset:
    """The library checks that all parts have the same number of rows.

    Without ``ids``, an index of ``targets`` or ``X`` that has a name says which rows are one case.
    """
    are_fixed = targets.costs is not None and targets.costs.ndim == 1
    names = case_names(targets, X) if ids is None else _to_vector("ids", ids)
    return Dataset(
        features or Features([], np.empty((len(targets), 0))),
        targets._rows,
        targets.scores,
        targets.lower_is_better,
        None if sample_weight is None else to_weights(sample_weight),
        targets.counts if counts is None else to_weights(counts, "counts"),
        targets._groups if groups is None else to_codes("groups", groups),
        ids is not None,
        None if names is None else _spelled(names),
        targets.cutoff,
        None if are_fixed else targets.costs,
        targets.costs if are_fixed else None,
        targets.propensities,
        targets.feature_seconds,
        targets.presolved,
        None if targets.label_features is None else training_features(targets.label_features),
    )


def _spelled(ids: Array | pd.Index) -> list[str]:
    """A missing id is empty, and so like no other."""
    return ["" if it is None or it is pd.NA or str(it) == "nan" else str(it) for it in ids.tolist()]


def to_weights(cells: ColumnLike, what: str = "sample_weight") -> Floats:
    return to_numbers(_to_vector(what, cells)[:, None], [what]).ravel()


def to_codes(what: str, cells: ColumnLike) -> Array:
    """Number the distinct cells in sorted order, as the command does with groups and folds."""
    codes, _ = pd.factorize(_to_vector(what, cells), sort=True)
    for row in np.flatnonzero(codes < 0)[:1]:
        raise ValueError(f"{place(int(row))}: a value of {what} is missing")
    return codes.astype(np.uint32)


def _to_vector(what: str, cells: ColumnLike) -> Array:
    array = to_array(what, cells)
    if array.ndim != 1:
        raise ValueError(f"{what} needs one value for each row, but its shape is {array.shape}")
    _native.check_size(len(array))
    return array
