"""On a cluster of worker processes."""

import os
import pickle
import signal

import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, futures_of
from labelrank import AutoRanker, LWDRanker, Targets
from labelrank.dask import PartitionedLWDRanker, fit, predict, predict_parquet
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **settings) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def tied_data(make_data):
    """Few distinct points, so that the order of equally near rows matters, and missing cells."""
    X, Y = make_data(900, missing=0.4)
    X = np.round(X) * [1, 10, 100]
    X[::17, 1], Y[100:200] = np.nan, np.nan
    return X, Y


def test_an_array_is_predicted_with_the_model_sent_to_each_worker_once(client, make_data, tmp_path):
    class Traced(LWDRanker):
        def __setstate__(self, state):
            with open(tmp_path / str(os.getpid()), "a") as log:
                log.write("x")
            super().__setstate__(state)

    X, Y = make_data(600)
    ranker = Traced(5).fit(X, Y)
    ranks = predict(ranker, da.from_array(X, chunks=(20, 2)))
    assert ranks.shape == (600, 4)
    assert_array_equal(ranks.compute(), ranker.predict(X))
    logs = [tmp_path / str(pid) for pid in client.run(os.getpid).values()]
    assert {log.read_text() for log in logs if log.exists()} == {"x"}


def test_parquet_goes_through_a_pipeline_with_its_ids(client, make_data, tmp_path):
    X, Y = make_data()
    X, Y = pd.DataFrame(X, columns=list("pqr")), pd.DataFrame(Y, columns=list("abcd"))
    pipeline = make_pipeline(StandardScaler(), LWDRanker(5)).fit(X, Y)
    queries = dd.from_pandas(X, npartitions=4)
    ranks = predict(pipeline, queries.map_partitions(lambda part: part.loc[50:])).compute()
    assert_array_equal(ranks[list("abcd")], pipeline.predict(X[50:]))
    assert ranks.index.equals(X.index[50:])

    ranker = LWDRanker(5).fit(X, Y)
    queries.assign(case=queries.p * 2).to_parquet(tmp_path / "in")
    predict_parquet(ranker, tmp_path / "in", tmp_path / "out", keep=["case"])
    expected = pd.concat([(X.p * 2).rename("case"), ranker.predict_frame(X)], axis=1)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out"), expected, check_names=False)
    with pytest.raises(FileExistsError):
        predict_parquet(ranker, tmp_path / "in", tmp_path / "in")


@pytest.mark.parametrize(
    "params",
    [
        {"n_neighbors": 7},
        {"n_neighbors": 120, "scale": "minmax", "neighbor_weights": "distance", "loss": "l2"},
        {"n_neighbors": 4, "scale": None, "distance": "cosine", "tie_break": "label-order"},
    ],
    ids=str,
)
def test_partitioned_training_gives_the_single_machine_ranks(client, tied_data, params):
    X, Y = tied_data
    weights = np.arange(900) % 3
    expected = LWDRanker(**params).fit(X, Y, weights).predict(X[:200])
    parts = da.from_array(X, (100, 3)), da.from_array(Y, 250), da.from_array(weights)
    ranker = PartitionedLWDRanker(**params).fit(*parts)
    assert_array_equal(ranker.predict(X[:200]), expected)
    assert_array_equal(predict(ranker, da.from_array(X[:200], 70)).compute(), expected)


@pytest.mark.parametrize("unranked", ["unknown", "last"])
def test_partitions_of_strings_agree_on_labels(client, tied_data, unranked, tmp_path):
    X, Y = tied_data
    Y[:500, 0] = np.nan
    X, y = pd.DataFrame(X, columns=list("pqr")), Targets.from_ranks(Y, labels=list("abcd"))
    dd.from_pandas(X.assign(ranking=y.to_strings()), npartitions=9).to_parquet(tmp_path)
    frame = dd.read_parquet(tmp_path)
    ranker = PartitionedLWDRanker(7).fit(frame[list("pqr")], frame["ranking"], unranked=unranked)
    expected = LWDRanker(7).fit(X, Targets.from_strings(y.to_strings(), unranked=unranked))
    assert ranker.labels_.tolist() == list("abcd")
    assert_array_equal(ranker.predict(frame).compute(), expected.predict(X))


