"""Parameters as scikit-learn spells them, turned into the library's."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Literal, TypeAlias

import numpy as np
from joblib import cpu_count
from sklearn.utils import check_random_state

Auto: TypeAlias = Literal["auto"]
Aggregate: TypeAlias = Literal["vote", "interval", "pl", "mallows"]
Distance: TypeAlias = Literal["euclidean", "manhattan", "cosine", "jaccard", "precomputed"]
DropMode: TypeAlias = Literal["random", "top"]
HoldOut: TypeAlias = Literal["cases", "labels", "results"]
Loss: TypeAlias = Literal["l1", "l2"]
NeighborWeights: TypeAlias = Literal["uniform", "distance"]
Names: TypeAlias = str | Sequence[str] | None
Objective: TypeAlias = Literal["score", "order"] | None
RandomState: TypeAlias = int | np.random.RandomState | None
Scale: TypeAlias = Literal["standard", "minmax", "quantile", "none"] | None
TieBreak: TypeAlias = Literal["evidence", "label-order"]
Unranked: TypeAlias = Literal["unknown", "last"]

_TUNABLE = ("n_neighbors", "trees", "leaves", "leaf_size", "penalty", "gamma", "components")


def to_options(params: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that change a result, as plain values. The library checks them."""
    options = {}
    for name, given in params.items():
        value = given.item() if isinstance(given, np.generic) else given
        if name == "random_state":
            value = to_seed(value)
        elif name == "scale" and value is None:
            value = "none"
        elif name in ("decreasing", "increasing"):
            value = to_list(value)
        elif name in _TUNABLE and isinstance(value, str) and value == "auto":
            value = None
        options[name] = value
    options.pop("n_jobs", None)
    options.pop("text", None)
    options.pop("smiles", None)
    return options


def from_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The inverse of `to_options`."""
    params = dict(options)
    params.update((name, "auto") for name in _TUNABLE if options.get(name) is None)
    if options["scale"] == "none":
        params["scale"] = None
    return params


def to_seed(random_state: RandomState) -> int:
    if not (_is_whole(random_state) or isinstance(random_state, np.random.RandomState | None)):
        expected = "a whole number, a RandomState or None"
        raise ValueError(f"random_state must be {expected}, not {random_state!r}")
    if isinstance(random_state, int | np.integer):
        if not 0 <= random_state < 2**64:
            raise ValueError(f"random_state must be from 0 to 2**64 - 1, not {random_state}")
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def to_threads(n_jobs: int | None) -> int:
    """The number of threads, where 0 stands for all cores."""
    if n_jobs is None or n_jobs == -1:
        return 0
    if not _is_whole(n_jobs) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}")
    return int(n_jobs if n_jobs > 0 else max(1, cpu_count() + 1 + n_jobs))


def to_picks(top: int | Sequence[int]) -> list[int]:
    """The numbers of picks for hit rate and regret."""
    return [check_count("top", count) for count in np.atleast_1d(top).tolist()]


def to_list(values: Any) -> list[Any]:
    """Nothing, one number or several, as plain values."""
    return [] if values is None else np.atleast_1d(values).tolist()


def check_count(name: str, value: int) -> int:
    if not _is_whole(value) or value < 1:
        raise ValueError(f"{name} must be a whole number, at least 1, not {value!r}")
    return int(value)


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
