"""Schedules with time that is gone, presolvers, and what an ASlib scenario says of them."""

import json

import numpy as np
import pandas as pd
import pytest
from labelrank import AutoRanker, evaluate, load, read_table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CUTOFF = 1000


@pytest.fixture(scope="module")
def ranker():
    """`quick` takes 5 s or 200 s, `steady` 300 s unless it fails, and `slow` 900 s."""
    random = np.random.default_rng(0)
    usual = np.c_[random.choice([5, 200], 600), random.choice([300, 2000], 600), np.full(600, 900)]
    times = pd.DataFrame(
        usual * random.uniform(0.95, 1.05, usual.shape), columns=["quick", "steady", "slow"]
    )
    cases = times.assign(id=range(600), x0=random.normal(size=600), status="ok")
    runs = cases.melt(["id", "x0", "status"], var_name="solver", value_name="time")
    layout = {"id": "id", "label_column": "solver", "scores": "time", "status": "status"}
    table = read_table(runs, cutoff=CUTOFF, labels=times.columns.tolist(), **layout)
    return AutoRanker().fit(table.X, table.y)


def test_a_stopped_run_takes_longer_and_has_not_failed(ranker, command, tmp_path):
    advice = ranker.decide([[0.0]], observed=[{"quick": ">10"}], schedule=True, elapsed=90)
    (runs,) = advice.schedule
    assert advice.scores[0, 0] == pytest.approx(200, rel=0.1) and advice.order[0, 0] == "quick"
    assert sum(seconds for _, seconds in runs) == pytest.approx(900) and dict(runs)["quick"] > 210
    ranker.save(tmp_path / "m.lrk")
    (tmp_path / "new.csv").write_text("id,x0,elapsed\n1,0,90\n")
    flags = "--id=id", "--schedule", "--json", "--observed", tmp_path / "runs.csv"

    def decide(runs):
        (tmp_path / "runs.csv").write_text(runs)
        found = json.loads(command("predict", tmp_path / "m.lrk", tmp_path / "new.csv", *flags))
        return [(run["label"], run["seconds"]) for run in found[0]["schedule"]]

    assert decide("id,quick\n1,>10\n") == runs
    assert decide("id,solver,time,status\n1,quick,10,timeout\n") == runs
    crashed = dict(decide("id,solver,time,status\n1,quick,10,crash\n"))
    assert "quick" not in crashed and sum(crashed.values()) == pytest.approx(900)
    assert decide("id,quick\n1,4\n") == decide("id,quick\n1,>910\n") == []


def test_a_schedule_picks_what_can_end_in_the_time_left(ranker):
    options = {"schedule": True, "only": ["steady", "slow"]}
    whole, late = ranker.decide([[0.0], [0.0]], elapsed=[0, 500], **options).schedule
    assert max(whole, key=lambda run: run[1])[0] == "slow"
    assert late == [("steady", 500)]


def runs_with_features(easy_share, seconds):
    random = np.random.default_rng(0)
    x, is_easy = random.normal(size=400), random.random(400) < easy_share
    times = {"a": np.where(is_easy, 0.5, np.where(x > 0, 100, 700)), "b": np.where(x > 0, 700, 100)}
    frame = pd.DataFrame(times).assign(x=x, spent=seconds)
    return read_table(frame, scores=["a", "b"], cutoff=CUTOFF, feature_seconds="spent")


def test_the_time_of_the_features_is_added_to_what_has_elapsed(command, tmp_path):
    table, cases = runs_with_features(0, 50.0), pd.DataFrame({"x": [1.0], "spent": [40]})
    ranker = AutoRanker().fit(table.X, table.y)
    ranker.save(tmp_path / "m.lrk")
    cases.to_csv(tmp_path / "new.csv", index=False)
    flags = "--schedule", "--elapsed=100", "--json"
    (reply,) = json.loads(command("predict", tmp_path / "m.lrk", tmp_path / "new.csv", *flags))
    (runs,) = ranker.decide(cases, schedule=True, elapsed=100).schedule
    assert runs == [(run["label"], run["seconds"]) for run in reply["schedule"]]
    assert sum(seconds for _, seconds in runs) == pytest.approx(860)


def test_a_presolver_is_offered_only_where_it_gains(tmp_path):
    table = runs_with_features(0.5, 50.0)
    AutoRanker().fit(table.X, table.y).save(tmp_path / "m.lrk")
    assert load(tmp_path / "m.lrk").presolver_ == ("a", 1.0)
    report = evaluate(AutoRanker(), table.X, table.y, schedule=True, folds=3, effects=False)
    share = (table.y.scores[:, 0] < 1).mean()
    found = report.decisions.loc["auto", "mean_score"].item()
    assert found == pytest.approx(0.5 * share + 151 * (1 - share), rel=0.1)
    for table in (runs_with_features(0, 50.0), runs_with_features(0.005, 0.01)):
        assert AutoRanker().fit(table.X, table.y).presolver_ is None


@pytest.fixture
def scenario(tmp_path):
    def arff(name, attributes, rows):
        head = "".join(f"@attribute {it}\n" for it in attributes)
        (tmp_path / f"{name}.arff").write_text(
            f"@relation r\n{head}@data\n" + "\n".join(rows) + "\n"
        )

    ids, keys = range(40), ["instance_id string", "repetition numeric"]
    runs = [
        f"i{at},1,{name},{time},ok"
        for at in ids
        for name, time in (("a", 50), ("b", 80), ("c", 90))
    ]
    arff("algorithm_runs", [*keys, "algorithm string", "runtime numeric", "runstatus string"], runs)
    arff("feature_values", [*keys, "size numeric"], [f"i{at},1,{at}" for at in ids])
    arff("feature_costs", [*keys, "basic numeric"], [f"i{at},1,{10 + at % 2}" for at in ids])
    states = [f"i{at},1,{'ok' if at % 2 else 'presolved'}" for at in ids]
    arff("feature_runstatus", [*keys, "basic string"], states)
    described = ["algorithm string", "repetition numeric", "lines numeric", "depth numeric"]
    arff("algorithm_feature_values", described, ["a,1,10,3", "b,1,20,1", "c,1,35,2"])
    (tmp_path / "description.txt").write_text(
        "performance_measures: [runtime]\nperformance_type: [runtime]\nmaximize: [false]\n"
        "algorithm_cutoff_time: 100\ndefault_steps: [basic, code]\n"
        "feature_steps: {basic: {provides: [size]}}\n"
        "algorithm_feature_steps: {code: {provides: [lines]}, tree: {provides: [depth]}}\n"
    )
    return tmp_path


def test_a_scenario_s_presolved_instances_and_algorithm_features(scenario, command):
    table = read_table(scenario, feature_steps="default")
    assert table.y.label_features["lines"].tolist() == [10, 20, 35]
    assert read_table(scenario).y.label_features.columns.tolist() == ["lines", "depth"]
    assert table.y.label_features.shape == (3, 1)
    means = evaluate(AutoRanker(), table.X, table.y, folds=2, effects=False).means[
        "mean_score_at_1"
    ]
    assert (means["auto"].item(), means["constant-score"].item()) == ((10 + 61) / 2, 50)
    command("fit", scenario, "--feature-steps=default", "-o", scenario / "m.lrk")
    for cases in (scenario, scenario / "feature_values.arff"):
        replies = json.loads(command("predict", scenario / "m.lrk", cases, "--schedule", "--json"))
        left = [sum(run["seconds"] for run in reply["schedule"]) for reply in replies]
        assert left == pytest.approx([90, 89] * 20)
