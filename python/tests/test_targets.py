import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from labelrank import ConstantRanker, Targets, consensus, drop_labels, load
from numpy import nan
from numpy.testing import assert_array_equal
from sklearn.model_selection import train_test_split

RANKS = {"a": [2, 1, nan], "b": [1, 1, nan], "c": [3, 2, 1], "d": [nan, nan, 2]}
STRINGS = ["b>a>c", "a=b>c", "c>d"]
LONG = {
    "case": [5, 5, 5, 3, 3, 3, 4, 4],
    "label": list("abcabccd"),
    "time": [0.0, -1.0, 9.0, 2.0, 2.0, 3.0, 1.0, 7.0],
    "rank": [2, 1, 3, 1, 1, 3, 1, 2],
}
KEYS = {"id": "case", "label_column": "label"}


@pytest.mark.parametrize(
    "make",
    [
        lambda: Targets.from_ranks(pd.DataFrame(RANKS)),
        lambda: Targets.from_ranks(pd.DataFrame(RANKS)[list("dcab")], labels=list("abcd")),
        lambda: Targets.from_scores(-pd.DataFrame(RANKS) + 1),
        lambda: Targets.from_scores(pd.DataFrame(RANKS), lower_is_better=True),
        lambda: Targets.from_strings(pl.Series(STRINGS)),
        lambda: Targets.from_strings(pd.Series(STRINGS, dtype="category")),
        lambda: Targets.from_orders(
            [list("bac"), [{"a", "b"}, "c"], ("c", "d", None)], unranked="unknown"
        ),
        lambda: Targets.from_long(pd.DataFrame(LONG), **KEYS, ranks="rank"),
        lambda: Targets.from_long(pl.DataFrame(LONG), **KEYS, scores="time", lower_is_better=True),
    ],
)
def test_every_layout_gives_the_same_targets(make):
    targets = make()
    assert (targets.to_strings(), targets.labels.tolist()) == (STRINGS, list("abcd"))
    assert_array_equal(targets, pd.DataFrame(RANKS))


def test_choice_columns_of_numbers_keep_their_labels():
    targets = Targets.from_orders(
        pd.DataFrame({"first": [10, 2], "second": [2, None]}), unranked="last"
    )
    assert (targets.labels.tolist(), targets.to_strings()) == ([2, 10], ["10>2", "2>10"])


def test_long_rows_follow_the_given_ids_and_repeats_are_averaged():
    frame = pd.DataFrame({"case": [1, 1, 1, 2], "label": list("aabb"), "gain": [0, 4, 3, 1]})
    with pytest.warns(UserWarning, match="averaged"):
        targets = Targets.from_long(frame, **KEYS, scores="gain", ids=[2, 9, 1])
    assert_array_equal(targets.scores, [[nan, 1], [nan, nan], [2, 3]])


def test_splitting_and_pickling_keep_labels_loose_pairs_and_scores():
    loose = Targets.from_pairs([[("a", "b"), ("c", "d")], [("e", "a")], []])
    train, test = train_test_split(pickle.loads(pickle.dumps(loose)), test_size=2, shuffle=False)
    assert (train.to_strings(), test.to_strings()) == (["a>b, c>d"], ["e>a", ""])
    assert train.labels.tolist() == test.labels.tolist() == list("abcde")
    with pytest.raises(ValueError, match=r"row 1 \(index 0\): loose pairs have no ranks"):
        train.to_ranks()
    scored = Targets.from_scores([[1, 2], [4, 3]])
    assert scored[np.array([False, True])].scores.tolist() == [[4, 3]]


def test_a_top_list_puts_its_labels_above_the_rest():
    y = Targets.from_strings(["c", "c", "a"], labels=list("abc"), unranked="last")
    assert ConstantRanker().fit([[0]] * 3, y).predict_top([[0]], top=3).tolist() == [list("cab")]


@pytest.mark.parametrize("drop_mode", ["random", "top"])
def test_dropping_deletes_the_share_and_invents_no_preference(drop_mode, make_data):
    _, Y = make_data(2000, n_labels=6)
    dropped = drop_labels(Y, 0.3, drop_mode=drop_mode)
    n_listed = sum(len(row.split(">")) for row in dropped.to_strings() if row)
    # A list of the first five of six labels gives the sixth away.
    implied = 0.3 * 0.7**5 if drop_mode == "top" else 0
    assert n_listed / Y.size == pytest.approx(0.7 + implied, abs=0.015)
    ranks = dropped.to_ranks()
    assert not np.any((ranks[:, :, None] < ranks[:, None]) & (Y[:, :, None] > Y[:, None]))
    assert np.isnan(ranks).mean() == pytest.approx(0.3 if drop_mode == "random" else 0, abs=0.02)
    assert drop_labels(Y, 0.3, drop_mode=drop_mode).to_strings() == dropped.to_strings()
    assert drop_labels(Y, 0.3, drop_mode=drop_mode, random_state=1).to_strings() != (
        dropped.to_strings()
    )


def test_consensus_follows_the_weights():
    found = consensus(["a>b", "b>a"], sample_weight=[1, 3])
    assert (found.order, found.agreement, found.pairwise.loc["b", "a"]) == (["b", "a"], 0.75, 0.75)


