"""Campaigns from nothing: the yield that the label named at the end loses."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Array, mean_of, print_table
from joblib import Parallel, delayed
from labelrank import Plan, evaluate_campaign, plan
from reactions import SCREENS

RUNS = range(40)
WELLS = 96
WELLS_FOR_EACH = 200


class Bench:
    """A random three quarters of a screen's cases, whose yields are looked up as they are run."""

    def __init__(self, data: Path, name: str, seed: int) -> None:
        (ids, parts), table = SCREENS[name], pd.read_csv(data / "reactions" / f"{name}.csv")
        self.seed, self.random = seed, np.random.default_rng(seed)
        cases = table[ids].astype(str).agg(",".join, axis=1)
        names = cases.unique()
        is_kept = cases.isin(self.random.permutation(names)[: round(0.75 * len(names))])
        self.table, self.layout = table[is_kept], {"id": ids, "label_column": parts}
        labels = self.table[parts].agg(" + ".join, axis=1)
        self.cells = pd.MultiIndex.from_arrays([cases[is_kept], labels])
        self.truth = self.table["yield"].groupby([cases[is_kept], labels]).mean().unstack()

    def plan(self, is_run: Array, batch: int, goal: str) -> Plan:
        known = self.table.assign(**{"yield": self.table["yield"].where(is_run)})
        options: dict[str, Any] = {
            "goal": goal,
            "random_state": self.seed,
            "n_jobs": 1,
            **self.layout,
        }
        return plan(known, batch, scores="yield", **options)

    def planned(self, wells: int, batch: int, goal: str) -> tuple[Array, Plan]:
        is_run = np.zeros(len(self.table), dtype=bool)
        for _ in range(wells // batch):
            cells = self.plan(is_run, batch, goal).cells
            is_run |= self.cells.isin(pd.MultiIndex.from_frame(cells[["id", "label"]]))
        return is_run, self.plan(is_run, 1, goal)

    def at_random(self, wells: int, goal: str) -> tuple[Array, Plan]:
        is_run = self.random.permutation(len(self.table)) < wells
        return is_run, self.plan(is_run, 1, goal)

    def bandit(self, wells: int) -> str:
        """UCB1-tuned (Auer et al., 2002), which runs its label on a random new case."""
        waiting = [list(self.random.permutation(it.dropna())) for _, it in self.truth.items()]
        seen: list[list[float]] = [[] for _ in waiting]

        def bound(arm: int, step: int) -> float:
            if not (seen[arm] and waiting[arm]):
                return np.inf if waiting[arm] else -np.inf
            doubt = np.log(step) / len(seen[arm])
            variance = min(0.25, np.var(seen[arm]) + np.sqrt(2 * doubt))
            return float(np.mean(seen[arm]) + np.sqrt(doubt * variance))

        arms = self.random.permutation(len(seen))
        for step in range(1, wells + 1):
            arm = arms[np.argmax([bound(arm, step) for arm in arms])]
            seen[arm].append(waiting[arm].pop() / 100)
        return str(self.truth.columns[int(np.argmax([np.mean(it or [-1]) for it in seen]))])


def general(data: Path, name: str, seed: int) -> dict[str, float]:
    bench = Bench(data, name, seed)
    named = {
        "plates of 8": bench.planned(WELLS, 8, "general")[1].labels.index[0],
        "plates of 24": bench.planned(WELLS, 24, "general")[1].labels.index[0],
        "UCB1-tuned": bench.bandit(WELLS),
        "random": bench.at_random(WELLS, "general")[1].labels.index[0],
    }
    means = bench.truth.mean()
    lost = {kind: means.max() - means[label] for kind, label in named.items()}
    hits = {f"{kind}: % top 3": 100 * ((means > means[it]).sum() < 3) for kind, it in named.items()}
    return lost | hits


def each(data: Path, name: str, seed: int) -> dict[str, float]:
    """A case without a well has a yield of 0, but a label is named for it all the same."""
    bench = Bench(data, name, seed)
    plans = {
        "planned": bench.planned(WELLS_FOR_EACH, 8, "each"),
        "random": bench.at_random(WELLS_FOR_EACH, "each"),
    }
    best, found = bench.truth.max(axis=1), {}
    for kind, (is_run, last) in plans.items():
        measured = bench.table["yield"][is_run].groupby(bench.cells[is_run].get_level_values(0))
        named = last.scores.where(bench.truth.notna()).idxmax(axis=1)
        got = bench.truth.stack().reindex(pd.MultiIndex.from_arrays([named.index, named]))
        found[f"{kind}: best well"] = best.sub(measured.max(), fill_value=0).mean()
        found[f"{kind}: label named"] = best.mean() - got.mean()
    return found


def run(data: Path) -> None:
    with Parallel(-1) as pool:
        for job in (general, each):
            rows = {
                it: mean_of(pool(delayed(job)(data, it, seed) for seed in RUNS)) for it in SCREENS
            }
            print_table(rows, 1)
    for goal in ("general", "each"):
        replay = evaluate_campaign(data / "solvers" / "SAT11-HAND", 74, goal=goal)
        print(f"SAT11-HAND, {goal}: {replay.conclusion}", replay.stages.round(2), sep="\n")
