"""Cases with results of their own: tastes, the Gaussian process, and `observed`."""

import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from labelrank import (
    AutoRanker,
    Cases,
    GaussianProcessRanker,
    LWDRanker,
    MixedRanker,
    Targets,
    evaluate,
    read_table,
)
from numpy.random import default_rng
from numpy.testing import assert_allclose, assert_array_equal
from truth import tastes

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
LAYOUT = {"id": "task", "label_column": "alt", "choice": "took", "group": "who"}
FLAGS = ["--id", "task", "--label-column", "alt", "--choice", "took", "--group", "who"]


def conjoint(seed=0, n_people=80, n_tasks=10):
    """A long table of choices."""
    rows = tastes.panel(default_rng(seed), n_people, n_tasks)
    task, alt = rows.X.pairs.T
    took = (rows.y.to_ranks() == 1).ravel().astype(int)
    return rows.X.varying.assign(
        task=task, alt=alt, took=took, who=[f"p{it}" for it in rows.person[task]]
    )


def screen(seed, n_cases=40):
    """Cases, the parts of 24 labels, and scores in which each case has tastes for those parts."""
    random = default_rng(seed)
    parts = pd.DataFrame(
        [(f"b{b}", f"s{s}") for b in range(4) for s in range(6)], columns=["base", "solvent"]
    )
    X = random.normal(size=(n_cases, 1))
    effects = (
        random.normal(size=10) + X * random.normal(size=10) + random.normal(size=(n_cases, 10))
    )
    scores = effects @ pd.get_dummies(parts).to_numpy(float).T + random.normal(
        0, 0.5, (n_cases, 24)
    )
    return X, parts, scores


def test_intervals_of_planted_tastes_cover():
    found = pd.DataFrame([tastes.coverages(default_rng(seed)) for seed in range(30)]).mean()
    assert found.to_numpy() == pytest.approx(0.95, abs=0.06)


def test_individual_max_diff_scores_beat_counts_and_match_a_sampler():
    truth, tasks = tastes.max_diff(random := default_rng(0), 150, 8, 6)
    own, sampled = tastes.mixed_scores(tasks, 8), tastes.sampled_scores(random, tasks, 8, 1_500)
    assert (
        tastes.agreement(own, truth)
        > tastes.agreement(tastes.counted_scores(tasks, 8), truth) + 0.02
    )
    assert tastes.agreement(own, sampled) > 0.98


