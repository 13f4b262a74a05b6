"""Quality against cost in routing prompts to language models, beside ridge regression."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from common import Array, cached, print_table
from labelrank import AutoRanker, Targets
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline

BUDGETS = (0.12, 0.15, 0.2, 0.3, 0.4, 0.5)
WEIGHTS = np.r_[np.geomspace(30, 1e-3, 200), 0]
PENALTIES = np.geomspace(1e-2, 1e3, 11)


def read_routing(data: Path) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    folder = data / "routing"
    train, test = (pd.read_json(folder / f"{it}.jsonl.gz", lines=True) for it in ("train", "test"))
    return train, test, pd.read_csv(folder / "models.csv", index_col="model")["price"]


@cached
def topics(prompts: list[str], new: list[str]) -> tuple[Array, Array]:
    words = TfidfVectorizer(min_df=2, sublinear_tf=True)
    model = make_pipeline(words, TruncatedSVD(100, random_state=0))
    return model.fit_transform(prompts), model.transform(new)


def quality_at(cost: float, expected: Array, prices: Array, truth: Array) -> Array:
    """Each prompt's quality under the two cost weights around this mean cost, mixed to meet it."""
    picks = np.array([(expected - weight * prices).argmax(axis=1) for weight in WEIGHTS])
    costs, qualities = prices[picks].mean(axis=1), truth[np.arange(len(truth)), picks]
    return np.array([np.interp(cost, costs, column) for column in qualities.T])


def compare(
    ranker: AutoRanker, X: pd.DataFrame | Array, peer: Array, prices: Array, truth: Array
) -> dict[str, dict[str, float]]:
    """The peer gets the very cost that the ranker came to on the test prompts."""
    rows = {}
    for budget in BUDGETS:
        picks = ranker.decide(X, budget=budget).ranks.argmin(axis=1)
        cost, own = prices[picks].mean(), truth[np.arange(len(truth)), picks]
        lead = own - quality_at(cost, peer, prices, truth)
        rows[f"budget {budget}"] = {
            "mean cost": cost,
            "quality": own.mean(),
            "lead over ridge": lead.mean(),
            "95% interval, ±": 1.96 * lead.std(ddof=1) / np.sqrt(len(lead)),
        }
    return rows


def run(data: Path) -> None:
    train, test, prices = read_routing(data)
    X, new = topics(train["prompt"].tolist(), test["prompt"].tolist())
    scores, truth = train[prices.index], test[prices.index].to_numpy()
    ranker = AutoRanker().fit(X, Targets.from_scores(scores).with_costs(prices))
    ridge = RidgeCV(PENALTIES).fit(X, scores).predict(new)
    print_table(compare(ranker, new, ridge, prices.to_numpy(), truth), 3, has_mean=False)
