"""The one ranking that best sums up many."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import pandas as pd

from . import _native
from ._dataset import to_dataset
from ._ids import check_pairing
from ._label_tables import find_labels
from ._labels import to_labels
from ._notices import warn_of
from ._targets import to_targets
from ._typing import ColumnLike, TargetsLike


@dataclass(frozen=True, eq=False)
class Consensus:
    """One order for all rows, and the worths."""

    order: list[Any]
    """The labels, best first."""
    agreement: float
    """The weighted share of the observed pairs that the order agrees with."""
    is_exact: bool
    """Whether it is proven that no order agrees with more."""
    pairwise: pd.DataFrame
    """How often the label of each row beat the label of each column, or else an estimate."""
    n_compared: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The cases that order each two labels, with weights whose mean is 1."""
    follows_worths: bool = False
    """It does where rows are partial. Otherwise it agrees with the most pairs (Kemeny's rule)."""
    _worths: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    _page: str | None = field(default=None, repr=False)
    _notices: tuple[str, ...] = field(default=(), repr=False)

    @property
    def worths(self) -> pd.DataFrame:
        """A row for each of up to 500 labels, as ``labelrank consensus --json`` gives them.

        The ends of each ``interval`` are ``low`` and ``high``.
        Doubts about them do not touch the order, so it is here that they become warnings.
        """
        warn_of(self._notices)
        return self._worths

    def to_html(self) -> str:
        """One self-contained page with a plot of the worths."""
        if self._page is None:
            raise ValueError("there are too many labels for worths, so there is no page")
        return self._page

    def save(self, path: str | PathLike[str]) -> None:
        """Write the page of `to_html`."""
        _native.write_file(path, self.to_html())


def consensus(
    y: TargetsLike,
    sample_weight: ColumnLike | None = None,
    *,
    reference: Hashable | None = None,
    counts: ColumnLike | None = None,
    groups: ColumnLike | None = None,
    title: str = "Consensus",
) -> Consensus:
    """Sum up rankings, in any form that ``fit`` takes, as one order and as Plackett-Luce worths.

    Worths are measured from that of ``reference``, or else from their mean. A tie is half a
    win. ``sample_weight``, ``counts`` and ``groups`` are as in `Ranker.fit`.

    >>> consensus(["a>b>c", "b>a", "b>c>a"]).order
    ['b', 'a', 'c']
    """
    targets = to_targets(y, to_learn=True)
    check_pairing("y", targets, sample_weight=sample_weight, counts=counts, groups=groups)
    at = (
        None
        if reference is None
        else find_labels("reference", to_labels([reference]), targets.labels)[0]
    )
    found = _native.consensus(
        to_dataset(None, targets, sample_weight, groups, counts=counts), at, title
    )
    labels = targets.labels.tolist()
    pairwise, n_compared = (
        pd.DataFrame(found[it], labels, labels) for it in ("pairwise", "n_compared")
    )
    for worth in found["worths"]:
        worth["low"], worth["high"] = worth.pop("interval")
    worths = pd.DataFrame(found["worths"], labels if found["worths"] else None)
    order, worths = (
        [labels[at] for at in found["order"]],
        worths.drop(columns="label", errors="ignore"),
    )
    rest = n_compared, found["follows_worths"], worths, found["page"], tuple(found["notices"])
    return Consensus(order, found["agreement"], found["is_exact"], pairwise, *rest)
