"""Log loss on each person's last two tasks, as a stranger and given the earlier ones."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from common import print_table
from labelrank import AutoRanker, LogitRanker, MixedRanker, read_table

SEEDS = range(3)


def read_panel(data: Path, name: str) -> tuple[pd.DataFrame, list[str]]:
    """A long table with a `task` and an `alt`, and its varying features."""
    frame = pd.read_csv(data / "choices" / f"{name}.csv")
    frame = frame.rename(columns={"chid": "task", "obsnum": "task"})
    frame = frame.assign(alt=frame.groupby("task").cumcount() + 1)
    others = ["id", "task", "alt", "choice", "weights"]
    return frame.drop(columns="weights", errors="ignore"), list(
        frame.columns.drop(others, errors="ignore")
    )


def log_losses(frame: pd.DataFrame, varying: list[str]) -> dict[str, float]:
    is_last = frame.groupby("id")["task"].rank(method="dense", ascending=False) <= 2
    earlier, last = frame[~is_last], frame[is_last]
    table = read_table(
        earlier, id="task", label_column="alt", choice="choice", varying=varying, group="id"
    )
    is_chosen = last["choice"].to_numpy(bool).reshape(last["task"].nunique(), -1)
    rankers = {"logit": [LogitRanker()], "mixed": [MixedRanker()]}
    rankers["auto"] = [AutoRanker(random_state=seed) for seed in SEEDS]
    losses = {}
    for name, all_seeds in rankers.items():
        fits = [ranker.fit(table.X, table.y) for ranker in all_seeds]
        for kind, observed in [("", None), (", known", earlier)][: 1 + (name != "logit")]:
            chances = [it.predict_first(last, observed=observed)[is_chosen] for it in fits]
            losses[name + kind] = float(-np.log(chances).mean())
    return losses


def run(data: Path) -> None:
    rows = {name: log_losses(*read_panel(data, name)) for name in ("electricity", "cars_us")}
    print_table(rows, 3, has_mean=False)
