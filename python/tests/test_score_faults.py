"""Tables of scores on which the default once went wrong, each with its right answer."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from labelrank import AutoRanker, Cases, Targets, evaluate
from scipy.special import expit

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
LEVEL = 0.9


def fit(X, scores, *, confidence=None, **keywords):
    return AutoRanker(confidence=confidence).fit(X, Targets.from_scores(scores, **keywords))


def picks(ranker, X, **keywords):
    return ranker.decide(X, **keywords).ranks.argmin(axis=1)


def holds(advice, values):
    return (advice.score_intervals[..., 0] <= values) & (values <= advice.score_intervals[..., 1])


def run_times(random, has_failed, cutoff):
    """A solver that takes 0.5 s or fails, beside two that always take about 20.5 s and 30.5 s."""
    steady = random.uniform([20, 30], [21, 31], (len(has_failed), 2))
    return np.column_stack([np.where(has_failed, cutoff, 0.5), steady])


@pytest.mark.parametrize("cutoff", [100, 1000, 20_000])
@pytest.mark.parametrize("seed", range(3))
def test_a_fast_solver_is_picked_wherever_it_does_not_fail(seed, cutoff):
    random = np.random.default_rng(seed)
    x = random.normal(size=(400, 1))
    ranker = fit(x, run_times(random, x[:, 0] > 1, cutoff), cutoff=cutoff)
    # About 20 training rows lie between each of these ranges and the edge at 1.
    assert (picks(ranker, np.linspace(-2.5, 0.8, 100)[:, None]) == 0).all()
    assert (picks(ranker, np.linspace(1.25, 2.5, 100)[:, None]) == 1).all()


@pytest.mark.parametrize("cutoff", [100, 1000, 20_000])
@pytest.mark.parametrize("seed", range(3, 7))
def test_random_failures_of_one_solver_leave_the_times_of_the_others_alone(seed, cutoff):
    random = np.random.default_rng(seed)
    x = random.normal(size=(400, 1))
    times = run_times(random, random.random(400) < 0.15, cutoff)
    advice = fit(x, times, cutoff=cutoff, confidence=LEVEL).decide(random.normal(size=(500, 1)))
    # Every time that these two ever took is within 0.5 of their mean.
    assert np.abs(advice.scores[:, 1:] - [20.5, 30.5]).max() <= 0.5
    assert holds(advice, advice.scores)[:, 1:].all()


@pytest.mark.parametrize(("typo", "lower_is_better"), [(9999, False), (9999, True), (-9999, False)])
@pytest.mark.parametrize("seed", range(3))
def test_one_wild_cell_is_named_or_changes_no_pick_that_matters(seed, typo, lower_is_better):
    random = np.random.default_rng(seed)
    X, new = random.normal(size=(400, 3)), random.normal(size=(2000, 3))
    scores = pd.DataFrame(50 + 10 * X + 3 * random.normal(size=X.shape), columns=["p", "qq", "r"])
    gains = -10 * new if lower_is_better else 10 * new

    def mean_gain():
        ranker = fit(X, scores, lower_is_better=lower_is_better)
        return gains[np.arange(len(new)), picks(ranker, new)].mean()

    clean = mean_gain()
    scores.loc[seed, "qq"] = typo
    try:
        spoiled = mean_gain()
    except ValueError as error:
        assert "qq" in str(error) and "9999" in str(error)
    else:
        standard_error_of_a_mean = 3 / np.sqrt(400)
        assert spoiled >= clean - standard_error_of_a_mean


@pytest.mark.parametrize("seed", range(3))
def test_a_true_heavy_tail_still_counts(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(600, 2))
    scores = random.normal([50, 40, 45], 3, (600, 3))
    scores[:, 1] += (random.random(600) < 0.04) * random.uniform(500, 1500, 600)
    advice = fit(X, scores).decide(random.normal(size=(1000, 2)))
    # The mean is 80, with a standard error of 8, though the label is nearly always the worst.
    assert abs(advice.scores[:, 1].mean() - 80) <= 3 * 8.3
    assert np.mean(advice.ranks[:, 1] == 1) >= 0.85


@pytest.mark.parametrize("spreads", [(0.1, 0.1, 0.1, 10), (0.01, 0.1, 1, 10)])
def test_each_label_has_intervals_that_cover_whatever_its_noise(spreads):
    n_tables, n_rows, n_new, coverages = 4, 400, 4000, []
    for seed in range(n_tables):
        random = np.random.default_rng(seed)
        X = random.normal(size=(n_rows + n_new, 4))
        scores = random.normal(X, spreads)
        advice = fit(X[:n_rows], scores[:n_rows], confidence=LEVEL).decide(X[n_rows:])
        coverages.append(holds(advice, scores[n_rows:]).mean(axis=0))
    standard_error = np.sqrt(LEVEL * (1 - LEVEL) * (1 / n_rows + 1 / n_new) / n_tables)
    assert np.mean(coverages, axis=0) == pytest.approx(LEVEL, abs=4 * standard_error)


def combinations(**counts):
    levels = [[f"{name}{at}" for at in range(count)] for name, count in counts.items()]
    return pd.DataFrame(product(*levels), columns=list(counts))


def screen(random, n_substrates, n_additives, n_solvents):
    """Skewed yields. Those of one ligand are all near 0, so they say little about the others."""
    X = combinations(substrate=n_substrates, additive=n_additives)
    parts = combinations(ligand=4, base=3, solvent=n_solvents)
    parts.index = parts.agg(" + ".join, axis=1)
    of_case, of_label = (pd.get_dummies(table).to_numpy(float) for table in (X, parts))
    levels = of_case @ random.normal(size=(of_case.shape[1], 1)) - 1
    effects = np.append(-4, random.normal(0, 0.4, of_label.shape[1] - 1))
    affinities = of_case @ random.normal(0, 0.25, (of_case.shape[1], of_label.shape[1]))
    logits = random.normal(levels + (effects + affinities) @ of_label.T, 0.4)
    return X, pd.DataFrame(100 * expit(logits), columns=parts.index), parts


@pytest.mark.parametrize("shape", [(4, 3, 4), (6, 6, 4), (10, 10, 1)], ids=str)
def test_the_results_of_a_case_lower_the_error_on_its_holes(shape):
    n_tables, before, after, coverages = 4, [], [], []
    for seed in range(n_tables):
        random = np.random.default_rng(seed)
        X, yields, parts = screen(random, *shape)
        is_hole = random.random(yields.shape) >= 0.25
        known, yields = yields.mask(is_hole), yields.to_numpy()
        y = Targets.from_scores(known).with_label_features(parts)
        ranker = AutoRanker(confidence=LEVEL).fit(X, y)
        advice = ranker.decide(X, observed=known)
        before.append(np.mean((ranker.predict_scores(X) - yields)[is_hole] ** 2))
        after.append(np.mean((advice.scores - yields)[is_hole] ** 2))
        coverages.append(holds(advice, yields)[is_hole].mean())
    assert np.mean(after) < np.mean(before)
    # At worst the cells of a case all err together, and the cases are the sample.
    standard_error = np.sqrt(LEVEL * (1 - LEVEL) / (n_tables * len(X)))
    assert np.mean(coverages) >= LEVEL - 2 * standard_error


@pytest.mark.parametrize("budget", [3, 6, 9])
@pytest.mark.parametrize("seed", range(2))
def test_a_budget_between_two_costs_is_spent_by_a_mix_of_picks(seed, budget):
    costs, n_new = np.array([2, 11]), 20_000
    scores = np.random.default_rng(seed).normal([40, 55], 5, (200, 2))
    ranker = AutoRanker().fit(np.empty((200, 0)), Targets.from_scores(scores).with_costs(costs))
    chosen = picks(ranker, np.empty((n_new, 0)), budget=budget)
    # The costs are known exactly, so only the mixing is left to chance.
    standard_error = np.sqrt((budget - 2) * (11 - budget) / n_new)
    assert costs[chosen].mean() == pytest.approx(budget, abs=4 * standard_error)
    assert (picks(ranker, np.empty((n_new, 0)), budget=budget) == chosen).all()


def prompts(random, n_rows):
    """Texts, with each model's quality and its cost, which grows with their length."""
    lengths = np.ceil(random.lognormal(3, 0.6, n_rows)).astype(int)
    is_hard = random.random(n_rows) < 0.5
    filler = [f"word{at}" for at in range(300)]
    texts = [
        " ".join([random.choice(["prove", "derive"] if hard else ["greet", "list"]), *words])
        for hard, words in zip(is_hard, (random.choice(filler, n) for n in lengths), strict=True)
    ]
    chances = np.where(is_hard[:, None], [0.15, 0.5, 0.9], [0.6, 0.75, 0.9])
    costs = lengths[:, None] * np.array([1, 4, 15]) / 1000
    return pd.DataFrame({"prompt": texts}), random.binomial(1, chances), costs


