"""Labels: the user's own values in Python, and their text in the library."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np

from . import _native
from ._frames import check_distinct, place
from ._typing import Array

_TYPE_KEY = "label_type"


def to_labels(values: Iterable[Hashable]) -> Array:
    """An array of integers if all labels are integers of 64 bits, and else of objects."""
    if isinstance(values, str):
        raise TypeError(f"labels must be a list, not the string {values!r}")
    labels = [value.item() if isinstance(value, np.generic) else value for value in values]
    check_distinct("labels", labels)
    is_integer = all(type(label) is int and -(2**63) <= label < 2**63 for label in labels)
    return np.fromiter(labels, dtype=np.int64 if is_integer else object, count=len(labels))


def found_labels(values: Iterable[Any]) -> Array:
    """The distinct values in the command's order: by value if all are numbers, else by name."""
    distinct = to_labels(set(values))
    return distinct[_native.label_order(names_of(distinct))]


def label_metadata(labels: Array) -> dict[str, str]:
    """What a model, which has only the labels' text, keeps for `stored_labels`."""
    is_integer = all(type(label) is int for label in labels.tolist())
    return {_TYPE_KEY: "integer" if is_integer else "text"}


def stored_labels(model: _native.Model) -> Array:
    """A model from the command has no type for its labels; 0, 1, ... are then integers."""
    names = model.labels
    kind = model.metadata.get(_TYPE_KEY, "integer" if is_positional(names) else "text")
    return to_labels(map(int, names) if kind == "integer" else names)


def names_of(labels: Array) -> list[str]:
    return list(map(str, labels.tolist()))


def is_positional(names: list[str]) -> bool:
    """Whether the labels are only the numbers of an array's columns."""
    return names == list(map(str, range(len(names))))


def match_labels(given: Array, wanted: Array) -> list[int] | slice:
    """Where each wanted label is among those given: by name, or by position if either has none."""
    given_names, wanted_names = names_of(given), names_of(wanted)
    if given_names != wanted_names and set(given_names) == set(wanted_names):
        return [given_names.index(name) for name in wanted_names]
    is_same = given_names == wanted_names or any(map(is_positional, (given_names, wanted_names)))
    if not is_same or len(given) != len(wanted):
        raise ValueError(
            f"expected the {len(wanted)} labels {listed(wanted)}, "
            f"but found the {len(given)} labels {listed(given)}"
        )
    return slice(None)


def check_positions(given: Array, wanted: Array) -> None:
    """Refuse labels that are matched by position, but share a name in different places."""
    given_names, wanted_names = names_of(given), names_of(wanted)
    known = set(wanted_names)
    if set(given_names) == known:
        return
    if any(a != b and a in known for a, b in zip(given_names, wanted_names, strict=True)):
        raise ValueError(
            f"the labels {listed(given)} are not the labels {listed(wanted)}, and by position they "
            "would be mixed up; give both the same names, or pass an array"
        )


def finder(labels: Array) -> Callable[[Hashable, int], int]:
    """A function from a label, met in some row, to its index."""
    indices = {label: index for index, label in enumerate(labels.tolist())}

    def find(label: Hashable, row: int) -> int:
        if label not in indices:
            raise ValueError(f"{place(row)}: unknown label {label!r} (known: {listed(labels)})")
        return indices[label]

    return find


def listed(labels: Iterable[object], most: int = 10) -> str:
    names = list(map(str, labels))
    return ", ".join(names[:most]) + (", ..." if len(names) > most else "")


def fitted_labels(estimator: Any) -> Array | None:
    """The labels of a ranker, which may be inside a search or at the end of a pipeline."""
    if hasattr(estimator, "best_estimator_"):
        return fitted_labels(estimator.best_estimator_)
    if hasattr(estimator, "steps"):
        return fitted_labels(estimator[-1])
    return getattr(estimator, "labels_", None)


def join_labels(parts: list[Array]) -> Array:
    """Columns of ranks are the same in every part of a table, but its strings may lack a label."""
    if all(np.array_equal(part, parts[0]) for part in parts):
        return parts[0]
    return found_labels(np.concatenate(parts).tolist())
