"""``Y`` in every form that the package takes."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from . import _native
from ._frames import check_size, column_at, is_frame, to_array, to_frame
from ._ids import check_pairing, ids_of
from ._label_tables import read_costs, read_label_features, read_wide
from ._labels import listed, names_of, to_labels
from ._lists import has_ties, indices_of_pairs, ranks_of_orders
from ._notices import warn_of
from ._params import DropMode, Names, RandomState, Unranked, to_list, to_seed
from ._rank_checks import check_are_ranks, refuse_zero_beside_nan
from ._strings import is_text, to_texts
from ._target_tables import has_words, read_choices, read_long, read_words
from ._typing import Array, ColumnLike, Floats, TableLike, TargetsLike

_SHOWN_ROWS = 5


@dataclass(frozen=True, eq=False, repr=False)
class Targets:
    """What each row says about a fixed set of labels. Make it with one of the ``from_`` methods.

    It is indexed by rows like an array, and each part keeps all the labels, so it can be the
    ``y`` of ``train_test_split``, ``cross_val_score`` and ``GridSearchCV``.

    In every method, ``labels`` gives the labels and their order. ``unranked`` says what a row's
    silence about a label means: ``"unknown"``, or ``"last"`` if the rows are top-k lists. Partial
    rows that may be such lists are refused without it.

    >>> y = Targets.from_strings(["b>a>c", "a=b", "c>a"])
    >>> y[1:]
    Targets(['a=b', 'c>a'], labels=['a', 'b', 'c'])
    >>> y.to_ranks()
    array([[ 2.,  1.,  3.],
           [ 1.,  1., nan],
           [ 2., nan,  1.]])
    """

    labels: Array
    """The labels, in the order of the columns of ranks."""
    _rows: _native.Observations
    scores: Floats | None = None
    """The scores behind the rankings, if any. Failures under a cutoff are ten times it."""
    lower_is_better: bool = False
    cutoff: float | None = field(default=None, kw_only=True)
    """The seconds at which runs were stopped, if the scores are run times."""
    costs: Floats | None = field(default=None, kw_only=True)
    """One fixed cost for each label, or a cost for each row and label."""
    propensities: Floats | None = field(default=None, kw_only=True)
    """For each row and label, the chance with which its score was logged."""
    presolved: Array | None = field(default=None, kw_only=True)
    """Whether computing each row's features solved it."""
    feature_seconds: Floats | None = field(default=None, kw_only=True)
    """The time that each row's features took, which `evaluate` charges."""
    label_features: pd.DataFrame | None = field(default=None, kw_only=True)
    """A row of features for each label."""
    counts: Floats | None = field(default=None, kw_only=True)
    """How many cases each row stands for, if `read_table` found counts."""
    _groups: Array | None = field(default=None, kw_only=True)
    _ids: pd.Index | None = field(default=None, kw_only=True)
    """The ids that the rows came with, if any."""

    @classmethod
    def from_ranks(
        cls,
        ranks: TableLike,
        *,
        labels: Iterable[Hashable] | None = None,
        unranked: Unranked | None = None,
    ) -> "Targets":
        """One column for each label: 1 is best, equal numbers tie, and NaN is unranked.

        >>> Targets.from_ranks([[np.nan, 1, np.nan]], labels=["a", "b", "c"], unranked="last")
        Targets(['b'], labels=['a', 'b', 'c'])
        """
        values, known = read_wide("ranks", ranks, labels)
        return Targets(known, _observe_ranks(values, known, unranked, 0), _ids=ids_of(ranks))

    @classmethod
    def from_scores(
        cls,
        scores: TableLike,
        *,
        lower_is_better: bool = False,
        cutoff: float | None = None,
        failed: Names = None,
        labels: Iterable[Hashable] | None = None,
        unranked: Unranked = "unknown",
    ) -> Self:
        """One column for each label, such as yields or run times. NaN is unranked; 0 is a score.

        With a ``cutoff`` they are run times, and those at or past it have failed. So have cells
        that are infinitely bad, or among ``failed``. Text such as ``"<5"`` is a bound.

        >>> import pandas as pd
        >>> Targets.from_scores(pd.DataFrame({"a": [0.0], "b": [7.5], "c": [7.5]}))
        Targets(['b=c>a'], labels=['a', 'b', 'c'])
        """
        is_lower = bool(lower_is_better) or cutoff is not None
        if failed is not None or has_words(scores):
            options = {"lower_is_better": is_lower, "cutoff": cutoff, "unranked": unranked}
            known, rows, values = read_words(scores, labels, options | {"failed": _texts(failed)})
        else:
            given, known = read_wide("scores", scores, labels)
            rows, values = _native.Observations.from_scores(
                names_of(known), given, is_lower, cutoff, unranked
            )
        return cls(known, rows, values, is_lower, cutoff=cutoff, _ids=ids_of(scores))

    @classmethod
    def from_strings(
        cls,
        rankings: ColumnLike,
        *,
        labels: Iterable[Hashable] | None = None,
        unranked: Unranked | None = None,
    ) -> Self:
        """Texts such as ``a>b=c`` or ``a>b, c>d``. An empty or missing one observes nothing."""
        known = None if labels is None else to_labels(labels)
        names = None if known is None else names_of(known)
        check_size(rankings)
        texts = to_texts(rankings)
        rows, notices = _native.Observations.from_strings(names, texts, unranked or "unknown")
        if unranked is None:
            rows.check_absent(are_lists=any(text.startswith("[") for text in texts))
        warn_of(notices)
        return cls(to_labels(rows.labels) if known is None else known, rows, _ids=ids_of(rankings))

    @classmethod
    def from_orders(
        cls,
        orders: TableLike,
        *,
        labels: Iterable[Hashable] | None = None,
        unranked: Unranked | None = None,
    ) -> "Targets":
        """Lists of labels, best first, or a frame of choices. A nested list is a tie.

        >>> Targets.from_orders([["c", ["a", "b"]], ["b", "a", None]], unranked="unknown")
        Targets(['c>a=b', 'b>a'], labels=['a', 'b', 'c'])
        """
        check_size(orders := to_frame(orders))
        rows = orders
        if is_frame(orders):
            choices = [to_array("orders", column_at(orders, at)) for at in range(orders.shape[1])]
            if choices and not any(map(has_ties, choices)):
                known, observations = read_choices(choices, labels, unranked or "unknown")
                if unranked is None:
                    observations.check_absent(are_lists=True)
                return Targets(known, observations, _ids=ids_of(orders))
            rows = to_array("orders", orders)
        ranks, known = ranks_of_orders(rows, labels)
        observations = _observe_ranks(ranks, known, unranked, 0, are_lists=True)
        return Targets(known, observations, _ids=ids_of(orders))

    @classmethod
    def from_pairs(
        cls,
        pairs: Iterable[Iterable[tuple[Hashable, Hashable]]],
        *,
        labels: Iterable[Hashable] | None = None,
        unranked: Unranked = "unknown",
    ) -> Self:
        """For each row, its (winner, loser) pairs. All that follows from them is added.

        >>> Targets.from_pairs([[("a", "b"), ("c", "d")], [("b", "c"), ("d", "b")]])
        Targets(['a>b, c>d', 'd>b>c'], labels=['a', 'b', 'c', 'd'])
        """
        indices, known = indices_of_pairs(pairs, labels)
        rows = _native.Observations.from_pairs(names_of(known), indices, unranked)
        return cls(known, rows, _ids=ids_of(pairs))

    @classmethod
    def from_long(
        cls,
        frame: TableLike,
        *,
        id: Hashable | list[Hashable],
        label_column: Hashable,
        ranks: Hashable | None = None,
        scores: Hashable | None = None,
        lower_is_better: bool = False,
        cutoff: float | None = None,
        costs: Hashable | None = None,
        propensity: Hashable | None = None,
        status: Hashable | None = None,
        ok: Names = None,
        failed: Names = None,
        ignore: Names = None,
        ids: ColumnLike | None = None,
        labels: Iterable[Hashable] | None = None,
        unranked: Unranked | None = None,
    ) -> "Targets":
        """A frame with one row for each case and label, and a column of ranks or of scores.

        There is a row for each of ``ids``, so pass the ids of ``X`` to match its rows. By default,
        cases are in the order in which they first appear. Repeated measurements are averaged.
        If ``id`` is a list of columns, ``ids`` is a frame with those columns or a list of tuples.
        ``cutoff`` and ``failed`` are as in `from_scores`. ``costs`` names a column of costs,
        ``propensity`` one of the chances of being logged, and ``status`` one whose cells other
        than ``ok`` mark failed runs. Any further column that may do so, or that tells repeated
        measurements apart, must be named in ``ignore``.

        >>> import pandas as pd
        >>> runs = pd.DataFrame({"task": [7, 7, 9], "solver": list("aba"), "time": [3, 2, 1]})
        >>> Targets.from_long(
        ...     runs, id="task", label_column="solver", scores="time", lower_is_better=True
        ... )
        Targets(['b>a', 'a'], labels=['a', 'b'])
        """
        if (ranks is None) == (scores is None):
            raise ValueError("give exactly one of ranks and scores")
        measure, column = ("ranks", ranks) if scores is None else ("scores", scores)
        is_lower = (bool(lower_is_better) or cutoff is not None) and scores is not None
        options: dict[str, Any] = {
            "unranked": unranked or "unknown",
            "lower_is_better": is_lower,
            "cutoff": cutoff,
        }
        options |= {"ok": _texts(ok), "failed": _texts(failed)}
        given = {measure: column, "costs": costs, "propensity": propensity, "status": status}
        values = {role: name for role, name in given.items() if name is not None}
        long = read_long(
            to_frame(frame), id, label_column, values, labels, options, to_list(ignore)
        )
        if unranked is None and scores is None:
            long.rows.check_absent(are_lists=False)
        if ids is not None:
            long = long.of_cases(ids)
        return Targets(
            long.labels,
            long.rows,
            long.scores,
            is_lower,
            cutoff=cutoff,
            costs=long.costs,
            propensities=long.propensities,
            _ids=long.ids,
        )

    def with_costs(self, costs: Any) -> "Targets":
        """The same scores with costs: one for each label, or a table with a row for each case.

        Fixed costs may be a list, a dict or a Series.

        >>> y = Targets.from_scores([[0.9, 0.7]], labels=["large", "small"])
        >>> y.with_costs({"small": 0.1, "large": 2}).costs
        array([2. , 0.1])
        """
        if self.scores is None:
            raise ValueError("costs need scores; make the targets with Targets.from_scores")
        values = read_costs(costs, self.labels)
        if values.ndim == 2:
            if len(values) != len(self):
                raise ValueError(f"there are {len(self)} rows of scores but {len(values)} of costs")
            check_pairing("scores", self, costs=costs)
        return replace(self, costs=values.copy())

    def with_propensities(self, propensities: Any) -> "Targets":
        """The same scores with their chances of being logged: a table, or one for each row.

        >>> y = Targets.from_scores([[0.9, np.nan], [np.nan, 0.7]])
        >>> y.with_propensities([0.8, 0.2]).propensities.shape
        (2, 2)
        """
        if self.scores is None:
            raise ValueError("propensities need scores; make the targets with Targets.from_scores")
        if np.ndim(propensities) == 1:
            table = np.repeat(to_array("propensities", propensities)[:, None], self.shape[1], 1)
            values = read_wide("propensities", table, None)[0]
        else:
            values = read_wide("propensities", propensities, self.labels)[0].copy()
        if len(values) != len(self):
            raise ValueError(f"there are {len(self)} rows but {len(values)} of propensities")
        check_pairing("scores", self, propensities=propensities)
        return replace(self, propensities=values)

    def with_label_features(self, features: TableLike) -> "Targets":
        """The same targets with a row of features for each label.

        A pandas frame is matched by its index. Any other table lists the labels in their order.
        """
        return replace(self, label_features=read_label_features(features, self.labels))

    def to_ranks(self) -> Floats:
        """Ranks among each row's observed labels; the labels outside a top-k list tie for last.

        Loose pairs such as ``a>b, c>d`` have no ranks, and raise ``ValueError``.
        """
        return self._rows.to_ranks()

    def to_strings(self) -> list[str]:
        """Each row as text. A top-k list is written without its tail."""
        return self._rows.to_strings()

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of labels."""
        return len(self), len(self.labels)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, key: Any) -> "Targets":
        if isinstance(key, int | slice):
            rows = np.array(range(len(self))[key], dtype=np.uintp, ndmin=1)
        else:
            rows = np.arange(len(self), dtype=np.uintp)[key].ravel()
        names = [
            "scores",
            "propensities",
            "feature_seconds",
            "presolved",
            "counts",
            "_groups",
            "_ids",
        ]
        if self.costs is not None and self.costs.ndim == 2:
            names.append("costs")
        parts = {name: part[rows] for name in names if (part := getattr(self, name)) is not None}
        return replace(self, _rows=self._rows.select(rows), **parts)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.to_ranks(), dtype=dtype)

    def __repr__(self) -> str:
        shown = list(map(repr, self[:_SHOWN_ROWS].to_strings()))
        more = [f"... {len(self)} rows"] if len(self) > _SHOWN_ROWS else []
        labels = listed(map(repr, self.labels.tolist()))
        return f"Targets([{', '.join(shown + more)}], labels=[{labels}])"


def drop_labels(
    y: TargetsLike, drop: float, *, drop_mode: DropMode = "random", random_state: RandomState = 0
) -> Targets:
    """Delete, on average, the share ``drop`` of each row's labels, to imitate incomplete data.

    ``"random"`` deletes each label independently, and ``"top"`` keeps a binomial number of leading
    labels as a top-k list. What remains is renumbered, so no true position leaks. A deleted
    label loses its score and cost.

    >>> incomplete = drop_labels([[1, 2, 3, 4]] * 1000, 0.3)
    >>> print(np.isnan(incomplete.to_ranks()).mean().round(1))
    0.3
    """
    targets = to_targets(y)
    rows, cells = targets._rows.drop_labels(drop, drop_mode, to_seed(random_state))
    parts: dict[str, Any] = {}
    for name in ("scores", "costs"):
        if cells is not None and (table := getattr(targets, name)) is not None and table.ndim == 2:
            parts[name] = np.where(np.frombuffer(cells, bool).reshape(table.shape), np.nan, table)
    return replace(targets, _rows=rows, **parts)


def to_targets(
    y: TargetsLike, labels: Array | None = None, threads: int = 0, *, to_learn: bool = False
) -> Targets:
    """Read ``y``. ``labels`` apply unless it is already `Targets`.

    What may be top-k lists is refused only ``to_learn``, since a fold of it may look otherwise.
    """
    unranked: Unranked | None = None if to_learn else "unknown"
    if isinstance(y, Targets):
        return y
    if y is None:
        raise ValueError("a ranker requires y to be passed, but the target y is None")
    check_size(y)
    table = y if is_frame(y := to_frame(y)) else to_array("y", y)
    if is_text(table):
        return replace(
            Targets.from_strings(table, labels=labels, unranked=unranked), _ids=ids_of(y)
        )
    if len(table.shape) != 2:
        raise ValueError(
            f"y has the shape {table.shape}, but needs a column of ranks for each label, or a "
            "string such as 'a>b>c' for each row; see labelrank.Targets for other layouts"
        )
    values, known = read_wide("ranks", table, labels)
    rows = _observe_ranks(values, known, "unknown", threads)
    warn_of(check_are_ranks(values))
    if to_learn:
        rows.check_absent(are_lists=False)
    return Targets(known, rows, _ids=ids_of(y))


def _observe_ranks(
    values: Floats, labels: Array, unranked: Unranked | None, threads: int, are_lists: bool = False
) -> _native.Observations:
    refuse_zero_beside_nan(values)
    rows = _native.Observations.from_ranks(names_of(labels), values, unranked or "unknown", threads)
    if unranked is None:
        rows.check_absent(are_lists=are_lists)
    return rows


def _texts(values: Any) -> list[str]:
    return list(map(str, to_list(values)))
