"""Which rows belong together, and what they weigh."""

import json
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from labelrank import (
    AutoRanker,
    ForestRanker,
    LinearRanker,
    LogitRanker,
    LWDRanker,
    Targets,
    TreeRanker,
    consensus,
    evaluate,
    read_table,
)
from numpy.testing import assert_allclose, assert_array_equal
from truth.intervals import DESIGNS, INTERVALS, VERDICTS, ranks, share

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"effects": False, "folds": 5}
# As accuracy.md gives them.
STATED_SHORTFALLS = {
    ("600 cases as counts", "evaluate"): 0.938,
    ("5 groups of 60", "evaluate"): 0.895,
    ("10 groups of 30", "evaluate"): 0.926,
}


def tau(report):
    return report.to_dict()["results"][0]["metrics"]["kendall_tau"]


@pytest.mark.parametrize("interval", INTERVALS)
@pytest.mark.parametrize("design", [name for name in DESIGNS if "60,000" not in name])
def test_intervals_hold_the_planted_truth(design, interval):
    stated = STATED_SHORTFALLS.get((design, interval), 0.95)
    found = share(partial(INTERVALS[interval], DESIGNS[design]), 150)
    assert abs(found - stated) <= 3 * np.sqrt(stated * (1 - stated) / 150)
    assert found < 1


@pytest.mark.parametrize("verdict", VERDICTS)
def test_pure_noise_seldom_helps(verdict):
    assert share(VERDICTS[verdict], 20) <= 0.1


def people(seed, n_people=60):
    """Five rows for each, with the same features, which say nothing of the scores."""
    random = np.random.default_rng(seed)
    person = np.repeat(range(n_people), 5)
    scores = random.normal(size=(n_people, 3))[person] + random.normal(0, 0.3, (len(person), 3))
    words = random.choice([f"word{at}" for at in range(200)], (n_people, 12))
    return pd.DataFrame(scores, columns=list("abc")).assign(
        who=[f"p{it}" for it in person],
        x=random.normal(size=n_people)[person],
        level=random.integers(4, size=n_people)[person],
        prompt=np.array(list(map(" ".join, words)))[person],
    )


@pytest.mark.parametrize(
    "layout",
    [
        {"id": "who", "ignore": ["prompt", "x"]},
        {"ignore": ["who", "prompt"]},
        {"text": "prompt", "ignore": ["who", "x"]},
    ],
)
def test_rows_of_one_id_or_one_look_are_judged_as_declared_groups_are(layout):
    table = read_table(frame := people(0), scores=list("abc"), **layout)
    ranker = LWDRanker(3)
    found, grouped = (
        evaluate(ranker, table.X, table.y, folds="loo", effects=False, groups=groups)
        for groups in (None, frame["who"])
    )
    assert "features help" not in found.conclusion
    assert_allclose(tau(found)["interval"], tau(grouped)["interval"], atol=1e-9)


def test_intervals_cover_new_ids_and_the_tree_does_not_split_on_noise():
    covered, n_splits = [], 0
    for seed in range(10):
        table, new = (
            read_table(people(it), scores=list("abc"), id="who", ignore="prompt")
            for it in (seed, 100 + seed)
        )
        low, high = AutoRanker(confidence=0.9).fit(table.X, table.y).decide(new.X).score_intervals.T
        covered.append(np.mean((low <= new.y.scores.T) & (high >= new.y.scores.T)))
        n_splits += len(TreeRanker().fit(table.X, table.y).tree_) > 1
    assert np.mean(covered) == pytest.approx(0.91, abs=0.03)
    assert n_splits <= 1


def test_the_consensus_knows_a_repeated_prompt_and_a_column_of_ids(command, tmp_path):
    def errors(frame, *flags):
        frame.to_csv(tmp_path / "t.csv", index=False)
        found = command("consensus", tmp_path / "t.csv", "--scores", "a,b,c", "--json", *flags)
        return [it["std_error"] for it in json.loads(found)["worths"]]

    grouped = errors(frame := people(0), "--group", "who")
    assert_allclose(errors(frame, "--text", "prompt"), grouped)
    assert_allclose(errors(frame.rename(columns={"who": "person_id"})), grouped)
    assert np.mean(errors(frame[["a", "b", "c"]])) < 0.7 * np.mean(grouped)


