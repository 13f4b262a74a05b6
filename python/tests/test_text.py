import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from labelrank import AutoRanker, LWDRanker, Targets, VoteRanker, evaluate, load, read_table
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array, random_array
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

TOPICS = {"math": ["integral", "积分"], "code": ["python", "编译"], "poem": ["sonnet", "诗歌"]}


@pytest.fixture(scope="module")
def prompts():
    random, rows = np.random.default_rng(0), []
    for topic in random.choice(list(TOPICS), 300):
        filler = " ".join(f"w{word}" for word in random.integers(400, size=8))
        scores = {f"q_{it}": round((it == topic) + random.normal(0, 0.2), 2) for it in TOPICS}
        rows.append({"prompt": f"{filler}, 请{random.choice(TOPICS[topic])}吧"} | scores)
    return pd.DataFrame(rows)


@pytest.mark.parametrize("objective", ["score", "order"])
def test_text_gives_the_model_of_the_command(prompts, objective, command, tmp_path):
    prompts.to_csv(path := tmp_path / "prompts.csv", index=False)
    flags = ["--scores=q_*", "--text=prompt", f"--objective={objective}"]
    command("fit", path, *flags, "-o", model := tmp_path / "m.lrk")
    y = Targets.from_scores(prompts.filter(like="q_"))
    ranker = AutoRanker(text="prompt", objective=objective).fit(prompts[["prompt"]], y)
    new = pd.DataFrame({"prompt": ["An INTEGRAL!", "写诗歌", "编译失败", None]})
    assert_allclose(ranker.predict_pairwise(new), load(model).predict_pairwise(new))
    assert ranker.predict_top(new)[:3, 0].tolist() == ["q_math", "q_poem", "q_code"]
    assert ranker.explain(new)["words"][0]["word"] == "integral"
    new.to_csv(tmp_path / "new.csv", index=False)
    assert "integral" in command("explain", model, tmp_path / "new.csv", "--row=1")
    cases = json.loads(command("predict", model, tmp_path / "new.csv", "--json"))
    assert cases[1]["order"][0] == "q_poem"


def test_near_unique_text_names_the_option_and_evaluate_reads_it(prompts):
    with pytest.warns(UserWarning, match="text= learns"):
        LWDRanker(3).fit(prompts[["prompt"]], Targets.from_scores(prompts.filter(like="q_")))
    with pytest.warns(UserWarning, match="text"):
        read_table(prompts, scores="q_*")
    table = read_table(prompts, scores="q_*", text="prompt")
    assert "features help" in evaluate(AutoRanker(), table.X, table.y, folds=3).conclusion


def test_new_text_in_a_test_file_is_no_unknown_category(prompts, tmp_path):
    prompts[:200].to_csv(tmp_path / "a.csv", index=False)
    prompts[200:].to_csv(tmp_path / "b.csv", index=False)
    line = ["evaluate", "a.csv", "--test=b.csv", "--scores=q_*", "--text=prompt"]
    done = subprocess.run(
        [sys.executable, "-m", "labelrank", *line], cwd=tmp_path, capture_output=True, text=True
    )
    assert ("features help" in done.stdout, done.stderr) == (True, "")


def test_a_pipeline_passes_sparse_rows(prompts):
    y = Targets.from_scores(prompts.filter(like="q_"))
    pipeline = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(1, 3)), AutoRanker())
    assert cross_val_score(pipeline, prompts["prompt"], y, cv=3).min() > 0.5


def test_sparse_rows_are_never_made_dense(method):
    X = random_array((60, 2**31 - 1), density=1e-8, format="coo", rng=0).tocsr()
    X += csr_array((np.ones(60), (range(60), np.arange(60) % 2)), shape=X.shape)
    Y = np.array([[1, 2], [2, 1]] * 30)
    ranker = method().fit(X * 1, Y)
    assert ranker.predict(X).shape == Y.shape
    with pytest.raises(ValueError, match="features"):
        ranker.predict(X[:, :300])


@pytest.mark.parametrize("ranker", [LWDRanker, VoteRanker])
@pytest.mark.parametrize("distance", ["euclidean", "jaccard"])
def test_precomputed_distances_give_the_neighbors_of_their_metric(ranker, distance, make_data):
    X, Y = make_data(n_features=200 if distance == "jaccard" else 3)
    X = (X > 0.5) * 1.0 if distance == "jaccard" else X
    given = cdist(X, X[:150], distance)
    direct = ranker(5, distance=distance, scale=None).fit(X[:150], Y[:150])
    looked_up = ranker(5, distance="precomputed").fit(given[:150], Y[:150])
    assert_array_equal(direct.predict(X), looked_up.predict(given))
    assert cross_val_score(ranker(distance="precomputed"), given[:150], Y[:150], cv=3).shape == (3,)
    with pytest.raises(ValueError, match="each two training rows"):
        ranker(distance="precomputed").fit(given, Y)
    with pytest.raises(ValueError, match="must be dense"):
        looked_up.predict(csr_array(given))


def test_a_sparse_column_in_large_units_does_not_drown_the_rest():
    random = np.random.default_rng(0)
    X = random_array((1500, 400), density=0.02, rng=random).toarray()
    y = Targets.from_scores(X @ random.normal(size=(400, 3)))
    plain, priced = (
        AutoRanker().fit(it[300:], y[300:]).score(it[:300], y[:300])
        for it in map(csr_array, (X, np.c_[X, random.uniform(0, 1e5, 1500)]))
    )
    assert priced > plain - 0.05 > 0.6
