"""What a ranker that learned scores expects, and decides."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ._label_tables import find_labels, read_some
from ._targets import Targets
from ._typing import Array, Floats, Integers, TableLike


@dataclass(frozen=True, eq=False)
class Advice:
    """The answer of `Ranker.decide`. Tables have a column for each of ``labels_``."""

    order: Array
    """Each row's labels, best first: untried ones, then tried ones. Those outside ``only`` are left
    out, and so are unavailable ones; a row that has fewer than another ends in None."""
    ranks: Integers
    """The same as ranks, in which the labels that are left out come last."""
    scores: Floats
    """The expected scores, given the results so far. Costs are not subtracted."""
    costs: Floats | None
    """The expected costs, if the model knows costs."""
    score_intervals: Floats | None
    """Of shape (rows, labels, 2), if ``confidence`` was set."""
    portfolio: list[list[Any]] | None
    """For each row, the labels to run side by side, if they were asked for."""
    schedule: list[list[tuple[Any, float]]] | None
    """For each row, each run's label and seconds, if they were asked for."""
    cost_weight: float
    """The weight that was given, or that the budget implies."""
    propensity: Floats | None = None
    """With ``explore``: the chance that each row's first label had of being so. Log it."""


def to_advice(found: dict[str, Any], labels: Array) -> Advice:
    names = labels.tolist()
    counts = found["n_usable"]
    order = labels[found["ranks"].argsort(axis=1)[:, : max(counts, default=len(names))]]
    if min(counts, default=len(names)) < order.shape[1]:
        order = np.where(np.arange(order.shape[1]) < np.c_[counts], order, np.array(None))
    return Advice(
        order=order,
        ranks=found["ranks"],
        scores=found["scores"],
        costs=found["costs"] if len(found["costs"]) else None,
        score_intervals=found["score_intervals"] if len(found["score_intervals"]) else None,
        portfolio=[[names[at] for at in row] for row in found["portfolio"]] or None,
        schedule=[[(names[at], time) for at, time in row] for row in found["schedule"]] or None,
        cost_weight=found["cost_weight"],
        propensity=np.array(found["propensity"]) if found["propensity"] else None,
    )


def to_results(observed: Targets | TableLike, labels: Array) -> tuple[Floats, Floats]:
    """The scores so far, and the times of runs that were stopped, as in ``">10"``.

    Each has a column for each label, and NaN in the other cells.
    """
    if isinstance(observed, Targets):
        if observed.scores is None:
            raise ValueError("observed needs scores, and these targets have only an order")
        results = np.full((len(observed), len(labels)), np.nan)
        results[:, find_labels("observed", observed.labels.tolist(), labels)] = observed.scores
        return results, np.full(results.shape, np.nan)
    if isinstance(observed, Mapping):
        observed = [observed]
    if isinstance(observed, list) and observed and all(isinstance(it, Mapping) for it in observed):
        observed = pd.DataFrame(observed, index=pd.RangeIndex(len(observed)))
    texts = observed.select_dtypes(exclude="number") if isinstance(observed, pd.DataFrame) else None
    if texts is None or not texts.map(_is_bound).any(axis=None):
        results = read_some("observed", observed, labels)
        return results, np.full(results.shape, np.nan)
    cells = pd.DataFrame(observed).astype(object)
    bounds = cells.map(lambda cell: float(cell.strip()[1:]) if _is_bound(cell) else np.nan)
    ended = read_some("observed", cells.mask(bounds.notna()), labels)
    return ended, read_some("observed", bounds, labels)


def _is_bound(cell: object) -> bool:
    return isinstance(cell, str) and cell.strip().startswith(">")
