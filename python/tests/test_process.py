"""Signals, threads, forks and panics."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from labelrank import ForestRanker, LWDRanker, Targets, read_table
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals, pipes and fork")


@pytest.fixture(autouse=True)
def usual_ctrl_c():
    """A shell starts a background job with SIGINT ignored."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def interrupt_soon():
    """The timer's thread runs only if the GIL is released."""
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()


def test_ctrl_c_stops_a_long_fit_and_the_estimator_still_works():
    X = np.random.default_rng(0).normal(size=(200_000, 8))
    Y = X.argsort(axis=1) + 1.0
    ranker = ForestRanker(trees=10_000, leaf_size=50, confidence=0.9, n_jobs=1)
    with pytest.raises(KeyboardInterrupt):
        interrupt_soon()
        ranker.fit(X, Y)
    assert ranker.set_params(trees=2).fit(X[:99], Y[:99]).predict(X[:9]).shape == (9, 8)


def test_ctrl_c_stops_a_long_prediction():
    X = np.random.default_rng(0).normal(size=(400_000, 12))
    ranker = LWDRanker(500, n_jobs=1).fit(X[:100_000], X[:100_000, :3].argsort(axis=1) + 1)
    with pytest.raises(KeyboardInterrupt):
        interrupt_soon()
        ranker.predict(X)


def test_ctrl_c_stops_a_blocked_read(tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    with pytest.raises(KeyboardInterrupt):
        interrupt_soon()
        read_table(tmp_path / "pipe.csv")
    (tmp_path / "pipe.csv").write_text("")


def test_ctrl_c_stops_the_command(tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    line = [sys.executable, "-m", "labelrank", "consensus", tmp_path / "pipe.csv"]
    with subprocess.Popen(line) as process, open(tmp_path / "pipe.csv", "w"):
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) == -signal.SIGINT


def fit_and_predict(X, Y):
    return ForestRanker(trees=10, n_jobs=2).fit(X, Y).predict(X)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_fitting_and_predicting_work_after_fork(make_data):
    expected = fit_and_predict(*make_data())
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(fit_and_predict, make_data()).get(60), expected)


def test_a_panic_becomes_an_ordinary_exception():
    rows = Targets.from_strings(["a>b"])._rows
    with pytest.raises(RuntimeError, match="internal error"):
        rows.select(np.array([5], dtype=np.uintp))
