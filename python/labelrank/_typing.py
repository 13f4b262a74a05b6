"""Names for the kinds of array that the package takes and gives."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

# These stay open so that no annotation depends on Polars, which is optional.
TableLike: TypeAlias = Any
"""A two-dimensional array, a list of rows, or a pandas, Polars or Arrow table."""
TargetsLike: TypeAlias = Any
"""A table of ranks, a sequence of ranking strings, or ``Targets``."""
ColumnLike: TypeAlias = Any
"""A one-dimensional array, a list, or a pandas, Polars or Arrow column."""
