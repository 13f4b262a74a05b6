"""LWD on training rows that stay on the workers.

Fitting is one graph. Small summaries of the partitions are merged into a plan, which fixes the
scaling and the overall win shares; each partition then becomes an indexed shard. To predict, every
shard gives its k best rows by (distance, row), and the k best of those decide. Plan and shards are
persisted with the tasks that made them, so the cluster makes them again if a worker is lost.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.base import is_dask_collection
from dask.delayed import Delayed, delayed
from dask.sizeof import sizeof

from .. import _native
from .._base import BaseRanker
from .._dataset import Dataset, to_dataset
from .._features import (
    Features,
    Schema,
    feature_names,
    is_named,
    query_features,
    to_numbers,
    training_features,
)
from .._frames import to_matrix
from .._ids import check_pairing
from .._labels import join_labels, to_labels
from .._notices import warn_of
from .._params import (
    Distance,
    Loss,
    NeighborWeights,
    Scale,
    TieBreak,
    Unranked,
    check_count,
    to_options,
    to_threads,
)
from .._rank_checks import check_are_ranks
from .._strings import is_text, names_in, to_texts
from .._targets import Targets
from .._typing import Array, ColumnLike, TableLike, TargetsLike
from ._graph import assemble, in_partition, merged, partitions, partitions_beside, shared

_QUERIES_PER_TASK = 20_000


@dataclass(eq=False, repr=False)
class PartitionedLWDRanker(BaseRanker):
    """`labelrank.LWDRanker` for a training set that no one machine holds.

    It gives the same ranks, but needs ``n_neighbors`` and numeric features. The fitted model lives
    on the cluster for as long as this object does, and cannot be saved.

    Parameters
    ----------
    n_neighbors, neighbor_weights, distance, loss, tie_break, scale
        As in `labelrank.LWDRanker`.
    n_jobs : int or None, default=1
        The threads of each task. Dask already runs a task on each of its threads.

    Examples
    --------
    >>> import dask.array as da
    >>> X = da.from_array([[0.0], [0.1], [0.9], [1.0]], chunks=2)
    >>> Y = da.from_array([[1, 2], [1, 2], [2, 1], [2, 1]], chunks=2)
    >>> PartitionedLWDRanker(n_neighbors=3).fit(X, Y).predict([[0.8]])
    array([[2, 1]])
    """

    n_neighbors: int
    _: KW_ONLY
    neighbor_weights: NeighborWeights = "uniform"
    distance: Distance = "euclidean"
    loss: Loss = "l1"
    tie_break: TieBreak = "evidence"
    scale: Scale = "standard"
    n_jobs: int | None = 1

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        labels: list[Any] | None = None,
        unranked: Unranked = "unknown",
    ) -> Self:
        """Index each partition where it is.

        Parameters
        ----------
        X : Dask array or frame of numbers
        y : Dask array or frame of ranks, or Dask series of ranking strings
        sample_weight : Dask array or series, optional
            All three must be partitioned alike, as columns of one frame are.
        labels, unranked
            As in `labelrank.Targets`.
        """
        check_count("n_neighbors", self.n_neighbors)
        options, threads = {"method": "lwd", **to_options(self.get_params())}, self._threads
        features, targets = partitions("X", X), partitions_beside(X, "y", y)
        weights: list[Any] = [None] * len(features)
        if sample_weight is not None:
            weights = partitions_beside(X, "sample_weight", sample_weight)
        known = delayed(to_labels)(labels) if labels is not None else _labels(targets)
        parts = [
            delayed(_read)(index, *part, known, unranked)
            for index, part in enumerate(zip(features, targets, weights, strict=True))
        ]

        extents = [delayed(_extent)(part, index, threads) for index, part in enumerate(parts)]
        extent = merged(_native.merge_extents, extents)
        sums = [delayed(_native.totals)(part, extent, threads) for part in parts]
        plan = delayed(_native.Plan)(extent, merged(_native.merge_totals, sums), options)
        shards = [plan.index(part, index, threads) for index, part in enumerate(parts)]
        doubts = merged(_joined, [delayed(_doubts)(*part) for part in enumerate(targets)])
        plan, known, columns, doubts, *shards = dask.persist(
            plan, known, parts[0].features.columns, doubts, *shards
        )
        # Asking for the sizes waits for the shards, and raises any error here.
        sizes = [delayed(sizeof)(shard) for shard in shards]
        found, columns, notices, doubts, _ = dask.compute(
            known, columns, plan.notices(), doubts, sizes
        )
        warn_of([*doubts[:1], *notices])
        self._plan, self._shards, self._columns = plan, shards, columns
        self._set_fitted(found, len(columns), feature_names(columns, is_named(X._meta)))
        return self

    def predict(self, X: TableLike) -> Any:
        """The ranks for queries in memory. For a Dask collection, they are a lazy one too."""
        self._check_fitted()
        if is_dask_collection(X):
            parts = partitions("X", X)
            return assemble(X, parts, self._rank_partitions(parts), self.labels_, ())
        columns, values = query_features(X, self._schema)[:2]
        starts = range(0, len(values) or 1, _QUERIES_PER_TASK)
        batches = (Features(columns, values[at : at + _QUERIES_PER_TASK]) for at in starts)
        return np.concatenate(dask.compute(*(self._rank(shared(batch)) for batch in batches)))

    def predict_frame(self, X: TableLike) -> pd.DataFrame:
        """The ranks as a pandas frame, with a column for each label and the index of ``X``."""
        if not isinstance(X, dd.DataFrame):
            return super().predict_frame(X)
        frame: pd.DataFrame = self.predict(X).compute()
        return frame.set_axis(self.labels_.tolist(), axis="columns")

    def score(self, X: TableLike, y: TargetsLike, sample_weight: ColumnLike | None = None) -> float:
        """The mean Kendall tau. Ranks, truth and weights are brought to the client."""
        return super().score(X, *dask.compute(y, sample_weight, traverse=False))

    def _rank_partitions(self, parts: list[Delayed]) -> list[Delayed]:
        schema = shared(self._schema)
        return [self._rank(delayed(_queries)(*part, schema)) for part in enumerate(parts)]

    def _rank(self, queries: Delayed) -> Delayed:
        found = [self._plan.search(shard, queries, self._threads) for shard in self._shards]
        return self._plan.predict(merged(_native.merge_candidates, found), self._threads)

    @property
    def _schema(self) -> Schema:
        return Schema(type(self).__name__, self._columns, self._has_names)

    @property
    def _threads(self) -> int:
        return to_threads(self.n_jobs)


def _labels(targets: list[Delayed]) -> Delayed:
    return merged(join_labels, [delayed(_find_labels)(*part) for part in enumerate(targets)])


def _find_labels(index: int, y: TargetsLike) -> Array:
    if not _is_text(y):
        return to_labels(getattr(y, "columns", range(y.shape[-1])))
    with in_partition(index):
        return to_labels(names_in(to_texts(y)))


def _is_text(y: TargetsLike) -> bool:
    """A partition of a column in which every ranking is missing may have the type of numbers."""
    return y.ndim == 1 or is_text(y)


def _doubts(index: int, y: TargetsLike) -> list[str]:
    if _is_text(y):
        return []
    with in_partition(index):
        ranks = to_numbers(to_matrix("y", y), map(str, range(y.shape[1])))
        return [f"partition {index}: {notice}" for notice in check_are_ranks(ranks)]


def _joined(parts: list[list[str]]) -> list[str]:
    return [notice for part in parts for notice in part]


def _read(
    index: int,
    X: TableLike,
    y: TargetsLike,
    sample_weight: ColumnLike | None,
    labels: Array,
    unranked: Unranked,
) -> Dataset:
    read = Targets.from_strings if _is_text(y) else Targets.from_ranks
    with in_partition(index):
        targets = read(y, labels=labels, unranked=unranked)
        check_pairing("X", X, y=y, sample_weight=sample_weight)
        return to_dataset(training_features(X), targets, sample_weight)


def _extent(part: Dataset, index: int, threads: int) -> bytes:
    """The first step to see each row, and so the one that finds faults."""
    with in_partition(index):
        return _native.extent(part, threads)


def _queries(index: int, part: TableLike, schema: Schema) -> Features:
    with in_partition(index):
        return query_features(part, schema)
