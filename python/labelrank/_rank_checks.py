"""Telling a table of ranks from a table of other numbers."""

import numpy as np

from ._frames import place
from ._typing import Floats

_SAMPLE_ROWS = 1_000
_UNTIED_ROWS, _LONGER_RANKING = 20, 3
"""Some columns of a longer ranking have no tie in so many rows, and ranks up to so many times."""


def refuse_zero_beside_nan(values: Floats) -> None:
    """The library reads 0 as unobserved. Beside NaN, it more likely comes from counting from 0."""
    if (values == 0).any() and np.isnan(values).any():
        row = int(np.argmin(values.all(axis=1)))
        raise ValueError(
            f"{place(row)}: a rank is 0 and others are NaN, but 1 is best: add 1, "
            "or write NaN for every unobserved label"
        )


def check_are_ranks(values: Floats) -> list[str]:
    """Refuse numbers that no ranking of the labels has, even with ties and deleted labels.

    Scores show in many rows, so evenly spaced rows are enough. A few such rows get a notice.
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
    number = ranks[row, is_odd[row]][-1]
    odd = f"in {place(row * step)}, {number:g} cannot be a rank among the {n_labels} labels"
    is_part_of_longer = (
        len(ranks) >= _UNTIED_ROWS
        and ends_tie.all()
        and not (ranks % 1 > 0).any()
        and np.nanmax(ranks) <= _LONGER_RANKING * n_labels
    )
    if is_odd.any(axis=1).mean() > 0.2 and not is_part_of_longer and (ranks[:, 0] != 1).any():
        raise ValueError(
            f"y looks like scores: {odd}; pass Targets.from_scores(y) for scores, or "
            "Targets.from_ranks(y) if the lowest number is best and only the order counts"
        )
    return [f"{odd}; only the order of each row's numbers counts, and the lowest is best"]
