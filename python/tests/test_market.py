"""Willingness to pay, shares and changes, and the direction of a price."""

import json
import pickle

import labelrank
import numpy as np
import pandas as pd
import pytest
from labelrank import AutoRanker, BoostRanker, LogitRanker, MixedRanker, read_table
from numpy.random import default_rng
from truth import markets
from truth.markets import LONG

FLAGS = [
    "--id",
    "task",
    "--label-column",
    "mode",
    "--choice",
    "took",
    "--varying",
    "price,speed,wifi",
]


def fitted(frame, kind=LogitRanker, **options):
    table = read_table(frame, **{**LONG, **options})
    return kind().fit(table.X, table.y, table.sample_weight)


def trips(kind="plain"):
    return markets.market(default_rng(0), kind)[0]


@pytest.mark.parametrize("kind", markets.MARKETS)
def test_planted_worths_and_shares_are_covered(kind):
    covered = pd.DataFrame([markets.logit_coverage(seed, kind) for seed in range(200)]).mean()
    assert covered.between(0.915, 0.98).all(), covered


def test_a_panel_gives_the_median_and_the_spread_of_its_people():
    found = pd.DataFrame([markets.mixed_coverage(seed, 800) for seed in range(20)]).mean()
    assert found["median"] > 0.86
    assert found["spread, of the true one"] == pytest.approx(1, abs=0.12)


def test_the_covariance_is_the_inverse_of_the_information_and_survives_a_pickle():
    ranker = pickle.loads(pickle.dumps(fitted(frame := trips())))
    design = np.column_stack(
        [frame[list(markets.TASTES)], frame["mode"] == "bus", frame["mode"] == "car"]
    )
    design, chances = design.astype(float).reshape(-1, 3, 5), ranker.predict_first(frame)
    centered = design - np.einsum("ij,ijk->ik", chances, design)[:, None]
    information = np.einsum("ij,ijk,ijl->kl", chances, centered, centered)
    assert np.allclose(ranker.covariance_, np.linalg.inv(information), rtol=1e-5, atol=1e-10)
    assert ranker.simulate(frame).shares["low"].notna().all()


@pytest.mark.parametrize(
    ("price", "words"), [("noise", "the sign of .noise. is in doubt"), ("speed", "clearly raises")]
)
def test_a_price_that_does_not_clearly_deter_gives_no_ratio(price, words):
    frame = trips().assign(noise=default_rng(1).normal(size=1500))
    found = fitted(frame, varying=["price", "speed", "noise"]).willingness_to_pay(price)
    assert found.table.empty
    assert pd.Series([found.doubt]).str.contains(words).all()
    assert "no willingness to pay" in found.to_svg()


def test_elasticities_are_those_of_the_closed_form():
    ranker = fitted(frame := trips("weights"), weight_column="w")
    chances, weights = ranker.predict_first(frame), frame["w"].to_numpy()[::3]
    pulls = ranker.coefficients_["estimate"][0] * frame["price"].to_numpy().reshape(-1, 3)
    each = pulls[:, None, :] * (np.eye(3) - chances[:, None, :])
    expected = np.einsum("i,ia,iab->ab", weights, chances, each) / (weights @ chances)[:, None]
    assert np.allclose(ranker.simulate(frame, elasticity="price").elasticities, expected, atol=1e-5)


@pytest.mark.parametrize("kind", [LogitRanker, AutoRanker, MixedRanker])
@pytest.mark.parametrize(
    ("changes", "edit"),
    [
        (
            "bus:price+20%",
            lambda it: it.assign(price=it["price"].where(it["mode"] != "bus", it["price"] * 1.2)),
        ),
        ("bus: price -= 1", lambda it: it.assign(price=it["price"] - (it["mode"] == "bus"))),
        ("car:speed=-1", lambda it: it.assign(speed=it["speed"].where(it["mode"] != "car", -1))),
        ("air:seat=wide", lambda it: it.assign(seat=it["seat"].where(it["mode"] != "air", "wide"))),
        (
            ["air:withdraw", "car:wifi*0"],
            lambda it: it.assign(wifi=it["wifi"] * (it["mode"] == "bus")).query("mode != 'air'"),
        ),
    ],
)
def test_a_change_gives_the_mean_chances_of_the_edited_table(kind, changes, edit):
    frame = trips().assign(seat=default_rng(0).choice(["narrow", "wide"], 1500))
    ranker = fitted(frame, kind, varying=[*markets.TASTES, "seat"])
    found = ranker.simulate(frame, changes)
    before, after = (ranker.predict_first(it).mean(axis=0) for it in (frame, edit(frame)))
    for table, expected in [
        (found.shares, before),
        (found.after, after),
        (found.difference, after - before),
    ]:
        assert np.allclose(table["share"], expected)
        assert table["low"].notna().all() if kind is LogitRanker else table["low"].isna().all()