def test_equal_rows_never_merge_declared_groups():
    random = np.random.default_rng(0)
    prices = random.uniform(1, 3, (400, 3))[random.integers(400, size=1_000)]
    frame = pd.DataFrame(prices, columns=["price.a", "price.b", "price.c"])
    chosen = np.array(list("abc"))[(random.gumbel(size=prices.shape) - 3 * prices).argmax(axis=1)]
    frame = frame.assign(choice=chosen, home=np.arange(1_000) // 20)
    table = read_table(frame, choice="choice", varying="price.*", group="home")
    report = evaluate(AutoRanker(), table.X, table.y, effects=False)
    assert report.to_dict()["n_folds"] == 10 and "features help" in report.conclusion


def test_cases_that_training_has_are_left_out_of_the_test(make_data):
    X, Y = make_data(300)
    shared, clean = (
        evaluate(LWDRanker(1), X[:200], Y[:200], test=(X[start:], Y[start:]), effects=False)
        for start in (150, 200)
    )
    assert_allclose(tau(shared)["interval"], tau(clean)["interval"])
    assert shared.to_dict()["data"]["n_rows"] == 100


def test_row_numbers_as_ids_do_not_make_test_cases_shared(make_data):
    X, Y = make_data(200)
    train, test = (pd.DataFrame(it).rename_axis("row") for it in (X[:100], X[100:]))
    report = evaluate(LWDRanker(1), train, Y[:100], test=(test, Y[100:]), effects=False)
    assert report.to_dict()["data"]["n_rows"] == 100


def test_given_folds_that_part_a_unit_do_not_train_on_it():
    table = read_table(people(0), scores=list("abc"), id="who", ignore="prompt")
    folds = (np.arange(300) // 5 + (np.arange(300) % 5 == 0)) % 6
    assert tau(evaluate(LWDRanker(1), table.X, table.y, folds=folds, effects=False))["mean"] < 0.3


def test_the_scale_of_weights_changes_nothing(make_data):
    Y, weights = make_data()[1], np.random.default_rng(0).lognormal(size=200)
    small, large = (consensus(Y, scale * weights).worths for scale in (1e-3, 1e3))
    assert_allclose(small, large, rtol=1e-6)


@pytest.mark.parametrize("scale", [1, 1_000_000])
def test_counts_are_as_many_cases(scale):
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "pick": list("abab"), "n": [300, 100, 100, 300]})
    table = read_table(frame.assign(n=scale * frame["n"]), choice="pick", count_column="n")
    assert_allclose(
        AutoRanker().fit(table.X, table.y).predict_first([[0]]), [[0.75, 0.25]], atol=0.02
    )
    slope = LogitRanker().fit(table.X, table.y).coefficients_.iloc[-1]
    assert slope["std_error"] == pytest.approx(0.1633 / np.sqrt(scale), rel=1e-3)
    low, high = tau(evaluate(LinearRanker(), table.X, table.y, **QUICK))["interval"]
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(0.75 / 800 / scale), rel=0.1)


def test_counts_give_what_the_repeated_rows_do():
    random = np.random.default_rng(0)
    X, counts = random.integers(3, size=(40, 2)), random.integers(1, 30, 40)
    Y, rows = (
        ranks(X @ [[1, 0, -1], [0, 1, 0]] + random.gumbel(size=(40, 3))),
        np.repeat(range(40), counts),
    )
    counted, repeated = AutoRanker().fit(X, Y, counts=counts), AutoRanker().fit(X[rows], Y[rows])
    assert_array_equal(counted.predict_pairwise(X), repeated.predict_pairwise(X))
    reports = (
        evaluate(LWDRanker(), X, Y, counts=counts, **QUICK),
        evaluate(LWDRanker(), X[rows], Y[rows], **QUICK),
    )
    assert reports[0].to_dict() == reports[1].to_dict()
    assert_allclose(consensus(Y, counts=counts).worths, consensus(Y[rows]).worths)


