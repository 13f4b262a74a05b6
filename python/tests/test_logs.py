"""Logs that hold a few of each case's scores, against the tables that they were masked from."""

import json

import numpy as np
import pandas as pd
import pytest
from labelrank import AutoRanker, Targets, evaluate, load, metrics, read_table
from scipy.special import softmax

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
LONG = ["--id=id", "--label-column=model", "--scores=quality"]


def planted(n_rows, seed):
    """Easy cases suit every label. The last is the best but where x1 is high."""
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, (n_rows, 2))
    means = 2 * x[:, :1] + [0, 0.3, 0.6] + np.outer(x[:, 1] > 0.3, [0, 1, 0])
    return x, means + random.normal(0, 0.5, means.shape), random


def flattering(x, explored=0.3):
    """The worst label gets the easy cases."""
    return explored / 3 + (1 - explored) * softmax(6 * np.outer(x[:, 0], [1, 0, -1]), axis=1)


def log_of(scores, chances, random):
    picks = (chances.cumsum(axis=1) < random.random((len(scores), 1))).sum(axis=1)
    return np.where(np.arange(scores.shape[1]) == picks[:, None], scores, np.nan)


def own(report):
    return report.to_dict()["results"][0]


def test_a_log_is_measured_by_the_pick_and_not_by_the_logged_label(command, tmp_path):
    rows = [(at, at % 2, "AB"[at // 2 % 2], int(at % 2 == at // 2 % 2)) for at in range(200)]
    log = pd.DataFrame(rows, columns=["id", "x", "model", "quality"]).assign(chance=0.5)
    log.drop(columns="chance").to_csv(tmp_path / "bare.csv", index=False)
    log.to_csv(tmp_path / "log.csv", index=False)
    for flags, words in (
        ([tmp_path / "bare.csv"], "are estimated"),
        ([tmp_path / "log.csv", "--propensity=chance"], "were given"),
    ):
        report = json.loads(command("evaluate", *flags, *LONG, "--json"))
        auto, fixed, _ = (it["metrics"]["mean_score_at_1"]["mean"] for it in report["results"])
        assert auto == pytest.approx(1, abs=0.01) and fixed == pytest.approx(0.5, abs=0.1)
        assert report["results"][0]["verdict"] == "better"
        assert "regret_at_1" not in report["results"][0]["metrics"]
        assert any(words in notice for notice in report["notices"])
    command("evaluate", *flags, *LONG, "--report", tmp_path / "page.html")
    assert "Estimated from the log" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("has_chances", [True, False])
def test_intervals_hold_the_score_and_cost_of_the_picks(has_chances):
    x, scores, _ = planted(600, 0)
    prices = lambda x: np.exp(x[:, :1]) * [1, 2, 4]  # noqa: E731
    y = Targets.from_scores(scores).with_costs(prices(x))
    ranker, held = AutoRanker().fit(x, y), []
    for seed in range(1, 21):
        new, truth, random = planted(500, seed)
        logged = log_of(truth, flattering(new), random)
        test = Targets.from_scores(logged).with_costs(prices(new) + 0 * logged)
        test = test.with_propensities(flattering(new)) if has_chances else test
        result = own(evaluate(ranker, x, y, test=(new, test), cost_weight=0.2, effects=False))
        rows, picks = np.arange(500), ranker.decide(new, cost_weight=0.2).ranks.argmin(axis=1)
        priced = result["decisions"][0]["metrics"]
        pairs = [
            (result["metrics"]["mean_score_at_1"], truth[rows, ranker.predict(new).argmin(axis=1)]),
            (priced["mean_score"], truth[rows, picks]),
            (priced["mean_cost"], prices(new)[rows, picks]),
        ]
        held.append([it["interval"][0] <= got.mean() <= it["interval"][1] for it, got in pairs])
        assert np.ptp(pairs[0][0]["interval"]) < 0.6
    assert np.mean(held, axis=0).min() >= 0.9


def test_a_flattering_log_gives_the_right_router_and_honest_expectations():
    x, scores, random = planted(3000, 0)
    logged, (new, truth, _) = log_of(scores, flattering(x), random), planted(4000, 1)
    assert np.nanmean(logged, axis=0).argmax() == 0
    advice = AutoRanker().fit(x, Targets.from_scores(logged)).decide(new)
    picked = np.arange(4000), advice.ranks.argmin(axis=1)
    assert truth[picked].mean() > truth.mean(axis=0).max() + 0.1
    assert advice.scores[picked].mean() == pytest.approx(truth[picked].mean(), abs=0.1)


def test_a_label_is_not_trusted_where_it_was_never_tried(tmp_path):
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, (2000, 1))
    scores = np.c_[0 * x, 0 * x + 0.2, np.where(x < 0, 1, -3)] + random.normal(0, 0.3, (2000, 3))
    chances = np.where(x < 0, 1 / 3, [0.5, 0.5, 0])
    ranker = AutoRanker().fit(x, Targets.from_scores(log_of(scores, chances, random)))
    ranker.save(tmp_path / "m.lrk")
    queries = [[-0.8], [-0.3], [0.3], [0.8]]
    assert ranker.predict_top(queries).ravel().tolist() == [2, 2, 1, 1]
    assert (
        load(tmp_path / "m.lrk").predict_scores(queries) == ranker.predict_scores(queries)
    ).all()


@pytest.mark.parametrize("has_chances", [True, False])
def test_there_is_no_verdict_where_the_log_never_has_the_picks(has_chances):
    x, scores, random = planted(1500, 0)
    picks = (x[:, 0] > 0).astype(int)
    log = Targets.from_scores(log_of(scores, np.eye(3)[picks], random))
    log = log.with_propensities(np.ones(1500)) if has_chances else log
    train, whole, _ = planted(500, 1)
    report = evaluate(AutoRanker(), train, Targets.from_scores(whole), test=(x, log), effects=False)
    found = own(report)["metrics"]["mean_score_at_1"]
    truth = scores[np.arange(1500), np.where(x[:, 1] > 0.3, 1, 2)].mean()
    assert own(report)["verdict"] is None and "cannot tell" in report.conclusion
    assert found["overlap"]["untried"] > 0.6 and found["interval"][0] < truth < found["interval"][1]


def test_sets_of_picks_and_regret_are_estimated_where_most_cells_are_logged():
    x, scores, _ = planted(400, 0)
    ranker, (new, truth, random) = AutoRanker(), planted(4000, 1)
    measure = lambda table: own(  # noqa: E731
        evaluate(
            ranker,
            x,
            Targets.from_scores(scores),
            test=(new, Targets.from_scores(table)),
            top=[1, 2],
            portfolio=2,
            tries=2,
            effects=False,
        )
    )
    whole, holed = (
        measure(truth),
        measure(np.where(random.random(truth.shape) < 0.8, truth, np.nan)),
    )
    for name in ("mean_score_at_1", "mean_score_at_2", "oracle_score", "regret_at_1"):
        assert holed["metrics"][name]["mean"] == pytest.approx(
            whole["metrics"][name]["mean"], abs=0.025
        )
    for found, wanted in zip(holed["decisions"], whole["decisions"], strict=True):
        means = [it["metrics"]["mean_score"]["mean"] for it in (found, wanted)]
        assert means[0] == pytest.approx(means[1], abs=0.025)
    single = measure(log_of(truth, np.full(truth.shape, 1 / 3), random))
    assert single["metrics"]["mean_score_at_2"]["difference"]["verdict"] == "unknown"


def test_propensities_are_read_from_any_layout_and_checked():
    long = pd.DataFrame({"id": [1, 2], "model": ["a", "b"], "quality": [1, 0], "p": [0.2, 0.9]})
    wide = pd.DataFrame({"q_a": [1, None], "q_b": [None, 0], "p": [0.2, 0.9]})
    layout = {"id": "id", "label_column": "model", "scores": "quality", "propensity": "p"}
    paired = wide.assign(p_a=[0.2, None], p_b=[None, 0.9]).drop(columns="p")
    for y in (
        read_table(long, **layout).y,
        Targets.from_long(long, **layout),
        read_table(wide, scores="q_*", propensity="p").y,
        read_table(paired, scores="q_*", propensity="p_*").y,
    ):
        assert np.diag(y.propensities).tolist() == [0.2, 0.9]
    for bad, cause in (0, "not a chance"), (20, "not a chance"), (None, "is missing"):
        with pytest.raises(ValueError, match=f'row 2, column "p".*{cause}'):
            read_table(long.assign(p=[0.2, bad]), **layout)
    with pytest.raises(ValueError, match="name it in `propensity`"):
        read_table(long.rename(columns={"p": "propensity"}), **layout | {"propensity": None})


def test_the_metrics_estimate_a_mean_score_and_refuse_an_unknown_regret():
    y = Targets.from_scores([[1, np.nan], [np.nan, 0]] * 50)
    assert metrics.mean_score(y, [[1, 2]] * 100) == pytest.approx(1)
    with pytest.raises(ValueError, match="use mean_score_at_1"):
        metrics.regret(y, [[1, 2]] * 100)


def test_score_measures_another_tool_s_picks_on_a_log(command, tmp_path):
    rows = [(at, at % 2, "AB"[at // 2 % 2], int(at % 2 == at // 2 % 2)) for at in range(200)]
    pd.DataFrame(rows, columns=["id", "x", "model", "quality"]).to_csv(
        tmp_path / "log.csv", index=False
    )
    picks = pd.DataFrame({"id": range(200), "ranking": ["A>B", "B>A"] * 100})
    picks.to_csv(tmp_path / "picks.csv", index=False)
    card = json.loads(
        command("score", tmp_path / "log.csv", tmp_path / "picks.csv", *LONG, "--json")
    )
    found = card["metrics"]["mean_score_at_1"]
    assert found["mean"] == pytest.approx(1, abs=0.01) and found["interval"][1] <= 1


def test_score_reads_a_biased_log_from_a_pipe_as_from_a_file(command, tmp_path):
    x, scores, random = planted(400, 0)
    log = pd.DataFrame(np.c_[x, log_of(scores, flattering(x), random)])
    log.set_axis(["x0", "x1", "q_a", "q_b", "q_c"], axis=1).to_csv(tmp_path / "l.csv", index=False)
    (tmp_path / "picks.csv").write_text("ranking\n" + "q_a>q_b>q_c\n" * 400)
    rest = tmp_path / "picks.csv", "--scores=q_*", "--json"
    piped = command("score", "-", *rest, input=(tmp_path / "l.csv").read_text())
    stored = command("score", tmp_path / "l.csv", *rest)
    assert json.loads(piped)["metrics"] == json.loads(stored)["metrics"]


def test_one_lucky_score_with_a_small_chance_does_not_make_the_worst_label_the_pick():
    random = np.random.default_rng(1)
    x = np.c_[random.random(800), random.random(800)]
    means = [0.9, 0.8, 0.75, 0.85] - x[:, :1] * [0.5, 0.7, 0.7, 0.6]
    chances = 0.005 + 0.98 * np.eye(4)[2 - np.digitize(x[:, 0], [0.3, 0.6])]
    log = log_of(1.0 * (random.random(means.shape) < means), chances, random)
    ranker = AutoRanker().fit(x, Targets.from_scores(log).with_propensities(chances))
    assert means[ranker.predict(x) == 1].mean() > (means * chances).sum(axis=1).mean() - 0.03


def test_a_method_of_orders_is_told_to_learn_a_log_s_scores():
    x, scores, random = planted(60, 0)
    y = Targets.from_scores(log_of(scores, flattering(x), random))
    with pytest.raises(ValueError, match=r"give objective=.score"):
        AutoRanker(objective="order").fit(x, y)
