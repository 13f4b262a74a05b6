import json
import pickle

import labelrank
import numpy as np
import pandas as pd
import pytest
from labelrank import AutoRanker, ConstantScoreRanker, LWDRanker, Targets, evaluate, read_table
from numpy.testing import assert_allclose, assert_array_equal

LABELS = ["large", "medium", "small"]
PRICES = {"small": 0.1, "medium": 0.5, "large": 2.0}


@pytest.fixture(scope="module")
def prompts():
    """Every model answers easy prompts, and only the large one answers hard ones."""
    hardness = np.random.default_rng(0).random(300)
    quality = (hardness[:, None] < [0.95, 0.6, 0.3]).astype(float)
    return pd.DataFrame({"hardness": hardness}), pd.DataFrame(quality, columns=LABELS)


@pytest.fixture(scope="module")
def router(prompts):
    X, quality = prompts
    return AutoRanker(confidence=0.9).fit(X, Targets.from_scores(quality).with_costs(PRICES))


NEW = pd.DataFrame({"hardness": [0.1, 0.45, 0.8]})


def test_a_cost_weight_picks_the_cheapest_model_that_will_do(router):
    advice = router.decide(NEW, cost_weight=0.2)
    assert advice.order[:, 0].tolist() == ["small", "medium", "large"]
    assert_allclose(advice.scores, [[1, 1, 1], [1, 1, 0], [1, 0, 0]], atol=0.1)
    assert_array_equal(advice.costs, [[2.0, 0.5, 0.1]] * 3)
    assert advice.score_intervals.shape == (3, 3, 2)
    assert advice.portfolio is None and advice.schedule is None


def test_a_budget_is_kept_and_an_impossible_one_names_the_least(router, prompts):
    picks = router.decide(prompts[0], budget=0.5).order[:, 0]
    assert np.mean([PRICES[pick] for pick in picks]) <= 0.55
    with pytest.raises(ValueError, match=r"0\.1"):
        router.decide(NEW, budget=0.05)


def test_results_so_far_may_come_in_any_layout(router):
    results = [{"large": 0.0}, {}, {"small": 0.0, "medium": 1.0}]
    array = pd.DataFrame(results).reindex(columns=LABELS).to_numpy()
    forms = results, array, Targets.from_scores(pd.DataFrame(results))
    first, *others = (router.decide(NEW, observed=form) for form in forms)
    assert first.order[0, -1] == "large" and first.order[2].tolist() == LABELS
    for other in others:
        assert_array_equal(other.scores, first.scores)
    with pytest.raises(ValueError, match="unknown label 'huge'"):
        router.decide(NEW, observed=[{"huge": 1}, {}, {}])


def test_the_command_makes_the_same_decisions(router, command, tmp_path):
    router.save(tmp_path / "router.lrk")
    NEW.to_csv(tmp_path / "new.csv", index=False)
    flags = ["--json", "--cost-weight", 0.2, "--portfolio", 2]
    cases = json.loads(command("predict", tmp_path / "router.lrk", tmp_path / "new.csv", *flags))
    for ranker in (
        router,
        pickle.loads(pickle.dumps(router)),
        labelrank.load(tmp_path / "router.lrk"),
    ):
        advice = ranker.decide(NEW, cost_weight=0.2, portfolio=2)
        assert advice.order.tolist() == [case["order"] for case in cases]
        assert advice.portfolio == [case["portfolio"] for case in cases]
        assert advice.scores.tolist() == [list(case["scores"].values()) for case in cases]


def test_a_cutoff_and_costs_are_read_alike_from_a_long_frame_and_its_file(tmp_path):
    runs = pd.DataFrame(
        {
            "task": [1, 1, 2, 2],
            "solver": list("abab"),
            "time": [3.0, 60.0, 75.0, 1.0],
            "fee": [1.0, 2.0, 3.0, 4.0],
        }
    )
    runs.to_csv(tmp_path / "runs.csv", index=False)
    options = {"id": "task", "label_column": "solver", "scores": "time", "costs": "fee"}
    for y in (
        Targets.from_long(runs, cutoff=60, **options),
        read_table(tmp_path / "runs.csv", cutoff=60, **options).y,
    ):
        assert y[1:].scores.tolist() == [[600, 1]] and y[1:].costs.tolist() == [[3, 4]]
        assert y[1:].cutoff == 60 and y.lower_is_better


def test_a_schedule_runs_both_solvers_when_each_is_quick_on_half_the_tasks():
    y = Targets.from_scores([[1, 100], [100, 1]] * 20, cutoff=100, labels=["a", "b"])
    ranker = ConstantScoreRanker().fit(np.empty((40, 0)), y)
    (runs,) = ranker.decide(np.empty((1, 0)), schedule=True).schedule
    assert {label for label, _ in runs} == {"a", "b"}
    assert sum(seconds for _, seconds in runs) == 100


def test_scores_that_are_sums_of_curves_get_an_additive_member_where_rows_are_enough():
    random = np.random.default_rng(0)
    X = random.normal(size=(1_000, 8))
    scores = np.sin(3 * X) @ random.normal(size=(8, 3)) + random.normal(0, 0.1, (len(X), 3))
    many, few = (AutoRanker().fit(X[:n], Targets.from_scores(scores[:n])) for n in (1_000, 300))
    assert many.members_[0]["method"] == "additive"
    assert "additive" not in [member["method"] for member in few.members_]


def test_scores_that_jump_at_thresholds_among_idle_features_are_boosted():
    random = np.random.default_rng(0)
    X = random.normal(size=(1_000, 15))
    means = ((X[:, :4] > 0.3) & (X[:, 4:8] < 0.5)) @ random.normal(size=(4, 5))
    y = Targets.from_scores((means + random.normal(0, 0.3, means.shape))[:600])
    auto, forest = AutoRanker().fit(X[:600], y), labelrank.ForestRanker(objective="score")
    errors = [
        np.mean((it.predict_scores(X[600:]) - means[600:]) ** 2)
        for it in (auto, forest.fit(X[:600], y))
    ]
    assert auto.members_[0]["method"] == "boost"
    assert errors[0] < 0.6 * errors[1]


@pytest.mark.parametrize("method", ["Auto", "Boost", "Kernel", "Forest", "Sparse"])
def test_equal_scores_give_a_model_that_saves_and_expects_them(method):
    X, scores = np.random.default_rng(0).normal(size=(80, 3)), np.full((80, 3), 0.1)
    ranker = getattr(labelrank, f"{method}Ranker")(objective="score")
    ranker.fit(X, Targets.from_scores(scores))
    assert_allclose(pickle.loads(pickle.dumps(ranker)).predict_scores(X), scores)


def test_a_model_of_the_order_says_how_to_get_scores(prompts):
    X, quality = prompts
    ranker = LWDRanker(5).fit(X, Targets.from_scores(quality))
    with pytest.raises(ValueError, match="objective"):
        ranker.predict_scores(X)


def test_each_decision_is_evaluated_beside_its_baseline(prompts):
    X, quality = prompts
    y = Targets.from_scores(quality).with_costs(PRICES)
    table = evaluate(AutoRanker(), X, y, folds=3, budget=1.0, portfolio=2, tries=[2]).decisions
    at_budget = table.xs((0.0, "budget", 1.0), level=[1, 2, 3])["mean_score"]
    assert at_budget["auto"] > at_budget["constant-score"] + 0.05
    assert set(table.index.unique("decision")) == {"budget", "portfolio", "tries"}