def test_spreads_of_many_labels_are_not_inflated():
    truth, tasks = tastes.max_diff(default_rng(0), 200, 36, 9)
    ranks = np.full((1800, 36), np.nan)
    np.put_along_axis(ranks, tasks.reshape(-1, 4), [1, 2, 3, 4], axis=1)
    found = MixedRanker().fit(np.empty((1800, 0)), ranks, groups=np.arange(1800) // 9).tastes_
    spreads = (truth - truth.mean(axis=1, keepdims=True)).std(axis=0)
    assert found.tastes["spread"].mean() == pytest.approx(spreads.mean(), rel=0.2)


def test_chances_and_shortlists_of_known_people_are_sharper_and_calibrated():
    train, new = (tastes.panel(default_rng(seed), n) for seed, n in [(0, 200), (1, 600)])
    ranker = AutoRanker(confidence=0.9).fit(train.X, train.y, groups=train.person)
    late = np.arange(len(new.person)) % 10 >= 6
    known = {
        "observed": (new.X[~late], new.y[~late], new.person[~late]),
        "groups": new.person[late],
    }
    is_chosen, losses, sizes = new.y[late].to_ranks() == 1, [], []
    for given in ({}, known):
        chances = ranker.predict_first(new.X[late], **given)
        losses.append(-np.log(chances[is_chosen]).mean())
        picks = is_chosen[np.arange(len(chances)), chances.argmax(axis=1)]
        assert picks.mean() == pytest.approx(chances.max(axis=1).mean(), abs=0.035)
        shortlists = ranker.predict_confidence(new.X[late], **given).shortlist
        covered = [
            row[shortlist].any() for row, shortlist in zip(is_chosen, shortlists, strict=True)
        ]
        assert np.mean(covered) == pytest.approx(0.9, abs=0.035)
        sizes.append(np.mean(list(map(len, shortlists))))
    assert losses[1] < losses[0] - 0.08
    assert sizes[1] < sizes[0] - 0.1


def test_a_case_feature_moves_the_mean_taste_in_its_own_units():
    random, person = default_rng(0), np.repeat(range(300), 8)
    income, price = random.normal(50, 10, 300)[person], random.normal(20, 5, (2400, 3))
    taste = -0.2 + 0.01 * (income - 50) + random.normal(0, 0.05, 300)[person]
    y = Targets.from_ranks(
        np.minimum(
            (-taste[:, None] * price - random.gumbel(size=price.shape)).argsort().argsort() + 1, 2
        )
    )
    X = Cases.from_wide(pd.DataFrame({"income": income}), varying={"price": price})
    found = MixedRanker().fit(X, y, groups=person).tastes_
    assert found.tastes.loc["price", "mean"] == pytest.approx(-0.2, abs=0.03)
    assert found.effects.set_index("taste").loc["price", "estimate"] == pytest.approx(
        0.01, abs=0.0025
    )


@pytest.mark.parametrize("kind", [MixedRanker, AutoRanker])
def test_nobody_gains_from_a_decreasing_feature(kind):
    rows = tastes.panel(default_rng(0), 100)
    ranker = kind(decreasing="x2").fit(rows.X, rows.y, groups=rows.person)
    known = {"observed": (rows.X, rows.y, rows.person), "groups": rows.person}
    dearer = rows.X[:]
    dearer.varying.loc[dearer.pairs[:, 1] == 0, "x2"] += 0.5
    change = ranker.predict_first(dearer, **known) - ranker.predict_first(rows.X, **known)
    assert change[:, 0].max() <= 1e-12 < -change[:, 0].min()
    assert ranker.predict_tastes(rows.X, **known)["x2"].max() <= 0


def test_threads_and_the_order_of_rows_change_nothing():
    frame, answers = conjoint(), []
    for rows, n_jobs in [(frame, 1), (frame.sample(frac=1, random_state=0), 2)]:
        table = read_table(rows, varying="x*", **LAYOUT)
        ranker = pickle.loads(pickle.dumps(MixedRanker(n_jobs=n_jobs).fit(table.X, table.y)))
        answers.append(ranker.predict_first(frame, observed=rows))
    assert_allclose(*answers, atol=1e-9)


def test_the_command_joins_by_group_and_the_model_holds_no_names(command, tmp_path):
    frame, model = conjoint(), tmp_path / "m.lrk"
    new = frame[:9].drop(columns="took").assign(who=np.repeat(["p3", "nobody", "p3"], 3))
    for name, rows in {"all": frame, "new": new, "none": frame[:0]}.items():
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    command("fit", tmp_path / "all.csv", *FLAGS, "--varying", "x*", "-o", model)
    assert b"p79" not in model.read_bytes()

    def predict(observed, *flags):
        given = ["--observed", tmp_path / f"{observed}.csv"] if observed else []
        return command("predict", model, tmp_path / "new.csv", *given, *flags)

    alone, empty, known = (
        np.array([list(it["p_first"].values()) for it in json.loads(predict(name, "--json"))])
        for name in (None, "none", "all")
    )
    assert_array_equal(alone, empty)
    assert (known == alone).all(axis=1).tolist() == [False, True, False]
    table = read_table(frame, varying="x*", **LAYOUT)
    ranker = AutoRanker().fit(table.X, table.y)
    assert_allclose(ranker.predict_first(new, observed=table), known)
    own = pd.read_csv(io.StringIO(predict("all", "--format", "tastes")), index_col="who")
    assert own.index.tolist() == ["p3", "nobody"]
    assert_allclose(own, ranker.predict_tastes(new, observed=frame)[:2])
    assert own.loc["p3", "spread_x1"] < 0.7 * own.loc["nobody", "spread_x1"]
    assert "Tastes of 80 units" in command("inspect", model)
    assert "10 results" in command(
        "explain", model, tmp_path / "new.csv", "--observed", tmp_path / "all.csv"
    )


def test_observed_is_refused_where_it_cannot_act():
    rows = tastes.panel(default_rng(0), 20)
    X, known = default_rng(0).random((200, 2)), {"groups": rows.person}
    with pytest.raises(ValueError, match="knows how cases differ"):
        LWDRanker().fit(X, rows.y).predict(X, observed=(X, rows.y, rows.person), **known)
    with pytest.raises(ValueError, match="give groups"):
        MixedRanker().fit(X, rows.y, **known).predict(X, observed=(X, rows.y, rows.person))


@pytest.mark.parametrize("kind", [GaussianProcessRanker, AutoRanker])
def test_own_results_fill_the_holes_of_a_screen_with_covering_intervals(kind):
    errors, covered = [], []
    for seed in range(4):
        X, parts, scores = screen(seed)
        holes = default_rng(seed).random(scores.shape) > 0.35
        kept = np.where(holes, np.nan, scores)
        ranker = kind(confidence=0.9).fit(X, Targets.from_scores(kept).with_label_features(parts))
        advice = ranker.decide(X, observed=kept)
        errors.append(
            [np.std((it - scores)[holes]) for it in (ranker.predict_scores(X), advice.scores)]
        )
        low, high = advice.score_intervals[holes].T
        covered.append(np.mean((low <= scores[holes]) & (scores[holes] <= high)))
    alone, known = np.mean(errors, axis=0)
    assert known < 0.8 * alone
    assert np.mean(covered) == pytest.approx(0.915, abs=0.04)


def test_chances_follow_a_cases_own_scores():
    X, parts, scores = screen(0)
    ranker = GaussianProcessRanker().fit(X, Targets.from_scores(scores).with_label_features(parts))
    assert_array_equal(
        ranker.predict_first(X, observed=scores).argmax(axis=1), scores.argmax(axis=1)
    )


def test_ratings_of_a_person_are_joined_by_a_repeating_id(command, tmp_path):
    random, who = default_rng(0), np.repeat(range(40), 5)
    own = random.normal(0, 2, (40, 3))
    frame = pd.DataFrame(own[who] + random.normal(size=(200, 3)), columns=list("abc"))
    frame.assign(who=who, x=random.normal(size=200)).to_csv(path := tmp_path / "t.csv", index=False)
    command("fit", path, "--id", "who", "--scores", "a,b,c", "-o", tmp_path / "m.lrk")
    found = command("predict", tmp_path / "m.lrk", path, "--observed", path, "--format", "tastes")
    found = pd.read_csv(io.StringIO(found), index_col="who")
    assert np.std(found[list("abc")].to_numpy() - own) < 0.6


def test_held_out_results_are_measured_beside_strangers():
    rows, (X, parts, scores) = tastes.panel(default_rng(0), 100), screen(0)
    y, settings = (
        Targets.from_scores(scores).with_label_features(parts),
        {"hold_out": "results", "folds": 3},
    )
    reports = {
        "How tastes differ": evaluate(
            MixedRanker(), rows.X, rows.y, groups=rows.person, **settings
        ),
        "holes filled": evaluate(GaussianProcessRanker(), X, y, **settings),
    }
    for heading, report in reports.items():
        assert report.conclusion.startswith("A case's own results help")
        assert "(strangers)" in report.conclusion
        assert heading in report.to_html()


def test_hidden_results_do_not_leak():
    random = default_rng(0)
    y, groups = random.random((300, 6)).argsort() + 1, np.arange(300) // 5
    for ranker, targets, units in [
        (MixedRanker(), y, groups),
        (MixedRanker(), y, None),
        (AutoRanker(), Targets.from_scores(random.random((300, 6))), None),
    ]:
        report = evaluate(
            ranker, random.random((300, 1)), targets, groups=units, hold_out="results", folds=3
        )
        assert "do not help" in report.conclusion


def test_the_pieces_of_a_counted_row_are_not_its_own_results():
    y = pd.DataFrame(default_rng(0).random((60, 6)).argsort() + 1).rename_axis("id")
    settings = {"counts": np.full(60, 5), "hold_out": "results", "folds": 3}
    assert "do not help" in evaluate(MixedRanker(), np.empty((60, 0)), y, **settings).conclusion


def test_people_who_do_not_differ_have_spreads_within_two_errors_of_zero():
    X, groups, are_clear = np.empty((600, 0)), np.arange(600) // 6, []
    for seed in range(10):
        y = default_rng(seed).random((600, 6)).argsort() + 1
        found = MixedRanker().fit(X, y, groups=groups).tastes_.tastes
        are_clear += list(found["spread"] > 2 * found["spread_error"])
    assert np.mean(are_clear) <= 0.05
    assert MixedRanker().fit(X, y).tastes_.tastes["spread_error"].isna().all()


def test_a_table_and_its_groups_join_by_name():
    frame = pd.DataFrame(
        {"who": np.arange(60) // 5 + 1, "ranking": np.repeat(["a>b", "b>a"] * 6, 5)}
    )
    table = read_table(frame, group="who")
    ranker = MixedRanker().fit(table.X, table.y)
    for given in ({}, {"groups": table.groups}):
        assert_array_equal(ranker.predict(table.X, observed=table, **given), table.y.to_ranks())


@pytest.mark.parametrize("group", [None, "family"])
def test_a_wide_frame_and_its_table_give_a_case_its_own_scores(group):
    X, _, scores = screen(0)
    frame = (
        pd.DataFrame(scores).add_prefix("y").assign(x=X[:, 0], sub=[f"s{it}" for it in range(40)])
    )
    frame = frame.assign(family=np.arange(40) // 5) if group else frame
    table = read_table(frame, id="sub", scores="y*", group=group)
    ranker = GaussianProcessRanker().fit(table.X, table.y)
    for observed in (frame, table):
        assert_allclose(ranker.predict_scores(frame[::-1], observed=observed), scores[::-1])
    with pytest.warns(UserWarning, match="all are strangers"):
        ranker.predict(frame[:1].assign(sub="new", family=99), observed=frame)


def test_a_labels_score_includes_the_taste_for_its_features():
    random, sweet, who = default_rng(0), np.linspace(-1, 1, 6), np.arange(500) // 5
    utilities = random.normal(0, 2, (100, 1)) * sweet
    ranks = (-utilities[who] - random.gumbel(size=(500, 6))).argsort().argsort() + 1
    X, y = (
        np.empty((500, 0)),
        Targets.from_ranks(ranks).with_label_features(pd.DataFrame({"sweet": sweet})),
    )
    ranker = MixedRanker().fit(X, y, groups=who)
    own = ranker.predict_tastes(X[:100], observed=(X, y, who), groups=range(100))
    assert np.corrcoef(own[list("012345")].to_numpy().ravel(), utilities.ravel())[0, 1] > 0.9
