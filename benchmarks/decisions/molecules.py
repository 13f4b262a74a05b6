"""Fingerprints beside RDKit's, and the yield that a new substrate's first pick loses."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from common import Array, mean_of, print_table, random_folds
from labelrank import AutoRanker, read_table
from rdkit import Chem
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator
from reactions import FOLDS, SCREENS, SEEDS, regrets
from sklearn.ensemble import ExtraTreesRegressor


def n_matches(smiles: list[str]) -> int:
    command = ["cargo", "run", "--quiet", "--package", "labelrank", "--example", "fingerprints"]
    found = subprocess.check_output(command, input="\n".join(smiles), text=True).splitlines()
    counts = GetMorganGenerator(radius=2).GetSparseCountFingerprint
    theirs = (counts(Chem.MolFromSmiles(it)).GetNonzeroElements() for it in smiles)
    return sum(dict(json.loads(own)) == other for own, other in zip(found, theirs, strict=True))


def with_smiles(folder: Path, name: str) -> pd.DataFrame:
    if name == "fluorination":
        return pd.read_csv(folder / "deoxyf_raw.csv").rename(columns={"substrate_name": "alcohol"})
    table, known = pd.read_csv(folder / f"{name}.csv"), pd.read_csv(folder / "smiles.csv")
    for column, own in known[known["screen"] == name].groupby("column"):
        table[f"{column}_smiles"] = table[column].map(own.set_index("id")["smiles"])
    return table


def trees_lose(frame: pd.DataFrame, name: str, yields: Array, seed: int) -> float:
    """Extra trees with an output for each label, on the Morgan counts of a case's molecules.

    Of six settings, these lost least: yields less their case's mean, and few features for a split.
    """
    yields = yields - np.nanmean(yields, axis=1, keepdims=True)
    rows = frame.groupby(SCREENS[name][0], sort=False)
    own = [it for it in frame.filter(like="smiles").columns if (rows[it].nunique() == 1).all()]
    smiles = rows[own].first()
    assert len(smiles) == len(yields)
    counts = GetMorganGenerator(radius=2).GetCountFingerprintAsNumPy
    molecules = smiles.replace("none", "").map(Chem.MolFromSmiles).to_numpy()
    x = np.array([np.concatenate(list(map(counts, row))) for row in molecules])
    losses: list[float] = []
    for test in random_folds(len(x), FOLDS, seed):
        filled = np.where(np.isnan(yields[~test]), np.nanmean(yields[~test], axis=0), yields[~test])
        trees = ExtraTreesRegressor(200, max_features="sqrt", random_state=seed)
        trees.fit(x[~test][:, x.any(axis=0)], filled)
        losses.extend(
            regrets(np.argsort(-trees.predict(x[test][:, x.any(axis=0)])), yields[test], 1)
        )
    return float(np.mean(losses))


def lost(frame: pd.DataFrame, name: str, seed: int) -> dict[str, float]:
    (ids, parts), found = SCREENS[name], {}
    plain = frame[[*ids, *parts, "yield"]]
    for kind, cells in {"without": plain, "with SMILES": frame}.items():
        named = ids if len(ids) > 1 else []
        table = read_table(cells, id=ids, label_column=parts, scores="yield", categorical=named)
        assert table.y.scores is not None
        losses: list[float] = []
        for test in random_folds(len(table.X), FOLDS, seed):
            ranker = AutoRanker(random_state=seed).fit(table.X[~test], table.y[~test])
            losses.extend(
                regrets(np.argsort(ranker.predict(table.X[test])), table.y.scores[test], 1)
            )
        found[kind] = float(np.mean(losses))
    # Both list the cases in the order in which the table first has them.
    return found | {"extra trees": trees_lose(frame, name, np.asarray(table.y.scores), seed)}


def run(data: Path) -> None:
    frames = {name: with_smiles(data / "reactions", name) for name in SCREENS}
    smiles = sorted(
        {str(it) for frame in frames.values() for it in frame.filter(like="smiles").stack()}
    )
    smiles.remove("none")
    print(f"{n_matches(smiles)} of {len(smiles)} fingerprints are RDKit's.\n")
    print_table(
        {name: mean_of(lost(it, name, seed) for seed in SEEDS) for name, it in frames.items()}, 1
    )
