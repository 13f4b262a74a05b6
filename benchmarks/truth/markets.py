"""Whether worths in money, shares and groups hold: python -m benchmarks.truth.markets"""

import argparse
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from labelrank import LogitRanker, MixedRanker, Targets, consensus, read_table
from numpy.random import Generator, default_rng

from .signals import Floats

LABELS = ["air", "bus", "car"]
CONSTANTS = np.array([0.0, 0.5, -0.3])
TASTES = {"price": -0.3, "speed": 0.6, "wifi": 0.45}
SPREADS = np.array([0.08, 0.4, 0.5])
LONG: dict[str, Any] = {
    "id": "task",
    "label_column": "mode",
    "choice": "took",
    "varying": list(TASTES),
}
MARKETS = ("plain", "weights", "people")
GROUPINGS = ("plain", "weights", "people", "traits", "tasks", "rivals")


def offers(random: Generator, n_tasks: int, n_options: int = 3) -> pd.DataFrame:
    task, slot = np.divmod(np.arange(n_tasks * n_options), n_options)
    cells = {
        "price": random.uniform(2, 10, len(task)).round(2),
        "speed": random.normal(size=len(task)).round(2),
        "wifi": random.integers(2, size=len(task)),
    }
    return pd.DataFrame({"task": task, "mode": np.resize(LABELS, n_options)[slot], **cells})


def chances(frame: pd.DataFrame, constants: Floats = CONSTANTS) -> Floats:
    utilities = (frame[list(TASTES)].to_numpy() @ list(TASTES.values())).reshape(-1, len(constants))
    worths = np.exp(utilities + constants)
    return np.asarray(worths / worths.sum(axis=1, keepdims=True))


def choose(frame: pd.DataFrame, utilities: Floats, random: Generator) -> pd.DataFrame:
    drawn = utilities + random.gumbel(size=utilities.shape)
    return frame.assign(took=(drawn == drawn.max(axis=1, keepdims=True)).ravel().astype(int))


def market(random: Generator, kind: str) -> tuple[pd.DataFrame, dict[str, str]]:
    """A logit's choices, and more options to read them with. People repeat each of their tasks."""
    frame = offers(random, 500)
    frame = choose(frame, np.log(chances(frame)), random)
    if kind == "weights":
        return frame.assign(w=random.lognormal(0, 0.7, 500)[frame["task"]]), {"weight_column": "w"}
    if kind == "people":
        frame["person"] = frame["task"] // 5
        return pd.concat([frame, frame.assign(task=frame["task"] + 500)]), {"group": "person"}
    return frame, {}


def holds(table: pd.DataFrame, truth: Any) -> float:
    return float(((table["low"] <= truth) & (truth <= table["high"])).mean())


def logit_coverage(seed: int, kind: str) -> dict[str, float]:
    frame, options = market(default_rng([seed, MARKETS.index(kind)]), kind)
    table = read_table(frame, **LONG, **options)
    ranker = LogitRanker(n_jobs=1).fit(table.X, table.y, table.sample_weight)
    worths = np.array([TASTES["speed"], TASTES["wifi"], *CONSTANTS[1:]]) / -TASTES["price"]
    dearer = frame.assign(price=frame["price"] * np.where(frame["mode"] == "bus", 1.2, 1))
    before, after = (np.average(chances(it), 0, table.sample_weight) for it in (frame, dearer))
    found = ranker.simulate(frame, "bus:price+20%")
    assert found.after is not None
    assert found.difference is not None
    return {
        "willingness": holds(ranker.willingness_to_pay("price").table, worths),
        "shares": holds(found.shares, before),
        "after": holds(found.after, after),
        "difference": holds(found.difference, after - before),
    }


def panel(random: Generator, n_people: int = 200, n_tasks: int = 10) -> pd.DataFrame:
    frame = offers(random, n_people * n_tasks).drop(columns="mode")
    frame["person"] = frame["task"] // n_tasks
    tastes = random.normal(list(TASTES.values()), SPREADS, (n_people, len(TASTES)))
    utilities = (frame[list(TASTES)].to_numpy() * tastes[frame["person"]]).sum(axis=1)
    return choose(frame, utilities.reshape(-1, 3), random)


def mixed_coverage(seed: int, n_people: int = 200) -> dict[str, float]:
    """The truth is that of the ratios of 100,000 people."""
    random = default_rng(seed)
    table = read_table(panel(random, n_people), id="task", choice="took", group="person")
    found = MixedRanker(n_jobs=1).fit(table.X, table.y).willingness_to_pay("price").table
    people = random.normal(list(TASTES.values()), SPREADS, (100_000, len(TASTES)))
    low, median, high = np.percentile(-people[:, 1:] / people[:, :1], [25, 50, 75], axis=0)
    spread = (found["spread"] / ((high - low) / 1.349)).mean()
    given = found["spread"].notna().mean()
    return {
        "median": holds(found, median),
        "spreads given": given,
        "spread, of the true one": spread,
    }


def ranks_of(utilities: Floats, random: Generator) -> Floats:
    return (
        np.argsort(np.argsort(-utilities - random.gumbel(size=utilities.shape))).astype(float) + 1
    )


def seems_to_differ(seed: int, kind: str) -> bool:
    """Of four groups of unequal size, which have the same worths."""
    random, n_rows = default_rng([seed, GROUPINGS.index(kind)]), 120
    by = random.choice(4, n_rows, p=[0.5, 0.3, 0.15, 0.05])
    utilities, people = np.tile(np.linspace(2, -2, 5), (n_rows, 1)), None
    if kind in ("people", "traits", "tasks"):
        people = np.arange(n_rows) // 4
        utilities += random.normal(0, 1.5, (n_rows, 5))[people]
        by = {"people": by[people], "traits": np.arange(n_rows) % 4, "tasks": by}[kind]
    ranks = ranks_of(utilities, random)
    if kind == "rivals":
        # Each group meets other labels.
        ranks[np.arange(n_rows), by] = np.nan
        ranks = pd.DataFrame(ranks).rank(axis=1).to_numpy()
    weights = random.lognormal(0, 1, n_rows) if kind == "weights" else None
    found = consensus(Targets.from_ranks(ranks, unranked="unknown"), weights, groups=people, by=by)
    return found.groups is not None and found.groups.differ


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("draws", type=int, nargs="?", default=1000)
    seeds = range(parser.parse_args().draws)
    with Parallel(-1) as pool:
        for kind in MARKETS:
            found = pd.DataFrame(pool(delayed(logit_coverage)(it, kind) for it in seeds))
            print(f"logit, {kind}:", found.mean().round(3).to_dict())
        for n_people in (200, 800):
            found = pd.DataFrame(pool(delayed(mixed_coverage)(it, n_people) for it in seeds[::4]))
            print(f"mixed, {n_people} people:", found.mean().round(3).to_dict())
        for kind in GROUPINGS:
            share = np.mean(pool(delayed(seems_to_differ)(it, kind) for it in seeds))
            print(f"equal groups, {kind}: {share:.1%} seem to differ")


if __name__ == "__main__":
    main()
