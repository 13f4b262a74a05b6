"""`auto` on one split, in this version and in one that was recorded before."""

from __future__ import annotations

import json
import time
import warnings
from pathlib import Path

from splits import Split

CACHE = Path(__file__).parents[1] / "cache"


def measure(split: Split, record: bool = False) -> dict[str, float]:
    """Tau, and the fit's processor seconds on one thread. `record` keeps them for `recorded`."""
    from labelrank import AutoRanker

    start = time.process_time()
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        ranker = AutoRanker(n_jobs=1).fit(split.x_train, split.y_train)
    seconds = time.process_time() - start
    result = {"tau": split.tau(ranker.predict(split.x_test)), "seconds": seconds}
    if record:
        CACHE.mkdir(exist_ok=True)
        (CACHE / f"recorded-{split.digest()}.json").write_text(json.dumps(result))
    return result


def recorded(split: Split) -> dict[str, float]:
    """NaN if no run with `--record` has seen this split."""
    path = CACHE / f"recorded-{split.digest()}.json"
    missing = dict.fromkeys(("tau", "seconds"), float("nan"))
    return json.loads(path.read_text()) if path.exists() else missing
