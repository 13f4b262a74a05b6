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
