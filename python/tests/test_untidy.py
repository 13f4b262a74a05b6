import numpy as np
import pandas as pd
import pytest
from labelrank import AutoRanker, LinearRanker, LWDRanker, Targets, evaluate
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata


def curved(n_rows, seed=0, noise=0.5):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, 3))
    utilities = np.sin(X[:, :1] * 2 + np.arange(4) * 1.5) + X[:, 1:2] * np.linspace(-0.5, 0.5, 4)
    return X, rankdata(-utilities + noise * random.normal(size=utilities.shape), axis=1)


def coverage(ranker, X, Y):
    shortlists = ranker.predict_confidence(X).shortlist
    held = [
        best in some for best, some in zip(ranker.labels_[Y.argmin(1)], shortlists, strict=True)
    ]
    return np.mean(held), np.mean(list(map(len, shortlists)))


def test_copies_of_noise_stay_noise():
    X, Y = curved(300, noise=1e6)
    with pytest.warns(UserWarning, match="600 rows are"):
        report = evaluate(AutoRanker(), np.tile(X, (2, 1)), np.tile(Y, (2, 1)), folds=3)
    assert abs(report.means.loc[("auto", 0), "kendall_tau"]) < 0.1
    assert "features help" not in report.conclusion


def test_copies_of_discrete_rows_are_found_too():
    random = np.random.default_rng(0)
    X, Y = random.integers(4, size=(300, 6)), rankdata(random.random((300, 3)), axis=1)
    with pytest.warns(UserWarning, match="600 rows are"):
        report = evaluate(AutoRanker(), np.tile(X, (2, 1)), np.tile(Y, (2, 1)), folds=3)
    assert report.means.loc[("auto", 0), "kendall_tau"] < 0.15


def test_copies_change_neither_accuracy_nor_coverage():
    (X, Y), new = curved(300, noise=1), curved(2000, seed=1, noise=1)
    once = AutoRanker().fit(X, Y)
    thrice = AutoRanker(confidence=0.9).fit(np.tile(X, (3, 1)), np.tile(Y, (3, 1)))
    assert thrice.score(*new) > once.score(*new) - 0.02
    assert coverage(thrice, *new)[0] > 0.85


def test_cases_that_only_look_alike_are_held_out_apart():
    random = np.random.default_rng(0)
    X = random.integers(3, size=(600, 3))
    Y = rankdata(random.random((27, 4)), axis=1)[X @ [1, 3, 9]]
    assert evaluate(AutoRanker(), X, Y, folds=3).means.loc[("auto", 0), "kendall_tau"] > 0.95


def test_one_row_does_not_make_a_label_the_best(method):
    X, Y = curved(400)
    Y = pd.DataFrame(Y + 1, columns=list("abcd")).assign(zed=[1] + [np.nan] * 399, none=np.nan)
    with pytest.warns(UserWarning) as caught:
        ranker = method().fit(X, Y)
    assert all(any(name in str(it.message) for it in caught) for name in ("zed", "none"))
    beats = ranker.predict_pairwise(X)[:, 4:, :4].mean(axis=(0, 2))
    assert beats[0] < 0.7
    assert beats[1] == pytest.approx(0.5, abs=0.02)


def test_rare_labels_keep_the_order_that_was_seen_among_them():
    X, Y = curved(400)
    Y = pd.DataFrame(Y, columns=list("abcd")).assign(yak=np.nan, zed=np.nan)
    Y.loc[:1, ["yak", "zed"]] = [6, 5]
    with pytest.warns(UserWarning, match="zed"):
        ranks = AutoRanker().fit(X, Y).predict_frame(X)
    assert (ranks["zed"] < ranks["yak"]).all()


