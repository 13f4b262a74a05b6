"""Write the routing tables: invented prompts, and how well four invented models answer them."""

import gzip
import json
import random
from pathlib import Path

PRICES = {"tiny": 0.1, "coder": 0.3, "polyglot": 0.3, "large": 1.0}
# For each kind of prompt: its tasks, its subjects, and each model's chance of a good answer.
KINDS = [
    (
        ["Write a Python function for", "Fix the bug in my code for", "Add unit tests to"],
        ["a binary search", "a CSV parser", "a rate limiter", "a linked list", "a cache"],
        [0.3, 0.9, 0.35, 0.65],
    ),
    (
        ["Translate into French", "Translate into Japanese", "Correct the grammar of"],
        ["this letter", "a menu", "these instructions", "a short poem", "our contract"],
        [0.4, 0.3, 0.9, 0.65],
    ),
    (
        ["Prove or refute", "Derive step by step", "Find a counterexample to"],
        ["this inequality", "a claim about primes", "the limit below", "this identity"],
        [0.1, 0.35, 0.2, 0.8],
    ),
    (
        ["Suggest a name for", "Write a greeting for", "Give me three ideas for"],
        ["my cat", "a birthday", "a small bakery", "a weekend trip", "a new colleague"],
        [0.85, 0.7, 0.8, 0.9],
    ),
]
ENDINGS = ["please", "and keep it short", "for a beginner", "as soon as you can", "with care"]


def draw(rng: random.Random) -> tuple[str, dict[str, int]]:
    """A prompt, and for each model 1 if its answer is good."""
    tasks, subjects, chances = rng.choice(KINDS)
    wish = f"{rng.choice(ENDINGS)}, in under {rng.randint(5, 300)} lines"
    prompt = f"{rng.choice(tasks)} {rng.choice(subjects)}, {wish}."
    return prompt, {name: int(rng.random() < p) for name, p in zip(PRICES, chances, strict=True)}


def write(name: str, records: list[dict[str, object]]) -> None:
    """Save records beside this script."""
    lines = "".join(json.dumps(record) + "\n" for record in records)
    (Path(__file__).parent / name).write_bytes(gzip.compress(lines.encode(), mtime=0))


def main() -> None:
    rng = random.Random(1)
    scored: list[dict[str, object]] = [
        {"prompt": prompt} | {f"q_{name}": good for name, good in answers.items()}
        for prompt, answers in (draw(rng) for _ in range(600))
    ]
    write("routing_prompts.jsonl.gz", scored)
    log: list[dict[str, object]] = []
    shares = {"tiny": 0.4, "coder": 0.2, "polyglot": 0.2, "large": 0.2}
    for request in range(1, 1201):
        prompt, answers = draw(rng)
        (pick,) = rng.choices(list(shares), list(shares.values()))
        logged = {"model": pick, "quality": answers[pick], "propensity": shares[pick]}
        log.append({"request": f"r{request}", "prompt": prompt, **logged})
    write("routing_log.jsonl.gz", log)
    prices = "".join(f"{name},{price}\n" for name, price in PRICES.items())
    (Path(__file__).parent / "routing_models.csv").write_text("model,price\n" + prices)


if __name__ == "__main__":
    main()
