"""Arrow tables go wherever frames do."""

import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest
from labelrank import LabelwiseRanker, LinearRanker, Targets, evaluate, metrics
from numpy.testing import assert_array_equal
from sklearn.linear_model import LogisticRegression

X = {"dose": [1, 2, None, 4], "site": ["n", None, "s", "s"], "wet": [True, False, None, True]}
RANKS = {"b": [1, 2, None, 3], "a": [2, 1, 1, 2], "c": [3, 3, 2, 1]}


@pytest.fixture(params=[pa.table, pa.record_batch])
def arrow(request):
    return request.param


def test_features_ranks_and_columns(arrow):
    expected = LinearRanker(penalty=1).fit(pd.DataFrame(X), pd.DataFrame(RANKS), [1, 2, 3, 4])
    ranker = LinearRanker(penalty=1).fit(arrow(X), arrow(RANKS), pa.array([1, 2, 3, 4]))
    assert (ranker.feature_names_in_.tolist(), ranker.labels_.tolist()) == (list(X), list(RANKS))
    reordered = arrow(X).select([2, 0, 1])
    assert_array_equal(ranker.predict_pairwise(reordered), expected.predict_pairwise(arrow(X)))
    assert ranker.score(arrow(X), arrow(RANKS)) == expected.score(arrow(X), pd.DataFrame(RANKS))
    predicted = arrow(ranker.predict_frame(arrow(X)).to_dict("list"))
    assert metrics.kendall_tau(arrow(RANKS), predicted) == ranker.score(arrow(X), arrow(RANKS))


def test_every_layout_of_targets(arrow):
    long = arrow({"id": [1, 1, 2, 2], "label": list("abab"), "gain": [1, 2, 4, 3]})
    for targets in (
        Targets.from_strings(arrow({"y": ["b>a", "a>b"]})),
        Targets.from_strings(arrow({"y": ["b>a", "a>b"]})["y"]),
        Targets.from_orders(arrow({"first": ["b", "a"], "second": ["a", "b"]})),
        Targets.from_orders(pa.array([["b", "a"], ["a", "b"]])),
        Targets.from_scores(arrow({"a": [1, 4], "b": [2, 3]})),
        Targets.from_long(long, id="id", label_column="label", scores="gain"),
    ):
        assert targets.to_strings() == ["b>a", "a>b"]


def test_evaluation_and_a_classifier_of_ones_own(arrow, make_data):
    frame, Y = make_data(40)
    frame = pd.DataFrame(frame, columns=list("pqr"))
    table = arrow(frame.to_dict("list"))
    reports = [evaluate(LinearRanker(penalty=1), X, Y, folds=2).to_dict() for X in (table, frame)]
    assert reports[0] == reports[1]
    ranker = LabelwiseRanker(LogisticRegression())
    assert_array_equal(ranker.fit(table, Y).predict(table), ranker.fit(frame, Y).predict(frame))


def test_frames_need_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import pandas, polars, labelrank
for frame in pandas.DataFrame, polars.DataFrame:
    X = frame({"site": ["n", "s"], "wet": [True, None]})
    assert labelrank.LWDRanker(1).fit(X, ["a>b", "b>a"]).score(X, ["a>b", "b>a"]) == 1
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
