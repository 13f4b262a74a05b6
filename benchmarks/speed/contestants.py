"""Each contestant's whole job, from arrays in memory to an answer for every query."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from workloads import Workload

THREADS = 2
TREES = 100

Job = Callable[[], Any]


def labelrank(estimator: str, work: Workload, **settings: Any) -> Job:
    """Fit and predict. Features are left unscaled, as the peers leave them."""
    import labelrank

    ranker = getattr(labelrank, estimator)(scale=None, n_jobs=THREADS, **settings)
    return lambda: ranker.fit(work.x, work.y).predict(work.queries)


def scikit_lr(model: str, work: Workload) -> Job:
    """Fit and predict with scikit-lr's nearest neighbors."""
    from sklearn.exceptions import ConvergenceWarning
    from sklr.neighbors import KNeighborsLabelRanker

    warnings.simplefilter("ignore", ConvergenceWarning)
    ranker = KNeighborsLabelRanker(n_neighbors=work.k, model=model, n_jobs=THREADS)
    return lambda: ranker.fit(work.x, work.y).predict(work.queries)


def ckdtree(work: Workload) -> Job:
    """Build and query SciPy's tree."""
    from scipy.spatial import cKDTree

    return lambda: cKDTree(work.x).query(work.queries, work.k, workers=THREADS)


def faiss_flat(work: Workload) -> Job:
    """Fill and search FAISS's exact index. Converting to single precision is not timed."""
    import faiss

    faiss.omp_set_num_threads(THREADS)
    x, queries = work.x.astype(np.float32), work.queries.astype(np.float32)

    def search() -> Any:
        index = faiss.IndexFlatL2(x.shape[1])
        index.add(x)
        return index.search(queries, work.k)

    return search


def extra_trees(work: Workload) -> Job:
    """scikit-learn's forest on labelrank's targets, with as many trees and trial splits."""
    from sklearn.ensemble import ExtraTreesRegressor

    first, second = np.triu_indices(work.y.shape[1], 1)
    targets = np.nan_to_num(np.sign(work.y[:, second] - work.y[:, first]))
    splits = math.ceil(1.5 * math.sqrt(work.x.shape[1]))
    forest = ExtraTreesRegressor(TREES, max_features=splits, n_jobs=THREADS, random_state=0)
    return lambda: forest.fit(work.x, targets).predict(work.queries)


CONTESTANTS: dict[str, Callable[[Workload], Job]] = {
    "lwd": lambda work: labelrank("LWDRanker", work, n_neighbors=work.k),
    "mallows": lambda work: labelrank("MallowsRanker", work, n_neighbors=work.k),
    "pl": lambda work: labelrank("PLRanker", work, n_neighbors=work.k),
    "forest": lambda work: labelrank("ForestRanker", work, trees=TREES, leaf_size=1),
    "scikit-lr, Mallows": partial(scikit_lr, "mallows"),
    "scikit-lr, Plackett-Luce": partial(scikit_lr, "plackett_luce"),
    "cKDTree": ckdtree,
    "FAISS flat": faiss_flat,
    "extra trees": extra_trees,
}
