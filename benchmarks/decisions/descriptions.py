"""What the labels' features add: on sparse screens, and among labels that were never seen."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from common import Array, mean_of, print_table, random_folds
from labelrank import AutoRanker, Targets
from labelrank.metrics import kendall_tau
from reactions import FOLDS, SCREENS, SEEDS, Screen, read_screen, regrets, sparse, trees_expect


def first_picks(screen: Screen, seed: int) -> dict[str, float]:
    cases, truth, kept = screen.cases, screen.yields, sparse(screen.yields, 0.25, seed)
    numbers, parts = (pd.get_dummies(it).to_numpy(dtype=float) for it in (cases, screen.reagents))
    lost: dict[str, list[float]] = {}
    for test in random_folds(len(truth), FOLDS, seed):
        y = Targets.from_scores(kept[~test])
        targets = {"auto without parts": y, "auto": y.with_label_features(screen.reagents)}
        expected = {"trees": trees_expect(numbers[~test], parts, kept[~test], numbers[test], seed)}
        for name, y in targets.items():
            ranker = AutoRanker(random_state=seed).fit(cases[~test], y)
            expected[name] = ranker.predict_scores(cases[test])
        for name, scores in expected.items():
            lost.setdefault(name, []).extend(regrets(np.argsort(-scores), truth[test], 1))
    return {name: float(np.mean(values)) for name, values in lost.items()}


def unseen(cases: pd.DataFrame, labels: pd.DataFrame, gains: Array, seed: int) -> dict[str, float]:
    """Tau among a fifth of the labels, on the cases that were trained on."""
    new = random_folds(len(labels), 5, seed)[0]
    truth, taus = Targets.from_scores(gains[:, new]), {}
    y = Targets.from_scores(gains[:, ~new], labels=labels.index[~new])
    for objective in "score", "order":
        ranker = AutoRanker(random_state=seed).set_params(objective=objective)
        ranker = ranker.fit(cases, y.with_label_features(labels)).with_labels(labels)
        taus[f"auto, {objective}"] = kendall_tau(truth, ranker.predict(cases)[:, -new.sum() :])
    numbers, described = (pd.get_dummies(it).fillna(-1).to_numpy(float) for it in (cases, labels))
    expected = trees_expect(numbers, described, np.where(new, np.nan, gains), numbers, seed)
    return taus | {"trees": kendall_tau(truth, np.argsort(np.argsort(-expected[:, new])) + 1)}


def run(data: Path) -> None:
    print("Regret of the first pick, with a quarter of the cells\n")
    screens = {name: read_screen(data, name) for name, it in SCREENS.items() if len(it[1]) > 1}
    print_table(
        {name: mean_of(first_picks(it, seed) for seed in SEEDS) for name, it in screens.items()}, 1
    )
    print("Kendall tau among unseen labels\n")
    errors = pd.read_csv(data / "classifiers" / "errors.csv")
    settings = pd.read_csv(data / "classifiers" / "settings.csv", index_col=0)
    screen = read_screen(data, "arylation")
    ligands = pd.read_csv(data / "reactions" / "arylation_ligands.csv", index_col=0)
    tables = {
        "classifiers": (errors[["rows", "columns"]], settings, -errors[settings.index].to_numpy()),
        "ligands": (screen.cases, ligands.loc[screen.reagents["ligand_name"]], screen.yields),
    }
    rows = {name: mean_of(unseen(*it, seed) for seed in range(3)) for name, it in tables.items()}
    print_table(rows, 3, has_mean=False)
