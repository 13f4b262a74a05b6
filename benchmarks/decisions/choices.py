"""Held-out log loss on travellers' choices."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from common import print_table
from labelrank import AutoRanker, BoostRanker, LogitRanker, Table, read_table

SEEDS = range(3)
RIDERS = ["PURPOSE", "FIRST", "WHO", "LUGGAGE", "AGE", "MALE", "INCOME", "GA"]


def modecanada(data: Path) -> tuple[Table, pd.Series]:
    """The table, and each case's number."""
    table = read_table(
        data / "choices" / "modecanada.csv",
        id="case",
        label_column="alt",
        choice="choice",
        varying=["cost", "ivt", "ovt", "freq"],
        ignore="noalt",
    )
    return table, pd.Series(table.ids).astype(int)


def swissmetro(data: Path) -> tuple[Table, pd.Series]:
    """The table, and each case's person."""
    frame = pd.read_csv(data / "choices" / "swissmetro.csv.gz").query("CHOICE != 0")
    frame.loc[frame["GA"] == 1, ["TRAIN_CO", "SM_CO"]] = 0
    table = read_table(
        frame[["ID", "CHOICE", *RIDERS, *frame.filter(regex="_(TT|CO|AV)$")]],
        choice="CHOICE",
        choice_codes={1: "TRAIN", 2: "SM", 3: "CAR"},
        varying=["*_TT", "*_CO"],
        available="*_AV",
        group="ID",
    )
    return table, frame["ID"]


def log_losses(table: Table, numbers: pd.Series) -> dict[str, float]:
    test = numbers.to_numpy() % 4 == 0
    chosen = np.nanargmin(table.y[test].to_ranks(), axis=1)
    groups = None if table.groups is None else table.groups[~test]
    rankers = {
        "logit": LogitRanker(),
        "boost": BoostRanker(),
        "auto": AutoRanker(),
    }
    losses = {}
    for name, ranker in rankers.items():
        fits = (ranker.set_params(random_state=seed) for seed in SEEDS)
        fits = (it.fit(table.X[~test], table.y[~test], groups=groups) for it in fits)
        chances = [it.predict_first(table.X[test])[np.arange(len(chosen)), chosen] for it in fits]
        losses[name] = float(-np.log(chances).mean())
    return losses


def run(data: Path) -> None:
    rows = {
        "ModeCanada": log_losses(*modecanada(data)),
        "Swissmetro": log_losses(*swissmetro(data)),
    }
    print_table(rows, 3, has_mean=False)
