"""Worths by group and by trait, battles, and charts for a slide."""

import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from labelrank import LWDRanker, Targets, consensus, evaluate, evaluate_campaign, plan, read_table
from truth.markets import GROUPINGS, ranks_of, seems_to_differ

SVG = "{http://www.w3.org/2000/svg}"


def texts(svg):
    return ["".join(it.itertext()) for it in ElementTree.fromstring(svg).iter(f"{SVG}text")]


@pytest.mark.parametrize("kind", GROUPINGS)
def test_groups_that_do_not_differ_seldom_seem_to(kind):
    found = [seems_to_differ(seed, kind) for seed in range(200)]
    # A share of 5% passes 17 of 200 once in a hundred times.
    assert sum(found) <= 17


def test_a_planted_difference_is_found_marked_and_covered():
    random, by, covered, marked = np.random.default_rng(1), np.arange(300) % 3, [], []
    truth = np.tile(np.linspace(1, -1, 6), (3, 1))
    truth[2, 4] += 1.2
    truth -= truth.mean(axis=1, keepdims=True)
    for _ in range(60):
        groups = consensus(ranks_of(truth[by], random), by=by).groups
        worths = groups.worths
        covered.append((worths["low"] <= truth.ravel()) & (truth.ravel() <= worths["high"]))
        marked.append(
            groups.differ
            and worths["p_differs"].idxmin()[1] == 4
            and worths["p_differs"][2, 4] <= 0.05
        )
    assert 0.93 < np.mean(covered) < 0.97
    assert np.mean(marked) > 0.85


def test_counted_rows_give_the_evidence_of_as_many_cases():
    y, by = ["a>b", "b>a"] * 2, ["x", "x", "y", "y"]
    assert not consensus(y, by=by, counts=[50_100, 49_900, 49_900, 50_100]).groups.differ
    assert consensus(y, by=by, counts=[50_500, 49_500, 49_500, 50_500]).groups.differ


def test_a_group_has_its_own_places_and_lacks_the_labels_that_it_never_saw():
    y = Targets.from_strings(
        ["a>b>c", "b>a>c", "a=c>b", "a>b", "b>a", "a>b", "c>a"], unranked="unknown"
    )
    found = consensus(y, by=["x"] * 3 + ["y"] * 3 + [None])
    own = found.groups.worths.loc["x"]
    assert own["mean_rank"].tolist() == pytest.approx([4.5 / 3, 2, 7.5 / 3])
    assert own["first_share"].tolist() == pytest.approx([1.5 / 3, 1 / 3, 0.5 / 3])
    table = found.groups.table["y"]
    assert np.isnan(table["c"])
    assert table["a"] - table["b"] == pytest.approx(np.log(2))
    assert table.mean() == pytest.approx(found.worths["estimate"][:2].mean())
    assert found.groups.summary["n_cases"].tolist() == [3, 3]
    assert "not seen" in texts(found.to_svg())
    anchored = consensus(y, by=["x"] * 3 + ["y"] * 3 + [None], reference="c")
    assert anchored.groups.table["y"].mean() == pytest.approx(
        anchored.worths["estimate"][:2].mean()
    )


def farms(seed, n_farms=80):
    """Yield follows the overall ranking, and taste is its reverse for a quarter of the farms."""
    random, rows = np.random.default_rng(seed), []
    for farm in range(n_farms):
        items, overall = random.permutation(6)[:3], random.permutation(3) + 1
        traits = {
            "overall": overall,
            "yield": overall,
            "taste": 4 - overall if random.random() < 0.25 else overall,
        }
        rows += [
            (farm, f"v{it}", trait, own[at])
            for trait, own in traits.items()
            for at, it in enumerate(items)
        ]
    return pd.DataFrame(rows, columns=["id", "item", "trait", "rank"])


TRAITS = {"id": "id", "label_column": "item", "ranks": "rank", "by": "trait"}
FLAGS = ["--id", "id", "--label-column", "item", "--ranks", "rank", "--by", "trait"]


def test_the_agreement_of_traits_is_covered():
    covered = []
    for seed in range(150):
        table = read_table(farms(seed), **TRAITS)
        summary = consensus(table.y, by=table.by, agree_with="overall").groups.summary
        assert summary["tau"]["yield"] == 1
        covered.append(summary["low"]["taste"] <= 0.5 <= summary["high"]["taste"])
    assert 0.9 < np.mean(covered) < 0.99


