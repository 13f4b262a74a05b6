"""Whether a plan's standings hold on planted screens: python -m benchmarks.truth.plans"""

import argparse
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from labelrank import Plan, plan
from numpy.random import Generator, default_rng

from .signals import Floats

SHAPES = ("plain", "yields", "times", "noise")
CHANCES = (0, 0.02, 0.1, 0.25, 0.5, 0.8, 1)


@dataclass(frozen=True)
class Screen:
    table: pd.DataFrame
    """With every cell's result, case after case."""
    means: Floats
    """The scores without noise, for each case and label."""
    layout: dict[str, Any]

    def plan(self, is_run: Any, batch: int, **options: Any) -> Plan:
        known = self.table.assign(score=self.table["score"].where(is_run))
        return plan(known, batch, n_jobs=1, **self.layout, **options)

    def campaign(self, n_batches: int, batch: int, **options: Any) -> Plan:
        is_run = np.zeros(self.means.shape, dtype=bool)
        for _ in range(n_batches):
            found = self.plan(is_run.ravel(), batch, **options)
            for case, label in zip(found.cells["id"], found.cells["label"], strict=True):
                is_run[int(case), self.labels.index(label)] = True
        return self.plan(is_run.ravel(), batch, **options)

    @property
    def labels(self) -> list[str]:
        parts = self.table[self.layout["label_column"]][: self.means.shape[1]]
        return list(map(" + ".join, parts.to_numpy()))


def screen(random: Generator, shape: str, n_cases: int | None = None) -> Screen:
    """Cases, two parts and each of their products add to a score, with sizes that are drawn too."""
    sizes = [n_cases or int(random.integers(4, 40)), *(int(random.integers(2, 7)) for _ in "ab")]
    effects = np.zeros(sizes)
    for axes in np.ndindex(2, 2, 2):
        spread = random.lognormal(0, 0.6) / max(sum(axes), 1)
        own = random.normal(0, spread, np.where(axes, sizes, 1))
        effects += own * (shape != "noise" or not any(axes[1:]))
    noise = random.normal(size=sizes) * random.uniform(0.1, 0.8)
    means, scores = effects, effects + noise
    if shape == "yields":
        means = 100 / (1 + np.exp(1 - effects))
        scores = means + 10 * noise
    elif shape == "times":
        means, scores = np.exp(effects / 2), np.exp(effects / 2 + noise / 4)
    case, base, ligand = np.indices(sizes).reshape(3, -1).astype(str).astype(object)
    table = pd.DataFrame({"case": case, "base": "b" + base, "ligand": "l" + ligand})
    has_parts = random.random() < 0.7
    if not has_parts:
        table = table.assign(base=table["base"] + table.pop("ligand"))
    layout: dict[str, Any] = {
        "id": "case",
        "label_column": list(table.columns[1:]),
        "scores": "score",
    }
    layout["lower_is_better"] = shape == "times"
    return Screen(table.assign(score=scores.ravel()), means.reshape(sizes[0], -1), layout)


def standings(seed: int, shape: str, n_cases: int | None = None) -> pd.DataFrame:
    """The standings beside the truth, after planned cells, or random ones for odd seeds."""
    random = default_rng([seed, SHAPES.index(shape)])
    drawn = screen(random, shape, n_cases)
    n_batches = min(int(random.integers(1, 13)), -(-drawn.means.size // 8))
    if seed % 2:
        found = drawn.plan(random.permutation(drawn.means.size) < 8 * n_batches, 8)
    else:
        found = drawn.campaign(n_batches, 8, random_state=seed)
    truth, labels = drawn.means.mean(axis=0), found.labels.loc[drawn.labels]
    is_best = truth == (truth.min() if shape == "times" else truth.max())
    is_inside = (labels["low"] <= truth) & (truth <= labels["high"])
    return labels.assign(
        is_covered=is_inside.astype(float).where(labels["low"].notna()),
        is_best=is_best / is_best.sum(),
        is_leader=labels.index == found.labels.index[0],
    )


def calibration(rows: pd.DataFrame) -> pd.DataFrame:
    """By the chance that was given: its mean, and how often such a label was best."""
    bins = rows.groupby(pd.cut(rows["p_best"], CHANCES, include_lowest=True), observed=True)
    return bins[["p_best", "is_best"]].mean().assign(labels=bins.size())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("draws", type=int, nargs="?", default=300)
    seeds = range(parser.parse_args().draws)
    for name, n_cases in {"several cases": None, "one case": 1}.items():
        jobs = {shape: [delayed(standings)(it, shape, n_cases) for it in seeds] for shape in SHAPES}
        found = {shape: pd.concat(Parallel(-1)(own)) for shape, own in jobs.items()}
        for shape, rows in found.items():
            all_labels, leaders = rows["is_covered"], rows["is_covered"][rows["is_leader"]]
            print(
                f"{name}, {shape}: {all_labels.mean():.1%} covered, {leaders.mean():.1%} of leaders"
            )
        print(calibration(pd.concat(found[it] for it in SHAPES if it != "noise")).round(3))


if __name__ == "__main__":
    main()
