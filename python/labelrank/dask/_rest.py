"""The rows that no part holds, which correct the parts' mean where it is clearly wrong."""

import pickle
import warnings
from collections.abc import Iterator

import dask
import numpy as np
import pandas as pd
from dask.delayed import Delayed, delayed

from .. import _native
from .._typing import Array
from ._graph import merged, shared
from ._rows import Reader

_FAN_IN = 3


def corrected(
    model: _native.Model,
    plan: Delayed,
    blocks: list[Delayed],
    reader: Reader,
    taken: float,
    size: tuple[int, int],
) -> _native.Model:
    """``taken`` is the parts' share of the rows. ``size`` has the rows of a part, and of all."""
    # As bytes, the model is opened only while a task runs, and a worker can count and spill it.
    base, cut = shared(pickle.dumps(model)), (taken, size[0])
    share = min(0.25, size[0] / size[1] / (1 - taken))
    missed = [delayed(_miss, nout=2)(block, reader, base, cut, share) for block in blocks]
    grown = delayed(_outline)(plan, [worst for _, worst in missed], reader.threads)
    # The residuals are small and took long, so they are kept while the blocks are read again.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        grown, *residuals = dask.persist(grown, *(own for own, _ in missed))
    outline = grown.compute()
    sums = [
        delayed(_sum)(block, reader, plan, cut, own, grown)
        for block, own in zip(blocks, residuals, strict=True)
    ]
    return _native.corrected(model, outline, merged(_add, sums, _FAN_IN).compute())


def _rest(block: pd.DataFrame, reader: Reader, taken: float, most: int) -> Iterator[pd.DataFrame]:
    for piece in reader.pieces(block, most):
        if len(rest := piece[reader.draws(piece) >= taken]):
            yield rest


def _miss(
    block: pd.DataFrame, reader: Reader, base: bytes, cut: tuple[float, int], share: float
) -> tuple[list[Array], list[list[Array]]]:
    model = pickle.loads(base)
    found = [reader.call(_native.residuals, it, model, share) for it in _rest(block, reader, *cut)]
    return [piece[0] for piece in found], [piece[1:] for piece in found]


def _outline(model: _native.Model, worst: list[list[list[Array]]], threads: int) -> bytes:
    points, residuals = zip(*(piece for block in worst for piece in block), strict=True)
    return _native.outline(model, np.concatenate(points), np.concatenate(residuals), threads)


def _sum(
    block: pd.DataFrame,
    reader: Reader,
    model: _native.Model,
    cut: tuple[float, int],
    residuals: list[Array],
    outline: bytes,
) -> Array:
    total = _add([])
    for piece, own in zip(_rest(block, reader, *cut), residuals, strict=True):
        total = _add([total, reader.call(_native.residual_sums, piece, model, own, outline)])
    return total


def _add(parts: list[Array]) -> Array:
    first, *others = list(filter(len, parts)) or [np.empty(0, np.float32)]
    return sum(others, first)
