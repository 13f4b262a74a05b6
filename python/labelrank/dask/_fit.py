"""The default method on a table that no one worker holds."""

import warnings
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import delayed
from sklearn.base import clone

from .. import _native
from .._estimators import AutoRanker
from .._features import typed_columns
from .._frames import listed_columns
from .._labels import join_labels, stored_labels, to_labels
from .._notices import warn_of
from .._params import check_count, to_list, to_threads
from .._table import to_layout
from .._typing import Array
from ._graph import partitions

_MIN_PART_ROWS = 50_000
"""A table is split only into parts that have this many rows, since smaller ones learn less."""


def fit(
    estimator: AutoRanker,
    table: dd.DataFrame,
    *,
    n_parts: int = 4,
    part_rows: int = 200_000,
    **options: Any,
) -> AutoRanker:
    """A fitted copy of ``estimator``: the mean of its fits on random parts of the table.

    Parameters
    ----------
    estimator : AutoRanker
        Each task has one thread, unless it sets ``n_jobs``.
    table : Dask frame
        Features and targets, in any layout that `labelrank.read_table` reads with ``options``.
    n_parts : int, default=4
        The most parts, and so the most workers that fit at once.
    part_rows : int, default=200_000
        About the most rows of a part, which one worker must hold. The rest are not used.
    """
    if not isinstance(estimator, AutoRanker) or not isinstance(table, dd.DataFrame):
        raise TypeError("fit takes an AutoRanker and a Dask frame")
    layout, settings = to_layout("fit", options), estimator._options()
    for option in ("text", "smiles"):
        layout[option] = layout.get(option, []) + to_list(getattr(estimator, option))
    threads = to_threads(1 if estimator.n_jobs is None else estimator.n_jobs)
    blocks, part_rows = partitions("table", table), check_count("part_rows", part_rows)
    if not (n_rows := len(table)):
        raise ValueError("the table has no rows")
    n_parts = min(check_count("n_parts", n_parts), max(1, n_rows // min(part_rows, _MIN_PART_ROWS)))
    shares = np.arange(n_parts + 1) * min(1 / n_parts, part_rows / n_rows)
    if n_parts * part_rows < 0.99 * n_rows:
        warnings.warn(
            f"about {n_parts * part_rows:,} of the {n_rows:,} rows are used, drawn at random; "
            "raise n_parts or part_rows to use more",
            stacklevel=2,
        )
    keys = _keys(table.columns, layout)
    dealt = [
        delayed(_deal, nout=n_parts)(block, index, keys, shares, settings["random_state"])
        for index, block in enumerate(blocks)
    ]
    parts = [delayed(_join)([hands[index] for hands in dealt]) for index in range(n_parts)]
    layout = delayed(_with_labels)(layout, [delayed(_labels)(part, layout) for part in parts])
    plan, notices = delayed(_plan, nout=2)(parts[0], layout, settings, threads)
    fits = [
        delayed(_fit)(part, layout, plan, (index, n_parts), threads)
        for index, part in enumerate(parts)
    ]
    notices, *fits = dask.compute(notices, *fits)
    model = _native.merge_parts(fits)
    warn_of([*notices, *model.notices])
    fitted: AutoRanker = clone(estimator)
    return fitted._adopt(model, stored_labels(model))


def _keys(columns: pd.Index, layout: dict[str, Any]) -> list[str]:
    """The columns whose equal cells must go to one part: those of the id of a long table."""
    if "label_column" not in layout or "id" not in layout:
        return []
    keys = listed_columns(layout["id"], list(columns))
    if None in keys:
        raise ValueError(f"id names {layout['id']!r}, but the table lacks such a column")
    return keys


def _deal(
    block: pd.DataFrame, index: int, keys: list[str], shares: Array, seed: int
) -> list[pd.DataFrame]:
    """A block's rows for each part. A task that is repeated deals them in the same way."""
    if keys:
        hashes = pd.util.hash_pandas_object(block[keys], index=False).to_numpy()
        draws = (hashes >> 11) / 2.0**53
    else:
        draws = np.random.default_rng([seed, index]).random(len(block))
    part_of = np.searchsorted(shares, draws, side="right") - 1
    return [block[part_of == part] for part in range(len(shares) - 1)]


def _join(hands: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(hands, ignore_index=True)


def _labels(part: pd.DataFrame, layout: dict[str, Any]) -> Array:
    return to_labels(
        _native.read_frame(typed_columns(part), len(part), layout)["observations"].labels
    )


def _with_labels(layout: dict[str, Any], found: list[Array]) -> dict[str, Any]:
    """A part may lack a label that another has."""
    are_alike = all(np.array_equal(labels, found[0]) for labels in found)
    return layout if are_alike else layout | {"labels": join_labels(found).tolist()}


def _plan(
    part: pd.DataFrame, layout: dict[str, Any], settings: dict[str, Any], threads: int
) -> tuple[_native.Model, list[str]]:
    return _native.plan_parts(typed_columns(part), len(part), layout, settings, threads)


def _fit(
    part: pd.DataFrame,
    layout: dict[str, Any],
    plan: _native.Model,
    place: tuple[int, int],
    threads: int,
) -> _native.Model:
    return _native.fit_part(typed_columns(part), len(part), layout, plan, place, threads)
