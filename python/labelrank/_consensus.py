"""The one ranking that best sums up many."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from . import _native
from ._dataset import to_dataset
from ._ids import check_pairing
from ._targets import to_targets
from ._typing import ColumnLike, TargetsLike


@dataclass(frozen=True, eq=False)
class Consensus:
    """The order that agrees with the most observed pairs (Kemeny's rule)."""

    order: list[Any]
    """The labels, best first."""
    agreement: float
    """The weighted share of the observed pairs that the order agrees with."""
    is_exact: bool
    """Whether the order is proven best. If not, no move of a single label improves it."""
    pairwise: pd.DataFrame
    """How often the label of each row beat the label of each column."""


def consensus(y: TargetsLike, sample_weight: ColumnLike | None = None) -> Consensus:
    """Sum up rankings, in any form that ``fit`` takes, as one.

    >>> consensus(["a>b>c", "b>a", "b>c>a"]).order
    ['b', 'a', 'c']
    """
    targets = to_targets(y)
    check_pairing("y", targets, sample_weight=sample_weight)
    order, agreement, is_exact, shares = _native.consensus(to_dataset(None, targets, sample_weight))
    labels = targets.labels.tolist()
    pairwise = pd.DataFrame(shares, index=labels, columns=labels)
    return Consensus([labels[index] for index in order], agreement, is_exact, pairwise)
