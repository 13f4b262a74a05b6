"""Prediction over partitioned queries."""

from collections.abc import Sequence
from copy import copy, deepcopy
from os import PathLike
from typing import Any
from uuid import uuid4

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed, delayed
from fsspec.core import url_to_fs
from sklearn.utils.validation import check_is_fitted

from .._cases import own_features
from .._labels import fitted_labels
from .._ranker import Ranker
from .._typing import Array, Integers, TableLike
from ._graph import assemble, in_partition, partitions, shared
from ._partitioned import PartitionedLWDRanker


def predict(estimator: Any, X: Any, *, keep: Sequence[str] = ()) -> Any:
    """The ranks for a Dask array or frame, as a lazy collection of the same kind.

    Parameters
    ----------
    estimator : fitted ranker, or a pipeline or search that ends in one
        It is sent to each worker once.
    X : Dask array or frame
        For a frame, the result has its index, and a column for each label. A long table gives a
        row for each id.
    keep : list of str
        Columns of ``X``, such as an id, to copy into the result.

    Examples
    --------
    >>> import dask.array as da
    >>> from labelrank import LWDRanker
    >>> ranker = LWDRanker(1).fit([[0.0], [1.0]], ["a>b", "b>a"])
    >>> predict(ranker, da.from_array([[0.1], [0.9]], chunks=1)).compute()
    array([[1, 2],
           [2, 1]])
    """
    check_is_fitted(estimator)
    labels, parts = fitted_labels(estimator), partitions("X", X)
    if labels is None:
        raise TypeError(f"{estimator!r} is not a label ranker: it has no labels_")
    if isinstance(estimator, PartitionedLWDRanker):
        return assemble(X, parts, estimator._rank_partitions(parts), labels, keep)
    # The result is lazy, and must not follow a later fit.
    model = shared(copy(estimator) if isinstance(estimator, Ranker) else deepcopy(estimator))
    if (
        isinstance(estimator, Ranker)
        and isinstance(X, dd.DataFrame)
        and (keys := estimator._long_id(X._meta))
    ):
        return _predict_long(model, X, keys, labels, keep)
    ranks = [delayed(_rank)(model, part, at, len(labels)) for at, part in enumerate(parts)]
    return assemble(X, parts, ranks, labels, keep)


def _predict_long(
    model: Delayed, X: dd.DataFrame, keys: list[Any], labels: Array, keep: Sequence[str]
) -> Any:
    """A row for each id, in the order in which they first appear in any partition."""
    place = uuid4().hex
    gathered = X.assign(**{place: 1})
    gathered = gathered.assign(**{place: gathered[place].cumsum()}).shuffle(on=keys)
    parts = partitions("X", gathered)
    ranks = [delayed(_rank_cases, nout=2)(model, part, place, keys, len(labels)) for part in parts]
    meta = gathered._meta.set_axis(pd.Index([], dtype=str))
    firsts = dd.from_delayed([it[0] for it in ranks], meta=meta, verify_meta=False)
    kept = [place, *([keep] if isinstance(keep, str) else keep)]
    ranked = assemble(firsts, [it[0] for it in ranks], [it[1] for it in ranks], labels, kept)
    return ranked.sort_values(place).drop(columns=place)


def _rank_cases(
    ranker: Ranker, part: pd.DataFrame, place: str, keys: list[Any], n_labels: int
) -> tuple[pd.DataFrame, Integers]:
    """The first row of each case under its id, and its ranks."""
    part = part.sort_values(place)
    if len(part) == 0:
        return part.set_axis(pd.Index([], dtype=str)), np.empty((0, n_labels), dtype=np.int64)
    cases = ranker._as_cases(part)
    return part.drop_duplicates(keys).set_axis(own_features(cases).index), ranker.predict(cases)


def predict_parquet(
    estimator: Any,
    source: str | PathLike[str] | list[str],
    destination: str | PathLike[str],
    *,
    keep: Sequence[str] = (),
    storage_options: dict[str, Any] | None = None,
) -> None:
    """Read queries from Parquet, and write the result of `predict` as a new Parquet folder.

    The workers read and write, so both places must be within their reach. ``storage_options``
    goes to the file system of both.
    """
    system, folder = url_to_fs(str(destination), **(storage_options or {}))
    # Dask would mix its files with those of an earlier run, or write over the source.
    if system.exists(folder) and system.ls(folder):
        raise FileExistsError(f"{destination} exists and is not an empty folder")
    queries = dd.read_parquet(source, storage_options=storage_options)
    predict(estimator, queries, keep=keep).to_parquet(destination, storage_options=storage_options)


def _rank(estimator: Any, part: TableLike, index: int, n_labels: int) -> Integers:
    if len(part) == 0:  # The transformers of a pipeline refuse an empty table.
        return np.empty((0, n_labels), dtype=np.int64)
    with in_partition(index):
        return estimator.predict(part)
