"""Shares, elasticities and willingness to pay."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ._drawn import Drawn
from ._typing import Array


@dataclass(frozen=True, eq=False)
class Simulation(Drawn):
    """The labels' shares over some cases. Only a logit has intervals; elsewhere they are NaN."""

    shares: pd.DataFrame
    """By label, before any change: the ``share``, and its 95% interval from ``low`` to ``high``."""
    after: pd.DataFrame | None
    """The same after the changes."""
    difference: pd.DataFrame | None
    elasticities: pd.DataFrame | None
    """The percent by which the row's share changes for 1% more of the column's feature."""
    _drawn: tuple[str, str] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Willingness(Drawn):
    """What one more unit of each feature is worth, in the units of a price."""

    table: pd.DataFrame
    """Each ``feature`` and ``label`` with its ``estimate``, ``low`` and ``high``.

    For ``mixed`` that is the median, and people differ by the ``spread`` and the ``quartiles``."""
    doubt: str | None
    """Why the table is empty."""
    _drawn: tuple[str, str] = field(repr=False)


def to_simulation(found: Any, drawn: tuple[str, str], labels: Array) -> Simulation:
    (shares, changed, elasticities), names = found, labels.tolist()
    after, difference = [pd.DataFrame(it, names, dtype=float) for it in changed or ()] or (
        None,
    ) * 2
    lines = elasticities and pd.DataFrame(elasticities, names, names)
    return Simulation(pd.DataFrame(shares, names, dtype=float), after, difference, lines, drawn)


def to_willingness(
    rows: list[dict[str, Any]], doubt: str | None, drawn: tuple[str, str]
) -> Willingness:
    columns = ["feature", "label", "estimate", "low", "high", "spread", "quartiles"]
    table = pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(columns[2:-1], float))
    return Willingness(table, doubt, drawn)
