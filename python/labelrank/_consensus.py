"""The one ranking that best sums up many."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from . import _native
from ._dataset import to_dataset
from ._drawn import Drawn
from ._frames import to_array
from ._ids import check_pairing
from ._label_tables import find_labels
from ._labels import to_labels
from ._notices import warn_of
from ._targets import to_targets
from ._typing import ColumnLike, TargetsLike


@dataclass(frozen=True, eq=False)
class Groups:
    """The worths in each group, and whether they differ."""

    conclusion: str
    p_value: float
    """The chance of differences so great, if all groups had the same worths."""
    differ: bool
    """Whether that is at most 5%."""
    table: pd.DataFrame
    """The estimate for each label and group; NaN if the group never saw the label."""
    worths: pd.DataFrame = field(repr=False)
    """By group and label, as `Consensus.worths`. ``p_differs`` allows for all comparisons."""
    summary: pd.DataFrame = field(repr=False)
    """Each group's ``n_cases``, and its ``tau`` with ``agree_with``, from ``low`` to ``high``."""


@dataclass(frozen=True, eq=False)
class Consensus(Drawn):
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
    _drawn: tuple[str, str] | None = field(default=None, repr=False)
    _notices: tuple[str, ...] = field(default=(), repr=False)
    groups: Groups | None = None
    """The groups of ``by``."""

    @property
    def worths(self) -> pd.DataFrame:
        """A row for each of up to 500 labels, as ``labelrank consensus --json`` gives them.

        The ends of each ``interval`` are ``low`` and ``high``.
        Doubts about them do not touch the order, so it is here that they become warnings.
        """
        warn_of(self._notices)
        return self._worths


def consensus(
    y: TargetsLike,
    sample_weight: ColumnLike | None = None,
    *,
    reference: Hashable | None = None,
    counts: ColumnLike | None = None,
    groups: ColumnLike | None = None,
    by: ColumnLike | None = None,
    agree_with: Hashable | None = None,
    elo: bool = False,
    title: str = "Consensus",
) -> Consensus:
    """Sum up rankings, in any form that ``fit`` takes, as one order and as Plackett-Luce worths.

    Worths are measured from that of ``reference``, or else from their mean. A tie is half a
    win. ``sample_weight``, ``counts`` and ``groups`` are as in `Ranker.fit`. ``elo`` gives Elo
    ratings. ``by`` puts each row in a group to compare, such as a kind of person or a trait, and
    ``agree_with`` names one with which to measure each case's agreement in the others.

    >>> consensus(["a>b>c", "b>a", "b>c>a"]).order
    ['b', 'a', 'c']
    """
    targets = to_targets(y, to_learn=True)
    check_pairing("y", targets, sample_weight=sample_weight, counts=counts, groups=groups, by=by)
    at = (
        None
        if reference is None
        else find_labels("reference", to_labels([reference]), targets.labels)[0]
    )
    if by is None and agree_with is not None:
        raise ValueError("agree_with needs by")
    levels = None if by is None else _levels(by)
    grouping = (
        None
        if levels is None
        else (
            [str(it) for it in levels.categories],
            [None if it < 0 else it for it in levels.codes.tolist()],
            None if agree_with is None else str(agree_with),
        )
    )
    data = to_dataset(None, targets, sample_weight, groups, counts=counts)
    found = _native.consensus(data, at, grouping, elo, title)
    labels = targets.labels.tolist()
    pairwise, n_compared = (
        pd.DataFrame(found[it], labels, labels) for it in ("pairwise", "n_compared")
    )
    return Consensus(
        [labels[at] for at in found["order"]],
        found["agreement"],
        found["is_exact"],
        pairwise,
        n_compared,
        found["follows_worths"],
        _worths(found["worths"], labels),
        found["drawn"],
        tuple(found["notices"]),
        None if levels is None else _groups(found["groups"], levels.categories, labels),
    )


def _levels(by: ColumnLike) -> pd.Categorical:
    """A categorical keeps the order of its categories."""
    own: Any = by
    is_categorical = isinstance(getattr(by, "dtype", None), pd.CategoricalDtype)
    return pd.Categorical(own if is_categorical else to_array("by", by)).remove_unused_categories()


def _worths(worths: list[dict[str, Any]], labels: list[Any]) -> pd.DataFrame:
    for worth in worths:
        worth["low"], worth["high"] = worth.pop("interval")
    return pd.DataFrame(worths, labels if worths else None).drop(columns="label", errors="ignore")


def _groups(found: dict[str, Any], levels: pd.Index, labels: list[Any]) -> Groups:
    level_of = {str(it): it for it in levels}
    groups = {level_of[it["name"]]: it for it in found["groups"]}
    worths = {name: _worths(it["worths"], labels) for name, it in groups.items()}
    summary = pd.DataFrame({"n_cases": [it["n_cases"] for it in groups.values()]}, list(groups))
    agreements = {
        name: [it["tau"], *(it["interval"] or [None] * 2)]
        for name, group in groups.items()
        if (it := group["agreement"])
    }
    if agreements:
        columns = ["tau", "low", "high"]
        summary = summary.join(pd.DataFrame(agreements.values(), list(agreements), columns, float))
    return Groups(
        found["conclusion"],
        found["p_value"],
        found["differ"],
        pd.DataFrame({name: it["estimate"] for name, it in worths.items()}),
        pd.concat(worths, names=["group", "label"]),
        summary,
    )
