"""Budgets on shifted traffic, and the time of one request."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import print_table
from labelrank import AutoRanker, Targets
from routing import read_routing

BUDGET = 0.3
N_REQUESTS = 2_000


def stream(model: Path, prompts: list[str]) -> tuple[list[str], float]:
    """The picks, and the seconds that the command took."""
    flags = ["--budget", str(BUDGET), "--top", "1", "--json-lines", "--keep-going"]
    command = [sys.executable, "-m", "labelrank", "predict", str(model), "-", *flags]
    lines = "".join(json.dumps({"prompt": it}) + "\n" for it in prompts)
    start = time.perf_counter()
    done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    seconds = time.perf_counter() - start
    return [json.loads(line)["order"][0] for line in done.stdout.splitlines()], seconds


def run(data: Path) -> None:
    train, _, prices = read_routing(data)
    y = Targets.from_scores(train[prices.index]).with_costs(prices)
    ranker = AutoRanker(text="prompt").fit(train[["prompt"]], y)
    is_code = train["prompt"].str.contains(r"^Write a (?:python )?function|\bdef ")
    mixed = train["prompt"].sample(N_REQUESTS, random_state=0).tolist()
    code = train["prompt"][is_code].tolist()
    traffic = {"mixed": mixed, "code": code, "100 of code": code[:100]}
    traffic["mixed, then code"] = mixed[:500] + code
    with tempfile.TemporaryDirectory() as folder:
        ranker.save(model := Path(folder, "router.lrk"))
        rows = {
            name: {
                "prompts": len(prompts),
                "one weight": prices[
                    ranker.decide([{"prompt": it} for it in prompts], budget=BUDGET).order[:, 0]
                ].mean(),
                "steered": prices[stream(model, prompts)[0]].mean(),
            }
            for name, prompts in traffic.items()
        }
        print_table(rows, 3, has_mean=False)
        each = (stream(model, mixed)[1] - stream(model, mixed[:1])[1]) / (N_REQUESTS - 1)
    start = time.perf_counter()
    for prompt in mixed:
        ranker.decide({"prompt": prompt}, budget=BUDGET)
    own = (time.perf_counter() - start) / N_REQUESTS
    times = {"stream, ms": 1e3 * each, "Python, ms": 1e3 * own, "ratio": own / each}
    print_table({"one request": times}, 2, has_mean=False)
