from functools import wraps

import numpy as np
import pandas as pd
import polars as pl
import pytest
from labelrank import LabelwiseRanker, LinearRanker, LWDRanker, Targets, drop_labels
from labelrank.metrics import get_scorer, kendall_tau
from numpy.testing import assert_array_equal
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

CANNOT_APPLY_LABELWISE = {
    "check_sample_weight_equivalence_on_dense_data": "only the ratios of weights matter",
    "check_sample_weight_equivalence_on_sparse_data": "only the ratios of weights matter",
    "check_estimator_sparse_array": "it expects one number for each row, not a ranking",
    "check_estimator_sparse_matrix": "it expects one number for each row, not a ranking",
}
CANNOT_APPLY = CANNOT_APPLY_LABELWISE | {
    "check_estimators_empty_data_messages": "a table may have no features",
}


def as_rankings(y):
    """The checks give a class or a number for each row. Each becomes an order of three labels."""
    if y is None or np.asarray(y).size == 0:
        return y
    first = np.asarray(y).real.astype(float).reshape(len(np.asarray(y)), -1)[:, :1]
    with np.errstate(invalid="ignore"):
        return np.where(np.isfinite(first), (np.floor(first) + np.arange(3)) % 3 + 1, first)


def run_checks(ranker, monkeypatch):
    kind = type(ranker)
    for name in ("fit", "score"):
        original = getattr(kind, name)

        @wraps(original)
        def adapted(self, X, y, *arguments, original=original, **keywords):
            return original(self, X, as_rankings(y), *arguments, **keywords)

        monkeypatch.setattr(kind, name, adapted)
    results = check_estimator(ranker, on_fail=None, on_skip=None)
    assert len(results) > 35
    return {row["check_name"]: row["exception"] for row in results if row["status"] == "failed"}


@pytest.mark.filterwarnings("ignore:there are no features")
def test_every_method_passes_the_estimator_checks(method, monkeypatch):
    failures = run_checks(method(), monkeypatch)
    assert {name: failures[name] for name in failures.keys() - CANNOT_APPLY} == {}


def test_the_labelwise_ranker_passes_the_estimator_checks(monkeypatch):
    failures = run_checks(LabelwiseRanker(DecisionTreeClassifier(random_state=0)), monkeypatch)
    assert {name: failures[name] for name in failures.keys() - CANNOT_APPLY_LABELWISE} == {}


def test_grid_search_tunes_a_pipeline_on_incomplete_truth(make_data):
    X, Y = make_data(missing=0.3)
    X = pd.DataFrame(X, columns=list("pqr")).assign(note="unused")
    columns = make_column_transformer((StandardScaler(), list("pqr")))
    grid = {"lwdranker__n_neighbors": np.array([5, 140])}
    pipeline = make_pipeline(columns, LWDRanker(scale=None))
    search = GridSearchCV(pipeline, grid, scoring=get_scorer("kendall_tau"), error_score="raise")
    search.fit(X, pd.DataFrame(Y, columns=list("wxyz")))
    assert search.best_params_ == {"lwdranker__n_neighbors": 5}
    assert search.best_score_ > 0.6


def test_every_form_of_y_gives_the_same_cross_validation(make_data):
    X, Y = make_data()
    y = drop_labels(Y, 0.3)
    forms = (y, y.to_ranks(), y.to_strings(), pd.Series(y.to_strings()))
    scores = [cross_val_score(LWDRanker(5), X, form, error_score="raise") for form in forms]
    assert np.mean(scores) > 0.6
    assert_array_equal(scores, [scores[0]] * len(forms))


def test_a_label_that_only_one_fold_sees_keeps_its_column():
    X, y = np.arange(6.0)[:, None], Targets.from_strings(["b>c"] * 5 + ["b>a"])
    ranks = cross_val_predict(LWDRanker(1), X, y, cv=3)
    assert ranks.shape == (6, 3)
    assert kendall_tau(y[:5], ranks[:5]) == 1


@pytest.mark.parametrize("column", [list, pd.Series, pl.Series])
@pytest.mark.parametrize("scoring", [None, get_scorer("kendall_tau")])
def test_strings_are_scored_when_a_training_fold_lacks_a_label(column, scoring):
    X, y = np.arange(6.0)[:, None], column(["b>c"] * 5 + ["a>b"])
    with pytest.warns(UserWarning, match="ranked last: a"):
        scores = cross_val_score(LWDRanker(1), X, y, cv=3, scoring=scoring, error_score="raise")
    assert scores.tolist() == [1, 1, 0]


@pytest.mark.parametrize("is_routed", [False, True])
def test_a_search_weighs_each_of_several_measures(is_routed):
    X, y, weights = np.zeros((8, 1)), ["a>b", "b>a"] * 4, np.array([3.0, 1.0] * 4)
    ranker = LWDRanker()
    scoring = {name: get_scorer(name) for name in ("kendall_tau", "hit_rate_at_1")}
    with config_context(enable_metadata_routing=is_routed):
        if is_routed:
            ranker.set_fit_request(sample_weight=True)
            for scorer in scoring.values():
                scorer.set_score_request(sample_weight=True)
        search = GridSearchCV(ranker, {"n_neighbors": [4]}, scoring=scoring, refit=False, cv=2)
        results = search.fit(X, y, sample_weight=weights).cv_results_
    assert results["mean_test_kendall_tau"] == pytest.approx([0.5])
    assert results["mean_test_hit_rate_at_1"] == pytest.approx([0.75])


def test_weights_and_groups_are_routed(make_data):
    X, Y = make_data()
    good, groups = np.arange(200) % 4 == 0, np.arange(200) // 8
    Y[~good] = 5 - Y[~good]
    with config_context(enable_metadata_routing=True):
        ranker = LinearRanker().set_fit_request(sample_weight=True, groups=True)
        ranker.set_score_request(sample_weight=True)
        params = {"sample_weight": good * 1.0, "groups": groups}
        scores = cross_val_score(ranker, X, Y, cv=GroupKFold(3), params=params, error_score="raise")
    assert scores.min() > 0.8


def test_routed_groups_may_be_for_the_splitter_alone(method, make_data):
    X, Y = make_data(40)
    groups, keywords = np.arange(40) // 4, {"cv": GroupKFold(2), "error_score": "raise"}
    expected = cross_val_score(method(), X, Y, groups=groups, **keywords)
    with config_context(enable_metadata_routing=True):
        scores = cross_val_score(method(), X, Y, params={"groups": groups}, **keywords)
    assert_array_equal(scores, expected)


def test_weights_are_routed_into_the_pipeline_of_a_labelwise_ranker():
    X, y, weights = np.zeros((40, 1)), ["a>b", "b>a", "b>a", "b>a"] * 10, [9, 1, 1, 1] * 10
    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        tree = DecisionTreeClassifier().set_fit_request(sample_weight=True)
        ranker = LabelwiseRanker(make_pipeline(scaler, tree))
        assert ranker.fit(X, y, weights).predict_top(X[:1]).item() == "a"
        ranker.set_score_request(sample_weight=False)
        scores = cross_val_score(ranker, X, y, cv=2, params={"sample_weight": weights})
    assert scores.tolist() == [-0.5, -0.5]
