"""One table gives one model, whatever its layout's file format or frame library."""

import io

import labelrank
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from labelrank import ForestRanker, LinearRanker, LWDRanker, Targets
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

N_ROWS = 40
FEATURES = ["dose", "count", "site", "zone", "wet", "day", "moment"]
LABELS = ["ash", "elm", "fir", "oak"]
CHOICES = ["first", "second", "third", "fourth"]
METHODS = [
    (LinearRanker(penalty=1), "--method linear --penalty 1"),
    (LWDRanker(3), "--method lwd --neighbors 3"),
    (ForestRanker(trees=5, leaf_size=3), "--method forest --trees 5 --leaf-size 3"),
]
WRITERS = {
    "csv": lambda table, path: to_pandas(table).to_csv(path, index=False),
    "xlsx": lambda table, path: to_pandas(table).to_excel(path, index=False),
    "parquet": pq.write_table,
}


def to_pandas(table):
    return table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)


FRAMES = {
    "pandas": pa.Table.to_pandas,
    "nullable": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.from_arrow,
    "arrow": lambda table: table,
}


def random_features(random):
    def with_holes(cells):
        return pa.array(cells, mask=random.random(N_ROWS) < 0.15)

    hours = 6 * random.integers(3_000, size=N_ROWS)
    columns = {
        "case": [f"c{row}" for row in random.permutation(N_ROWS)],
        "dose": with_holes(random.normal(0, 900, N_ROWS).round(3)),
        "count": with_holes(random.integers(-3, 9, N_ROWS)),
        "site": with_holes(random.choice(["north", "Süd", "east, far"], N_ROWS)),
        "zone": with_holes(random.choice(["c", "a", "b"], N_ROWS)).dictionary_encode(),
        "wet": with_holes(random.random(N_ROWS) < 0.5),
        "day": with_holes(np.datetime64("1965-01-01") + random.integers(30_000, size=N_ROWS)),
        "moment": with_holes(np.datetime64("2020-01-01T00:00:00", "ms") + hours.astype("m8[h]")),
    }
    return pa.table(columns)


def random_scores(random):
    """Few distinct values, so that there are ties, and holes."""
    scores = random.integers(0, 12, (N_ROWS, len(LABELS))) / 10
    return np.where(random.random(scores.shape) < 0.2, np.nan, scores)


def beside(table, names, columns):
    for name, cells in zip(names, columns, strict=True):
        table = table.append_column(name, pa.array(cells, from_pandas=True))
    return table


def as_text(features, scores, _):
    texts = Targets.from_scores(scores, labels=LABELS).to_strings()
    table = beside(features, ["ranking"], [[text or None for text in texts]])
    return table, [], lambda view, **keywords: Targets.from_strings(view(["ranking"]), **keywords)


def as_choices(features, scores, _):
    orders = np.argsort(-scores, axis=1)
    names = np.array(LABELS, dtype=object)[orders]
    names[np.isnan(np.take_along_axis(scores, orders, axis=1))] = None
    table, flags = beside(features, CHOICES, names.T), ["--order", ",".join(CHOICES)]
    return table, flags, lambda view, **keywords: Targets.from_orders(view(CHOICES), **keywords)


def as_ranks(features, scores, _):
    ranks = Targets.from_scores(scores).to_ranks()
    table, flags = beside(features, LABELS, ranks.T), ["--ranks", ",".join(LABELS)]
    return table, flags, lambda view, **keywords: Targets.from_ranks(view(LABELS), **keywords)


def as_scores(features, scores, _):
    table, flags = beside(features, LABELS, scores.T), ["--scores", ",".join(LABELS)]
    return table, flags, lambda view, **keywords: Targets.from_scores(view(LABELS), **keywords)


def as_long(features, scores, random, measure="scores"):
    """The measurements are shuffled, after a first one for each case, and some are repeated."""
    repeats = random.integers(scores.size, size=scores.size // 2)
    others = random.permutation(np.r_[np.flatnonzero(np.arange(scores.size) % 4), repeats])
    rows, labels = np.divmod(np.r_[np.arange(0, scores.size, 4), others], 4)
    values = (scores[rows, labels] + random.integers(2, size=len(rows)) / 10).round(1)
    values = values if measure == "scores" else (values * 3).round() % 3 + 1
    table = beside(features.take(rows), ["tree", "y"], [np.array(LABELS)[labels], values])

    def read(view, **keywords):
        long, names = view(["case", "tree", "y"]), {"id": "case", "label_column": "tree"}
        return Targets.from_long(long, **names, **{measure: "y"}, **keywords)

    return table, ["--label-column", "tree", f"--{measure}", "y"], read


def as_long_ranks(features, scores, random):
    return as_long(features, scores, random, "ranks")


@pytest.mark.parametrize("seed", range(len(METHODS)))
@pytest.mark.parametrize(
    "layout", [as_text, as_choices, as_ranks, as_scores, as_long, as_long_ranks]
)
def test_every_source_gives_the_same_model_and_predictions(layout, seed, command, tmp_path):
    random = np.random.default_rng(seed)
    features, queries = random_features(random), random_features(random)
    table, flags, read = layout(features, random_scores(random), random)
    (ranker, method), unranked = METHODS[seed], ["unknown", "last"][seed % 2]
    flags = [*flags, *method.split(), "--id", "case", "--unranked", unranked]

    found = {}
    for name, frame in FRAMES.items():
        y = read(lambda names, frame=frame: frame(table.select(names)), unranked=unranked)
        ranker.fit(frame(features.select(FEATURES)), y)
        found[name] = outcome(ranker, frame(queries), ranker.predict(frame(queries)))
    for name, write in WRITERS.items():
        training, new, model = (tmp_path / file for file in (f"t.{name}", f"q.{name}", "m.lrk"))
        write(table, training)
        write(queries, new)
        command("fit", training, *flags, "-o", model)
        ranks = pd.read_csv(io.StringIO(command("predict", model, new, "--format", "ranks")))
        found[name] = outcome(labelrank.load(model), queries, ranks[LABELS].to_numpy())

    model, *answers = found["csv"]
    assert len(np.unique(answers[1], axis=0)) > 2
    for name, (other, *others) in found.items():
        assert other == model, name
        for actual, expected in zip(others, answers, strict=True):
            assert_array_equal(actual, expected, err_msg=name)


def outcome(ranker, queries, ranks):
    columns = [(name, kind, sorted(levels)) for name, kind, levels in ranker._columns]
    model = ranker.labels_.tolist(), columns, ranker.members_
    return model, ranker.predict_pairwise(queries), ranks
