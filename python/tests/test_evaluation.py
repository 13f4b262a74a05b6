import pickle

import numpy as np
import pandas as pd
import pytest
from labelrank import LinearRanker, LWDRanker, Targets, evaluate
from labelrank.metrics import kendall_tau
from sklearn.model_selection import PredefinedSplit, cross_val_predict


def test_given_folds_agree_with_scikit_learn(make_data):
    X, Y = make_data(missing=0.2)
    folds = np.arange(200) % 3
    ranks = cross_val_predict(LWDRanker(5), X, Y, cv=PredefinedSplit(folds))
    means = evaluate(LWDRanker(5), X, Y, folds=folds).means
    assert means.loc[("lwd", 0), "kendall_tau"] == pytest.approx(kendall_tau(Y, ranks))


def test_test_data_is_matched_by_name(make_data):
    X, Y = make_data()
    X, Y = pd.DataFrame(X, columns=list("pqr")), pd.DataFrame(Y, columns=list("abcd"))
    test = X.iloc[150:, ::-1], Y.iloc[150:, ::-1]
    means = evaluate(LWDRanker(5), X[:150], Y[:150], test=test).means
    expected = LWDRanker(5).fit(X[:150], Y[:150]).score(*test)
    assert means.loc[("lwd", 0), "kendall_tau"] == pytest.approx(expected)


def test_every_method_gets_regret_coverage_and_importance(method, make_data):
    X, Y = make_data(90, n_features=2)
    X = pd.DataFrame({"p": X[:, 0], "q": X[:, 1], "flat": 1.0})
    report = evaluate(method(confidence=0.8), X, Targets.from_scores(-Y), folds=2, importance=True)
    assert {"regret_at_1", "shortlist_coverage", "interval_width"} <= set(report.means.columns)
    if method._method != "constant":
        loss = report.importance.set_index("column")["mean"]
        assert loss["flat"] == 0 < loss.max()


def test_the_page_has_the_conclusion_and_keeps_names_as_text(make_data, tmp_path):
    X, Y = make_data(60)
    y = Targets.from_ranks(Y, labels=["<script>", "b", "c", "d"])
    rankers, groups = [LWDRanker(3), LinearRanker()], np.arange(60) // 15
    report = evaluate(rankers, X, y, groups=groups, folds="loo", title="Trial 7")
    pickle.loads(pickle.dumps(report)).save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert report.to_dict()["n_folds"] == 4
    assert "Trial 7" in page and report.conclusion.partition(":")[0] in page
    assert "script" in page and "<script>" not in page


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"folds": 1}, "folds must be at least 2"),
        ({"folds": "all"}, "folds must be a whole number"),
        ({"drop": 30}, "drop must be a share"),
        ({"drop_mode": "tail"}, "drop_mode must be one of 'random', 'top', not 'tail'"),
        ({"top": [-1]}, r"top must be a whole number"),
    ],
)
def test_a_bad_setting_is_named(keywords, message, make_data):
    with pytest.raises(ValueError, match=message):
        evaluate(LWDRanker(3), *make_data(20), **keywords)


def test_estimators_of_one_method_are_told_apart(make_data):
    rankers = [LWDRanker(3), LWDRanker(90)]
    report = evaluate(rankers, *make_data(), folds=2, drop=[0, 0.3], importance=True)
    taus = report.means["kendall_tau"]
    assert taus["lwd #1", 0] > taus["lwd #2", 0] > taus["constant", 0]
    assert taus.index.is_unique
    assert {"lwd #1", "lwd #2"} <= set(report.importance["method"])
