"""What a program can see of the installed labelrank, as plain data.

Before a release, with that release installed, this records it in a new folder:

    python python/tests/released/surface.py python/tests/released/VERSION
"""

import dataclasses
import importlib
import inspect
import json
import pickle
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import labelrank
import numpy as np
import pandas as pd

EXAMPLES = Path(__file__).parents[3] / "examples"
MODULES = ["labelrank", "labelrank.metrics", "labelrank.datasets", "labelrank.dask"]
SUBCOMMANDS = ["fit", "predict", "evaluate", "inspect", "score", "consensus", "explain"]
# In its own column of the help, since a wrapped description can start with a flag too.
FLAG = re.compile(r"(?m)^(?:  -\w, | {6})(--[a-z-]+)")

TRAINING = "id,age,since,member,town,a,b,c\n" + "".join(
    f"r{n},{-999 if n % 7 == 0 else 20 + n},2024-01-{1 + n % 28:02},{['no', 'yes'][n % 2]},"
    f"{'xyz'[n % 3]},{n % 10},{(n * 7) % 11},{12 - n // 4}\n"
    for n in range(40)
)
QUERIES = "id,age,since,member,town\nq1,25,2024-01-03,yes,x\nq2,-999,31.01.2024,no,z\n"
TABLE = "train.csv --id id --na=-999 --scores a,b,c"
COMMANDS = [
    f"fit {TABLE} --confidence 0.8 --method lwd -o model.lrk",
    "predict model.lrk queries.csv",
    "predict model.lrk queries.csv --top 2",
    "predict model.lrk queries.csv --format ranks",
    "predict model.lrk queries.csv --json",
    "predict model.lrk train.csv -o predicted.csv",
    "explain model.lrk queries.csv --row 1 --json",
    "inspect model.lrk --json",
    f"inspect {TABLE} --json",
    f"consensus {TABLE} --json",
    "score train.csv predicted.csv --id id --scores a,b,c --json",
    f"evaluate {TABLE} --method lwd,linear --folds 3 --importance --confidence 0.8 --json",
    f"fit {TABLE} --confidence 0.8 -o scores.lrk",
    "predict scores.lrk queries.csv --format scores",
    "predict scores.lrk queries.csv --portfolio 2 --json",
    "predict model.lrk queries.csv --ties --json",
    f"fit {TABLE} --method logit -o logit.lrk",
    "inspect logit.lrk --json",
    f"fit {TABLE} --method tree --leaves 2 -o tree.lrk",
    "inspect tree.lrk --json",
    f"consensus {TABLE} --reference a --json",
    f"evaluate {TABLE} --folds 3 --portfolio 2 --tries 2 --ties --json",
]


def parameters(function):
    return [
        [name, parameter.kind.name, None if parameter.default is parameter.empty else default]
        for name, parameter in inspect.signature(function).parameters.items()
        for default in [repr(parameter.default)]
    ]


def is_ours(thing):
    return (getattr(thing, "__module__", None) or "").startswith("labelrank")


def python_api():
    """Each public name, with its parameters if it can be called."""
    found = {}
    for module in map(importlib.import_module, MODULES):
        for name in getattr(module, "__all__", dir(module)):
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            if name.startswith("_") or not is_ours(thing):
                continue
            found[path] = parameters(thing)
            if dataclasses.is_dataclass(thing):
                names = (field.name for field in dataclasses.fields(thing))
                found |= {f"{path}.{name}": None for name in names if not name.startswith("_")}
            for member, value in inspect.getmembers(thing) if inspect.isclass(thing) else []:
                if not member.startswith("_"):
                    found[f"{path}.{member}"] = parameters(value) if is_ours(value) else None
    return found


def run(line, folder=None):
    command = [sys.executable, "-m", "labelrank", *line.split()]
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def fields(value, path=""):
    """The path and type of every value in a JSON document."""
    if isinstance(value, dict):
        return {field for key in value for field in fields(value[key], f"{path}.{key}")}
    if isinstance(value, list):
        return {field for item in value for field in fields(item, f"{path}[]")}
    kind = "number" if type(value) in (int, float) else type(value).__name__
    return set() if value is None else {f"{path}: {kind}"}


def write_tables(folder):
    (folder / "train.csv").write_text(TRAINING)
    (folder / "queries.csv").write_text(QUERIES)


def command_api():
    """The flags of each subcommand, and the JSON fields or the header of typical outputs."""
    found = {name: sorted(set(FLAG.findall(run(f"{name} --help")))) for name in SUBCOMMANDS}
    with tempfile.TemporaryDirectory() as folder:
        write_tables(Path(folder))
        for line in COMMANDS:
            output = run(line, folder)
            if line.endswith("--json"):
                found[line] = sorted(fields(json.loads(output)))
            elif line.startswith("predict"):
                found[line] = output.splitlines()[:1]
    return found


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
    documents = {
        "python": python_api(),
        "command": command_api(),
        "answers": {name: answers(thing) for name, thing in objects.items()},
    }
    for name, document in documents.items():
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
        (folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
