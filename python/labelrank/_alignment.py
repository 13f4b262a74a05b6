"""Truth and predictions, brought to the same labels in the same order."""

from collections.abc import Hashable, Iterable

import numpy as np

from ._features import to_numbers
from ._frames import column_names, is_frame, to_frame, to_matrix
from ._ids import check_pairing
from ._labels import check_positions, listed, match_labels, names_of, to_labels
from ._notices import warn_of
from ._strings import is_text, names_in, to_texts
from ._targets import Targets, to_targets
from ._typing import Array, Floats, TableLike, TargetsLike


def align(
    y_true: TargetsLike,
    y_pred: TableLike,
    labels: Iterable[Hashable] | None,
    are_chances: bool = False,
) -> tuple[Targets, Floats]:
    """The truth, and the predicted ranks or chances with a column for each of its labels."""
    y_true, y_pred = to_frame(y_true), to_frame(y_pred)
    ranks, named = _read_predictions(y_pred, None if labels is None else to_labels(labels))
    if named is None:
        truth = to_targets(y_true)
    elif not isinstance(y_true, Targets) and is_text(y_true):
        truth = _read_strings(to_texts(y_true), named)
        n_new = len(truth.labels) - len(named)
        ranks = np.pad(ranks, [(0, 0), (0, n_new)]) if are_chances else _with_last(ranks, n_new)
    else:
        truth = to_targets(y_true, named)
        ranks = ranks[:, match_labels(named, truth.labels)]
        check_positions(truth.labels, named)
    if ranks.shape != truth.shape:
        raise ValueError(
            f"y_true has {len(truth)} rows of {len(truth.labels)} labels, but y_pred has the shape "
            f"{ranks.shape}; if y_true does not name every label, pass labels"
        )
    check_pairing("y_true", y_true, y_pred=y_pred)
    return truth, np.ascontiguousarray(ranks)


def _read_predictions(y_pred: TableLike, labels: Array | None) -> tuple[Floats, Array | None]:
    if isinstance(y_pred, Targets) or is_text(y_pred):
        predicted = to_targets(y_pred, labels)
        return predicted.to_ranks(), predicted.labels
    matrix = to_matrix("y_pred", y_pred)
    if labels is None and is_frame(y_pred):
        labels = to_labels(column_names(y_pred))
    if labels is not None and len(labels) != matrix.shape[1]:
        raise ValueError(f"there are {len(labels)} labels, but y_pred has the shape {matrix.shape}")
    return to_numbers(matrix, map(str, range(matrix.shape[1]))), labels


def _read_strings(texts: list[str], predicted: Array) -> Targets:
    """The labels are the predicted ones, then any that a training fold happened to lack."""
    try:
        return Targets.from_strings(texts, labels=predicted)
    except ValueError:
        known, found = names_of(predicted), names_in(texts)
        unseen = [name for name in found if name not in known]
        # With no label in common, this is the truth about something else.
        if len(unseen) in (0, len(found)):
            raise
    warn_of([f"labels that the predictions lack count as ranked last: {listed(unseen)}"])
    return Targets.from_strings(texts, labels=known + unseen)


def _with_last(ranks: Floats, count: int) -> Floats:
    return np.hstack([ranks, ranks.max(axis=1, keepdims=True) + np.arange(1, count + 1)])
