"""The default method on a table that no one worker holds."""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed, delayed
from distributed import get_client
from sklearn.base import clone

from .. import _native
from .._estimators import AutoRanker
from .._labels import found_labels, names_of, stored_labels
from .._notices import warn_of
from .._params import check_count, to_list, to_threads
from .._table import to_layout
from . import _rest, _survey
from ._graph import merged, shared
from ._rows import Reader, blocks_of, id_columns, joined, naming_files, whole_cases

_MIN_PART_ROWS = 50_000
"""A table is split only into parts that have this many rows, since smaller ones learn less."""
_MAX_PART_ROWS = 200_000
_IDLE_BYTES = 350e6
"""What a worker takes before it has any rows."""
_FIT_BYTES, _GROWTH = 1_200, 12
"""What a fit takes for each row, and for each byte of it."""
_MODEL_BYTES, _COPIES = 600, 10
"""What a model may keep of each row, and how often that must fit into a task's memory."""
_SLACK = 1.1
"""A few more rows than the parts should hold are not worth a correction."""
_JUDGING_ROWS = 10_000
_USUAL_ROWS = 2_000


def fit(
    estimator: AutoRanker,
    table: dd.DataFrame,
    *,
    n_parts: int = 4,
    part_rows: int | None = None,
    **options: Any,
) -> AutoRanker:
    """A fitted copy of ``estimator``: the mean of its fits on random parts, corrected by the rest.

    Parameters
    ----------
    estimator : AutoRanker
        Each task has one thread, unless it sets ``n_jobs``.
    table : Dask frame
        Features and targets, in any layout that `labelrank.read_table` reads with ``options``.
    n_parts : int, default=4
        The most parts, and so the most workers that fit at once.
    part_rows : int, optional
        About the most rows that a task holds. By default up to 200,000, as memory allows.
    """
    if not isinstance(estimator, AutoRanker) or not isinstance(table, dd.DataFrame):
        raise TypeError("fit takes an AutoRanker and a Dask frame")
    layout, settings = to_layout("fit", options), estimator._options()
    for option in ("text", "smiles"):
        layout[option] = layout.get(option, []) + to_list(getattr(estimator, option))
    threads = to_threads(1 if estimator.n_jobs is None else estimator.n_jobs)
    reader = Reader(layout, id_columns(table.columns, layout), settings["random_state"], threads)
    n_parts, blocks = check_count("n_parts", n_parts), blocks_of(table)
    n_rows, n_bytes = np.sum(dask.compute(*map(delayed(_size), blocks)), axis=0).tolist()
    if not n_rows:
        raise ValueError("the table has no rows")
    row_bytes, room = n_bytes / n_rows, _room_of_a_task()
    most = int(np.clip(room / (_FIT_BYTES + _GROWTH * row_bytes), _USUAL_ROWS, _MAX_PART_ROWS))
    most = most if part_rows is None else check_count("part_rows", part_rows)
    n_parts = min(n_parts, max(-(-n_rows // most), n_rows // _MIN_PART_ROWS))
    if n_rows > _SLACK * n_parts * most:
        # The rest is predicted, so each task must then hold the model of all parts.
        in_all = room / (_COPIES * max(_MODEL_BYTES, row_bytes))
        most = most if part_rows else int(np.clip(in_all, _USUAL_ROWS, most))
        n_parts = int(np.clip(in_all / most, 1, n_parts))
    with naming_files(table):
        model, notices = _fit(table, blocks, reader, settings, n_parts, (most, n_rows))
    warn_of([*notices, *model.notices])
    fitted: AutoRanker = clone(estimator)
    return fitted._adopt(model, stored_labels(model))


def _size(block: pd.DataFrame) -> tuple[int, int]:
    some = block.iloc[:100]
    lists = (
        cell for _, cells in some.items() for cell in cells if isinstance(cell, list | np.ndarray)
    )
    n_bytes = some.memory_usage(index=False, deep=True).sum() + 32 * sum(map(len, lists))
    return len(block), int(n_bytes * len(block) / max(len(some), 1))


def _room_of_a_task() -> float:
    try:
        workers = get_client().scheduler_info(n_workers=-1)["workers"].values()
    except ValueError:
        return np.inf
    rooms = [
        (it["memory_limit"] - _IDLE_BYTES) / it["nthreads"] for it in workers if it["memory_limit"]
    ]
    return float(min(rooms, default=np.inf))


def _fit(
    table: dd.DataFrame,
    blocks: list[Delayed],
    reader: Reader,
    settings: dict[str, Any],
    n_parts: int,
    size: tuple[int, int],
) -> tuple[_native.Model, list[str]]:
    most, n_rows = size
    has_rest = n_rows > _SLACK * n_parts * most
    taken = n_parts * most / n_rows if has_rest else 1.0
    ends = [*np.linspace(0, taken, n_parts + 1), taken + min(most, _JUDGING_ROWS) / n_rows]
    dealt = [delayed(_deal, nout=n_parts + 1)(block, reader, ends) for block in blocks]
    *parts, judging = dask.persist(*(delayed(joined)(*hands) for hands in zip(*dealt, strict=True)))
    if n_parts == 1 and not has_rest:
        plan, notices = _plan(parts[0], reader, [], settings)
        return delayed(reader.call)(
            _native.fit_part, parts[0], shared(plan), (0, 1, False)
        ).compute(), notices

    if not has_rest:
        blocks = parts
    elif reader.keys:
        blocks = list(dask.persist(*whole_cases(table, reader.keys, -(-n_rows // most))))
    (usual,) = dask.persist(delayed(_first_cases)(parts[0], reader))
    counted = [delayed(_survey.count_labels)(it, usual, reader, settings, most) for it in blocks]
    census = merged(_survey.add_labels, counted).compute()
    # A sample's labels are in the order of the whole table's, if it has them all.
    labels = delayed(reader.call)(_native.survey_labels, usual, settings)[0].compute()
    if len(labels) < len(census.labels):
        reader = replace(
            reader, layout=reader.layout | {"labels": names_of(found_labels(list(census.labels)))}
        )
    parts = [delayed(_survey.with_rare_labels)(it, shared(census), taken / n_parts) for it in parts]

    plan, notices = _plan(parts[0], reader, [], settings)
    if any(kind == "category" for _, kind, _ in plan.columns):
        known = shared(plan)
        counted = [delayed(_survey.count_levels)(block, reader, known, most) for block in blocks]
        levels = merged(partial(_survey.add_levels, most=most), counted).compute()
        plan, notices = _plan(parts[0], reader, list(map(sorted, levels)), settings)
    known, places = shared(plan), [(at, n_parts, has_rest) for at in range(n_parts)]
    fits = [
        delayed(reader.call)(_native.fit_part, parts[place[0]], known, place) for place in places
    ]
    model = _native.merge_parts(plan, list(dask.compute(*fits)), census.n_usable)
    if has_rest:
        del parts, fits
        model = _rest.corrected(model, known, blocks, reader, taken, size)
        model = reader.call(_native.recalibrated, judging.compute(), model)
    return model, notices


def _deal(block: pd.DataFrame, reader: Reader, ends: list[float]) -> list[pd.DataFrame]:
    draws = reader.draws(block)
    return [block[(low <= draws) & (draws < high)] for low, high in pairwise(ends)]


def _first_cases(part: pd.DataFrame, reader: Reader) -> pd.DataFrame:
    draws = reader.draws(part)
    return part[draws <= np.sort(draws)[:_USUAL_ROWS].max(initial=0)]


def _plan(
    part: Delayed, reader: Reader, levels: list[list[str]], settings: dict[str, Any]
) -> tuple[_native.Model, list[str]]:
    plan, notices = delayed(reader.call)(
        _native.plan_parts, part, shared(levels), settings
    ).compute()
    return plan, notices