def test_a_long_table_of_traits_takes_one_command_in_any_order_of_rows(command, tmp_path):
    table = read_table(farms(0), **TRAITS)
    own = consensus(table.y, by=table.by, agree_with="overall").groups
    farms(0).sample(frac=1, random_state=0).to_csv(path := tmp_path / "farms.csv", index=False)
    for ids in ("id", "id,trait"):
        found = json.loads(
            command("consensus", path, *FLAGS[2:], "--id", ids, "--agree-with", "overall", "--json")
        )
        assert [(it["name"], it["n_cases"]) for it in found["groups"]] == [
            ("overall", 80),
            ("taste", 80),
            ("yield", 80),
        ]
        taste = found["groups"][1]
        assert taste["agreement"]["tau"] == pytest.approx(own.summary["tau"]["taste"])
        assert {it["label"]: it["estimate"] for it in taste["worths"]} == pytest.approx(
            own.table["taste"].to_dict()
        )
    page = command("consensus", path, *FLAGS, "--report", chart := tmp_path / "chart.SVG")
    assert "Worths by group" in page
    assert "taste (80)" in texts(chart.read_text())


def test_bad_groups_are_refused():
    frame = farms(0)
    frame.loc[4, "trait"] = None
    with pytest.raises(ValueError, match=r'row 5.*"trait": the cell is empty'):
        read_table(frame, **TRAITS)
    y = ["a>b", "b>a", "a>b"]
    for options, message in [
        ({"by": ["x"] * 3}, "two or more groups"),
        ({"by": ["x", "y"]}, "each of the 3 rows"),
        ({"by": ["x", "y", "y"], "agree_with": "z"}, "one of the groups .x, y."),
        ({"by": ["x", "y", "y"], "agree_with": "x"}, "needs cases that rank"),
        ({"agree_with": "x"}, "needs by"),
    ]:
        with pytest.raises(ValueError, match=message):
            consensus(y, **options)


@pytest.mark.parametrize("sides", [("model_a", "model_b"), ("left", "right")])
def test_a_battle_s_winner_may_name_its_column_or_a_tie(sides, command, tmp_path):
    a, b = sides
    rows = (
        [("p", "q", a)] * 7 + [("q", "p", b)] * 2 + [("p", "q", "tie"), ("q", "p", "tie (bothbad)")]
    )
    pd.DataFrame(rows, columns=[a, b, "winner"]).to_csv(path := tmp_path / "log.csv", index=False)
    flags = "consensus", path, "--options", f"{a},{b}", "--best", "winner"
    p, q = json.loads(command(*flags, "--elo", "--json"))["worths"]
    assert (p["estimate"], q["estimate"]) == pytest.approx((1200, 800), abs=0.01)
    assert p["interval"][0] < 1200 < p["interval"][1]
    assert "95% interval" in command(*flags)
    path.write_text(f"{path.read_text()}p,p,{a}\n")
    assert json.loads(command(*flags, "--elo", "--json", "--skip-contradictions"))["worths"] == [
        p,
        q,
    ]


def test_charts_and_tables_drop_the_question_and_keep_text_as_text(command, tmp_path):
    names = [f"Rank these <b> & more: - {it}" for it in ("Jazz", "</text>", "Rock\x07")]
    ranks = ranks_of(np.zeros((30, 3)), np.random.default_rng(0))
    pd.DataFrame(ranks, columns=names).to_csv(path := tmp_path / "survey.csv", index=False)
    page = command(
        "consensus", path, "--ranks", "Rank*", "--report", chart := tmp_path / "worths.svg"
    )
    assert sum("Rank these" in line for line in page.split("\n")[1:]) == 1
    assert "measured from Jazz" in command(
        "consensus", path, "--ranks", "Rank*", "--reference", "Jazz"
    )
    shown = [it.text for it in ElementTree.parse(chart).iter(f"{SVG}title")][1:]
    assert sorted(shown) == ["</text>", "Jazz", "Rock\\u{7}"]


def test_every_report_is_a_chart_if_its_name_says_so(make_data, tmp_path):
    screen = pd.DataFrame({"base": list("abcd"), "y": [1.0, 2, 3, 4]})
    layout = {"label_column": "base", "scores": "y"}
    reports = {
        "Kendall": evaluate(LWDRanker(3), *make_data()),
        "The best 4": plan(screen, 1, **layout),
        "No label leads": plan(screen.assign(y=np.nan), 1, **layout),
        "Loss of planned": evaluate_campaign(screen, 1, **layout),
    }
    for words, report in reports.items():
        report.save(chart := tmp_path / "chart.svg")
        assert any(words in it for it in texts(chart.read_text()))
        report.save(page := tmp_path / "page.html")
        assert page.read_text().startswith("<!doctype html>")