def test_preflib_deals_out_voters(tmp_path):
    head = "# DATA TYPE: soc\n# NUMBER ALTERNATIVES: 3\n"
    (tmp_path / "t.soc").write_text(head + "600: 1,2,3\n300: 2,1,3\n100: 3,2,1\n")
    table = read_table(tmp_path / "t.soc")
    found = tau(evaluate(AutoRanker(), table.X, table.y, **QUICK))
    assert found["mean"] == pytest.approx(0.6) and np.ptp(found["interval"]) < 0.08


def test_whole_weights_get_a_notice_that_names_counts(make_data):
    X, Y = make_data(20)
    with pytest.warns(UserWarning, match="whole numbers.*`counts`"):
        LWDRanker(1).fit(X, Y, np.arange(20))
    with pytest.raises(ValueError, match=r"row 2 .*count is 0\.5"):
        LWDRanker(1).fit(X, Y, counts=np.arange(20) / 2)


@pytest.mark.parametrize("first", ["a", "none"])
def test_an_option_without_a_price_is_ordinary_and_has_the_constant_of_a_price_of_0(first):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"task": np.arange(900) // 3, "option": ["a", "b", "none"] * 300})
    frame["price"] = np.where(frame["option"] == "none", np.nan, random.uniform(1, 5, 900))
    utility = (3 - frame["price"]).fillna(0) + random.gumbel(size=900)
    frame["took"] = (utility == utility.groupby(frame["task"]).transform("max")).astype(int)
    layout = {"id": "task", "label_column": "option", "choice": "took", "varying": "price"}
    labels = [first, *sorted({"a", "b", "none"} - {first})]
    tables = (read_table(it, labels=labels, **layout) for it in (frame, frame.fillna(0)))
    blank, zero = (
        LogitRanker().fit(it.X, it.y, groups=np.arange(300) // 5).coefficients_ for it in tables
    )
    assert blank.loc[1, "feature"] == "price is missing" and blank.iloc[1, 2:].isna().all()
    assert_allclose(
        blank.drop(1).iloc[:, 2:].to_numpy(float), zero.iloc[:, 2:].to_numpy(float), atol=1e-4
    )


def test_ties_are_half_wins_in_worths():
    y = Targets.from_strings(["A>B", "B>A", "A=B"])
    found = consensus(y, counts=[9, 1, 990], reference="B").worths.loc["A"]
    assert found["p_beats_reference"] == pytest.approx(0.504)
    error = np.std([1] * 9 + [0] + [0.5] * 990) / np.sqrt(1_000)
    assert np.ptp(found["p_interval"]) == pytest.approx(2 * 1.96 * error, rel=0.02)


def test_where_rows_are_partial_the_order_follows_the_worths():
    duels = ["A>B", "B>A", "A>C", "C>A", "A=C", "B>C", "C>B"]
    found = consensus(duels, counts=[11, 10, 6, 5, 100, 40, 2])
    assert found.follows_worths and found.order == ["B", "A", "C"]
    assert found.order == found.worths["estimate"].sort_values(ascending=False).index.tolist()


def repeated_cases():
    """60 cases on five rows each, whose scores owe nothing to their features."""
    random, case = np.random.default_rng(0), np.repeat(range(60), 5)
    scores = random.normal(size=(60, 3))[case] + 0.2 * random.normal(size=(300, 3))
    return pd.DataFrame(np.c_[random.normal(size=(60, 3))[case], scores], columns=list("xyzabc"))


def test_a_counter_does_not_hide_that_measurements_repeat():
    table = repeated_cases().assign(trial=np.tile(range(5), 60))
    y = Targets.from_scores(table[list("abc")])
    report = evaluate(ForestRanker(), table[["x", "y", "z", "trial"]], y, **QUICK)
    assert "features help" not in report.conclusion


def test_the_commands_consensus_finds_cases_by_their_features(tmp_path):
    repeated_cases().to_csv(path := tmp_path / "cases.csv", index=False)
    command = [sys.executable, "-m", "labelrank", "consensus", path, "--scores", "a,b,c", "--json"]
    found, grouped = (
        json.loads(subprocess.check_output(command + more))["worths"]
        for more in ([], ["--group", "x"])
    )
    assert found[0]["std_error"] == pytest.approx(grouped[0]["std_error"])