def test_the_command_uses_the_training_weights_and_agrees_with_python(command, tmp_path):
    (frame := trips("weights")).to_csv(path := tmp_path / "trips.csv", index=False)
    command(
        "fit",
        path,
        *FLAGS,
        "--weight-column",
        "w",
        "--method",
        "logit",
        "-o",
        model := tmp_path / "m.lrk",
    )
    request = "--change", "bus:price+1", "--elasticity", "price"
    found, ranker = (
        json.loads(command("simulate", model, path, *request, "--json")),
        labelrank.load(model),
    )
    own = ranker.simulate(frame, "bus:price+1", elasticity="price")
    assert np.allclose(
        own.shares["share"], np.average(frame["took"].to_numpy().reshape(-1, 3), 0, frame["w"][::3])
    )
    for name in ("shares", "after", "difference", "elasticities"):
        table = getattr(own, name)
        assert np.allclose(pd.DataFrame(found[name]).T.loc[table.index, table.columns], table)
    page = command("simulate", model, path, *request, "--report", chart := tmp_path / "c.svg")
    assert "500 weighted cases" in page
    assert "Difference" in chart.read_text()
    priced = json.loads(command("inspect", model, "--price", "price", "--json", "--report", chart))
    assert np.allclose(priced["covariance"], ranker.covariance_)
    assert [it["low"] for it in priced["willingness_to_pay"]] == ranker.willingness_to_pay(
        "price"
    ).table["low"].tolist()
    assert "wifi" in chart.read_text()


def test_shares_follow_what_people_chose_before():
    frame = markets.panel(default_rng(0), 60)
    table = read_table(frame, id="task", choice="took", group="person")
    ranker, own = MixedRanker().fit(table.X, table.y), frame[frame["person"] == 0]
    found = ranker.simulate(own, observed=frame).shares["share"]
    assert np.allclose(found, ranker.predict_first(own, observed=frame).mean(axis=0))
    assert not np.allclose(found, ranker.simulate(own).shares["share"], atol=1e-3)


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"changes": "tram:price+1"}, "must start with one of the labels .air, bus, car."),
        ({"changes": "bus:cost+1"}, "must name a varying feature .price, speed, wifi."),
        ({"changes": "bus:price+"}, "must name a varying feature"),
        ({"changes": ["bus:withdraw", "bus:price=1"]}, '"bus", which no case has'),
        ({"elasticity": "cost"}, "no varying feature"),
        ({"sample_weight": np.zeros(500)}, "positive weight"),
        ({"sample_weight": np.ones(3)}, "500 cases but 3 weights"),
    ],
)
def test_bad_requests_are_refused(request_, message):
    with pytest.raises(ValueError, match=message):
        fitted(trips()).simulate(trips(), **request_)


def test_travellers_with_their_own_ids_are_independent_though_their_offers_repeat():
    frame = pd.concat([markets.offers(default_rng(0), 200)] * 4).assign(task=np.arange(2400) // 3)
    frame = markets.choose(frame, np.log(markets.chances(frame)), default_rng(1))
    assert np.isclose(
        fitted(frame).coefficients_["p"],
        fitted(frame.assign(price=frame["price"] + frame["task"])).coefficients_["p"],
        atol=1e-9,
    ).all()


def test_a_share_that_is_priced_away_has_no_wide_interval():
    assert fitted(trips()).simulate(trips(), "bus:price=5000").after.loc["bus", "high"] < 1e-6


def n_gaining(ranker, frame, feature):
    higher = frame.assign(**{feature: frame[feature] + 0.7 * (frame["mode"] == "bus")})
    return (ranker.predict_first(higher)[:, 1] > ranker.predict_first(frame)[:, 1] + 1e-9).sum()


def bent(seed):
    """Trees beat a logit, since wifi turns speed around. The best size is above the mean."""
    random = default_rng(seed)
    frame = markets.offers(random, 3000).assign(size=random.normal(size=9000).round(2))
    utilities = frame.eval("-0.3 * price + 2 * speed * (wifi - 0.5) - 1.5 * abs(size - 0.6)")
    return markets.choose(frame, utilities.to_numpy().reshape(-1, 3), random)


def test_by_default_a_dearer_option_never_gains_but_a_true_bend_stays():
    frame, options = bent(0), {"varying": [*markets.TASTES, "size"]}
    assert n_gaining(fitted(frame, BoostRanker, **options), frame, "price") > 100
    ranker = fitted(frame, AutoRanker, **options)
    assert n_gaining(ranker, frame, "price") == 0
    small, large = frame.assign(size=-1.0), frame.assign(size=1.0)
    assert n_gaining(ranker, small, "size") > 2700
    assert n_gaining(ranker, large, "size") < 300
