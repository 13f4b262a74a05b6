"""Asking a ranker that learned scores for a decision: once, or request after request."""

import secrets
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._advice import Advice, to_advice
from ._known import Observed, layout_of
from ._params import to_options, to_threads
from ._requests import NOTHING, Requests
from ._typing import ColumnLike, TableLike

if TYPE_CHECKING:
    from ._ranker import Ranker


class Router:
    """One decision for a stream of requests, over which it keeps its budget. See `Ranker.router`.

    Threads may share it. It follows no later fit of its ranker.
    """

    def __init__(self, ranker: "Ranker", request: dict[str, Any], is_lasting: bool) -> None:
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
