from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from labelrank import LinearRanker, LWDRanker, Targets, metrics
from scipy.stats import spearmanr
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer


def literal_tau(truth, ranks):
    pairs = combinations(np.flatnonzero(~np.isnan(truth)), 2)
    signs = [np.sign((truth[a] - truth[b]) * (ranks[a] - ranks[b])) for a, b in pairs]
    return np.sum(signs) / np.count_nonzero(signs) if any(signs) else np.nan


def test_tau_is_the_weighted_mean_over_observed_pairs(make_data):
    truth, ranks = np.ceil(make_data(missing=0.4)[1] / 2), make_data(seed=1)[1]
    taus, weights = np.array(list(map(literal_tau, truth, ranks))), np.arange(200.0)
    counted = ~np.isnan(taus)
    expected = np.average(taus[counted], weights=weights[counted])
    assert metrics.kendall_tau(truth, ranks, sample_weight=weights) == pytest.approx(expected)


def test_each_function_gives_its_own_measure():
    truth, ranks = [[4, 1, 3, 2]], [[2, 1, 3, 4]]
    assert metrics.footrule_distance(truth, ranks) == 4
    assert metrics.footrule(truth, ranks) == 0
    assert metrics.spearman_distance(truth, ranks) == 8
    assert metrics.spearman_rho(truth, ranks) == pytest.approx(spearmanr(*truth, *ranks).statistic)
    truth, ranks = [[1, 2, 3]], [[2, 1, 3]]
    assert metrics.reciprocal_rank(truth, ranks) == 0.5
    assert [metrics.hit_rate(truth, ranks, top=k) for k in (1, 2)] == [0, 1]
    assert metrics.ndcg(truth, ranks) == pytest.approx((1 + 2 / np.log2(3)) / (2 + 1 / np.log2(3)))


def test_labels_are_matched_by_name():
    predicted = pd.DataFrame({"z": [1], "x": [2], "y": [3]})
    for truth in (predicted[["x", "y", "z"]], ["z>y"], Targets.from_strings(["z>x>y"])):
        assert metrics.kendall_tau(truth, predicted) == 1
    with pytest.raises(ValueError, match="expected the 3 labels z, x, y"):
        metrics.kendall_tau(predicted.rename(columns={"x": "w"}), predicted)


def test_predictions_as_strings_or_targets_keep_their_labels():
    truth = pd.DataFrame({"z": [1], "x": [2], "y": [3]})
    for predicted in (["z>x>y"], Targets.from_strings(["z>x>y"])):
        assert metrics.kendall_tau(truth, predicted) == 1


def test_labels_that_were_never_predicted_count_as_last():
    truth = ["q>b>a", "a>p>q", "b>p"]
    with pytest.warns(UserWarning, match="ranked last: p, q"):
        found = metrics.score(truth, [[2, 1]] * 3, labels=["a", "b"], top=2)
    assert found == metrics.score(truth, ["b>a>p>q"] * 3, top=[2])
    assert found["kendall_tau"] == pytest.approx((-1 / 3 + 1 + 1) / 3)


@pytest.mark.parametrize("name", [*metrics.get_scorer_names(), "neg_regret_at_2"])
def test_every_scorer_prefers_the_better_model(name, make_data):
    X, Y = make_data()
    y, scorer = Targets.from_scores(Y, lower_is_better=True), metrics.get_scorer(name)
    assert scorer(LWDRanker(3).fit(X, y), X, y) > scorer(LWDRanker(3).fit(-X, y), X, y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.kendall_tau([[1, 2]] * 2, [[1, 2], [1, 1]]), r"index 1\): .* no tie"),
        (lambda: metrics.kendall_tau([[1, 2]], [[1, np.nan]]), "no NaN"),
        (lambda: metrics.kendall_tau(["a>b"], [[1, 2, 3]]), "pass labels"),
        (lambda: metrics.kendall_tau(["a>b"], [[1, 2, 3]], labels=["a", "b"]), "are 2 labels"),
        (lambda: metrics.kendall_tau(["x>y"], ["a>b"]), 'unknown label "x"'),
        (lambda: metrics.kendall_tau(["a>b>a"], ["a>b"]), "twice"),
        (lambda: metrics.kendall_tau(Targets.from_strings(["a>b"]), ["a>b>c"]), "labels a, b, c"),
        (lambda: metrics.regret([[1, 2]], [[1, 2]]), "needs scores"),
        (lambda: metrics.hit_rate([[1, 2]], [[1, 2]], top=0), "at least 1"),
        (lambda: metrics.get_scorer("accuracy"), "known: .*kendall_tau"),
    ],
)
def test_what_cannot_be_measured_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_what_is_already_a_scorer_is_passed_through():
    for scorer in None, LWDRanker.score, metrics.get_scorer("ndcg"):
        assert metrics.get_scorer(scorer) is scorer
    with pytest.raises(TypeError, match="name of a scorer, a callable or None, not 3"):
        metrics.get_scorer(3)


def test_the_log_loss_scorer_is_the_mean_log_chance_of_the_best_even_through_a_pipeline(make_data):
    X, Y = make_data()
    pipeline = make_pipeline(FunctionTransformer(np.negative), LinearRanker()).fit(
        -X[:100], Y[:100]
    )
    found = metrics.get_scorer("neg_log_loss")(pipeline, -X[100:], Y[100:])
    chances = pipeline[-1].predict_first(X[100:])
    assert found == pytest.approx(np.log(chances[Y[100:] == 1]).mean())
