"""A model file of each kind that only tables, frames or a cluster bring about.

Each is recorded with its own queries and the command's reply, by `surface.py`.
"""

import json
from pathlib import Path

import labelrank
import labelrank.dask
import numpy as np
import pandas as pd
from dask.dataframe import from_pandas
from labelrank import AutoRanker, ForestRanker, read_table

EXAMPLES = Path(__file__).parents[3] / "examples"


def fitted(ranker, frame, **layout):
    table = read_table(frame, **layout)
    return ranker.fit(table.X, table.y, groups=table.groups)


def models():
    """Each kind's model, its queries, and the flags of `predict`."""
    cars = pd.read_csv(EXAMPLES / "cars_us.csv.gz")[:450].iloc[:, [0, 1, 2, 3, 12, 13]]
    mixed = fitted(labelrank.MixedRanker(), cars, id="obsnum", choice="choice", group="id")
    yield "mixed-unlabeled", mixed, cars[:9], "--observed QUERIES"

    trips = pd.read_csv(EXAMPLES / "modecanada.csv")[::-1][:400].drop(columns=["dist", "freq"])
    layout = {"id": "case", "label_column": "alt", "choice": "choice"}
    trips = trips[trips["case"] > trips["case"].min()]
    logit = fitted(
        labelrank.LogitRanker(penalty=1), trips, varying=["cost", "ivt", "ovt"], **layout
    )
    offers = trips[:9].replace({"train": "tram"})
    yield "logit-borrower", logit.with_option("tram", like="train"), offers, ""

    screen = pd.read_csv(EXAMPLES / "deoxyf_raw.csv").query("base_name in ['DBU', 'BTPP']")
    screen = screen[screen["substrate_name"].str.len() == 2]
    layout = {"id": "substrate_name", "label_column": "base_name,fluoride_name", "scores": "yield"}
    process = fitted(labelrank.GaussianProcessRanker(confidence=0.8), screen, **layout)
    yield "gp-molecules", process, screen[screen["substrate_name"] == "s2"], "--top 3"

    log = pd.read_json(EXAMPLES / "routing_log.jsonl.gz", lines=True)[:150]
    layout = {"id": "request", "label_column": "model", "scores": "quality", "text": "prompt"}
    forest = ForestRanker(objective="score", trees=3)
    yield "forest-log", fitted(forest, log, propensity="propensity", **layout), log[:3], ""

    random = np.random.default_rng(0)
    x, is_easy = random.normal(size=(2, 120))
    times = {"a": np.where(is_easy > 0, 0.5, 400 - 300 * np.sign(x)), "b": 400 + 300 * np.sign(x)}
    runs = pd.DataFrame(times).assign(x=x, spent=50)
    layout = {"scores": ["a", "b"], "cutoff": 1000, "feature_seconds": "spent"}
    timed = fitted(ForestRanker(objective="score", trees=3), runs, **layout)
    assert timed.presolver_
    yield "forest-presolver", timed, runs[:3], "--schedule"

    x = random.normal(size=(600, 1))
    cells = np.c_[np.sin(x + np.arange(2)), np.exp(x / 4 + np.arange(2)), x]
    table = pd.DataFrame(cells, columns=["q_a", "q_b", "c_a", "c_b", "x"])
    layout = {"scores": "q_*", "costs": "c_*", "n_parts": 2, "part_rows": 40}
    corrected = labelrank.dask.fit(AutoRanker(), from_pandas(table, npartitions=3), **layout)
    yield "parts-corrected-costs", corrected, table[:3], "--budget 2"


def reply(run, model, flags):
    queries = model.with_suffix(".csv")
    flags = flags.replace("QUERIES", queries.name)
    return json.loads(run(f"predict {model.name} {queries.name} --json {flags}", model.parent))


def record(run, folder):
    folder.mkdir()
    for name, ranker, queries, flags in models():
        ranker.save(model := folder / f"{name}.lrk")
        queries.to_csv(model.with_suffix(".csv"), index=False)
        recorded = {"flags": flags, "reply": reply(run, model, flags)}
        model.with_suffix(".json").write_text(json.dumps(recorded) + "\n")
