"""Dask collections as lists of partitions, and back."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed, delayed

from .._typing import Array, Integers, TableLike


def partitions(what: str, collection: Any) -> list[Delayed]:
    """The blocks of whole rows, in order."""
    # Optimizing could fuse the partitions of X and y differently.
    if isinstance(collection, da.Array):
        whole_rows = collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1))
        return list(whole_rows.to_delayed(optimize_graph=False).ravel())
    if isinstance(collection, dd.DataFrame | dd.Series):
        return list(collection.to_delayed(optimize_graph=False))
    raise TypeError(f"{what} must be a Dask array or frame, not {type(collection).__name__}")


def partitions_beside(X: Any, what: str, collection: Any) -> list[Delayed]:
    """The blocks of ``collection`` that go with those of ``X``."""
    are_arrays = isinstance(X, da.Array) and isinstance(collection, da.Array)
    if are_arrays and X.shape[0] == collection.shape[0]:
        collection = collection.rechunk({0: X.chunks[0]})
    parts = partitions(what, collection)
    expected = X.numblocks[0] if isinstance(X, da.Array) else X.npartitions
    if len(parts) != expected:
        raise ValueError(f"X has {expected} partitions but {what} has {len(parts)}")
    return parts


def shared(value: object) -> Delayed:
    """One key of the graph, which each worker fetches once.

    Unlike scattered data, the scheduler can send it again if the workers that hold it are lost.
    """
    return delayed(value, name=f"{type(value).__name__}-{uuid4().hex}", traverse=False)


def merged(merge: Callable[[list[Any]], Any], parts: list[Delayed], fan_in: int = 8) -> Delayed:
    """Reduce as a tree, so that no task holds more than a few parts."""
    while len(parts) > 1:
        parts = [delayed(merge)(parts[at : at + fan_in]) for at in range(0, len(parts), fan_in)]
    return parts[0]


def assemble(
    X: Any, parts: list[Delayed], ranks: list[Delayed], labels: Array, keep: Sequence[str]
) -> Any:
    """The ranks of each partition of ``X``, as a collection of the same kind."""
    if isinstance(X, da.Array):
        if keep:
            raise ValueError("keep names columns of a frame, but X is an array")
        shapes = ((n_rows, len(labels)) for n_rows in X.chunks[0])
        blocks = (
            da.from_delayed(*block, dtype=np.int64) for block in zip(ranks, shapes, strict=True)
        )
        return da.concatenate(list(blocks))
    names, keep = list(map(str, labels)), [keep] if isinstance(keep, str) else list(keep)
    for name in keep:
        if name in names or name not in X.columns:
            raise ValueError(f"keep must name columns of X that are not labels, and has {name!r}")
    meta = _frame(dd.utils.make_meta(X), np.empty((0, len(names)), dtype=np.int64), names, keep)
    frames = [delayed(_frame)(*pair, names, keep) for pair in zip(parts, ranks, strict=True)]
    divisions = X.divisions if X.known_divisions else None
    return dd.from_delayed(frames, meta=meta, divisions=divisions, verify_meta=False)


def _frame(part: TableLike, ranks: Integers, names: list[str], keep: list[str]) -> pd.DataFrame:
    return pd.concat([part[keep], pd.DataFrame(ranks, index=part.index, columns=names)], axis=1)


@contextmanager
def in_partition(index: int) -> Iterator[None]:
    """Errors count rows within a partition, so they must say which."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"partition {index}: {error}") from error
