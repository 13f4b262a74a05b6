"""Options that are only positions, and new options of a labeled model."""

import json
import pickle

import labelrank
import numpy as np
import pandas as pd
import pytest
from labelrank import (
    AutoRanker,
    BoostRanker,
    Cases,
    LogitRanker,
    LWDRanker,
    MixedRanker,
    evaluate,
    read_table,
)
from numpy.random import default_rng
from truth import markets

KINDS = [AutoRanker, LogitRanker, BoostRanker, MixedRanker]
FEATURES = list(markets.TASTES)


def tasks(n_tasks=600, with_none=False):
    """People lean to the first position, which an unlabeled model must not learn."""
    random, constants = default_rng(0), np.array([0.4, 0, 0] if not with_none else [0, 0, -1.5])
    frame = markets.offers(random, n_tasks).drop(columns="mode").astype({"wifi": float})
    is_none = with_none & (frame.index % 3 == 2)
    frame.loc[is_none, FEATURES] = 0
    frame = markets.choose(frame, np.log(markets.chances(frame, constants)), random)
    frame.loc[is_none, FEATURES] = np.nan
    return frame.assign(person=frame["task"] // 6)


def fitted(frame, kind=LogitRanker, **options):
    table = read_table(frame, **{"id": "task", "choice": "took", "group": "person", **options})
    return kind().fit(table.X, table.y)


def wide(frame):
    frame = frame.assign(slot=np.resize(["A", "B", "C"], len(frame)))
    cells = frame.pivot(index=["task", "person"], columns="slot", values=FEATURES)
    cells.columns = map("_".join, cells.columns)
    return cells.reset_index().assign(took=frame["slot"][frame["took"] == 1].to_numpy())


@pytest.mark.parametrize("kind", KINDS)
def test_equal_options_get_equal_chances_however_many_there_are(kind):
    ranker = pickle.loads(pickle.dumps(fitted(tasks(), kind)))
    new = pd.DataFrame(
        {"task": [1] * 5 + [2] * 2, "price": [5, 9, 5, 5, 5, 4, 4], "speed": 0, "wifi": 1}
    )
    first, second = ranker.predict_first(new)
    assert first[[2, 3, 4]] == pytest.approx(first[0])
    assert first[1] < first[0]
    assert second.tolist() == pytest.approx([0.5, 0.5, 0, 0, 0])
    assert ranker.predict(new)[0, 1] == 5
    assert ranker.simulate(new).shares.index.tolist() == list("12345")


def test_every_layout_gives_the_same_coefficients():
    frame = tasks()
    own = fitted(frame).coefficients_
    assert own["feature"].tolist() == FEATURES
    numbered = frame.assign(alt=frame.index % 3 + 1)
    others = [
        fitted(numbered.assign(row=frame.index)),
        fitted(numbered.sample(frac=1, random_state=0), label_column="alt", unlabeled=True),
        fitted(frame.sample(frac=1, random_state=0), varying=FEATURES),
        fitted(wide(frame), varying=[f"{it}_*" for it in FEATURES], unlabeled=True),
    ]
    for other in others:
        assert np.allclose(
            other.coefficients_[["estimate", "std_error"]], own[["estimate", "std_error"]]
        )
    cells = {it: frame[it].to_numpy().reshape(-1, 3) for it in FEATURES}
    ranks = 2 - frame["took"].to_numpy().reshape(-1, 3)
    by_hand = LogitRanker().fit(Cases.from_wide(varying=cells, unlabeled=True), ranks)
    assert np.allclose(by_hand.coefficients_["estimate"], own["estimate"])
    four = Cases.from_wide(varying={it: np.ones((1, 4)) for it in FEATURES})
    assert by_hand.predict_first(four).tolist() == [[0.25] * 4]


def test_an_option_without_features_has_a_constant_wherever_it_stands():
    frame = tasks(4000, with_none=True)
    own = fitted(frame).coefficients_.set_index("feature")
    truth = [*markets.TASTES.values(), -1.5]
    assert own.index.tolist() == [*FEATURES, "(no features)"]
    assert ((own["estimate"] - truth).abs() < 3 * own["std_error"]).all()
    columns = wide(frame).replace({"took": {"C": "None of these"}}).dropna(axis=1)
    others = [
        fitted(frame.fillna(0)),
        fitted(frame.sample(frac=1, random_state=0), unlabeled=True),
        fitted(columns, varying=[f"{it}_*" for it in FEATURES], unlabeled=True),
    ]
    for other in others:
        assert np.allclose(other.coefficients_["estimate"], own["estimate"])
    assert others[2].predict_first(columns)[:, 2].mean() == pytest.approx(
        frame["took"][2::3].mean()
    )


def test_the_option_without_features_has_one_worth_and_is_not_changed_or_invented():
    frame = tasks(3000, with_none=True)
    logit, mixed = fitted(frame), fitted(frame, MixedRanker)
    for ranker in logit, mixed:
        worth = ranker.willingness_to_pay("price").table.iloc[-1]
        assert worth["low"] < -1.5 / 0.3 < worth["high"]
        assert np.isnan(worth["spread"])
    after = logit.simulate(frame, "*:price=1").after["share"]
    assert np.allclose(
        after, logit.predict_first(frame.assign(price=frame["price"] * 0 + 1)).mean(0)
    )
    with pytest.raises(ValueError, match="the option without features"):
        logit.simulate(frame, "3:price=1")
    with pytest.raises(ValueError, match=r"row 3.*has met no such option"):
        fitted(tasks()).simulate(frame)


def test_tasks_that_are_numbered_within_each_person_are_refused_until_the_id_says_so():
    frame = tasks().assign(task=lambda it: it["task"] % 6)
    with pytest.raises(ValueError, match="as in person,task"):
        fitted(frame)
    found = fitted(frame, id=["person", "task"]).coefficients_
    assert found.equals(fitted(tasks()).coefficients_)


def test_a_wide_table_may_have_more_fewer_or_empty_positions():
    ranker = fitted(wide(tasks()), varying=[f"{it}_*" for it in FEATURES], unlabeled=True)
    new = pd.DataFrame({f"{name}_{slot}": [1.0, 1.0] for name in FEATURES for slot in "ABDE"})
    new.loc[1, new.filter(like="_E").columns] = np.nan
    assert np.allclose(
        ranker.predict_first(new), [[0.25, 0.25, 0, 0.25, 0.25], [1 / 3, 1 / 3, 0, 1 / 3, 0]]
    )


def test_a_wide_panel_of_yes_and_no_is_not_taken_for_a_long_table():
    random = default_rng(0)
    frame = pd.DataFrame({"person": np.arange(400) // 4, "x": random.normal(size=400)})
    table = read_table(frame.assign(took=random.integers(2, size=400)), id="person", choice="took")
    assert (len(table.y), table.y.labels.tolist()) == (400, ["0", "1"])


def test_a_long_table_whose_first_rows_hide_its_shape_is_refused_or_read_as_the_flags_say():
    frame = tasks(1500)
    by_option = pd.concat([frame[at::3] for at in range(3)])
    with pytest.raises(ValueError, match=r"of which one is chosen; add .*unlabeled"):
        fitted(by_option)
    with pytest.raises(ValueError, match="no id repeats in the first rows"):
        fitted(by_option, unlabeled=True)
    found = fitted(by_option, varying=FEATURES).coefficients_["estimate"]
    assert np.allclose(found, fitted(frame).coefficients_["estimate"])


def test_the_command_fits_evaluates_explains_and_predicts_a_table_without_labels(command, tmp_path):
    tasks().to_csv(path := tmp_path / "tasks.csv", index=False)
    flags = "--id", "task", "--choice", "took", "--group", "person"
    command("fit", path, *flags, "-o", model := tmp_path / "m.lrk")
    (new := tmp_path / "new.csv").write_text(
        "task,person,price,speed,wifi\n" + "".join(f"t,0,{it},0,1\n" for it in (9, 7, 5, 2))
    )
    assert command("predict", model, new) == "task,ranking\nt,4>3>2>1\n"
    assert command("predict", model, new, "--observed", path, "--top", 1).endswith("t,4\n")
    assert json.loads(command("explain", model, new, "--row", 1, "--json"))["order"][0] == "4"
    for extra in ([], ["--test", path]):
        tasks().assign(
            person=lambda it: it["person"] + 1000, task=lambda it: it["task"] + 1000
        ).to_csv(other := tmp_path / "other.csv", index=False)
        page = tmp_path / "page.html"
        found = json.loads(command("evaluate", other, *flags, *extra, "--json", "--report", page))
        assert "help" in found["conclusion"]


def test_the_baseline_knows_no_position():
    table = read_table(tasks(), id="task", choice="took", group="person")
    losses = evaluate(LogitRanker(), table.X, table.y).means["log_loss"]
    assert losses["constant"].item() == pytest.approx(np.log(3))
    with pytest.raises(ValueError, match="not for lwd"):
        LWDRanker().fit(table.X, table.y)


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_option_borrows_a_constant_in_python_the_file_and_the_command(
    kind, command, tmp_path
):
    frame = markets.market(default_rng(0), "plain")[0]
    table = read_table(frame, **markets.LONG)
    ranker = kind().fit(table.X, table.y)
    ranker.save(model := tmp_path / "m.lrk")
    wider = pickle.loads(pickle.dumps(ranker.with_option("tram", like="bus")))
    renamed = frame.replace({"mode": {"bus": "tram"}})
    assert np.allclose(
        wider.predict_first(renamed)[:, [0, 3, 2]], ranker.predict_first(frame), atol=1e-9
    )
    both = pd.concat([frame, renamed.query("mode == 'tram'")])
    both.to_csv(path := tmp_path / "both.csv", index=False)
    shares = json.loads(command("simulate", model, path, "--like", "tram=bus", "--json"))["shares"]
    assert shares["tram"] == pytest.approx(shares["bus"])
    with pytest.raises(ValueError, match="one of the model's labels"):
        labelrank.load(model).with_option("tram", like="boat")