def test_a_budget_is_spent_where_costs_vary_with_the_prompt():
    budgets, shares = (0.06, 0.12, 0.2), []
    for seed in range(12):
        random = np.random.default_rng(seed)
        X, quality, costs = prompts(random, 600)
        ranker = AutoRanker(text="prompt").fit(X, Targets.from_scores(quality).with_costs(costs))
        new, _, costs = prompts(random, 3000)
        spent = [costs[np.arange(3000), picks(ranker, new, budget=it)].mean() for it in budgets]
        shares.append(np.divide(spent, budgets))
    # The costs of picks vary by about their mean, so 12 tables leave a standard error of 1%.
    assert np.mean(shares, axis=0) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("offered_in_training", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_a_budget_that_the_available_labels_cannot_keep_is_refused(seed, offered_in_training):
    random = np.random.default_rng(seed)
    X, new, costs = random.normal(size=(300, 2)), random.normal(size=(4000, 2)), np.arange(1, 5)
    scores = random.normal(3 * costs + X @ random.normal(size=(2, 4)))
    cases = Cases.from_wide(X, available=np.ones((300, 4))) if offered_in_training else X
    ranker = AutoRanker().fit(cases, Targets.from_scores(scores).with_costs(costs))
    without_cheapest = Cases.from_wide(new, available=np.tile([0, 1, 1, 1], (len(new), 1)))
    with pytest.raises(ValueError, match="budget"):
        ranker.decide(without_cheapest, budget=1.5)
    # A budget that they can keep is kept with them, not with the labels of the training table.
    assert costs[picks(ranker, without_cheapest, budget=2.5)].mean() <= 2.5 * 1.05


@pytest.mark.parametrize("change", ["reversed", "negated"])
@pytest.mark.parametrize("holes", [0, 0.3])
@pytest.mark.parametrize("seed", range(2))
def test_the_order_of_columns_and_the_sign_of_scores_change_no_answer(seed, holes, change):
    random = np.random.default_rng(seed)
    X, new = random.normal(size=(200, 3)), random.normal(size=(300, 3))
    values = random.normal(50 + 5 * np.sin(X @ random.normal(size=(3, 6))), 3)
    scores = pd.DataFrame(values, columns=list("abcdef")).mask(random.random(values.shape) < holes)
    if change == "reversed":
        changed = fit(X, scores.iloc[:, ::-1])
    else:
        changed = fit(X, -scores, lower_is_better=True)
    ranker = fit(X, scores)
    assert (changed.decide(new).order == ranker.decide(new).order).all()
    for size in (2, 3):
        found, expected = (it.decide(new, portfolio=size).portfolio for it in (changed, ranker))
        assert list(map(set, found)) == list(map(set, expected))


def test_a_budget_is_kept_over_calls_of_one_case_each():
    costs, n_new = np.array([2, 11]), 1000
    scores = np.random.default_rng(0).normal([40, 55], 5, (200, 2))
    ranker = AutoRanker().fit(np.empty((200, 0)), Targets.from_scores(scores).with_costs(costs))
    chosen = [picks(ranker, np.empty((1, 0)), budget=6, ids=[at])[0] for at in range(n_new)]
    assert costs[chosen].mean() == pytest.approx(6, abs=4 * np.sqrt(4 * 5 / n_new))
    assert picks(ranker, np.empty((n_new, 0)), budget=6, ids=range(n_new)).tolist() == chosen


@pytest.mark.parametrize(("n_scores", "varies"), [(3, False), (0, False), (3, True)])
def test_a_label_with_few_scores_keeps_its_own_cost(n_scores, varies):
    random = np.random.default_rng(0)
    X, prices = random.normal(size=(400, 2)), np.array([100.0, 3, 2, 1])
    scores = random.normal([9, 3, 2, 1] + X[:, :1])
    scores[n_scores:, 0] = np.nan
    costs = prices * random.uniform(0.95, 1.05, scores.shape) + 0 * scores if varies else prices
    advice = AutoRanker().fit(X, Targets.from_scores(scores).with_costs(costs)).decide(X)
    assert advice.costs.mean(axis=0) == pytest.approx(prices, rel=0.1 if varies else 1e-9)


def test_a_solver_with_few_runs_gets_only_possible_times():
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 1))
    others = run_times(random, random.random(400) < 0.4, 1000)
    times = np.column_stack([others, random.uniform(100, 200, 400)])
    times[4:, 3] = np.nan
    advice = fit(x, times, cutoff=1000, confidence=LEVEL).decide(x)
    # An interval is stretched to its expected score, which may lie anywhere.
    highs = advice.score_intervals[:, 3, 1]
    is_possible = (highs < 1000) | (highs == 10_000) | (highs == advice.scores[:, 3])
    assert is_possible.mean() >= 0.95


def test_the_conclusion_credits_features_that_help_only_within_a_budget():
    random = np.random.default_rng(0)
    x = random.random((600, 1))
    scores = np.hstack([x, np.full_like(x, 1.5)]) + random.normal(0, 0.05, (600, 2))
    y = Targets.from_scores(scores).with_costs([1, 3])
    report = evaluate(AutoRanker(), x, y, budget=[2], folds=3)
    assert report.conclusion.startswith("The features help with 1 of 1 decisions")
