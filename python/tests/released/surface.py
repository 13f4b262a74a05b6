"""Pickles and a model file of the installed labelrank, and what they answer.

Before a release, with that release installed, this records them in a new folder:

    python python/tests/released/surface.py python/tests/released/VERSION
"""

import json
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import kinds
import labelrank
import numpy as np
import pandas as pd

EXAMPLES = Path(__file__).parents[3] / "examples"

TRAINING = "id,age,since,member,town,a,b,c\n" + "".join(
    f"r{n},{-999 if n % 7 == 0 else 20 + n},2024-01-{1 + n % 28:02},{['no', 'yes'][n % 2]},"
    f"{'xyz'[n % 3]},{n % 10},{(n * 7) % 11},{12 - n // 4}\n"
    for n in range(40)
)
QUERIES = "id,age,since,member,town\nq1,25,2024-01-03,yes,x\nq2,-999,31.01.2024,no,z\n"
TABLE = "train.csv --id id --na=-999 --scores a,b,c"


def run(line, folder=None):
    command = [sys.executable, "-m", "labelrank", *line.split()]
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def write_tables(folder):
    (folder / "train.csv").write_text(TRAINING)
    (folder / "queries.csv").write_text(QUERIES)


def music():
    """Features of every kind, with holes, and rankings."""
    table = pd.read_csv(EXAMPLES / "music.csv", index_col="person")[:60]
    table["since"] = pd.date_range("2024-01-01", periods=len(table), freq="5D")
    table["member"] = table["age"] % 2 == 0
    table["tier"] = pd.Categorical(table["age"] % 3)
    return table.drop(columns="ranking"), table["ranking"]


def queries_of(ranker):
    X = music()[0][:8]
    if hasattr(ranker, "feature_names_in_"):
        return X[list(ranker.feature_names_in_)]
    return X[["age", "hours_per_week"]].fillna(0).to_numpy()


def answers(thing):
    """What an unpickled object must still say."""
    if isinstance(thing, labelrank.Targets):
        return {"exact": repr(thing), "close": []}
    queries = queries_of(thing)
    exact = [thing.predict(queries).tolist(), np.asarray(thing.labels_).tolist()]
    return {"exact": exact, "close": thing.predict_pairwise(queries).round(6).tolist()}


def objects_to_pickle():
    from sklearn.naive_bayes import GaussianNB

    X, y = music()
    numbers = X[["age", "hours_per_week"]].fillna(0).to_numpy()
    ranks = labelrank.LWDRanker(1).fit(numbers, y).predict(numbers)
    scores = labelrank.Targets.from_scores(10.0 - ranks)
    return {
        "auto-frame": labelrank.AutoRanker(confidence=0.8).fit(X[:25], y[:25]),
        "auto-scores": labelrank.AutoRanker(text="home").fit(X[:25], scores[:25]),
        "tree-ties": labelrank.TreeRanker(leaves=3, ties=True).fit(X, (ranks + 1) // 2),
        "lwd-frame": labelrank.LWDRanker().fit(X, y, ids=X.index),
        "forest-frame": labelrank.ForestRanker(trees=3).fit(X, y),
        "linear-array": labelrank.LinearRanker().fit(numbers, ranks),
        "labelwise-array": labelrank.LabelwiseRanker(GaussianNB()).fit(numbers, y),
        "targets": labelrank.Targets.from_scores([[3.0, 1.0, np.nan], [2.0, 2.0, 5.0]]),
    }


def record(folder):
    folder.mkdir()
    objects = objects_to_pickle()
    for name, thing in objects.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(thing, protocol=5))
    with tempfile.TemporaryDirectory() as scratch:
        write_tables(Path(scratch))
        model = folder.resolve() / "command.lrk"
        run(f"fit {TABLE} --method lwd -o {model}", scratch)
        (folder / "command.csv").write_text(run(f"predict {model} queries.csv", scratch))
    kinds.record(run, folder / "kinds")
    lines = (f"{json.dumps(name)}: {json.dumps(answers(it))}" for name, it in objects.items())
    (folder / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
