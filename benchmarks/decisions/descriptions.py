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


def unseen(
    cases: pd.DataFrame, labels: pd.DataFrame, gains: Array, seed: int
) -> dict[str, dict[str, float]]:
    """Tau among a fifth of the labels, on a fifth of the cases and on the training cases."""
    new, test = (random_folds(len(it), 5, seed)[0] for it in (labels, cases))
    known = gains[:, ~new]
    y = Targets.from_scores(known[~test], labels=labels.index[~new]).with_label_features(labels)
    score, order = (
        ranker.set_params(random_state=seed).fit(cases[~test], y).with_labels(labels)
        for ranker in (AutoRanker(objective="score"), AutoRanker(objective="order"))
    )
    results = np.hstack([known, np.full_like(gains[:, new], np.nan)])
    numbers, described = (pd.get_dummies(it).fillna(-1).to_numpy(float) for it in (cases, labels))
    hidden = np.where(new, np.nan, gains)
    expected = {
        "trees": trees_expect(numbers[~test], described, hidden[~test], numbers, seed)[:, new],
        "auto, score": score.predict_scores(cases),
        "auto, order": -order.predict(cases),
        "auto, observed": np.asarray(score.decide(cases, observed=results).scores),
    }

    def tau(scores: Array, rows: Array) -> float:
        ranks = np.argsort(np.argsort(-scores[rows, -new.sum() :])) + 1
        return kendall_tau(Targets.from_scores(gains[rows][:, new]), ranks)

    return {
        kind: {name: tau(scores, rows) for name, scores in expected.items()}
        for kind, rows in {"new cases": test, "training cases": ~test}.items()
    }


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
    rows: dict[str, dict[str, float]] = {}
    for name, table in tables.items():
        runs = [unseen(*table, seed) for seed in SEEDS]
        rows |= {f"{name}, {kind}": mean_of(run[kind] for run in runs) for kind in runs[0]}
    print_table(rows, 3, has_mean=False)
