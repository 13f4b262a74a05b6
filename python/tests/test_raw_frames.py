"""Frames and files as people have them give what the command does with a clean table."""

import dask.dataframe as dd
import labelrank.dask
import numpy as np
import pandas as pd
import pytest
from labelrank import AutoRanker, ConstantRanker, LWDRanker, Targets, drop_labels, read_table
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
RUNS = pd.DataFrame(
    {
        "case id": list("ppqq"),
        "solver": ["good", "bad"] * 2,
        "time": [50, 0.1, 60, 0.1],
        "status": ["ok", "crash"] * 2,
    }
)
KEYS = {"id": "case id", "label_column": "solver", "scores": "time"}


@pytest.fixture
def long():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"case id": np.tile(np.arange(40)[::-1], 3), "solver": np.repeat(list("abc"), 40)}
    )
    frame["x"] = random.normal(size=40)[frame["case id"]]
    return frame.assign(time=frame["x"] * np.repeat([1, 0, -1], 40) + random.normal(0, 0.1, 120))


def test_a_status_in_a_long_frame_is_refused_until_it_is_named():
    with pytest.raises(ValueError, match=r'column "status": "crash" may say that a run failed'):
        Targets.from_long(RUNS, **KEYS, cutoff=100)
    found = Targets.from_long(RUNS, **KEYS, cutoff=100, status="status")
    assert_array_equal(found.scores, [[1000, 50], [1000, 60]])
    assert (
        Targets.from_long(RUNS, **KEYS, cutoff=100, ignore="status").to_strings()[0] == "bad>good"
    )


def test_failures_and_bounds_among_scores():
    times = Targets.from_scores([[3, np.inf], [7, 2]], lower_is_better=True)
    assert_allclose(times.scores, [[3, 7], [7, 2]])
    assert_array_equal(Targets.from_scores([[3, np.inf]], cutoff=10).scores, [[3, 100]])
    assert_array_equal(Targets.from_scores(np.float32([[0.5, 0.7]]), cutoff=0.7).scores, [[0.5, 7]])
    yields = pd.DataFrame({"a": ["<5", 40], "b": ["trace", ">99"]})
    assert_allclose(Targets.from_scores(yields, failed="trace").scores, [[2.5, 2.5], [40, 99]])
    with pytest.raises(ValueError, match=r'column "b": "trace" .* `failed`'):
        Targets.from_scores(yields)


def test_an_infinite_result_is_the_worst_that_the_model_learned():
    y = Targets.from_scores([[1, 30], [2, 20]], lower_is_better=True)
    ranker = ConstantRanker(objective="score").fit([[0], [1]], y)
    assert ranker.decide([[0]], observed=[[np.inf, np.nan]]).scores[0, 0] == pytest.approx(30)


def test_top_lists_are_refused_until_they_are_declared_but_random_gaps_are_not():
    random = np.random.default_rng(0)
    utilities = np.linspace(2, 0, 8) + random.gumbel(size=(200, 8))
    full = (-utilities).argsort().argsort() + 1.0
    with pytest.raises(ValueError, match=r'unranked="last".*unranked="unknown"'):
        labelrank.consensus(np.where(full <= 3, full, np.nan))
    for _ in range(50):
        is_shown = random.random(full.shape).argsort().argsort() < 3
        assert labelrank.consensus(np.where(is_shown, full, np.nan)).worths["estimate"].idxmax() < 4


def test_deleted_labels_lose_their_scores_and_costs_and_the_others_keep_them():
    scores, costs = np.random.default_rng(0).random((2, 200, 4))
    y = drop_labels(Targets.from_scores(scores, cutoff=2).with_costs(costs), 0.3)
    is_kept = ~np.isnan(y.scores)
    assert is_kept.mean() == pytest.approx(0.7, abs=0.05) and y.cutoff == 2
    assert_array_equal([y.scores, y.costs], np.where(is_kept, [scores, costs], np.nan))


def test_a_long_frame_gets_an_answer_for_each_id(long):
    table = read_table(long, **KEYS)
    ranker = AutoRanker().fit(table.X, table.y)
    assert ranker.predict_frame(long).equals(ranker.predict_frame(table.X))
    tried = long[long["solver"] == "a"]
    assert_allclose(ranker.decide(long, observed=tried).scores[:, 0], tried["time"])


def test_dask_reads_a_long_table_as_memory_does(long):
    parts = dd.from_pandas(long, npartitions=4)
    ranker = labelrank.dask.fit(AutoRanker(), parts, **KEYS | {"id": "case_id"})
    found = labelrank.dask.predict(ranker, parts).compute(scheduler="sync")
    expected = ranker.predict_frame(long)
    assert found.index.tolist() == expected.index.tolist()
    assert_array_equal(found, expected)


def test_a_lazy_prediction_does_not_follow_a_refit():
    X = pd.DataFrame({"x": [0.0, 1.0]})
    ranker = LWDRanker(1).fit(X, ["a>b", "b>a"])
    lazy = labelrank.dask.predict(ranker, dd.from_pandas(X, npartitions=1))
    ranker.fit(X, ["b>a", "a>b"])
    assert_array_equal(lazy.compute(), [[1, 2], [2, 1]])


def test_a_model_holds_ids_only_if_asked(tmp_path):
    X = pd.DataFrame({"x": [0.0, 1.0]}, pd.Index(["ada@x.org", "bo@x.org"], name="email"))
    for ids in None, X.index:
        LWDRanker(1).fit(X, ["a>b", "b>a"], ids=ids).save(tmp_path / "m.lrk")
        assert (b"ada@x.org" in (tmp_path / "m.lrk").read_bytes()) == (ids is not None)


def test_lists_and_categories_of_numbers_are_the_same_from_parquet_and_from_its_frame(tmp_path):
    frame = pd.DataFrame({"site": pd.Categorical([7, 9]), "ranking": [["b", "a"], ["a", "b"]]})
    frame.to_parquet(tmp_path / "t.parquet")
    for source in tmp_path / "t.parquet", frame:
        table = read_table(source)
        assert table.X["site"].tolist() == ["7", "9"] and table.y.to_strings() == ["b>a", "a>b"]
    back = pd.read_parquet(tmp_path / "t.parquet")
    assert read_table(back).y.to_strings() == ["b>a", "a>b"]
    assert LWDRanker(1).fit(back[["site"]], back["ranking"]).score(back, back["ranking"]) == 1


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_durations_are_seconds_in_every_format(unit, tmp_path):
    frame = pd.DataFrame({"a": [90, 5], "b": [30, 3725]}).apply(pd.to_timedelta, unit="s")
    frame.astype(f"timedelta64[{unit}]").to_parquet(tmp_path / "t.parquet")
    (tmp_path / "t.csv").write_text("a,b\n0:01:30,0:00:30\n0:00:05,1:02:05\n")
    for source in frame, tmp_path / "t.parquet", tmp_path / "t.csv":
        assert_array_equal(
            read_table(source, scores="*", cutoff=3600).y.scores, [[90, 30], [5, 36000]]
        )
