import numpy as np
import pytest
from labelrank import LWDRanker
from numpy.testing import assert_array_equal


def test_every_method_covers_the_truth_at_about_the_level(method, make_data):
    X, Y = make_data(1300)
    ranker = method(confidence=0.9).fit(X[:300], Y[:300])
    sure, truth = ranker.predict_confidence(X[300:]), Y[300:]
    assert_array_equal(sure.ranks, ranker.predict(X[300:]))
    best = truth.argmin(axis=1)
    assert np.mean([label in row for label, row in zip(best, sure.shortlist, strict=True)]) > 0.84
    assert np.mean((sure.intervals[..., 0] <= truth) & (truth <= sure.intervals[..., 1])) > 0.84


def test_too_few_rows_widen_to_the_worst_case_with_a_warning():
    with pytest.warns(UserWarning, match="confidence 0.9 needs 9"):
        ranker = LWDRanker(1, confidence=0.9).fit([[0], [1]], ["a>b>c", "c>b>a"])
    sure = ranker.predict_confidence([[1]])
    assert sure.shortlist == [["c", "b", "a"]]
    assert sure.intervals.tolist() == [[[1, 3]] * 3]


def test_confidence_needs_calibration(make_data):
    X, Y = make_data()
    with pytest.raises(ValueError, match="confidence must be set when fitting"):
        LWDRanker(3).fit(X, Y).predict_confidence(X)


def test_every_method_explains_its_own_prediction(method, make_data):
    X, Y = make_data(60)
    ranker = method().fit(X, Y)
    explanation = ranker.explain(X, row=7)
    assert explanation["order"] == list(map(str, ranker.predict_top(X, top=4)[7]))
    assert_array_equal(explanation["pairwise"], ranker.predict_pairwise(X)[7])


def test_neighbors_are_indices_of_the_training_rows():
    X, y = [[0.0], [5.0], [5.1], [9.0]], ["a>b", "", "b>a", "a>b"]
    ranker = LWDRanker(1).fit(X, y, ids=["p", "q", "r", "s"])
    (neighbor,) = ranker.explain([[9.0], [5.0]], row=-1)["members"][0]["neighbors"]
    assert (neighbor["row"], neighbor["id"], neighbor["ranking"]) == (2, "r", [[["b"], ["a"]]])
    with pytest.raises(ValueError, match="there is no row 1: X has 1"):
        ranker.explain([[0.0]], row=1)
