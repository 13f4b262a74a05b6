"""What single cases ask for, in keys or columns of their own."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._cells import Column
from ._frames import column_at, column_names, is_frame, place, to_array
from ._label_tables import find_labels
from ._typing import Array, TableLike

KEYS = ("cost_weight", "budget", "only", "elapsed")
NOTHING: dict[str, Any] = dict.fromkeys([*KEYS, "feature_seconds"])


class Requests:
    """Reads them for one model. A name that its training table had is no request."""

    def __init__(self, columns: list[Column], labels: Array, layout: dict[str, Any]) -> None:
        scores = layout.get("scores", {})
        taken = {*(it.name for it in columns), *map(str, labels), layout.get("id")}
        taken.update(scores.get("ignore", []), scores.get("names", []))
        self._keys = {key: key for key in KEYS if key not in taken}
        if "feature_seconds" in layout:
            self._keys[layout["feature_seconds"]] = "feature_seconds"
        self._labels = labels

    def of(self, X: TableLike, n_cases: int) -> list[dict[str, Any]]:
        """One for each case, or none at all."""
        records = [X] if isinstance(X, Mapping) else X
        if is_frame(X):
            found = [(at, name) for at, name in enumerate(column_names(X)) if name in self._keys]
            cells = (to_array("X", column_at(X, at)) for at, _ in found)
            names = [name for _, name in found]
            records = [dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True)]
        if not (isinstance(records, list) and records and isinstance(records[0], Mapping)):
            return []
        own = list(map(self._of_record, range(len(records)), records))
        if not any(own):
            return []
        if len(own) != n_cases:
            key = next(iter(next(filter(None, own))))
            raise ValueError(f'"{key}" in X needs a row for each case; give it as an argument')
        return own

    def places(self, only: Any) -> list[int]:
        """Of a list of labels, or of their names with commas."""
        if isinstance(only, str):
            is_one = only in map(str, self._labels)
            only = [only] if is_one else map(str.strip, only.split(","))
        return find_labels("only", only, self._labels)

    def _of_record(self, row: int, record: Mapping[str, Any]) -> dict[str, Any]:
        own = {}
        for name, key in self._keys.items():
            cell = record.get(name)
            if cell is None or (np.ndim(cell) == 0 and pd.isna(cell)):
                continue
            try:
                own[key] = self.places(cell) if key == "only" else float(cell)
            except (TypeError, ValueError) as error:
                raise ValueError(f"{place(row, name)}: {error}") from None
        return own
