"""SciPy's sparse matrices, as the library takes them."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse

from ._typing import Array, Floats

MAX_DENSE_WIDTH = 256
"""So few columns serve every method best as they are, and take little room."""


class Sparse(NamedTuple):
    width: int
    starts: Array
    columns: Array
    values: Floats


def to_sparse(X: Any) -> Sparse:
    if X.ndim != 2 or X.dtype.kind not in "fiub":
        raise ValueError(f"a sparse X must be a matrix of real numbers, not {X!r}")
    if not (rows := csr_array(X)).has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    values = rows.data.astype(np.float64, copy=False)
    return Sparse(X.shape[1], rows.indptr.astype(np.uintp), rows.indices.astype(np.uint32), values)


def refuse_sparse_distances(estimator: object, X: object) -> None:
    """In a graph of neighbors an absent cell is far away, while in a matrix it is 0."""
    if getattr(estimator, "distance", None) == "precomputed" and issparse(X):
        raise ValueError("precomputed distances must be dense: an absent cell would count as 0")
