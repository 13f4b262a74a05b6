"""One substrate's plates beside BayBE's, and a plate on 1,000 cases by 2,000 labels."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from baybe import Campaign
from baybe.parameters import CategoricalParameter
from baybe.searchspace import SearchSpace
from baybe.targets import NumericalTarget
from baybe.utils.random import set_random_seed
from common import mean_of, print_table
from labelrank import plan
from reactions import SCREENS

BATCH, PLATES = 8, 4
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
Planner = Callable[[pd.DataFrame, list[str], int], pd.DataFrame]


def ours(known: pd.DataFrame, parts: list[str], seed: int) -> pd.DataFrame:
    return plan(known, BATCH, label_column=parts, scores="yield", random_state=seed).rows[parts]


def theirs(known: pd.DataFrame, parts: list[str], seed: int) -> pd.DataFrame:
    set_random_seed(seed)
    kinds = [CategoricalParameter(it, known[it].unique()) for it in parts]
    campaign = Campaign(
        SearchSpace.from_product(kinds),
        NumericalTarget("yield").to_objective(),
        allow_recommending_already_measured=False,
    )
    if len(measured := known.dropna()):
        campaign.add_measurements(measured)
    return pd.DataFrame(campaign.recommend(BATCH)[parts])


def race(table: pd.DataFrame, seed: int) -> dict[str, float]:
    """The first plate is not timed, since BayBE draws it at random."""
    parts, found = list(table.columns.drop("yield")), {}
    planners: dict[str, Planner] = {"labelrank": ours, "BayBE": theirs}
    for name, planner in planners.items():
        is_run, seconds = np.zeros(len(table), dtype=bool), []
        for _ in range(PLATES):
            start = time.perf_counter()
            rows = planner(table.assign(**{"yield": table["yield"].where(is_run)}), parts, seed)
            seconds.append(time.perf_counter() - start)
            is_run |= pd.MultiIndex.from_frame(table[parts]).isin(pd.MultiIndex.from_frame(rows))
        found[f"{name}: lost"] = table["yield"].max() - table["yield"][is_run].max()
        found[f"{name}: seconds"] = float(np.mean(seconds[1:]))
    return found


def planted(seed: int) -> pd.DataFrame:
    """1,728 labels, whose five parts and each two of those add to a yield."""
    random, sizes = np.random.default_rng(seed), np.array([12, 4, 4, 3, 3])
    shapes = (np.where(it, sizes, 1) for it in np.ndindex(*[2] * len(sizes)) if 0 < sum(it) < 3)
    effects = sum(random.normal(0, 0.7 / (it > 1).sum(), it) for it in shapes)
    levels = np.indices(tuple(sizes)).reshape(len(sizes), -1).T
    table = "r" + pd.DataFrame(levels, columns=list("abcde")).astype(str)
    yields = 100 / (1 + np.exp(3 - np.ravel(effects))) + random.normal(0, 2, len(table))
    return table.assign(**{"yield": yields})


def large(goal: str, share: float) -> dict[str, float]:
    """The command, on a row for every cell, of which this share has a score."""
    random, (case, a, b) = np.random.default_rng(0), np.indices((1000, 40, 50)).reshape(3, -1)
    scores = sum(random.normal(size=1000)[it] for it in (case, a, b)) + random.normal(size=len(a))
    scores = np.where(random.random(len(a)) < share, scores.round(2), np.nan)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "screen.csv")
        pd.DataFrame({"case": case, "a": a, "b": b, "score": scores}).to_csv(path, index=False)
        flags = f"--id case --label-column a,b --scores score --batch 96 --json --goal {goal}"
        # A child starts with its parent's peak memory, so a small process stands between.
        command = [sys.executable, "-m", "labelrank", "plan", os.fspath(path), *flags.split()]
        start = time.perf_counter()
        peak = subprocess.check_output([sys.executable, "-c", PEAK, *command])
    return {"seconds": time.perf_counter() - start, "MB": int(peak) / 1024}


def run(data: Path) -> None:
    (ids, parts), table = SCREENS["amidation"], pd.read_csv(data / "reactions" / "amidation.csv")
    substrates = [it[[*parts, "yield"]] for _, it in table.groupby(ids)]
    rows = {
        "amidation, 96 labels": mean_of(race(it, seed) for seed, it in enumerate(substrates * 4)),
        "planted, 1,728 labels": mean_of(race(planted(seed), seed) for seed in range(16)),
    }
    print_table(rows, 3, has_mean=False)
    jobs = [(goal, share) for goal in ("general", "each") for share in (0.01, 0.5)]
    print_table({f"{it[0]}, {it[1]:.0%} measured": large(*it) for it in jobs}, 1, has_mean=False)
