import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from labelrank import AutoRanker, load, read_table
from labelrank.dask import fit
from numpy.testing import assert_allclose
from scipy.stats import rankdata


def in_parts(frame, ranker=None, **layout):
    table = dd.from_pandas(frame, npartitions=5)
    return fit(ranker or AutoRanker(), table, n_parts=3, part_rows=len(frame) // 3, **layout)


@pytest.mark.parametrize("objective", ["order", "score"])
def test_parts_learn_what_one_machine_does_and_give_a_model_file(objective, tmp_path):
    random = np.random.default_rng(0)
    x = np.sort(random.normal(size=4000))
    scores = np.sin(x[:, None] + [0, 2, 4]) + random.normal(0, 0.3, (4000, 3))
    frame = pd.DataFrame(scores).add_prefix("y").assign(x=x, side=np.where(x > 1, "p", "q"))
    train, test = frame[frame.index % 4 > 0], read_table(frame[::4], scores="y*")
    whole = read_table(train, scores="y*")
    single = AutoRanker(objective=objective).fit(whole.X, whole.y)
    ranker = in_parts(train, AutoRanker(objective=objective, confidence=0.9), scores="y*")
    assert [member["method"] for member in ranker.members_] == ["auto"] * 3
    assert ranker.score(test.X, test.y) > single.score(test.X, test.y) - 0.01
    ranker.save(tmp_path / "parts.lrk")
    assert_allclose(
        load(tmp_path / "parts.lrk").predict_pairwise(test.X), ranker.predict_pairwise(test.X)
    )
    assert len(ranker.explain(test.X)["shortlist"]) < 3


def test_a_long_table_keeps_each_case_whole_and_its_labels_have_features(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"case": np.repeat(range(900), 3), "mode": ["bus", "car", "rail"] * 900})
    frame["cost"] = random.uniform(1, 9, 2700)
    frame["rank"] = rankdata(
        (frame["cost"] + random.normal(size=2700)).to_numpy().reshape(-1, 3), axis=1
    ).ravel()
    frame.loc[0, "mode"] = "ship"
    (tmp_path / "modes.csv").write_text("mode,wheels\nbus,6\ncar,4\nrail,40\nship,0\n")
    layout = {"id": "case", "label_column": "mode", "ranks": "rank", "varying": "cost"}
    with pytest.warns(UserWarning, match="ship"):
        ranker = in_parts(
            frame.sample(frac=1, random_state=0, ignore_index=True),
            label_features=tmp_path / "modes.csv",
            **layout,
        )
    table = read_table(frame, **layout)
    assert ranker.labels_.tolist() == ["bus", "car", "rail", "ship"]
    assert ranker.score(table.X, table.y) > 0.7


def rare_pattern(n_rows, seed):
    """A corner and one of many shops reverse the scores, in a few rows of each thousand."""
    random = np.random.default_rng(seed)
    x, shop = random.uniform(size=(n_rows, 3)), random.integers(600, size=n_rows)
    is_rare = (x[:, :2] > 0.95).all(axis=1) | (shop == 599)
    scores = np.where(is_rare[:, None], [0, 1, 2], [2, 1, 0]) + random.normal(0, 0.5, (n_rows, 3))
    frame = pd.DataFrame(x).add_prefix("x").join(pd.DataFrame(scores).add_prefix("y"))
    return frame.assign(shop=[f"s{it}" for it in shop]), is_rare


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("objective", ["order", "score"])
def test_rows_beyond_the_parts_teach_what_the_parts_are_too_few_for(objective, tmp_path):
    (frame, _), (new, is_rare) = rare_pattern(60_000, 0), rare_pattern(40_000, 1)
    frame["y3"] = np.where(frame.index.isin([7, 30_001, 59_999]), 1.0, np.nan)
    table = dd.from_pandas(frame, npartitions=6)
    estimator = AutoRanker(objective=objective, confidence=0.9, assume="random-gaps")
    fit(estimator, table, n_parts=2, part_rows=1500, scores="y*").save(tmp_path / "m.lrk")
    ranker = load(tmp_path / "m.lrk")
    assert [member["method"] for member in ranker.members_] == ["auto"] * 2
    ranks = ranker.predict(new)
    is_reversed, is_shop = ranks[:, 2] < ranks[:, 0], new["shop"] == "s599"
    assert is_reversed[is_shop].mean() > 0.95 and is_reversed[is_rare & ~is_shop].mean() > 0.7
    assert is_reversed[~is_rare].mean() < 0.002
    if objective == "score":
        ends, scores = ranker.decide(new[:3000]).score_intervals[:, :3], new.filter(like="y")[:3000]
        assert ((ends[..., 0] <= scores) & (scores <= ends[..., 1])).mean(
            axis=None
        ) == pytest.approx(0.9, abs=0.03)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_long_table_s_rare_label_and_its_costs_come_from_all_rows(tmp_path):
    random = np.random.default_rng(0)
    x = np.repeat(random.uniform(size=10_000), 2)
    frame = pd.DataFrame({"id": np.arange(20_000) // 2, "x": x, "model": ["big", "tiny"] * 10_000})
    frame["quality"] = np.where(frame["model"] == "big", 1, 1 - x) + random.normal(0, 0.1, 20_000)
    frame["usd"] = np.where(frame["model"] == "big", 1 + x, 0.1)
    frame.loc[[11, 9001, 19_001], ["model", "quality", "usd"]] = ["new", 0.0, 7.0]
    table = dd.from_pandas(frame.sample(frac=1, random_state=0, ignore_index=True), npartitions=4)
    layout = {"id": "id", "label_column": "model", "scores": "quality", "costs": "usd"}
    ranker = fit(AutoRanker(), table, n_parts=2, part_rows=1500, **layout)
    ranker.save(tmp_path / "m.lrk")
    assert load(tmp_path / "m.lrk").n_rows_ == 10_000
    advice = load(tmp_path / "m.lrk").decide(
        pd.DataFrame({"x": np.linspace(0, 1, 999)}), budget=0.8
    )
    assert ranker.labels_.tolist() == ["big", "new", "tiny"]
    assert advice.costs.mean(axis=0) == pytest.approx([1.5, 7, 0.1], rel=0.1)
    assert advice.costs[advice.ranks == 1].mean() == pytest.approx(0.8, rel=0.1)


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_an_error_names_its_file_and_row(suffix, tmp_path):
    for at in range(4):
        part = pd.DataFrame({"x": range(500), "ranking": "a>b"})
        part.loc[321, "ranking"] = "a>a" if at == 2 else "b>a"
        getattr(part, f"to_{suffix}")(tmp_path / f"{at}.{suffix}", index=False)
    table = getattr(dd, f"read_{suffix}")(str(tmp_path / f"*.{suffix}"))
    with pytest.raises(ValueError, match=f'2.{suffix}, partition 2, row 322, column "ranking"'):
        fit(AutoRanker(), table, n_parts=1, part_rows=200)
