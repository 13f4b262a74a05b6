"""A model of scores and costs as a live router, in the command and in Python."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from labelrank import AutoRanker, Targets, load

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
PRICES = {"q_large": 1.0, "q_medium": 0.4, "q_small": 0.1}
WORDS = ["hello", "weather", "recipe", "travel", "essay", "history", "python", "proof"]


def prompts(count, seed, words=WORDS):
    random = np.random.default_rng(seed)
    return [" ".join(random.choice(words, 3)) + " please" for _ in range(count)]


@pytest.fixture(scope="module")
def model(command, tmp_path_factory):
    folder, texts = tmp_path_factory.mktemp("router"), prompts(1500, 0)
    hard = np.array([np.mean([WORDS.index(it) for it in text.split()[:3]]) / 7 for text in texts])
    scores = 1 - np.outer(hard, [0.1, 0.5, 1]) + np.random.default_rng(0).normal(0, 0.1, (1500, 3))
    pd.DataFrame(scores, columns=list(PRICES)).assign(prompt=texts).to_csv(
        folder / "t.csv", index=False
    )
    pd.Series(PRICES, name="price").rename_axis("model").to_csv(folder / "prices.csv")
    layout = "--scores=q_*", "--text=prompt", "--costs-file", folder / "prices.csv"
    command("fit", folder / "t.csv", *layout, "-o", folder / "router.lrk")
    return folder / "router.lrk"


def ask(model, requests, *flags):
    line = [sys.executable, "-m", "labelrank", "predict", model, "-", "--json-lines", *flags]
    text = "".join(json.dumps(request) + "\n" for request in requests)
    done = subprocess.run(line, input=text, capture_output=True, text=True, timeout=60)
    return [json.loads(reply) for reply in done.stdout.splitlines()]


def spent(picks):
    return np.mean([PRICES[pick] for pick in picks])


@pytest.mark.parametrize("flags", [[], ["--keep-going"]])
def test_a_request_has_its_own_limits_and_may_be_a_chat(model, flags):
    hard = {"prompt": "proof python proof please"}
    parts = [{"type": "image_url"}, {"type": "text", "text": hard["prompt"]}]
    chat = [{"role": "system", "content": "hello"}, {"role": "user", "content": parts}]
    requests = [
        hard,
        hard | {"only": ["q_small", "medium"]},
        hard | {"cost_weight": 50},
        hard | {"budget": 0.1},
        {"messages": chat},
    ]
    replies = ask(model, requests, "--top=2", *flags)
    assert [it["order"][0][2:] for it in replies] == ["large", "medium", "small", "small", "large"]
    assert replies[4] == replies[0] and list(replies[0]["scores"]) == ["q_large", "q_medium"]
    assert "pairwise" not in replies[0]
    requests[1] = hard | {"only": ["q_small", "q_medium"]}
    for request, reply in zip(requests, replies, strict=True):
        assert load(model).decide(request).order[0, :2].tolist() == reply["order"]
    mixed = [hard, hard | {"only": "q_small, q_medium"}, *requests[2:4]]
    for table in (mixed, pd.DataFrame(mixed)):
        assert load(model).decide(table).order[:, 0].tolist() == [
            it["order"][0] for it in replies[:4]
        ]
    assert load(model).decide(hard, only=["q_small"]).order.tolist() == [["q_small"]]


def test_a_bad_request_gets_an_error_of_its_own(model):
    faults = {
        "unknown label": {"only": ["huge"]},
        "is empty": {"only": []},
        "cannot be kept": {"budget": 0.01},
        "not a number": {"budget": "low"},
        "must be from 0": {"cost_weight": -1},
        "cannot be used with": {"budget": 0.3, "cost_weight": 1},
    }
    requests = [{"prompt": "hello"} | fault for fault in [*faults.values(), {}]]
    *errors, last = ask(model, requests, "--keep-going")
    for line, (cause, reply) in enumerate(zip(faults, errors, strict=True), start=1):
        assert cause in reply["error"] and f"line {line}" in reply["error"]
    assert len(last["order"]) == 3


@pytest.mark.parametrize(
    "texts", [prompts(500, 1, WORDS[-3:]), ["proof essay"] * 500, prompts(500, 2)]
)
def test_a_budget_holds_over_a_stream_whatever_comes(model, texts):
    requests, router = [{"prompt": it} for it in texts], load(model).router(budget=0.3)
    picks = [it["order"][0] for it in ask(model, requests, "--budget=0.3")]
    assert spent(picks) == pytest.approx(0.3, rel=0.03)
    assert picks == [router.decide(request).order[0, 0] for request in requests]
    own = [request | {"budget": [0.2, 0.5][at % 2]} for at, request in enumerate(requests)]
    picks = [it["order"][0] for it in ask(model, own, "--keep-going")]
    assert [spent(picks[::2]), spent(picks[1::2])] == pytest.approx([0.2, 0.5], rel=0.04)
    own = [request | {"budget": 0.295 + at / 50_000} for at, request in enumerate(requests)]
    assert spent([it["order"][0] for it in ask(model, own)]) == pytest.approx(0.3, rel=0.04)


def test_the_answers_for_a_file_do_not_depend_on_its_other_rows(model, command, tmp_path):
    table = pd.DataFrame({"id": range(300), "prompt": prompts(300, 1, WORDS[-3:])})
    answers = []
    for rows in (table, table[::-1]):
        rows.to_csv(tmp_path / "new.csv", index=False)
        lines = command("predict", model, tmp_path / "new.csv", "--id=id", "--budget=0.3").split()
        answers.append(sorted(lines))
    assert answers[0] == answers[1]


def test_new_prices_need_no_refit(model, command, tmp_path):
    prices = {"q_large": 3.0, "q_medium": 0.2, "q_small": 0.5}
    pd.Series(prices, name="price").rename_axis("model").to_csv(tmp_path / "prices.csv")
    (new := pd.DataFrame({"prompt": prompts(2000, 3)})).to_csv(tmp_path / "new.csv", index=False)
    flags = "--budget=1", "--top=1", "--costs-file", tmp_path / "prices.csv"
    picks = command("predict", model, tmp_path / "new.csv", *flags).split()[1:]
    assert np.mean([prices[it] for it in picks]) == pytest.approx(1, rel=0.1)
    load(model).with_costs(prices).save(tmp_path / "new.lrk")
    assert load(tmp_path / "new.lrk").decide(new, budget=1).order[:, 0].tolist() == picks


def test_exploring_gives_true_propensities_and_traffic_to_a_new_label():
    random = np.random.default_rng(0)
    x, scores = random.normal(size=(2000, 1)), random.normal([0.2, 0.5, 0.6, 0.6], 0.3, (2000, 4))
    scores[4:, 3] = np.nan
    ranker = AutoRanker().fit(x, Targets.from_scores(scores))
    advice = ranker.decide(np.zeros((5000, 1)), explore=True, ids=range(5000))
    picks = advice.order[:, 0]
    shares = np.bincount(picks, minlength=4) / 5000
    assert advice.propensity == pytest.approx(shares[picks], abs=0.02)
    assert shares[0] == 0 and shares[1] < 0.02 and 0.05 < shares[3] < 0.6
    assert len({ranker.decide([[0.0]], explore=True).order[0, 0] for _ in range(300)}) > 1


def test_the_stream_explores_within_its_budget(model):
    requests = [{"id": at, "prompt": text} for at, text in enumerate(prompts(500, 1))]
    replies = ask(model, requests, "--id=id", "--explore", "--budget=0.3", "--top=1")
    assert spent(it["order"][0] for it in replies) == pytest.approx(0.3, rel=0.03)
    assert 0 < min(it["propensity"] for it in replies) < 0.5


def test_the_litellm_router_of_the_guide(model, monkeypatch):
    guide = (Path(__file__).parents[2] / "docs" / "guides" / "routing.md").read_text()
    (code,) = [it for it in re.findall("```python\n(.*?)```", guide, re.DOTALL) if "litellm" in it]
    # It would otherwise fetch its list of prices.
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    monkeypatch.chdir(model.parent)
    exec(code, names := {})
    logs = []
    for text in prompts(200, 1, WORDS[-3:]):
        reply, log = names["complete"]([{"role": "user", "content": text}], mock_response="Done.")
        assert reply.choices[0].message.content == "Done." and log["model"][2:] in reply.model
        logs.append(log)
    assert spent(log["model"] for log in logs) == pytest.approx(0.3, rel=0.05)
