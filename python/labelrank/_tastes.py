"""How units differ in their tastes."""

from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True, eq=False)
class Tastes:
    """The population of a ``mixed`` member, in the columns' own units."""

    n_units: int
    tastes: pd.DataFrame
    """For each feature and label: ``is_label``, ``mean`` and ``spread``, and their errors."""
    correlations: pd.DataFrame
    correlation_errors: pd.DataFrame
    effects: pd.DataFrame
    """What one unit of a case's ``feature`` adds to a mean ``taste``, with its ``std_error``."""
    covariance: pd.DataFrame
    """Of the estimates of the mean tastes."""


def to_tastes(found: dict[str, Any]) -> Tastes:
    tastes = pd.DataFrame(found["tastes"]).set_index("name")
    correlations, errors, covariance = (
        pd.DataFrame(found[name], tastes.index, tastes.index)
        for name in ("correlations", "correlation_errors", "covariance")
    )
    effects = pd.DataFrame(found["effects"], columns=["taste", "feature", "estimate", "std_error"])
    return Tastes(found["n_units"], tastes, correlations, errors, effects, covariance)
