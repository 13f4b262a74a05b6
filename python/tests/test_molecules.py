"""Molecules as features, and tables with a row for each reagent."""

import io
import pickle

import labelrank
import numpy as np
import pandas as pd
import pytest
from labelrank import AutoRanker, GaussianProcessRanker, LWDRanker, Targets, read_table

BASES = {"TEA": "CCN(CC)CC", "KOtBu": "CC(C)(C)[O-].[K+]", "pyridine": "c1ccncc1", "none": "none"}
SOLVENTS = {"THF": "C1CCOC1", "MeCN": "CC#N", "DMSO": "CS(C)=O"}
LAYOUT = {"id": "substrate", "label_column": ["base", "solvent"], "scores": "yield"}
FLAGS = ["--id", "substrate", "--label-column", "base,solvent", "--scores", "yield"]
NEW = pd.DataFrame({"smiles": ["Oc1ccc(CCF)cc1", "NC(=O)CC(C)CCCF"]})


def screen():
    """Phenols do best with TEA, and amides with KOtBu. THF is the best solvent."""
    tails = ["C", "CC", "CCC", "CCl", "CBr", "C(C)C", "COC", "CCCC", "C=C", "CSC"]
    substrates = [f"{head}{it}" for head in ("Oc1ccc(cc1)", "NC(=O)CC") for it in tails]
    rows = [
        (
            f"s{at}",
            smiles,
            base,
            BASES[base],
            solvent,
            40 * (base == ("TEA" if at < 10 else "KOtBu")) + 9 * (solvent == "THF"),
        )
        for at, smiles in enumerate(substrates)
        for base in BASES
        for solvent in SOLVENTS
    ]
    frame = pd.DataFrame(
        rows, columns=["substrate", "smiles", "base", "structure", "solvent", "yield"]
    )
    return frame.assign(
        **{"yield": frame["yield"] + np.random.default_rng(0).normal(20, 2, len(frame))}
    )


def fitted(frame, kind=GaussianProcessRanker, **options):
    table = read_table(frame, **{**LAYOUT, **options})
    return kind().fit(table.X, table.y)


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def test_a_raw_screen_gives_a_recommendation_for_a_new_molecule_in_two_commands(command, tmp_path):
    command(
        "fit", saved(screen(), tmp_path / "screen.csv"), *FLAGS, "-o", model := tmp_path / "m.lrk"
    )
    answers = command("predict", model, saved(NEW, tmp_path / "new.csv"), "--top", 1)
    assert answers.split("\n")[1:3] == ["TEA + THF", "KOtBu + THF"]
    assert labelrank.load(model).predict_top(NEW).ravel().tolist() == answers.split("\n")[1:3]
    assert b"NC(=O)CC" not in model.read_bytes()


@pytest.mark.parametrize("kind", [AutoRanker, GaussianProcessRanker, LWDRanker])
def test_spellings_agree_and_a_pickle_predicts_the_same(kind):
    ranker = pickle.loads(pickle.dumps(fitted(screen(), kind)))
    respelled = pd.DataFrame({"smiles": ["FCCC1=CC=C(O)C=C1", "FCCC[C@H](C)CC(N)=O"]})
    assert np.array_equal(ranker.predict_pairwise(NEW), ranker.predict_pairwise(respelled))
    assert ranker.predict_top(NEW).ravel().tolist() == ["TEA + THF", "KOtBu + THF"]


def test_each_column_describes_the_cases_or_the_labels_whatever_its_spellings():
    frame = screen()
    frame.loc[[1, 14], ["smiles", "structure"]] = [["Cc1ccc(O)cc1", "N(CC)(CC)CC"], [None, None]]
    table = read_table(frame, **LAYOUT)
    assert list(table.X) == ["smiles"]
    assert table.y.label_features.loc["KOtBu + THF", "structure"] == BASES["KOtBu"]


def test_an_id_and_a_part_of_the_label_may_be_molecules():
    frame = screen().drop(columns=["substrate", "base"])
    table = read_table(frame, id="smiles", label_column=["structure", "solvent"], scores="yield")
    assert list(table.y.label_features) == ["structure", "solvent", "structure molecule"]
    picks = GaussianProcessRanker().fit(table.X, table.y).predict_top(NEW)
    assert picks.ravel().tolist() == [f"{BASES[it]} + THF" for it in ("TEA", "KOtBu")]


def test_a_frame_s_column_is_read_if_it_is_plain_or_named():
    y = Targets.from_ranks([[1, 2], [1, 2], [2, 1]])
    X = pd.DataFrame({"ring": ["c1ccccc1O", "C1CCCCC1", "CC(C)=O"], "state": ["CO", "NC", "SC"]})
    assert [it.kind for it in LWDRanker().fit(X, y)._columns] == ["molecule", "category"]
    assert [it.kind for it in LWDRanker(smiles="state").fit(X, y)._columns] == ["molecule"] * 2
    assert read_table(X.assign(ranking="a>b"), categorical="ring").X["ring"].dtype == "category"


