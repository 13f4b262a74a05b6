"""Telling a table of ranks from a table of other numbers."""

import numpy as np

from ._frames import place
from ._typing import Floats

_SAMPLE_ROWS = 1_000


def refuse_zero_beside_nan(values: Floats) -> None:
    """The library reads 0 as unobserved. Beside NaN, it more likely comes from counting from 0."""
    if (values == 0).any() and np.isnan(values).any():
        row = int(np.argmin(values.all(axis=1)))
        raise ValueError(
            f"{place(row)}: a rank is 0 and others are NaN, but 1 is best: add 1, "
            "or write NaN for every unobserved label"
        )


def score_notices(values: Floats) -> list[str]:
    """A notice if no ranking of the labels has these ranks, even with ties and deleted labels.

    Scores show in nearly every row, so evenly spaced rows are enough.
    """
    step, n_labels = len(values) // _SAMPLE_ROWS + 1, values.shape[1]
    ranks = np.sort(np.where(values[::step] > 0, values[::step], np.nan), axis=1)
    n_after = np.isfinite(ranks).sum(axis=1, keepdims=True) - np.arange(1, n_labels + 1)
    ends_tie = np.diff(ranks, axis=1, append=np.nan) != 0
    leaves_no_room = ends_tie & (ranks + n_after > n_labels)
    is_odd = leaves_no_room | (ranks < 1) | (ranks % 0.5 > 0)
    if not is_odd.any():
        return []
    row = int(np.argmax(is_odd.any(axis=1)))
    return [
        f"y looks like scores: in {place(row * step)}, {ranks[row, is_odd[row]][-1]:g} cannot be "
        f"a rank among the {n_labels} labels. It is read as ranks, so the lowest number is best; "
        "pass Targets.from_scores(y) for scores, or Targets.from_ranks(y) if they are ranks"
    ]
