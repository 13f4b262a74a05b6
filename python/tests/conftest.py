import subprocess
import sys
from pathlib import Path

import labelrank
import numpy as np
import pytest
from scipy.stats import rankdata

RANKERS = [getattr(labelrank, name) for name in labelrank.__all__ if name.endswith("Ranker")]
# These cannot learn from ranks.
RANKERS.remove(labelrank.ConstantScoreRanker)
RANKERS.remove(labelrank.GaussianProcessRanker)
METHODS = [ranker for ranker in RANKERS if hasattr(ranker, "_method")]


@pytest.fixture(params=METHODS, ids=lambda ranker: ranker.__name__)
def method(request):
    """The estimator class of each method of the command."""
    return request.param


@pytest.fixture(scope="session")
def make_data():
    def make(n_rows=200, n_features=3, n_labels=4, missing=0.0, seed=0):
        """Rankings by linear utilities with a little noise."""
        random = np.random.default_rng(seed)
        X = random.normal(size=(n_rows, n_features))
        utilities = X @ random.normal(size=(n_features, n_labels))
        Y = rankdata(utilities + random.normal(0, 0.1, utilities.shape), axis=1).astype(float)
        Y[random.random(Y.shape) < missing] = np.nan
        return X, Y

    return make


@pytest.fixture(scope="session")
def music():
    return Path(__file__).parents[2] / "examples" / "music.csv"


@pytest.fixture(scope="session")
def command():
    def run(*arguments, input=None):
        """The output of the labelrank command, which must succeed."""
        line = [sys.executable, "-m", "labelrank", *map(str, arguments)]
        done = subprocess.run(line, input=input, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
