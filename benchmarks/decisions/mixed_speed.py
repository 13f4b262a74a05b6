"""Seconds to fit the mixed logit, beside xlogit's with 600 draws, and as the people grow."""

from __future__ import annotations

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
from common import print_table
from labelrank import MixedRanker, read_table
from panels import read_panel
from xlogit import MixedLogit


def measure(data: Path, copies: int, is_peer: bool) -> dict[str, float]:
    """In a process of its own, whose peak memory then grows by what the fit takes."""
    one, names = read_panel(data, "electricity")
    frame = pd.concat(
        one.assign(id=one["id"] + at * len(one), task=one["task"] + at * len(one))
        for at in range(copies)
    )
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
    if is_peer:
        columns = frame[names], frame["choice"], names, frame["alt"], frame["task"]
        tastes = dict.fromkeys(names, "n")
        MixedLogit().fit(*columns, tastes, panels=frame["id"], n_draws=600, verbose=0)
    else:
        layout = {"id": "task", "label_column": "alt", "choice": "choice", "group": "id"}
        table = read_table(frame, varying=names, **layout)
        MixedRanker().fit(table.X, table.y)
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return {"seconds": time.perf_counter() - start, "MB": grown / 1024}


def run(data: Path) -> None:
    jobs = {
        "xlogit": (1, True),
        "mixed": (1, False),
        "mixed, 10 times the people": (10, False),
        "mixed, 100 times the people": (100, False),
    }
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = {name: pool.submit(measure, data, *job).result() for name, job in jobs.items()}
    print_table(rows, 2, has_mean=False)
