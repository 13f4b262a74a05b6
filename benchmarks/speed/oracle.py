"""A slow, literal check that `lwd`'s predictions have the least loss."""

from __future__ import annotations

import numpy as np
from scipy.optimize import linear_sum_assignment
from workloads import Array, Workload

SAMPLE = 25


def check(work: Workload, predicted: Array) -> None:
    """Raise unless each sampled prediction is optimal for the query's true neighbors."""
    usable = np.isfinite(work.y).sum(axis=1) >= 2
    x, y = work.x[usable], work.y[usable]
    ranks = np.arange(1, y.shape[1] + 1)
    for query in range(0, len(work.queries), len(work.queries) // SAMPLE):
        distances = ((x - work.queries[query]) ** 2).sum(axis=1)
        near = y[np.argsort(distances, kind="stable")[: work.k], :, np.newaxis]
        missing = np.isnan(near).sum(axis=1, keepdims=True)
        costs = np.nansum(np.abs(ranks - np.clip(ranks, near, near + missing)), axis=0)
        found = costs[ranks - 1, predicted[query].astype(int) - 1].sum()
        least = costs[linear_sum_assignment(costs)].sum()
        if found != least:
            raise AssertionError(f"query {query}: loss {found}, but {least} is possible")