@pytest.mark.parametrize("cells", [(1e20, 2e20), (99999, 99998)])
def test_wild_cells_are_named_and_do_no_harm(cells):
    (X, Y), new = curved(400), curved(1000, seed=1)
    wild = X.copy()
    wild[:2, 0] = cells
    with pytest.warns(UserWarning, match="x0"):
        LWDRanker().fit(wild, Y)
    with pytest.warns(UserWarning, match="x0"):
        assert AutoRanker().fit(wild, Y).score(*new) > AutoRanker().fit(X, Y).score(*new) - 0.01


def test_the_order_of_rows_and_columns_changes_nothing(method):
    X, Y = curved(150)
    X, rows = (
        pd.DataFrame((3 * X).round(), columns=list("uvw")),
        np.random.default_rng(0).permutation(150),
    )
    X["kind"] = np.where(X["u"] > X["w"], "up", "down")
    first, second = method().fit(X, Y), method().fit(X.iloc[rows, ::-1], Y[rows])
    assert first.members_ == second.members_
    if "n_neighbors" in first.get_params():
        return  # Equally distant neighbors go by their rows.
    assert_allclose(first.predict_pairwise(X), second.predict_pairwise(X), atol=1e-5)
    assert_array_equal(first.predict(X), second.predict(X))


def test_few_of_many_labels_in_a_row_are_learned_as_by_the_linear_method():
    random = np.random.default_rng(0)
    X, tastes = random.normal(size=(3200, 3)), random.normal(size=(3, 120))
    Y = rankdata(X @ tastes + random.normal(size=120) + random.gumbel(size=(3200, 120)), axis=1)
    shown = np.where(random.random(Y.shape).argsort(axis=1) < 3, Y, np.nan)
    auto, linear = (
        it.fit(X[200:], shown[200:]).score(X[:200], Y[:200])
        for it in (AutoRanker(), LinearRanker())
    )
    assert auto > linear - 0.005


def test_a_category_with_many_levels_is_used_whole_or_said_to_be_cut():
    random = np.random.default_rng(0)
    codes = random.integers(991, size=6000)
    X, Y = pd.DataFrame({"shop": [f"s{code}" for code in codes]}), random.random((991, 3))[codes]
    y = Targets.from_scores(Y + random.normal(0, 0.05, Y.shape))
    assert AutoRanker(objective="order").fit(X[500:], y[500:]).score(X[:500], y[:500]) > 0.8
    with pytest.warns(UserWarning, match="shop.*128|128.*shop"):
        LinearRanker(penalty=1).fit(X, y)


def test_idle_categories_do_not_drown_one_that_matters():
    random = np.random.default_rng(0)
    codes = random.integers(80, size=(1200, 12))
    Y = rankdata(random.normal(size=(80, 4))[codes[:, 0]] + random.normal(size=(1200, 4)), axis=1)
    X = pd.DataFrame(codes).add_prefix("c").astype(str)
    alone, crowded = (
        AutoRanker().fit(it[300:], Y[300:]).score(it[:300], Y[:300]) for it in (X[["c0"]], X)
    )
    assert crowded > alone - 0.03


def test_random_gaps_give_shortlists_that_cover():
    (X, Y), new = curved(900), curved(2000, seed=1)
    gappy = np.where(np.random.default_rng(1).random(Y.shape).argsort(axis=1) < 2, Y, np.nan)
    covered, size = coverage(AutoRanker(confidence=0.9, assume="random-gaps").fit(X, gappy), *new)
    assert covered > 0.86
    assert size < coverage(AutoRanker(confidence=0.9).fit(X, Y), *new)[1] + 0.5
    with pytest.warns(UserWarning, match="random-gaps"):
        assert coverage(AutoRanker(confidence=0.9).fit(X, gappy), *new) == (1, 4)


def test_quantiles_forget_a_monotone_transform():
    X, Y = curved(300)
    plain, skewed = (
        LinearRanker(scale="quantile").fit(it, Y).predict(it) for it in (X, np.exp(3 * X))
    )
    assert (plain == skewed).mean() > 0.95
