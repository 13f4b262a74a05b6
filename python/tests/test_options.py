import json
import pickle

import numpy as np
import pandas as pd
import pytest
from labelrank import AutoRanker, Cases, LogitRanker, Targets, evaluate, load, read_table
from numpy.testing import assert_allclose
from sklearn.model_selection import cross_val_score

MODES = ["bus", "car", "rail"]
LAYOUT = {"id": "case", "label_column": "mode", "choice": "chosen", "varying": "cost"}


@pytest.fixture(scope="module")
def trips():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"case": np.repeat(range(300), 3), "mode": MODES * 300})
    frame = frame.assign(cost=random.uniform(1, 9, 900), age=frame["case"] % 40)
    frame = frame[(frame["mode"] != "rail") | (frame["case"] % 3 > 0)]
    utility = random.gumbel(size=len(frame)) - 0.5 * frame["cost"]
    return frame.assign(chosen=utility == utility.groupby(frame["case"]).transform("max"))


def test_a_frame_gives_the_logit_of_the_command(trips, command, tmp_path):
    trips.to_csv(path := tmp_path / "trips.csv", index=False)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in LAYOUT.items()]
    command("fit", path, *flags, "--method=logit", "-o", tmp_path / "command.lrk")
    table = read_table(trips, **LAYOUT)
    ranker = LogitRanker().fit(table.X, table.y)
    pd.testing.assert_frame_equal(
        ranker.coefficients_, load(tmp_path / "command.lrk").coefficients_
    )
    assert ranker.coefficients_["estimate"][0] == pytest.approx(-0.5, abs=0.12)

    ranker.save(tmp_path / "python.lrk")
    cases = json.loads(command("predict", tmp_path / "python.lrk", path, "--json"))
    chances = [[case["p_first"].get(mode, 0) for mode in MODES] for case in cases]
    for X in table.X, trips:
        assert_allclose(pickle.loads(pickle.dumps(ranker)).predict_first(X), chances)
    assert ranker.predict_frame(trips).loc["0"].isna().tolist() == [False, False, True]
    assert ranker.predict_top(trips, 3)[0, 2] is None


def test_intervals_from_few_groups_follow_students_t(trips):
    table = read_table(trips, **LAYOUT)
    found = LogitRanker().fit(table.X, table.y, groups=np.arange(300) % 5).coefficients_.iloc[0]
    assert (found["high"] - found["estimate"]) / found["std_error"] == pytest.approx(
        2.776, abs=1e-3
    )


def test_arrays_give_the_same_cases_and_scikit_learn_splits_them(trips):
    table, costs = read_table(trips, **LAYOUT), trips.pivot(index="case", columns="mode")["cost"]
    cases = Cases.from_wide(table.X.features, varying={"cost": costs}, available=costs.notna())
    scores = [cross_val_score(LogitRanker(), X, table.y, cv=3) for X in (table.X, cases)]
    assert_allclose(*scores)
    assert scores[0].min() > 0.4
    assert cases[[3, 1]].varying["cost"].tolist() == [*costs.loc[3].dropna(), *costs.loc[1]]
    with pytest.raises(ValueError, match='varying feature "cost"'):
        LogitRanker().fit(cases, table.y).predict(cases.features.to_numpy())


def test_new_labels_are_ranked_by_their_features():
    sizes = pd.DataFrame({"size": range(12)}, index=[f"s{size}" for size in range(12)])
    X = np.linspace(-1, 1, 60)[:, None]
    y = Targets.from_scores(X * np.arange(12), labels=sizes.index).with_label_features(sizes[::-1])
    ranker = AutoRanker().fit(X, y).with_labels(pd.DataFrame({"size": [10.6]}, index=["new"]))
    assert ranker.predict_frame([[0.9], [-0.9]])["new"].tolist() in ([2, 12], [1, 13], [3, 11])
    report = evaluate(AutoRanker(), X, y, hold_out="labels", folds=3)
    assert "descriptions help" in report.conclusion


def test_combined_labels_take_their_results_as_a_long_frame():
    runs = pd.DataFrame({"base": list("KKN") * 10, "solvent": list("tdt") * 10})
    runs = runs.assign(id=runs.index // 3, got=[20, 50, 10] * 10)
    table = read_table(runs, id="id", label_column=["base", "solvent"], scores="got")
    ranker = AutoRanker().fit(table.X, table.y)
    assert ranker.with_all_combinations().labels_[-1] == "N + d"
    assert ranker.decide(table.X[:2], observed=runs[1:2]).order[:, 0].tolist() == ["K + t", "K + d"]