def test_training_rows_stay_spread_over_the_workers(client):
    X = da.random.default_rng(0).normal(size=(160_000, 4), chunks=(20_000, 4))
    ranker = PartitionedLWDRanker(5).fit(X, X.map_blocks(lambda x: x.argsort(axis=1) + 1))
    assert ranker.predict([[1.0, 0.3, -0.3, -1.0]] * 50).tolist() == [[4, 3, 2, 1]] * 50
    holders = list(client.who_has(futures_of(ranker._shards)).values())
    assert len(holders) == 8
    assert all(0 < sum(worker in some for some in holders) < 8 for worker in client.nthreads())


def test_a_shard_that_is_moved_finds_the_same_rows(client, tied_data):
    X, Y = tied_data
    ranker = PartitionedLWDRanker(7).fit(da.from_array(X, (100, 3)), da.from_array(Y))
    expected = ranker.predict(X)
    ranker._shards = pickle.loads(pickle.dumps([shard.compute() for shard in ranker._shards]))
    assert_array_equal(ranker.predict(X), expected)


def test_bad_partitions_are_named(client, make_data):
    X, Y = make_data()
    X[130, 2] = np.inf
    with pytest.raises(ValueError, match=r'partition 1: row 31 \(index 30\), column "x2"'):
        PartitionedLWDRanker(3).fit(da.from_array(X, 100), da.from_array(Y))
    frame = dd.from_pandas(pd.DataFrame({"home": ["x", "y"], "ranking": "a>b"}), npartitions=2)
    with pytest.raises(ValueError, match='needs numeric features, and "home" is a category'):
        PartitionedLWDRanker(3).fit(frame[["home"]], frame["ranking"])
    with pytest.raises(ValueError, match="X has 2 partitions but y has 1"):
        PartitionedLWDRanker(3).fit(frame[["home"]], frame["ranking"].repartition(npartitions=1))
    with pytest.raises(TypeError, match="X must be a Dask array or frame"):
        PartitionedLWDRanker(3).fit(X, Y)


def test_grid_search_runs_on_the_workers_through_joblib(client, make_data):
    X, Y = make_data(missing=0.3)
    scoring = {"tau": LWDRanker.score, "process": lambda *_: os.getpid()}
    search = GridSearchCV(LWDRanker(), {"n_neighbors": [3, 9]}, scoring=scoring, refit="tau")
    expected = search.fit(X, Targets.from_ranks(Y)).cv_results_["mean_test_tau"]
    with joblib.parallel_config(backend="dask"):
        results = search.set_params(n_jobs=-1).fit(X, Targets.from_ranks(Y)).cv_results_
    assert_array_equal(results["mean_test_tau"], expected)
    assert set(results["split0_test_process"]) <= set(client.run(os.getpid).values())


@pytest.mark.parametrize("is_partitioned", [False, True])
def test_a_worker_killed_in_mid_job_loses_nothing(client, tied_data, is_partitioned, tmp_path):
    X, Y = tied_data
    client.wait_for_workers(2)
    ranker = single = LWDRanker(7).fit(X, Y)
    if is_partitioned:
        ranker = PartitionedLWDRanker(7).fit(da.from_array(X, (100, 3)), da.from_array(Y))
    killed = tmp_path / "killed"

    def die_once(block, block_id=None):
        if block_id == (3, 0) and not killed.exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    queries = da.from_array(X, (150, 3)).map_blocks(die_once, meta=X[:0])
    assert_array_equal(predict(ranker, queries).compute(), single.predict(X))
    assert killed.exists()


