"""What a ranker that learned scores expects, and decides."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._label_tables import find_labels, read_some
from ._targets import Targets
from ._typing import Array, Floats, Integers, TableLike


@dataclass(frozen=True, eq=False)
class Advice:
    """The answer of `Ranker.decide`. Tables have a column for each of ``labels_``."""

    order: Array
    """Each row's labels, best first: untried ones, then tried ones, then those outside ``only``."""
    ranks: Integers
    """The same as ranks."""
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


def to_advice(found: dict[str, Any], labels: Array) -> Advice:
    names = labels.tolist()
    return Advice(
        order=labels[np.argsort(found["ranks"], axis=1)],
        ranks=found["ranks"],
        scores=found["scores"],
        costs=found["costs"] if len(found["costs"]) else None,
        score_intervals=found["score_intervals"] if len(found["score_intervals"]) else None,
        portfolio=[[names[at] for at in row] for row in found["portfolio"]] or None,
        schedule=[[(names[at], time) for at, time in row] for row in found["schedule"]] or None,
        cost_weight=found["cost_weight"],
    )


def to_results(observed: Targets | TableLike, labels: Array) -> Floats:
    """The scores so far, with a column for each label and NaN for an untried one."""
    if not isinstance(observed, Targets):
        return read_some("observed", observed, labels)
    if observed.scores is None:
        raise ValueError("observed needs scores, and these targets have only an order")
    results = np.full((len(observed), len(labels)), np.nan)
    results[:, find_labels("observed", observed.labels.tolist(), labels)] = observed.scores
    return results
