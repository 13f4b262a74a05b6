"""One case as a dict, which is how a request arrives."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _native
from ._cells import Column
from ._columns import one_cell
from ._features import Features, Schema
from ._notices import warn_of
from ._vectors import to_rows, vectors_among


def with_chat(record: Mapping[str, Any], columns: list[Column]) -> Mapping[str, Any]:
    """Its ``messages`` stand for a model's only column of text."""
    texts = [it.name for it in columns if it.kind == "text"] if "messages" in record else []
    if len(texts) == 1 and record.get(texts[0]) is None:
        return {**record, texts[0]: record["messages"]}
    return record


def record_features(record: Mapping[str, Any], schema: Schema) -> Features:
    """It is read as a frame of one row would be."""
    columns, cells = schema.columns, dict(record)
    for name, length in vectors_among(it.name for it in columns if it.name not in record).items():
        if name in record:
            numbers = to_rows(name, [record[name]], length)[0].tolist()
            cells.update((f"{name}[{at}]", number) for at, number in enumerate(numbers))
    for column in columns:
        if column.name not in cells:
            raise ValueError(
                f'{schema.owner} needs the feature "{column.name}", which X does not have'
            )
    own = [cells[column.name] for column in columns]
    if schema.model and all(type(cell) is float for cell in own) and schema.model.takes_numbers:
        return Features([], np.array([own]))
    typed = (
        one_cell(column.name, cell, column.kind in ("category", "text", "molecule"))
        for column, cell in zip(columns, own, strict=True)
    )
    found, values, notices = _native.query_features(typed, 1, columns, schema.model)
    warn_of(notices)
    return Features(list(map(Column._make, found)), values)
