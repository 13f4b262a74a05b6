"""Prediction over partitioned queries."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

import dask.dataframe as dd
import numpy as np
from dask.delayed import delayed
from fsspec.core import url_to_fs
from sklearn.utils.validation import check_is_fitted

from .._labels import fitted_labels
from .._typing import Integers, TableLike
from ._graph import assemble, in_partition, partitions, shared
from ._partitioned import PartitionedLWDRanker


def predict(estimator: Any, X: Any, *, keep: Sequence[str] = ()) -> Any:
    """The ranks for a Dask array or frame, as a lazy collection of the same kind.

    Parameters
    ----------
    estimator : fitted ranker, or a pipeline or search that ends in one
        It is sent to each worker once.
    X : Dask array or frame
        For a frame, the result has its index, and a column for each label.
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
        ranks = estimator._rank_partitions(parts)
    else:
        model = shared(estimator)
        ranks = [delayed(_rank)(model, part, at, len(labels)) for at, part in enumerate(parts)]
    return assemble(X, parts, ranks, labels, keep)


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
