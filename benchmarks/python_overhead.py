"""How much time Python adds to Rust: LWD on 100,000 training rows and 100,000 queries.

Install a release build first, as `pip install .` does. The Rust side is built with cargo.
The exit code is 1 if Python adds 10% or more to the prediction.
"""

import subprocess
import sys
import tempfile
import timeit
from pathlib import Path
from time import perf_counter

import numpy as np
from labelrank import LWDRanker

ROWS, FEATURES, LABELS, NEIGHBORS = 100_000, 4, 10, 10
ROUNDS = 21
RUST = ["cargo", "bench", "-q", "-p", "labelrank-python", "--bench", "without_python"]


def time_python(X: np.ndarray, Y: np.ndarray, queries: np.ndarray) -> list[float]:
    """The same three numbers as the Rust side prints."""
    start = perf_counter()
    ranker = LWDRanker(NEIGHBORS).fit(X, Y)
    fitted = perf_counter()
    ranks = ranker.predict(queries)
    return [fitted - start, perf_counter() - fitted, ranks[:, 0].sum()]


def time_both(X: np.ndarray, Y: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Rounds alternate between the two sides, so that both meet the same load on the machine."""
    rounds = []
    with tempfile.TemporaryDirectory() as folder:
        for name, array in {"features": X, "ranks": Y, "queries": queries}.items():
            array.tofile(Path(folder, name))
        line = [*RUST, "--", folder, *map(str, (FEATURES, LABELS, NEIGHBORS))]
        pipe, root = subprocess.PIPE, Path(__file__).parents[1]
        with subprocess.Popen(line, stdin=pipe, stdout=pipe, text=True, cwd=root) as rust:
            assert rust.stdin and rust.stdout
            for _ in range(ROUNDS):
                print(file=rust.stdin, flush=True)
                in_rust = list(map(float, rust.stdout.readline().split()))
                rounds.append([in_rust, time_python(X, Y, queries)])
    return np.median(rounds, axis=0)


def main() -> int:
    random = np.random.default_rng(0)
    X, queries = random.normal(size=(2, ROWS, FEATURES))
    utilities = X @ random.normal(size=(FEATURES, LABELS)) + random.normal(size=(ROWS, LABELS))
    Y = utilities.argsort(axis=1).argsort(axis=1) + 1.0

    rust, python = time_both(X, Y, queries)
    if rust[2] != python[2]:
        sys.exit("Rust and Python gave different ranks")
    added = python / rust - 1
    print(f"Medians of {ROUNDS} rounds\n{'':8}{'Rust':>10}{'Python':>10}{'added':>8}")
    for at, step in enumerate(["fit", "predict"]):
        print(f"{step:8}{rust[at] * 1e3:7.1f} ms{python[at] * 1e3:7.1f} ms{added[at]:8.1%}")

    ranker, query = LWDRanker(NEIGHBORS).fit(X, Y), queries[:1]
    seconds = min(timeit.repeat(lambda: ranker.predict(query), number=1000)) / 1000
    print(f"One query from Python: {seconds * 1e6:.0f} µs")
    return int(added[1] >= 0.1)


if __name__ == "__main__":
    sys.exit(main())