@pytest.mark.parametrize(("column", "row"), [("smiles", 30), ("structure", 200)])
def test_a_bad_string_is_an_error_that_names_the_cell(column, row, tmp_path):
    frame = screen()
    frame.loc[row, column] = "C1CC(C"
    with pytest.raises(
        ValueError, match=f'line {row + 2}, column "{column}": "C1CC.C" is not a molecule'
    ):
        read_table(saved(frame, tmp_path / "screen.csv"), **LAYOUT)
    with pytest.raises(ValueError, match=r'row 2.*"smiles": "ethanol" is not a molecule'):
        fitted(screen()).predict(pd.DataFrame({"smiles": ["CCO", "ethanol"]}))


def test_a_molecule_that_describes_neither_is_refused():
    frame = screen()
    frame.loc[5, "smiles"] = "CCCCO"
    with pytest.raises(ValueError, match=r'row 6.*"smiles": the molecule differs'):
        read_table(frame, **LAYOUT)


def test_features_and_costs_may_have_a_row_for_each_reagent(tmp_path):
    reagents = "name,pKa,boils\nTEA,10.8,\nKOtBu,17,\npyridine,5.2,\nDBU,13,\n"
    reagents += "THF,,66\nMeCN,,82\nDMSO,,189\n"
    (features := tmp_path / "reagents.csv").write_text(reagents)
    (costs := tmp_path / "costs.csv").write_text(
        "name,euros\nTEA,1\nKOtBu,2\npyridine,4\nTHF,10\nMeCN,20\nDMSO,40\n"
    )
    y = read_table(screen(), label_features=features, costs_file=costs, **LAYOUT).y
    assert y.label_features.loc["KOtBu + MeCN", ["base.pKa", "solvent.boils"]].tolist() == [17, 82]
    priced = dict(zip(y.labels, y.costs, strict=True))
    assert (priced["KOtBu + MeCN"], priced["none + THF"]) == (22, 10)
    costs.write_text("name,euros\nTEA,1\nKOtBu,2\n")
    with pytest.raises(ValueError, match=r'rows for some of "base", but none for "pyridine"'):
        read_table(screen(), costs_file=costs, **LAYOUT)


def test_a_new_reagent_is_ranked_by_its_likeness(command, tmp_path):
    bases = pd.DataFrame(
        {"base": [*BASES, "NaOtBu"], "smiles_of_base": [*BASES.values(), "CC(C)(C)[O-].[Na+]"]}
    )
    described = ["--label-features", saved(bases, tmp_path / "bases.csv")]
    path = saved(screen().drop(columns="structure"), tmp_path / "screen.csv")
    command("fit", path, *FLAGS, *described, "--method", "gp", "-o", model := tmp_path / "m.lrk")
    answers = command(
        "predict", model, saved(NEW, tmp_path / "new.csv"), *described, "--format", "scores"
    )
    amide = pd.read_csv(io.StringIO(answers)).iloc[1]
    assert len(amide) == 15
    assert amide["KOtBu + THF"] > amide["NaOtBu + THF"] > amide["pyridine + THF"] + 10


def test_a_result_with_a_new_reagent_is_read_and_a_slip_is_refused(command, tmp_path):
    command(
        "fit", saved(screen(), tmp_path / "screen.csv"), *FLAGS, "-o", model := tmp_path / "m.lrk"
    )
    ranker, cases = labelrank.load(model), NEW[:1].assign(substrate="n")
    results = pd.DataFrame(
        {"substrate": "n", "base": ["DBU", "TEA"], "solvent": "THF", "yield": [99, 70]}
    )
    advice = ranker.decide(cases, observed=results)
    assert advice.scores.shape == (1, 13)
    assert advice.scores[0, -1] > 90
    assert sorted(ranker.predict(cases, observed=results)[0]) == list(range(1, 13))
    paths = saved(cases, tmp_path / "new.csv"), saved(results, tmp_path / "results.csv")
    answers = command("predict", model, paths[0], "--observed", paths[1], "--format", "scores")
    assert pd.read_csv(io.StringIO(answers))["DBU + THF"][0] == pytest.approx(advice.scores[0, -1])
    with pytest.raises(ValueError, match='"pyridin" is new, but resembles "pyridine"'):
        ranker.decide(cases, observed=results.replace("DBU", "pyridin"))


def test_a_screen_of_one_substrate_needs_no_id_and_ranks_thousands_of_combinations(
    command, tmp_path
):
    random = np.random.default_rng(0)
    codes = np.column_stack([random.permutation(np.arange(168) % it) for it in (14, 12, 12)])
    frame = ("r" + pd.DataFrame(codes, columns=list("abc")).astype(str)).assign(
        y=(codes == 3).sum(axis=1) + codes.sum(axis=1) / 100
    )
    path = saved(frame, tmp_path / "screen.csv")
    command(
        "fit", path, "--label-column", "a,b,c", "--scores", "y", "-o", model := tmp_path / "m.lrk"
    )
    assert (
        command("predict", model, path, "--all-combinations", "--top", 1)
        == "ranking\nr3 + r3 + r3\n"
    )
    assert len(labelrank.load(model).with_all_combinations().labels_) == 2016