@pytest.mark.parametrize(
    ("y", "error", "message"),
    [
        (["a>b", "a>b, b>a"], ValueError, r"row 2 \(index 1\): the preferences form a cycle"),
        (["a>b", "a>b>a"], ValueError, r'row 2 \(index 1\): the label "a" appears twice'),
        (["a>b", 3], TypeError, r"row 2 \(index 1\): expected a ranking"),
        (
            pd.DataFrame({"a": [1, 1], "b": [2, -2]}),
            ValueError,
            r'index 1\): the rank of "b" is -2',
        ),
        ([[1, 2], [np.inf, 1]], ValueError, r"row 2 \(index 1\)"),
        ([[0, 1, 2], [2, 0, 1]], ValueError, "1 is best: add 1"),
        ([[True, False], [False, True]], TypeError, "not booleans"),
        ([[1, 1], [nan, 1]], ValueError, "no usable row"),
        ([[1], [2]], ValueError, "at least 2 labels"),
        ([1, 2], ValueError, "a column of ranks for each label"),
        ([["a", "b"], ["b", "a"]], ValueError, '"a" is not a number.*from_orders'),
        (pd.Series([["a", "b"], ["b"]]), ValueError, "unranked"),
        (pd.Series([[1, 2], [2, 1]]), TypeError, "from_orders"),
        ([[nan, 1, 2], [2, 0, 1]], ValueError, r"index 1\): a rank is 0 .* add 1"),
        (["a", "b"], ValueError, 'add unranked="last"'),
        (None, ValueError, "requires y"),
    ],
)
def test_bad_targets_are_refused_with_their_place(y, error, message):
    with pytest.raises(error, match=message):
        ConstantRanker().fit([[0], [1]], y)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Targets.from_orders([["a", "b"], ["a", "a"]]), r"index 1\): .* twice"),
        (lambda: Targets.from_orders([["a", "z"]], labels=["a", "b"]), "unknown label 'z'"),
        (lambda: Targets.from_orders(["a>b"]), "an order is a list"),
        (lambda: Targets.from_pairs([[("a", "b"), ("b", "a")]]), r"index 0\): .* cycle"),
        (lambda: Targets.from_pairs([("ab", "cd")]), r"expected a \(winner, loser\) pair"),
        (lambda: Targets.from_scores([[1, np.inf]]), r"index 0\): .* infinite"),
        (
            lambda: Targets.from_ranks([[1, 2]], unranked="top"),
            "unranked must be one of .*not 'top'",
        ),
        (lambda: Targets.from_ranks([[1, 2]], labels=["a"]), "expected the 1 labels"),
        (lambda: Targets.from_long(pd.DataFrame(LONG), **KEYS, ranks="r"), "no column 'r'"),
        (lambda: Targets.from_long(pd.DataFrame(LONG), **KEYS, ranks="rank", ids=["5"]), "none of"),
        (lambda: drop_labels(STRINGS, 30), "drop must be a share"),
    ],
)
def test_helpers_refuse_bad_input(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


def test_labels_that_are_all_numbers_sort_by_value_in_every_layout():
    assert Targets.from_strings(["10>9>2"]).labels.tolist() == ["2", "9", "10"]
    assert Targets.from_orders([["10", "9", "2"]]).labels.tolist() == ["2", "9", "10"]
    assert Targets.from_orders([[10, 9, 2]]).labels.tolist() == [2, 9, 10]
    assert Targets.from_pairs([[("10", "9"), ("9", "x")]]).labels.tolist() == ["10", "9", "x"]


@pytest.mark.parametrize(
    ("shape", "what"),
    [((10**8, 2000), "cells"), ((10**12, 2), "rows"), ((1, 10**12), "labels")],
)
def test_targets_past_a_limit_are_refused_before_they_are_copied(shape, what):
    huge = np.broadcast_to(np.int8(1), shape)
    readers = Targets.from_ranks, Targets.from_scores, Targets.from_orders, Targets.from_strings
    for read in *readers, consensus:
        with pytest.raises(ValueError, match=f"too many {what}"):
            read(huge)


def test_other_layouts_are_refused_before_they_are_spread_past_a_limit():
    many = range(200_000)
    with pytest.raises(ValueError, match="too many labels"):
        Targets.from_orders([[label] for label in many])
    with pytest.raises(ValueError, match="too many labels"):
        Targets.from_long(pd.DataFrame({"case": many, "label": many, "y": 1}), **KEYS, scores="y")


def test_a_label_is_limited_in_length():
    with pytest.raises(ValueError, match="past the limit of 1000 bytes"):
        Targets.from_ranks([[1, 2]], labels=["a", "b" * 1001])


@pytest.mark.parametrize("large", [2**63, 2**70, -(2**70)])
def test_an_integer_label_may_have_any_size(large, tmp_path):
    fitted = ConstantRanker().fit([[0]], Targets.from_orders([[large, 1]]))
    fitted.save(tmp_path / "model.lrk")
    assert load(tmp_path / "model.lrk").labels_.tolist() == sorted([large, 1])


@pytest.mark.parametrize("row", [lambda text: text, lambda text: [text]])
def test_a_list_of_strings_is_not_padded_to_its_longest(row):
    texts = [row(None), row("a>b" + " " * 2_000), *[row("b>a")] * 5_000][::-1]
    tracemalloc.start()
    assert consensus(texts[:-1]).order == consensus(texts).order == ["b", "a"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000 * 5_000 / 4
