import json

import numpy as np
import pandas as pd
import pytest
from labelrank import AutoRanker, ConstantRanker, TreeRanker, consensus, evaluate, load, read_table
from labelrank.metrics import get_scorer, tau_x
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import logsumexp
from scipy.stats import rankdata
from sklearn.model_selection import cross_val_score


def test_worths_are_at_the_maximum_of_the_literal_likelihood():
    random = np.random.default_rng(0)
    orders = [random.permutation(5)[:3] for _ in range(80)]
    orders = [it[np.argsort(-(it / 2 + random.gumbel(size=3)))] for it in orders]
    counts = random.integers(1, 4, 80)

    def loss(free):
        worths = np.r_[0, free]
        terms = [sum(logsumexp(worths[it[at:]]) - worths[it[at]] for at in (0, 1)) for it in orders]
        return counts @ terms

    best, steps = minimize(loss, np.zeros(4)).x, 1e-3 * np.eye(4)
    corners = [
        [
            loss(best + a + b) - loss(best + a - b) - loss(best - a + b) + loss(best - a - b)
            for a in steps
        ]
        for b in steps
    ]
    covariance = np.linalg.inv(np.array(corners) / 4e-6)
    y = [">".join("vwxyz"[label] for label in order) for order in orders]
    worths = consensus(y, counts=counts, reference="v").worths
    assert_allclose(worths["estimate"], np.r_[0, best], atol=1e-4)
    assert_allclose(worths["std_error"][1:], np.sqrt(np.diag(covariance)), atol=1e-4)
    assert_allclose(
        np.hypot(worths["quasi_std_error"][1:], worths["quasi_std_error"]["v"]),
        worths["std_error"][1:],
        rtol=0.1,
    )
    assert worths["n_seen"].sum() == 3 * counts.sum()
    assert consensus(y).worths["estimate"].mean() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("slots", ["abcde", "edcab"])
def test_best_and_worst_of_five_recover_the_worths_in_any_order_of_columns(slots):
    random, truth = np.random.default_rng(0), np.linspace(0, 3, 7)
    shown = random.random((8000, 7)).argsort(axis=1)[:, :5]
    liking = truth[shown] + random.gumbel(size=shown.shape)
    frame = pd.DataFrame(np.array(list("tuvwxyz"))[shown], columns=list("abcde"))[list(slots)]
    letters = np.array(list("ABCDE"))
    frame = frame.add_prefix("item_").assign(
        best=letters[liking.argmax(1)], worst=letters[liking.argmin(1)]
    )
    y = read_table(frame, options="item_*", best="best", worst="worst").y
    assert_allclose(consensus(y, reference="t").worths["estimate"].sort_index(), truth, atol=0.1)


def test_worths_without_a_maximum_are_finite_and_named():
    found = consensus(["Top>x", "x>y", "y>x", "x>w", "w>y", "p>q", "q>p", "y>Low"])
    with pytest.warns(UserWarning) as caught:
        worths = found.worths
    told = "\n".join(str(it.message) for it in caught)
    assert all(
        part in told for part in ('no win for "Low"', 'no loss for "Top"', '"p", "q" are not')
    )
    assert np.isfinite(worths.to_numpy()).all()
    assert (found.n_compared.loc["x", "y"], found.n_compared.loc["x", "p"]) == (2, 0)


def test_the_command_gives_counts_worths_and_a_page(command, tmp_path):
    (path := tmp_path / "votes.csv").write_text("ranking\n<b>x\nx><b\n<b>x\nx>y\nx>z\n")
    lines = command(
        "consensus", path, "--reference=x", "--report", tmp_path / "page.html"
    ).splitlines()
    shares = [line.split()[1:] for line in lines[3:6]]
    assert shares == [["<b", "66.7%", "3"], ["x", "100.0%", "1"], ["y", "0"]]
    page = (tmp_path / "page.html").read_text()
    assert "Chance of beating x" in page
    assert "<b<" not in page
    worths = json.loads(command("consensus", path, "--reference=x", "--json"))["worths"]
    assert [it["label"] for it in worths] == ["<b", "x", "y", "z"]
    assert 0.5 < worths[0]["p_beats_reference"] < worths[0]["p_interval"][1]


