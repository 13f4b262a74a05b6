"""Mistakes in pairing rows, labels and columns are refused, and sound calls get no warning."""

import labelrank
import numpy as np
import pandas as pd
import polars as pl
import pytest
from labelrank import (
    ConstantRanker,
    LabelwiseRanker,
    LWDRanker,
    Targets,
    consensus,
    drop_labels,
    evaluate,
    metrics,
)
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

pytestmark = pytest.mark.filterwarnings("error")

IDS = [f"case{row}" for row in range(12)]
X = pd.DataFrame({"dose": np.arange(12.0)}, index=IDS)
RANKS = pd.DataFrame([[1, 2]] * 6 + [[2, 1]] * 6, index=IDS, columns=["a", "b"])
STRINGS = pd.Series(["a>b"] * 6 + ["b>a"] * 6, index=IDS)
CALLS = {
    "fit": lambda X, y: LWDRanker(1).fit(X, y),
    "labelwise": lambda X, y: LabelwiseRanker(LogisticRegression()).fit(X, y),
    "score": lambda X, y: LWDRanker(1).fit(X, RANKS).score(X, y),
    "scorer": lambda X, y: metrics.get_scorer("ndcg")(LWDRanker(1).fit(X, RANKS), X, y),
    "evaluate": lambda X, y: evaluate(LWDRanker(1), X, y, folds=2),
    "test": lambda X, y: evaluate(LWDRanker(1), X, RANKS, test=(X, y)),
    "measure": lambda _, y: metrics.kendall_tau(y, RANKS),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("row", [[42, 96], [0.25, 0.75], [1.2, 1.4]])
def test_scores_given_as_ranks_are_refused(call, row):
    with pytest.raises(ValueError, match=r"Targets\.from_scores"):
        call(X, pd.DataFrame([row] * 12, index=IDS, columns=["a", "b"]))


def test_ratings_that_leave_no_room_for_the_worse_labels_get_a_warning():
    with pytest.warns(
        UserWarning, match=r"row 2 \(index 1\), 3 cannot be a rank among the 4"
    ) as caught:
        consensus([[1, 2, 3, 4], [4, 4, 3, 1]])
    assert caught[0].filename == __file__
    assert consensus(Targets.from_ranks([[42, 96, 48]])).order == [0, 2, 1]


@pytest.mark.parametrize("ties", ["average", "min", "max", "dense"])
@pytest.mark.parametrize("hole", [0, np.nan])
def test_ranks_with_any_numbering_of_ties_and_with_holes_get_no_warning(ties, hole):
    random = np.random.default_rng(0)
    ranks = rankdata(random.integers(4, size=(500, 6)), ties, axis=1).astype(float)
    ranks[random.random(ranks.shape) < 0.3] = hole
    assert len(consensus(ranks).order) == 6


def long_targets(ranks, **keywords):
    long = ranks.rename_axis("case").reset_index().melt("case")
    return Targets.from_long(long, id="case", label_column="variable", ranks="value", **keywords)


FORMS = {
    "frame": lambda ranks: ranks,
    "strings": lambda ranks: STRINGS[ranks.index],
    "from_strings": lambda ranks: Targets.from_strings(STRINGS[ranks.index]),
    "from_scores": lambda ranks: Targets.from_scores(-ranks),
    "from_orders": lambda ranks: Targets.from_orders(STRINGS[ranks.index].str.split(">")),
    "from_long": long_targets,
    "dropped": lambda ranks: drop_labels(ranks, 0.0),
    "rows": lambda ranks: Targets.from_ranks(RANKS)[RANKS.index.get_indexer(ranks.index)],
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_the_same_ids_in_another_order_are_refused(call, form):
    with pytest.raises(ValueError, match=r"share ids in different places.*\.loc\["):
        call(X, form(RANKS[::-1]))
    call(X, form(RANKS))


@pytest.mark.parametrize("name", ["sample_weight", "counts", "groups"])
def test_weights_and_groups_in_another_order_are_refused(name):
    with pytest.raises(ValueError, match=f"X and {name} share ids"):
        LWDRanker(1).fit(X, RANKS, **{name: X["dose"][::-1] + 1})


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_the_ids_of_a_long_table_are_compared_with_their_column_in_x(frame):
    ranker, cases = LWDRanker(1).fit(X, RANKS), frame({"case": IDS, "dose": np.arange(12.0)})
    with pytest.raises(ValueError, match=r"row 1 \(index 0\) is case0 in X and case11 in y"):
        ranker.score(cases, long_targets(RANKS[::-1]))
    assert ranker.score(cases, long_targets(RANKS[::-1], ids=cases["case"])) == 1


def test_indexes_that_share_only_some_ids_are_compared_too():
    features, ranks = X.reset_index(drop=True), RANKS.reset_index(drop=True)
    with pytest.raises(ValueError, match="is 1 in X and 0 in y"):
        LWDRanker(1).fit(features.drop(0), ranks.drop(11))
    named = long_targets(RANKS.set_axis(range(1, 13)))
    assert cross_val_score(LWDRanker(1), features, named, cv=3).shape == (3,)


def test_numbered_columns_are_matched_by_their_numbers():
    frame = pd.DataFrame({0: np.arange(12.0), 1: np.arange(12.0) % 2})
    for fitted in frame, frame[[1, 0]]:
        ranker = LWDRanker(1).fit(fitted, RANKS.to_numpy())
        assert ranker.score(frame[[1, 0]], RANKS.to_numpy()) == 1
        assert ranker.score(frame, RANKS.to_numpy()) == 1


@pytest.mark.parametrize("form", [lambda frame: frame, Targets.from_ranks])
@pytest.mark.parametrize(("fitted", "given"), [([1, 2, 3], [0, 1, 2]), ([0, 1, 2], [1, 2, 3])])
def test_labels_that_count_from_another_number_are_refused(form, fitted, given):
    ranker = ConstantRanker().fit([[0]], pd.DataFrame([[2, 1, 3]], columns=fitted))
    with pytest.raises(ValueError, match="would be mixed up"):
        ranker.score([[0]], form(pd.DataFrame([[2, 1, 3]], columns=given)))
    assert ranker.score([[0]], [[2, 1, 3]]) == 1


def test_features_that_are_really_named_x0_and_x1_are_matched_by_name(tmp_path, command):
    frame, y = pd.DataFrame({"x0": [0, 1, 2, 3], "x1": [5, 3, 4, 1]}), ["a>b", "b>a"] * 2
    other, ranker = frame.set_axis(["age", "x0"], axis=1), LWDRanker(1).fit(frame, y)
    ranker.save(tmp_path / "python.lrk")
    frame.assign(ranking=y).to_csv(tmp_path / "t.csv", index=False)
    command("fit", tmp_path / "t.csv", "--method", "lwd", "-o", tmp_path / "command.lrk")
    for model in ranker, *map(labelrank.load, tmp_path.glob("*.lrk")):
        with pytest.raises(ValueError, match='needs the feature "x1"'):
            model.predict(other)
        assert model.predict(frame.to_numpy()).shape == (4, 2)
    with pytest.raises(ValueError, match='needs the feature "x1"'):
        evaluate(ranker, frame, y, test=(other, y))
    assert LWDRanker(1).fit(frame.to_numpy(), y).score(other, y) == 1
