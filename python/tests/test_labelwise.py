import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from labelrank import LabelwiseRanker, _labelwise
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier


@pytest.mark.parametrize("missing", [0.0, 0.4])
@pytest.mark.parametrize(
    "classifier", [LogisticRegression(), GradientBoostingClassifier(n_estimators=30)], ids=repr
)
def test_it_learns_with_any_probabilistic_classifier(classifier, missing, make_data):
    X, Y = make_data(500, missing=missing)
    ranker = LabelwiseRanker(classifier).fit(X[:400], Y[:400])
    assert ranker.score(X[400:], Y[400:]) > 0.7
    pairwise, truth = ranker.predict_pairwise(X[400:]), Y[400:]
    assert_allclose(pairwise + pairwise.transpose(0, 2, 1), 1)
    assert pairwise[truth[:, :, None] < truth[:, None, :]].mean() > 0.7


def test_a_perfect_classifier_gives_back_the_rankings_through_batches_and_a_pickle(
    make_data, monkeypatch
):
    X, Y = make_data(60)
    ranker = LabelwiseRanker(DecisionTreeClassifier(), loss="l2").fit(X, Y)
    assert len(ranker.estimators_) <= 4 * 3
    monkeypatch.setattr(_labelwise, "_CELLS_PER_BATCH", 24 * 7)
    assert_array_equal(pickle.loads(pickle.dumps(ranker)).predict(X), Y)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_pipeline_gets_the_frame_and_the_weights(frame):
    X, y = frame({"home": ["city", "city", "farm", "farm"]}), ["a>b", "b>a", "", "a>b"]
    encoder = make_column_transformer((OneHotEncoder(), ["home"]))
    ranker = LabelwiseRanker(make_pipeline(encoder, LogisticRegression(C=100)))
    assert ranker.fit(X, y, [1, 9, 1, 5]).predict_top(X).ravel().tolist() == list("bbaa")
    assert ranker.feature_names_in_.tolist() == ["home"]


def test_answers_that_never_vary_need_no_classifier():
    ranker = LabelwiseRanker(LogisticRegression()).fit([[0], [1]], ["c>a>b"] * 2)
    assert (ranker.estimators_, ranker.predict([[5]]).tolist()) == ([], [[2, 3, 1]])


def test_bad_input_is_refused():
    X, y = [[0], [1]], ["a>b", "b>a"]
    with pytest.raises(TypeError, match="must have predict_proba"):
        LabelwiseRanker(LinearSVC()).fit(X, y)
    with pytest.raises(ValueError, match=r"row 2 \(index 1\): the weight is nan"):
        LabelwiseRanker(LogisticRegression()).fit(X, y, [1, np.nan])


def test_pairwise_probabilities_follow_the_weights():
    ranker = LabelwiseRanker(LogisticRegression())
    ranker.fit([[0]] * 200, ["a>b", "b>a"] * 100, [9, 1] * 100)
    assert ranker.predict_pairwise([[0]])[0, 0, 1] == pytest.approx(0.9, abs=0.01)
