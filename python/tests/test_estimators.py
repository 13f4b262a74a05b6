import pickle

import labelrank
import numpy as np
import pandas as pd
import pytest
from labelrank import AutoRanker, ConstantRanker, ForestRanker, KernelRanker, LWDRanker
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError


def test_every_method_learns_from_incomplete_rankings(method, make_data):
    X, Y = make_data(400, missing=0.3)
    ranker = method().fit(X[:300], Y[:300])
    ranks = ranker.predict(X[300:])
    assert_array_equal(np.sort(ranks), np.tile([1, 2, 3, 4], (100, 1)))
    if method is ConstantRanker:
        assert len(np.unique(ranks, axis=0)) == 1
    else:
        assert ranker.score(X[300:], Y[300:]) > 0.65


def test_pairwise_probabilities_are_complementary_and_point_to_the_winner(method, make_data):
    X, Y = make_data()
    ranker = method().fit(X, Y)
    pairwise, ranks = ranker.predict_pairwise(X), ranker.predict(X)
    assert_allclose(pairwise + pairwise.transpose(0, 2, 1), 1)
    assert pairwise[ranks[:, :, None] < ranks[:, None, :]].mean() > 0.5


def test_a_pickle_and_a_model_file_give_the_same_model(method, make_data, tmp_path):
    X, Y = make_data(80)
    ranker = method(scale=None, random_state=3).fit(X, Y)
    ranker.save(tmp_path / "model.lrk")
    for copy in (pickle.loads(pickle.dumps(ranker)), labelrank.load(tmp_path / "model.lrk")):
        assert type(copy) is method
        assert copy.get_params() == ranker.get_params()
        assert_array_equal(copy.labels_, [0, 1, 2, 3])
        assert_array_equal(copy.predict_pairwise(X), ranker.predict_pairwise(X))
        assert not hasattr(copy, "feature_names_in_")


def test_label_and_feature_names_carry_through():
    X = pd.DataFrame({"age": [20, 70]}, index=["ann", "bo"])
    ranker = LWDRanker(1).fit(X, pd.DataFrame({"Rock": [2, 3], "Pop": [1, 2], "Jazz": [3, 1]}))
    assert ranker.labels_.tolist() == ["Rock", "Pop", "Jazz"]
    assert (ranker.feature_names_in_.tolist(), ranker.n_features_in_) == (["age"], 1)
    assert ranker.predict_top(X, top=2).tolist() == [["Pop", "Rock"], ["Jazz", "Pop"]]
    assert ranker.predict_frame(X).loc["bo"].to_dict() == {"Rock": 3, "Pop": 2, "Jazz": 1}
    assert not hasattr(ranker.fit([[0], [1]], [[1, 2], [2, 1]]), "feature_names_in_")


def test_sample_weights_decide_a_vote():
    X, y = [[0], [0], [0]], ["a>b", "a>b", "b>a"]
    assert LWDRanker(3).fit(X, y).predict_top([[0]]).item() == "a"
    assert LWDRanker(3).fit(X, y, sample_weight=[1, 1, 5]).predict_top([[0]]).item() == "b"


def test_groups_keep_duplicates_from_flattering_one_neighbor():
    random = np.random.default_rng(0)
    x = random.normal(size=150)
    flipped = (x > 0) ^ (random.random(150) < 0.25)
    groups = np.repeat(np.arange(150), 4)
    X, y = (
        x[groups, None] + random.normal(0, 1e-6, (600, 1)),
        np.where(flipped, "a>b", "b>a")[groups],
    )

    def chosen(**keywords):
        return LWDRanker().fit(X, y, **keywords).members_[0]["params"]["n_neighbors"]

    assert chosen() < 8 < chosen(groups=groups)


def test_members_can_be_fitted_again_on_their_own(make_data):
    X, Y = make_data()
    tuned = KernelRanker().fit(X, Y)
    (member,) = tuned.members_
    assert "auto" not in member["params"].values()
    assert_array_equal(KernelRanker(**member["params"]).fit(X, Y).predict(X), tuned.predict(X))
    assert sum(member["weight"] for member in AutoRanker().fit(X, Y).members_) == pytest.approx(1)


