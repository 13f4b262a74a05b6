"""Measured beside published figures, as Markdown."""

from collections.abc import Sequence

import published
from experiment import Experiment
from published import Cell, DataSet

TOLERANCE = 0.02


def falls_short(experiment: Experiment, method: str, cell: Cell) -> bool:
    return experiment.tau(method, cell) < published.tau(method, cell) - TOLERANCE


def table(experiment: Experiment, methods: Sequence[str], data_sets: Sequence[DataSet]) -> str:
    """One of the paper's tables, for sets that all belong to it."""
    number = data_sets[0].table
    percents = published.TABLE_PERCENTS[number]

    def figure(method: str, cell: Cell) -> str:
        mark = " †" if falls_short(experiment, method, cell) else ""
        return f"{experiment.tau(method, cell):.3f} ({published.tau(method, cell):.3f}){mark}"

    parts = []
    for mode, meaning in published.DROP_MODES.items():
        # As in the paper, methods stand side by side in Table 2 and one above the other in Table 3.
        if number == 2:
            columns = [(method, percent) for percent in percents for method in methods]
            head = ["set", *(f"{method}, {percent}%" for method, percent in columns)]
            rows = [
                [one.name, *(figure(method, Cell(one, mode, at)) for method, at in columns)]
                for one in data_sets
            ]
        else:
            head = ["set", "method", *(f"{percent}%" for percent in percents)]
            rows = [
                [one.name, method, *(figure(method, Cell(one, mode, at)) for at in percents)]
                for one in data_sets
                for method in methods
            ]
        parts.append(f"Table {number}, {meaning}:\n\n{_markdown(head, rows)}\n")
    return "\n".join(parts)


def _markdown(head: list[str], rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(head, *rows, strict=True)]
    lines = [head, ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
