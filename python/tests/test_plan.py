"""Planning the next cells, and replaying campaigns."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from labelrank import evaluate_campaign, plan
from truth import plans

LAYOUT = {"id": "case", "label_column": ["base", "ligand"], "scores": "score"}
FLAGS = ["--id", "case", "--label-column", "base,ligand", "--scores", "score"]


def grid(n_cases=6, share=0.4, seed=0):
    """The base b2 adds 20, and each step in the ligand 5."""
    random = np.random.default_rng(seed)
    case, base, ligand = np.indices((n_cases, 3, 4)).reshape(3, -1)
    score = 20 * (base == 2) + 5 * ligand + random.normal(0, 9, n_cases)[case]
    score = (score + random.normal(0, 2, len(case))).round(2)
    names = {"case": ("s", case), "base": ("b", base), "ligand": ("l", ligand)}
    frame = pd.DataFrame(
        {name: [f"{at}{it}" for it in codes] for name, (at, codes) in names.items()}
    )
    return frame.assign(score=np.where(random.random(len(case)) < share, score, np.nan))


def test_intervals_cover_and_chances_are_calibrated_on_planted_screens():
    rows = pd.concat(plans.standings(seed, it) for seed in range(60) for it in ("plain", "yields"))
    assert 0.92 < rows["is_covered"].mean() < 0.985
    leaders = rows[rows["is_leader"]]
    assert leaders["is_covered"].mean() > 0.87
    bins = plans.calibration(rows)
    errors = np.sqrt(bins["p_best"] * (1 - bins["p_best"]) / bins["labels"])
    assert ((bins["p_best"] - bins["is_best"]).abs() < 3 * errors).all()


def test_chances_hold_among_more_labels_than_are_drawn_exactly():
    given, hits = [], []
    for seed in range(40):
        random = np.random.default_rng(seed)
        case, a, b = np.indices((3, 15, 20)).reshape(3, -1)
        means = (
            random.normal(size=(15, 1)) + random.normal(size=20) + random.normal(0, 0.5, (15, 20))
        )
        scores = np.where(
            random.random(900) < 0.1, means[a, b] + random.normal(0, 0.5, 900), np.nan
        )
        frame = pd.DataFrame({"case": case, "base": a, "ligand": b, "score": scores})
        leading = plan(frame, 1, **LAYOUT).labels[:5]
        given.append(leading["p_best"].sum())
        hits.append("{} + {}".format(*divmod(means.argmax(), 20)) in leading.index)
    assert np.mean(hits) == pytest.approx(np.mean(given), abs=0.2)


@pytest.mark.parametrize("goal", ["general", "each"])
def test_planned_cells_beat_random_ones(goal):
    random, differences = np.random.default_rng(1), []
    for _ in range(80):
        drawn = plans.screen(random, "yields", 8)
        replay = evaluate_campaign(drawn.table, 8, goal=goal, batches=5, repeats=6, **drawn.layout)
        differences.append(replay.stages["planned"].iloc[-1] - replay.stages["random"].iloc[-1])
    assert np.mean(differences) < -3 * np.std(differences) / np.sqrt(len(differences))


def test_a_replay_gives_the_loss_that_plans_have():
    """Of two labels one is better by 1, so a coin loses a half, and all cells nothing."""
    frame = pd.DataFrame({"base": ["a", "b"], "score": [0.0, 1.0]})
    stages = evaluate_campaign(frame, 1, label_column="base", scores="score").stages
    assert stages[["planned", "random"]].to_numpy().tolist() == [[0.5, 0.5], [0, 0]]


def test_the_rows_can_be_filled_in_and_appended_until_the_screen_is_finished(command, tmp_path):
    full = grid(3, share=1).assign(size=lambda it: it["case"].str[1].astype(int) + 0.5)
    path, truth = tmp_path / "screen.csv", full.set_index(["case", "base", "ligand"])["score"]
    spelling = {"sep": ";", "decimal": ","}
    full.assign(score=np.nan).iloc[[*range(12), 12, 24]].to_csv(path, index=False, **spelling)
    for n_planned in (10, 10, 10, 6, 0):
        rows = pd.read_csv(io.StringIO(command("plan", path, *FLAGS, "--batch", 10)), **spelling)
        assert (len(rows), list(rows)) == (n_planned, list(full))
        assert rows["score"].isna().all()
        assert rows["size"].tolist() == [int(it[1]) + 0.5 for it in rows["case"]]
        rows["score"] = truth[pd.MultiIndex.from_frame(rows.iloc[:, :3])].to_numpy()
        rows.to_csv(path, mode="a", index=False, **spelling)
    found = json.loads(command("plan", path, *FLAGS, "--batch", 10, "--json"))
    assert (found["cells"], found["n_measured"]) == ([], 36)
    assert found["labels"][0]["label"] == "b2 + l3"
    assert found["labels"][0]["mean"] == pytest.approx(truth[:, "b2", "l3"].mean(), abs=2)


def test_the_command_and_python_agree_and_a_seed_repeats(command, tmp_path):
    grid().to_csv(path := tmp_path / "screen.csv", index=False)
    found = json.loads(command("plan", path, *FLAGS, "--batch", 8, "--seed", 3, "--json"))
    own = plan(grid(), 8, random_state=3, **LAYOUT)
    assert [[it["id"], it["label"]] for it in found["cells"]] == own.cells.iloc[
        :, :2
    ].to_numpy().tolist()
    assert [it["p_best"] for it in found["labels"]] == own.labels["p_best"].tolist()
    first, second = (plan(grid(share=0), 8, random_state=it, **LAYOUT).cells for it in (3, 4))
    assert not first.equals(second)
    assert own.rows["score"].dtype.kind == "f"


@pytest.mark.parametrize("goal", ["general", "each"])
@pytest.mark.parametrize("factor", [1e-6, 1e6, -1])
def test_the_scale_and_direction_of_the_scores_do_not_matter(goal, factor):
    frame = grid()
    scaled = frame.assign(score=(frame["score"] - 500) * factor)
    plain = plan(frame, 8, goal=goal, **LAYOUT)
    other = plan(scaled, 8, goal=goal, lower_is_better=factor < 0, **LAYOUT)
    assert other.cells.iloc[:, :2].equals(plain.cells.iloc[:, :2])
    assert np.allclose(other.labels["mean"] / factor + 500, plain.labels["mean"], atol=1e-4)
    assert np.allclose(other.labels["p_best"], plain.labels["p_best"], atol=0.002)


def test_cells_of_one_batch_allow_for_each_other():
    cells = plan(grid(share=0), 6, goal="each", **LAYOUT).cells
    assert cells["id"].nunique() == 6
    rows = plan(grid(1, share=0), 3, **LAYOUT).rows
    assert rows["base"].nunique() == rows["ligand"].nunique() == 3


def test_available_rules_out_only_the_cells_that_it_names():
    frame = grid(share=0).assign(stock=lambda it: it["base"] != "b2").drop(index=13)
    found = plan(frame, 100, available="stock", **LAYOUT)
    assert len(found.cells) == 48
    assert found.rows["stock"].tolist() == [True] * 48
    assert found.labels.loc["b2 + l0", "p_best"] == 0


@pytest.mark.parametrize("goal", ["general", "each"])
def test_dear_reagents_are_tried_less_even_in_combinations_that_the_table_lacks(goal, tmp_path):
    frame = grid(share=0).query("base == 'b0' or ligand == 'l0'")
    (costs := tmp_path / "costs.csv").write_text("reagent,euros\nl0,1\nl1,1\nl2,1\nl3,200\n")
    options = {"goal": goal, "all_combinations": True, **LAYOUT}
    free, priced = plan(frame, 24, **options), plan(frame, 24, costs_file=costs, **options)
    assert len(free.labels) == 12
    assert (priced.rows["ligand"] == "l3").sum() == 0 < (free.rows["ligand"] == "l3").sum()


def test_thousands_of_combinations_of_listed_reagents_are_candidates():
    lists = {
        name: [f"{name}{at % count}" for at in range(14)]
        for name, count in zip("abc", (14, 12, 12), strict=True)
    }
    frame = pd.DataFrame(lists).assign(score=np.arange(14.0))
    found = plan(frame, 8, label_column=list("abc"), scores="score", all_combinations=True)
    assert (len(found.labels), len(found.rows), found.goal) == (2016, 8, "each")


def test_a_wide_table_gets_its_cases_and_labels():
    frame = pd.DataFrame({"instance": ["p", "q"], "x": [1.0, None], "y": [None, 3.0]})
    rows = plan(frame, 5, id="instance", scores=["x", "y"]).rows
    assert sorted(rows[["instance", "label"]].to_numpy().tolist()) == [["p", "y"], ["q", "x"]]


def test_a_result_or_a_note_is_not_copied_to_planned_rows():
    frame = grid(share=0).assign(note=None, vendor=lambda it: "v" + it["base"])
    frame.loc[0, ["score", "note"]] = 5, "cloudy"
    rows = plan(frame.drop(index=[1, 2, 16]), 100, **LAYOUT).rows
    assert (rows["vendor"] == "v" + rows["base"]).all()
    assert rows["note"].isna().all()


def test_a_forgotten_id_is_refused_even_if_nothing_is_measured():
    with pytest.raises(ValueError, match=r'"case".*tells apart rows of one label'):
        plan(grid(share=0), 8, label_column=["base", "ligand"], scores="score")


def test_the_pages_mark_each_kind_of_cell_and_keep_text_as_text():
    frame = grid().replace({"case": {"s0": "<script>"}})
    found = plan(frame, 8, **LAYOUT)
    page = found.to_html()
    counts = [page.count(f'<td class="{it}') for it in ("measured", "planned", "expected")]
    assert counts == [found.n_measured, 8, found.n_open - 8]
    assert "<script>" not in page
    replay = evaluate_campaign(grid(share=1), 8, repeats=2, **LAYOUT)
    assert replay.conclusion in replay.to_html()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"batch": 0}, "batch must be"),
        ({"batch": 10**6}, "batch must be from 1 to 2000"),
        ({"goal": "best"}, "goal must be one of 'general', 'each'"),
        ({"scores": None}, "a plan needs"),
        ({"label_column": "base", "ignore": "ligand", "all_combinations": True}, "several columns"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        plan(grid(), **{"batch": 8, **LAYOUT, **options})


def test_one_case_of_several_gives_no_interval_for_the_mean_of_all():
    frame = grid(share=1)
    found = plan(frame.assign(score=frame["score"].where(frame["case"] == "s0")), 8, **LAYOUT)
    assert found.labels["low"].isna().all()
    assert found.conclusion == "b2 + l3 leads, but only one case has results."


def planned_rows(text, **options):
    frame = pd.read_csv(io.StringIO(text))
    return plan(frame, 9, **{"label_column": ["base", "solvent"], "scores": "y", **options}).rows


def test_a_column_that_could_follow_from_either_part_stays_empty():
    text = "base,solvent,y,{}\nDBU,THF,40,C1CCOC1\nTEA,DMF,70,CN(C)C=O\n"
    assert planned_rows(text.format("smiles"), all_combinations=True)["smiles"].isna().all()
    rows = planned_rows(text.format("solvent_smiles"), all_combinations=True)
    assert rows.set_index("solvent")["solvent_smiles"].to_dict() == {
        "THF": "C1CCOC1",
        "DMF": "CN(C)C=O",
    }


def test_what_stands_only_beside_a_result_is_not_copied_but_a_case_s_feature_is():
    text = "sub,base,solvent,y,conversion,pKa\na,DBU,THF,40,95,\nb,TEA,THF,70,80,\nc,TEA,THF,,,16\n"
    rows = planned_rows(text, id="sub")
    assert rows["conversion"].isna().all()
    assert rows.query("sub == 'c'")["pKa"].tolist() == [16, 16]


def test_spellings_of_a_molecule_or_a_whole_number_are_one_case_or_part(tmp_path):
    (path := tmp_path / "screen.csv").write_text(
        "sub,solvent,heat,y\nOc1ccccc1,C1CCOC1,60,\nOc1ccccc1,CC(C)=O,80,\n"
        "C1=CC=C(O)C=C1,O1CCCC1,60.0,70\nC[C@H](N)CO,CC(C)=O,80,\nC[C@@H](N)CO,CC(C)=O,80,\n"
    )
    layout = {"id": "sub", "label_column": ["solvent", "heat"], "scores": "y"}
    found = plan(path, 9, **layout)
    assert (found.scores.shape, found.n_measured) == ((3, 2), 1)
    path.write_text("sub,solvent,heat,y\na,THF,0.25,1\na,DMF,0.250,\n")
    with pytest.raises(
        ValueError, match=r'line 3, column "heat": "0.250" and "0.25" are one number'
    ):
        plan(path, 9, **layout)


def test_the_conclusion_gives_one_case_s_best_result_and_a_leader_s_availability():
    assert plan(grid(1, share=1), 1, **LAYOUT).conclusion.startswith(
        f"The best result so far is {grid(1, share=1)['score'].max()}, with b2 + l3."
    )
    frame = grid(share=1).assign(ok=lambda it: (it["base"] != "b2") | (it["case"] < "s2"))
    frame["score"] = frame["score"].where(frame["ok"])
    assert plan(frame, 1, available="ok", **LAYOUT).conclusion.endswith("available for only 2.")
    tiny = plan(grid().assign(score=lambda it: it["score"] * 1e-12), 1, **LAYOUT)
    assert "its mean is 3.58e-11" in tiny.conclusion
