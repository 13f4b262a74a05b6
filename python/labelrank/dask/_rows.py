"""A table's rows on their way through a fit, each indexed by where it came from."""

import os
import pickletools
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import cloudpickle
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed, delayed
from dask.optimization import cull

from .._features import typed_columns
from .._frames import listed_columns
from .._typing import Array
from ._graph import partitions

_ROW_BITS = 40
_ORIGIN = "labelrank origin"
_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Reader:
    """How the rows are read and dealt."""

    layout: dict[str, Any]
    keys: list[str]
    """The columns of the id of a long table, whose equal cells must stay together."""
    seed: int
    threads: int

    def draws(self, rows: pd.DataFrame) -> Array:
        """A number from 0 to 1 for each row's case, which is the same whenever it is asked for."""
        named = rows[self.keys] if self.keys else rows.index.to_series()
        hashes = pd.util.hash_pandas_object(named, index=False).to_numpy()
        return np.asarray((pd.util.hash_array(hashes ^ np.uint64(self.seed)) >> 11) / 2.0**53)

    def call(self, step: Callable[..., _Answer], rows: pd.DataFrame, *rest: Any) -> _Answer:
        """A step of the library on these rows. An error names the partition and its row."""
        try:
            return step((typed_columns(rows), len(rows), self.layout, self.threads), *rest)
        except ValueError as error:
            found = re.match(r"(?:the frame, )?row (\d+)(?: \(index \d+\))?", str(error))
            if not found:
                raise
            partition, row = divmod(int(rows.index[int(found[1]) - 1]), 1 << _ROW_BITS)
            place = f"partition {partition}, row {row + 1}"
            raise ValueError(place + str(error)[found.end() :]) from None

    def pieces(self, rows: pd.DataFrame, most: int) -> Iterator[pd.DataFrame]:
        """Whole cases, about so many rows at a time."""
        if not self.keys:
            yield from (rows.iloc[start : start + most] for start in range(0, len(rows), most))
        elif len(rows):
            cases = rows.groupby(self.keys, sort=False, dropna=False).ngroup().to_numpy()
            yield from (piece for _, piece in rows.groupby(cases % -(-len(rows) // most)))


def id_columns(columns: pd.Index, layout: dict[str, Any]) -> list[str]:
    if "label_column" not in layout or "id" not in layout:
        return []
    keys = listed_columns(layout["id"], list(columns))
    if None in keys:
        raise ValueError(f"id names {layout['id']!r}, but the table lacks such a column")
    return keys


def blocks_of(table: dd.DataFrame) -> list[Delayed]:
    return [delayed(_indexed)(block, at) for at, block in enumerate(partitions("table", table))]


def whole_cases(table: dd.DataFrame, keys: list[str], n_blocks: int) -> list[Delayed]:
    """A long table's rows in so many blocks, which share no case."""
    marked = [delayed(pd.DataFrame.reset_index)(it, names=_ORIGIN) for it in blocks_of(table)]
    meta = dd.utils.make_meta(table).reset_index(drop=True)
    meta.insert(0, _ORIGIN, np.int64())
    frame = dd.from_delayed(marked, meta=meta, verify_meta=False)
    shuffled = frame.shuffle(keys, npartitions=n_blocks, shuffle_method="tasks")
    return [delayed(_in_order)(block) for block in shuffled.to_delayed()]


def joined(*frames: pd.DataFrame) -> pd.DataFrame:
    """Each row once, in the order of the table."""
    rows = pd.concat(frames)
    return rows[~rows.index.duplicated()].sort_index()


@contextmanager
def naming_files(table: dd.DataFrame) -> Iterator[None]:
    """Adds to an error in a partition the file that it is read from, if there is just one."""
    try:
        yield
    except ValueError as error:
        if not (found := re.match(r"partition (\d+)", str(error))):
            raise
        block = partitions("table", table)[int(found[1])]
        # Dask has no public way to ask, and each of its readers keeps the path elsewhere.
        tasks = cloudpickle.dumps(cull(dict(block.dask), [block.key])[0])
        texts = {text for _, text, _ in pickletools.genops(tasks) if isinstance(text, str)}
        files = [it for it in texts if not it.endswith(".py") and os.path.isfile(it)]
        raise ValueError(f"{files[0]}, {error}" if len(files) == 1 else str(error)) from None


def _indexed(block: pd.DataFrame, partition: int) -> pd.DataFrame:
    return block.set_axis(pd.Index(np.arange(len(block)) + (partition << _ROW_BITS)))


def _in_order(block: pd.DataFrame) -> pd.DataFrame:
    return block.set_index(_ORIGIN).sort_index().rename_axis(None)
