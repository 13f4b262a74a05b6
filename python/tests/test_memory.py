"""Under a cap on memory, a call raises MemoryError and the interpreter lives on."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS and /proc")

SCRIPT = """
import os, pickle, resource
import numpy as np, pandas as pd
from labelrank import ConstantRanker, LWDRanker, Targets

def ranks(n_rows, n_labels):
    return (np.arange(n_rows)[:, None] + np.arange(n_labels, dtype=float)) % n_labels + 1

small = LWDRanker(1, n_jobs=1).fit([[0], [1]], ["a>b", "b>a"])
{setup}
with open("/proc/self/statm") as sizes:
    used = int(sizes.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
resource.setrlimit(resource.RLIMIT_AS, (used + ({spare} << 20), resource.RLIM_INFINITY))
try:
    {call}
except MemoryError:
    print("refused")
print(small.predict_top([[1]]).item())
"""
WIDE = "wide = ConstantRanker(n_jobs=1).fit([[0]] * 2, ranks(2, 300))"
LONG_NAMES = "y = Targets.from_ranks(ranks(1, 20), labels=[f'{n:0900}' for n in range(20)])"
CASES = {
    "pairwise": (WIDE, "wide.predict_pairwise(np.zeros((10_000, 1)))", 2_000),
    "predict": (WIDE, "wide.predict(np.zeros((1_000_000, 1)))", 150),
    "fit": (
        "X, y = np.zeros((500_000, 200)), Targets.from_strings(['a>b'])[np.zeros(500_000, int)]",
        "LWDRanker(1, n_jobs=1).fit(X, y)",
        150,
    ),
    "frame": (
        "X = pd.DataFrame({f'c{n}': pd.Categorical(['u']) for n in range(40)}).iloc[[0] * 10**6]",
        "LWDRanker(1, n_jobs=1).fit(X, ['a>b'] * len(X))",
        150,
    ),
    "scores": ("Y = np.zeros((200_000, 200))", "Targets.from_scores(Y)", 150),
    "select": ("y = Targets.from_ranks(ranks(1, 300))", "y[np.zeros(10**6, int)]", 150),
    "to_ranks": ("y = Targets.from_ranks(ranks(1, 300))[[0] * 10**5]", "y.to_ranks()", 150),
    "to_strings": (LONG_NAMES, "y[[0] * 50_000].to_strings()", 150),
    "pickle": ("y = Targets.from_ranks(ranks(1, 300))[[0] * 10**5]", "pickle.dumps(y)", 100),
    "ids": ("ids = ['i' * 10**6] * 500", "small.fit([[0]] * 500, ['a>b'] * 500, ids=ids)", 150),
}


@pytest.mark.parametrize(("setup", "call", "spare"), CASES.values(), ids=CASES)
def test_a_call_that_needs_too_much_raises_memory_error(setup, call, spare):
    line = [sys.executable, "-c", SCRIPT.format(setup=setup, call=call, spare=spare)]
    done = subprocess.run(line, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout.split()) == (0, ["refused", "b"]), done.stderr[-2000:]
