"""Shares, elasticities and willingness to pay."""

from collections.abc import Hashable, Iterable
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from . import _native
from ._dataset import to_weights
from ._drawn import Drawn
from ._features import (
    typed_columns,
)
from ._frames import column_names, is_frame, to_frame
from ._holder import ModelHolder, for_any_positions
from ._ids import check_pairing
from ._known import Observed, layout_of
from ._labels import to_labels
from ._params import (
    to_threads,
)
from ._typing import Array, ColumnLike, TableLike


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


class Markets(ModelHolder):
    """The methods of `Ranker` that tell of shares and worths."""

    @for_any_positions
    def simulate(
        self,
        X: TableLike,
        changes: str | Iterable[str] = (),
        *,
        elasticity: str | None = None,
        sample_weight: ColumnLike | None = None,
        observed: Observed = None,
        groups: ColumnLike | None = None,
        title: str = "Shares",
    ) -> Simulation:
        """Each label's mean chance of being first over the rows, and what changes do to it.

        Parameters
        ----------
        changes : str or list of str
            Such as ``"train:cost+20%"``, ``"train:cost-5"``, ``"train:cost=30"`` or
            ``"train:withdraw"``. They are made together.
        elasticity : str, optional
            The varying feature whose elasticities are wanted.
        sample_weight : array of shape (cases,), optional
            By default, the column of weights or counts that `read_table` read, if ``X`` has it.
        observed, groups
            See `predict`.
        """
        self._check_fitted()
        layout, frame = layout_of(self._model), to_frame(X)
        named = {layout.get("weight_column"), layout.get("layout", {}).get("count_column")}
        if sample_weight is None and is_frame(frame) and named & set(column_names(frame)):
            sample_weight = _native.read_weights(typed_columns(frame), len(frame), self._model)
        else:
            check_pairing("X", X := self._as_cases(X), sample_weight=sample_weight)
        weights = None if sample_weight is None else to_weights(sample_weight)
        request = [changes] if isinstance(changes, str) else list(changes), elasticity
        queries, threads = self._queries(X, observed, groups), to_threads(self.n_jobs)
        found = _native.simulate(self._model, queries, request, weights, title, threads)
        return to_simulation(*found, self.labels_)

    def willingness_to_pay(self, price: str, *, title: str = "Willingness to pay") -> Willingness:
        """What each feature is worth in the units of ``price``. It needs `logit` or `mixed`."""
        self._check_fitted()
        return to_willingness(*_native.willingness_to_pay(self._model, price, title))

    def with_option(self, label: Hashable, *, like: Hashable) -> Self:
        """A copy that also ranks a new label, with the constant of the one that it is ``like``."""
        self._check_fitted()
        model = self._model.with_option(str(label), str(like))
        return copy(self)._adopt(model, to_labels([*self.labels_.tolist(), label]))