def test_the_seed_changes_a_forest_and_threads_and_batches_do_not(make_data):
    X, Y = make_data()

    def fit(**params):
        return ForestRanker(trees=10, leaf_size=3, **params).fit(X, Y)

    expected = fit(n_jobs=1).predict_pairwise(X)
    assert_array_equal(fit(n_jobs=2).predict_pairwise(X), expected)
    assert_array_equal(fit(n_jobs=-2).predict_pairwise(X[:1]), expected[:1])
    assert not np.array_equal(fit(random_state=1).predict_pairwise(X), expected)


def test_no_queries_give_empty_results(make_data):
    ranker = LWDRanker(3).fit(*make_data())
    assert ranker.predict(np.empty((0, 3))).shape == (0, 4)
    assert ranker.predict_pairwise(np.empty((0, 3))).shape == (0, 4, 4)


@pytest.mark.parametrize(
    ("ranker", "message"),
    [
        (LWDRanker(0), "n_neighbors must be from 1"),
        (LWDRanker(-1), "n_neighbors must be a whole number, at least 1, or 'auto', not -1$"),
        (LWDRanker(2.5), "n_neighbors must be a whole number.*not 2.5$"),
        (LWDRanker(True), "n_neighbors must be a whole number.*not True$"),
        (LWDRanker(n_jobs=True), "n_jobs must be"),
        (LWDRanker(random_state=True), "random_state must be"),
        (KernelRanker(penalty="high"), "penalty must be a number or 'auto', not 'high'$"),
        (LWDRanker(distance="taxi"), "distance must be one of 'euclidean', .*, not 'taxi'$"),
        (LWDRanker(confidence=90), "confidence must be between 0 and 1"),
        (LWDRanker(n_jobs=0), "n_jobs must be"),
        (LWDRanker(n_jobs=10**6), "n_jobs must be at most"),
        (LWDRanker(random_state=-1), "random_state must be"),
        (KernelRanker(gamma=np.nan), "gamma must be from"),
    ],
)
def test_a_bad_parameter_is_named_at_fit(ranker, message, make_data):
    with pytest.raises(ValueError, match=message):
        ranker.fit(*make_data(10))
    with pytest.raises(NotFittedError):
        ranker.predict([[0, 0, 0]])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"sample_weight": [1, -1]}, r"row 2 \(index 1\): the weight is -1"),
        ({"sample_weight": [1]}, "2 rows of features but 1 of weights"),
        ({"sample_weight": [0, 0]}, "no usable row"),
        ({"groups": ["a", None]}, r"row 2 \(index 1\): a value of groups is missing"),
        ({"ids": [1, 2, 3]}, "2 rows of features but 3 of ids"),
    ],
)
def test_bad_companions_of_the_rows_are_refused(keywords, message):
    with pytest.raises(ValueError, match=message):
        LWDRanker(1).fit([[0], [1]], ["a>b", "b>a"], **keywords)


@pytest.mark.parametrize("labels", [[30, 4, -1], ["0", "1", "2"], [0, 1, 2], ["a", "b", "c"]])
def test_labels_come_back_from_a_file_as_they_went_in(labels, tmp_path):
    ConstantRanker().fit([[0]], pd.DataFrame([[1, 2, 3]], columns=labels)).save(tmp_path / "m.lrk")
    assert labelrank.load(tmp_path / "m.lrk").labels_.tolist() == labels


def test_counts_that_are_capped_give_a_warning():
    with pytest.warns(UserWarning, match=r"3 neighbors are more than the usable rows \(2\)"):
        ranker = LWDRanker(3).fit([[0], [1]], ["a>b", "a>b"])
    with pytest.warns(UserWarning, match="top 3 is more than the 2 labels"):
        assert ranker.predict_top([[0]], top=3).tolist() == [["a", "b"]]
    with pytest.warns(UserWarning, match="top 3 is more than the 2 labels"):
        assert labelrank.metrics.hit_rate(["a>b"], [[2, 1]], top=3) == 1
