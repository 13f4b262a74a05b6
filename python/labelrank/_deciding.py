"""Asking a ranker that learned scores for a decision: once, or request after request."""

import secrets
from collections.abc import Hashable, Iterable
from copy import copy
from typing import Any, Self

import numpy as np

from . import _native
from ._advice import Advice, to_advice
from ._holder import ModelHolder
from ._known import Observed, layout_of
from ._label_tables import read_costs
from ._params import (
    to_options,
    to_threads,
)
from ._requests import NOTHING, Requests
from ._typing import ColumnLike, Floats, TableLike


class Router:
    """One decision for a stream of requests, over which it keeps its budget. See `Ranker.router`.

    Threads may share it. It follows no later fit of its ranker.
    """

    def __init__(self, ranker: ModelHolder, request: dict[str, Any], is_lasting: bool) -> None:
        self._ranker, self._is_schedule = ranker, bool(request.get("schedule"))
        self._requests = Requests(ranker._columns, ranker.labels_, layout_of(ranker._model))
        given = {name: value for name, value in request.items() if value is not None}
        if "only" in given:
            given["only"] = self._requests.places(given["only"])
        # Without ids, equal cases in separate calls would otherwise all explore alike.
        seed = secrets.randbits(64) if given.get("explore") else 0
        self._decider = _native.Decider(ranker._model, to_options(given), is_lasting, seed)

    def decide(self, X: TableLike, *, ids: Iterable[Hashable] | None = None) -> Advice:
        """As `Ranker.decide`. A case may have its own ``only``, ``budget`` or ``cost_weight``."""
        return self._decide(X, ids)

    def _decide(
        self,
        X: TableLike,
        ids: Iterable[Hashable] | None,
        observed: Observed = None,
        groups: ColumnLike | None = None,
        elapsed: float | ColumnLike | None = None,
    ) -> Advice:
        ranker = self._ranker
        queries = ranker._queries(X, observed, groups)
        own = self._requests.of(X, len(queries.values))
        if elapsed is not None:
            if not self._is_schedule:
                raise ValueError("elapsed needs `schedule`")
            if np.ndim(elapsed) and np.shape(elapsed) != (len(queries.values),):
                raise ValueError("elapsed needs one number, or one for each row")
            seconds = np.broadcast_to(np.asarray(elapsed, dtype=float), len(queries.values))
            asked = zip(seconds.tolist(), own or [{}] * len(seconds), strict=True)
            own = [{"elapsed": spent} | it for spent, it in asked]
        own = [NOTHING | it for it in own]
        names = None if ids is None else list(map(str, ids))
        found = self._decider.decide(queries, names, own, to_threads(ranker.n_jobs))
        return to_advice(found, ranker.labels_)


class Decisions(ModelHolder):
    """The methods of `Ranker` that decide by scores."""

    def predict_scores(
        self, X: TableLike, *, observed: Observed = None, groups: ColumnLike | None = None
    ) -> Floats:
        """For each row, the score to expect of each label. The model must have learned scores."""
        return self.decide(X, observed=observed, groups=groups).scores[:, : len(self.labels_)]

    def decide(
        self,
        X: TableLike,
        *,
        cost_weight: float | None = None,
        budget: float | None = None,
        portfolio: int | None = None,
        schedule: bool = False,
        observed: Observed = None,
        groups: ColumnLike | None = None,
        only: Iterable[Hashable] | None = None,
        ids: Iterable[Hashable] | None = None,
        elapsed: float | ColumnLike | None = None,
        explore: bool = False,
    ) -> Advice:
        """Decide by the outcomes that the model expects. It must have learned scores.

        Parameters
        ----------
        X : table, or dict
            A dict is one case. Its chat ``messages`` may stand for the model's text. A case may
            have its own ``only``, ``budget``, ``cost_weight`` or ``elapsed``.
        cost_weight : float, optional
            Orders by expected score, made worse by this many times the expected cost.
        budget : float, optional
            The same, with the weight that keeps the mean cost of first picks within this.
        portfolio : int, optional
            Chooses so many labels to run side by side.
        schedule : bool, default=False
            For run times with a cutoff: shares it among labels that run one after another.
        observed : table of shape (rows, labels), list of dicts, or Targets, optional
            The scores so far, NaN where untried. The label most worth trying next then leads.
            After `read_table`, it may also be a long frame like the training table.
        groups : array of shape (rows,), optional
            See `predict`.
        only : list of labels, optional
            The labels that may be used.
        ids : list, optional
            A name for each case, by which a budget mixes picks. Give them if equal cases come in
            separate calls, since those otherwise all get the same pick.
        elapsed : float or array of shape (rows,), optional
            The seconds of the cutoff that are gone, beside those of the runs in ``observed``,
            where ``">10"`` is one that was stopped after 10.
        explore : bool, default=False
            Draws the first pick by Thompson sampling, and gives its propensity.
        """
        request = {"cost_weight": cost_weight, "budget": budget, "only": only, "explore": explore}
        request |= {"portfolio": portfolio, "schedule": schedule}
        router = Router(self._with_observed_labels(observed), request, is_lasting=False)
        return router._decide(X, ids, observed, groups, elapsed)

    def router(
        self,
        *,
        cost_weight: float | None = None,
        budget: float | None = None,
        only: Iterable[Hashable] | None = None,
        explore: bool = False,
    ) -> Router:
        """The same for a stream of requests, whose budget holds even if the traffic shifts."""
        self._check_fitted()
        request = {"cost_weight": cost_weight, "budget": budget, "only": only, "explore": explore}
        return Router(copy(self), request, is_lasting=True)

    def with_costs(self, costs: Any) -> Self:
        """A copy in which each label has this fixed cost: a list, a dict or a Series."""
        self._check_fitted()
        if (values := read_costs(costs, self.labels_)).ndim != 1:
            raise ValueError("with_costs takes one cost for each label")
        return copy(self)._adopt(self._model.with_costs(values.tolist()), self.labels_)

    @property
    def presolver_(self) -> tuple[Any, float] | None:
        self._check_fitted()
        run = self._model.presolver
        return run and (self.labels_.tolist()[run[0]], run[1])
