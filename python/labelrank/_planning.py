"""Which cases and labels to measure next."""

import os
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from . import _native
from ._drawn import Drawn
from ._features import typed_columns
from ._frames import is_frame, to_frame
from ._notices import warn_of
from ._params import RandomState, check_count, to_seed, to_threads
from ._table import to_layout
from ._typing import TableLike

Goal: TypeAlias = Literal["general", "each"] | None
Source: TypeAlias = "str | os.PathLike[str] | TableLike"


@dataclass(frozen=True, eq=False)
class _Page(Drawn):
    conclusion: str
    goal: str
    _drawn: tuple[str, str] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Plan(_Page):
    """The next batch, and where the search stands."""

    cells: pd.DataFrame
    """The ``id``, ``label`` and ``expected`` score of each. Without ids, cases count from 0."""
    rows: pd.DataFrame
    """The same as rows of a long table, to fill in and append. A frame's keep its types."""
    labels: pd.DataFrame
    """By label, best first: ``mean``, the 95% interval from ``low`` to ``high``, and ``p_best``."""
    scores: pd.DataFrame = field(repr=False)
    """For each case and label, the score as measured or else as expected."""
    n_measured: int
    n_open: int


@dataclass(frozen=True, eq=False)
class Replay(_Page):
    """Campaigns on a measured table, beside random cells."""

    stages: pd.DataFrame
    """By the number of experiments: the ``planned`` and the ``random`` loss, their ``difference``
    with its 95% interval from ``low`` to ``high``, and how often each names a top-three label."""


def plan(
    table: Source,
    batch: int,
    *,
    goal: Goal = None,
    all_combinations: bool = False,
    random_state: RandomState = 0,
    n_jobs: int | None = None,
    title: str = "Plan",
    **options: Any,
) -> Plan:
    """Choose the next ``batch`` cells of a file or a frame, whose scores may all be empty.

    ``goal="general"`` seeks the label that is best on average, and ``"each"``, the default for
    one case, a good label for every case. The ``options`` are those of `read_table`.

    >>> screen = pd.DataFrame({"base": ["DBU", "BTMG", "MTBD"], "yield": [40, 70, None]})
    >>> plan(screen, 8, label_column="base", scores="yield").rows["base"].tolist()
    ['MTBD']
    """
    request = check_count("batch", batch), goal, to_seed(random_state)
    screen = _read("plan", table := to_frame(table), options)
    found = screen.plan(*request, all_combinations, title, to_threads(n_jobs))
    labels = pd.DataFrame(found["labels"]).set_index("label")
    labels = labels.astype(dict.fromkeys(("mean", "low", "high"), float))
    scores = pd.DataFrame(found["scores"], screen.ids, labels.index)
    cases, picks = np.array(found["cells"], dtype=int).reshape(-1, 2).T
    cells = {
        "id": scores.index[cases],
        "label": labels.index[picks],
        "expected": found["scores"][cases, picks],
    }
    return Plan(
        found["conclusion"],
        found["goal"],
        found["drawn"],
        pd.DataFrame(cells),
        _typed(found["rows"], table),
        labels.iloc[found["order"]],
        scores,
        found["n_measured"],
        found["n_open"],
    )


def evaluate_campaign(
    table: Source,
    batch: int,
    *,
    goal: Goal = None,
    batches: int = 12,
    repeats: int = 20,
    random_state: RandomState = 0,
    n_jobs: int | None = None,
    title: str = "Campaigns",
    **options: Any,
) -> Replay:
    """Replay ``repeats`` campaigns of `plan` from nothing, on a table that has been measured."""
    request = check_count("batch", batch), goal, to_seed(random_state)
    sizes = check_count("batches", batches), check_count("repeats", repeats)
    screen = _read("evaluate_campaign", to_frame(table), options)
    found, drawn = screen.replay(*request, sizes, title, to_threads(n_jobs))
    stages = {
        it["n_measured"]: [
            *(it[kind]["mean"] for kind in ("planned", "random", "difference")),
            *(it["difference"]["interval"] or [np.nan] * 2),
            *it["top_three"],
        ]
        for it in found["stages"]
    }
    columns = ["planned", "random", "difference", "low", "high", "top_three", "top_three_random"]
    frame = pd.DataFrame(stages.values(), pd.Index(list(stages), name="n_measured"), columns)
    return Replay(found["conclusion"], found["goal"], drawn, frame)


def _read(caller: str, table: Source, options: dict[str, Any]) -> _native.Screen:
    given = to_layout(caller, options)
    if is_frame(frame := to_frame(table)):
        screen = _native.Screen.of_frame(typed_columns(frame), len(frame), given)
    else:
        screen = _native.Screen.read(table, given)
    warn_of(screen.notices)
    return screen


def _typed(rows: list[list[str]], table: Source) -> pd.DataFrame:
    """The library spells cells as text. Those of a frame get its types back, where they fit."""
    frame = pd.DataFrame(rows[1:], columns=rows[0], dtype=object)
    frame = frame.where(frame != "")
    source = to_frame(table)
    kinds = (
        dict(zip(map(str, source.columns), source.dtypes, strict=True)) if is_frame(source) else {}
    )
    for at, name in enumerate(rows[0]):
        cells, kind = frame.iloc[:, at], str(kinds.get(name)).lower()
        if cells.isna().all() or kind.startswith(("float", "int", "uint")):
            frame.isetitem(at, pd.to_numeric(cells).to_numpy())
        elif kind.startswith("bool"):
            frame.isetitem(at, cells.map({"true": True, "1": True, "false": False}).to_numpy())
        elif kind.startswith("date"):
            frame.isetitem(at, pd.to_datetime(cells, format="ISO8601").to_numpy())
    return frame
