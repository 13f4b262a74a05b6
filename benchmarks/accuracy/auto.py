"""`auto` on one split."""

from __future__ import annotations

import time
import warnings
from pathlib import Path

from splits import Split

CACHE = Path(__file__).parents[1] / "cache"


def measure(split: Split) -> dict[str, float]:
    """Tau, and the fit's processor seconds on one thread."""
    from labelrank import AutoRanker

    start = time.process_time()
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        ranker = AutoRanker(n_jobs=1).fit(split.x_train, split.y_train)
    seconds = time.process_time() - start
    return {"auto": split.tau(ranker.predict(split.x_test)), "seconds": seconds}
