"""Features and targets, with all that may accompany them, as the library takes them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from . import _native
from ._features import Features, to_numbers, training_features
from ._frames import place, to_array
from ._targets import Targets
from ._typing import Array, ColumnLike, Floats


class Dataset(NamedTuple):
    features: Features
    observations: _native.Observations
    scores: Floats | None
    lower_is_better: bool
    weights: Floats | None
    groups: Array | None
    ids: list[str] | None
    cutoff: float | None
    costs: Floats | None
    fixed_costs: Floats | None
    feature_seconds: Floats | None
    label_features: Features | None


def to_dataset(
    features: Features | None,
    targets: Targets,
    sample_weight: ColumnLike | None = None,
    groups: ColumnLike | None = None,
    ids: ColumnLike | None = None,
) -> Dataset:
    """The library checks that all parts have the same number of rows."""
    are_fixed = targets.costs is not None and targets.costs.ndim == 1
    return Dataset(
        features or Features([], np.empty((len(targets), 0))),
        targets._rows,
        targets.scores,
        targets.lower_is_better,
        None if sample_weight is None else to_weights(sample_weight),
        None if groups is None else to_codes("groups", groups),
        None if ids is None else list(map(str, _to_vector("ids", ids).tolist())),
        targets.cutoff,
        None if are_fixed else targets.costs,
        targets.costs if are_fixed else None,
        targets.feature_seconds,
        None if targets.label_features is None else training_features(targets.label_features),
    )


def to_weights(sample_weight: ColumnLike) -> Floats:
    cells = _to_vector("sample_weight", sample_weight)
    return to_numbers(cells[:, None], ["sample_weight"]).ravel()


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