def test_a_killed_worker_changes_nothing_in_a_fit_of_the_default(client, make_data, tmp_path):
    X, Y = make_data(600)
    table = dd.from_pandas(pd.DataFrame(np.c_[X, Y], columns=list("uvwABCD")), npartitions=4)
    layout = {"ranks": list("ABCD"), "part_rows": 200}
    client.wait_for_workers(2)
    calls = tmp_path / "calls"

    def die_once(block):
        """On its second reading, which deals the rows; the first counts them."""
        if block.index[0] == 300:
            calls.write_text(seen := (calls.read_text() if calls.exists() else "") + "x")
            if seen == "xx":
                os.kill(os.getpid(), signal.SIGKILL)
        return block

    shaken = fit(AutoRanker(), table.map_partitions(die_once, meta=table._meta), **layout)
    assert len(calls.read_text()) > 2
    assert_array_equal(
        shaken.predict_pairwise(X), fit(AutoRanker(), table, **layout).predict_pairwise(X)
    )


def test_a_dask_frame_is_never_read_without_its_names():
    table = pd.DataFrame({"p": [0.0, 1.0], "q": [1.0, 0.0], "y": ["a>b", "b>a"]})
    lazy = dd.from_pandas(table, npartitions=1)
    with pytest.raises(TypeError, match=r"not DataFrame from dask.* labelrank\.dask"):
        LWDRanker(1).fit(table[["p", "q"]], table["y"]).predict(lazy[["q", "p"]])
    ranker = PartitionedLWDRanker(1).fit(lazy[["p", "q"]], lazy["y"])
    assert ranker.predict_top(lazy[["q", "p"]]).tolist() == [["a"], ["b"]]
    assert ranker.score(lazy, lazy["y"]) == 1


def test_more_neighbors_than_rows_give_a_warning():
    X, Y = da.from_array(np.eye(2), chunks=(1, 2)), np.array([[1, 2], [2, 1]])
    with pytest.warns(UserWarning, match=r"3 neighbors are more than the usable rows \(2\)"):
        PartitionedLWDRanker(3).fit(X, da.from_array(Y, chunks=(1, 2)))


@pytest.mark.parametrize("y", [["a", "a", "b", "c"], [None, None, "b", "c>a"], list("abbb")])
def test_a_partition_may_name_one_label_or_none(y):
    table = pd.DataFrame({"p": [0.0, 1.0, 2.0, 3.0], "y": y})
    lazy = dd.from_pandas(table, npartitions=2)
    ranker = PartitionedLWDRanker(1).fit(lazy[["p"]], lazy["y"], unranked="last")
    expected = LWDRanker(1).fit(table[["p"]], Targets.from_strings(y, unranked="last"))
    pd.testing.assert_frame_equal(ranker.predict_frame(table), expected.predict_frame(table))


def test_lazy_queries_truth_and_weights_give_what_they_give_in_memory(make_data):
    X, Y = make_data(30)
    table = pd.DataFrame(np.c_[X, Y, np.arange(30)], columns=[*"pqr", 7, 8, 9, 10, "w"])
    table.index, features, labels = pd.Index(range(100, 160, 2)), list("pqr"), [7, 8, 9, 10]
    lazy = dd.from_pandas(table, npartitions=3)
    ranker = PartitionedLWDRanker(5).fit(lazy[features], lazy[labels])
    single = LWDRanker(5).fit(table[features], table[labels])
    pd.testing.assert_frame_equal(ranker.predict_frame(lazy), single.predict_frame(table))
    expected = single.score(table, table[labels], table["w"])
    assert ranker.score(lazy, lazy[labels[::-1]], lazy["w"]) == expected
    assert ranker.score(*(da.from_array(part, 10) for part in (X, Y, np.arange(30)))) == expected


def test_scores_in_place_of_ranks_are_refused():
    X, Y = da.from_array(np.eye(2), (1, 2)), da.from_array([[1, 2], [42, 96]], (1, 2))
    with pytest.raises(ValueError, match="partition 1: y looks like scores"):
        PartitionedLWDRanker(1).fit(X, Y)


def test_partitions_whose_indexes_disagree_are_refused(make_data):
    X, Y = map(pd.DataFrame, make_data(40))
    frames = (dd.from_pandas(it, 2, sort=False) for it in (X, Y.sample(frac=1, random_state=0)))
    with pytest.raises(ValueError, match="share ids in different places"):
        PartitionedLWDRanker(1).fit(*frames)
