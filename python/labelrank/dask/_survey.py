"""The labels and the levels of a whole table, which a sample of it may lack."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .. import _native
from ._rows import Reader, joined

FEW_CASES = 30
"""Every part gets so many cases of a label that it would have fewer of."""


class Census(NamedTuple):
    n_usable: int
    labels: dict[str, int]
    """The usable cases that name each."""
    examples: dict[str, list[pd.DataFrame]]
    """The rows of the first few of those."""


def count_labels(
    block: pd.DataFrame, usual: pd.DataFrame, reader: Reader, settings: dict[str, Any], most: int
) -> Census:
    """The ``usual`` rows are read too but not counted, since a block may have just one label."""
    found = []
    for piece in reader.pieces(block, most):
        rows = pd.concat([piece, usual[~usual.index.isin(piece.index)]])
        labels, cases, marks = reader.call(_native.survey_labels, rows, settings)
        cases = cases[: len(piece)]
        marks = marks[: int(cases[cases < len(marks)].max(initial=0)) + 1]
        examples = {
            label: [piece[np.isin(cases, np.flatnonzero(own)[:FEW_CASES])]]
            for label, own in zip(labels, marks.T, strict=True)
        }
        counts = dict(zip(labels, marks.sum(axis=0).tolist(), strict=True))
        found.append(Census(int(marks.any(axis=1).sum()), counts, examples))
    return add_labels(found)


def add_labels(parts: list[Census]) -> Census:
    labels: dict[str, int] = {}
    examples: dict[str, list[pd.DataFrame]] = {}
    for part in parts:
        for label, count in part.labels.items():
            if labels.setdefault(label, 0) < FEW_CASES:
                examples.setdefault(label, []).extend(filter(len, part.examples[label]))
            labels[label] += count
    return Census(sum(part.n_usable for part in parts), labels, examples)


def with_rare_labels(part: pd.DataFrame, census: Census, share: float) -> pd.DataFrame:
    """A part, which has this share of the table, with the examples that it is short of."""
    rare = [label for label, count in census.labels.items() if count * share < FEW_CASES]
    return joined(part, *(rows for label in rare for rows in census.examples[label]))


def count_levels(
    block: pd.DataFrame, reader: Reader, plan: _native.Model, most: int
) -> list[Counter[str]]:
    found = (reader.call(_native.survey_levels, it, plan) for it in reader.pieces(block, most))
    none: list[Counter[str]] = [Counter() for _ in plan.columns]
    return add_levels([none, *([Counter(dict(it)) for it in piece] for piece in found)], most)


def add_levels(parts: list[list[Counter[str]]], most: int) -> list[Counter[str]]:
    """Past ``most`` levels of a column, the rarest are forgotten."""
    totals = (sum(counts, Counter[str]()) for counts in zip(*parts, strict=True))
    return [Counter(dict(total.most_common(most))) for total in totals]