@pytest.fixture(scope="module")
def farms():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "rain": random.integers(50, 250, 900),
            "soil": random.choice(["clay", "loam", "sand"], 900),
        }
    )
    X["noise"] = random.normal(size=900)
    rule = np.where(X["rain"] <= 120, 0, np.where(X["soil"] == "clay", 1, 2))
    utilities = np.array([[4, 2, 0], [0, 2, 4], [0, 4, 2]])[rule] + random.gumbel(size=(900, 3))
    return X, pd.DataFrame(rankdata(-utilities, axis=1), columns=["Ash", "Box", "Cob"])


def test_the_tree_finds_a_planted_rule_and_tells_it_in_the_columns_terms(farms, command, tmp_path):
    X, y = farms
    tree = TreeRanker().fit(X, y)
    assert tree.tree_["condition"][1:].tolist() == [
        "rain <= 120.5",
        "rain > 120.5",
        "soil is not clay",
        "soil is clay",
    ]
    assert [order[0] for order in tree.tree_["order"] if order] == ["Ash", "Box", "Cob"]
    assert tree.tree_["n_rows"][1] == (X["rain"] <= 120).sum()
    assert tree.explain(X[X["rain"] < 99])["conditions"] == ["rain <= 120.5"]
    tree.save(tmp_path / "tree.lrk")
    assert "soil is clay" in command("inspect", tmp_path / "tree.lrk")
    assert_array_equal(load(tmp_path / "tree.lrk").predict(X), tree.predict(X))


def test_the_tree_is_one_leaf_on_noise(farms):
    X, y = farms
    shuffled = (y.sample(frac=1, random_state=seed).to_numpy() for seed in range(8))
    assert [len(TreeRanker().fit(X, it).tree_) for it in shuffled] == [1] * 8


def test_the_report_draws_the_tree_and_what_favors_each_label(farms):
    page = evaluate(TreeRanker(), *farms, folds=2).to_html()
    effects = page.split('id="effects"')[1].split("</section>")[0]
    assert "soil is clay" in page
    assert effects.index("rain") < effects.index("loam")
    assert "noise" not in effects


@pytest.fixture(scope="module")
def tied():
    x = np.random.default_rng(0).uniform(-1, 1, (400, 1))
    return x, np.where(x > 0, [1, 2, 2, 3], [2, 1, 3, 3])


def test_every_method_predicts_the_ties_that_it_saw(method, tied, tmp_path):
    ranker = method(ties=True).fit(*tied)
    ranker.save(tmp_path / "tied.lrk")
    found = load(tmp_path / "tied.lrk").predict([[0.7], [-0.7]])
    assert_array_equal(found, ranker.predict([[0.7], [-0.7]]))
    if method is ConstantRanker:
        assert_array_equal(*found)
    else:
        assert found.tolist() == [[1, 2, 2, 3], [2, 1, 3, 3]]
    assert sorted(ranker.set_params(ties=False).predict([[0.7]])[0]) == [1, 2, 3, 4]


def test_tau_x_is_emond_and_masons():
    truth, said = np.random.default_rng(0).integers(1, 4, (2, 50, 5))
    signs = [np.where(it[:, :, None] <= it[:, None], 1, -1) for it in (truth, said)]
    assert tau_x(truth, said) == pytest.approx(
        ((signs[0] * signs[1]).sum(axis=(1, 2)) - 5).mean() / 20
    )


def test_ties_are_measured_and_written(tied, command, tmp_path):
    X, y = tied
    assert cross_val_score(TreeRanker(ties=True), X, y, scoring=get_scorer("tau_x")).min() > 0.98
    assert evaluate(AutoRanker(), X, y, folds=2, ties=True).means["tau_x"].iloc[0] > 0.98
    pd.DataFrame(y, columns=list("abcd")).assign(x=X).to_csv(
        path := tmp_path / "t.csv", index=False
    )
    command("fit", path, "--ranks=a,b,c,d", "-o", model := tmp_path / "t.lrk")
    assert command("predict", model, path, "--ties").splitlines()[1] == "a>b=c>d"
    assert (
        command("predict", model, path, "--ties", "--format=ranks", "--only=b,c,d").splitlines()[1]
        == "1,1,2"
    )
    assert json.loads(command("predict", model, path, "--ties", "--json"))[0]["ranks"]["c"] == 2
    assert "tau_x" in command("evaluate", path, "--ranks=a,b,c,d", "--method=vote", "--ties")
