"""The figures to reproduce.

published.csv holds the mean Kendall tau at each percentage of missing labels, from Tables 1 to 3
of Weiwei Cheng and Eyke Hüllermeier, "A Nearest Neighbor Approach to Label Ranking based on
Generalized Labelwise Loss Minimization" (2013).
"""

import csv
from pathlib import Path
from typing import NamedTuple

METHODS = ("lwd", "pl")
DROP_MODES = {"random": "labels missing at random", "top": "only the top labels kept"}
PERCENTS = tuple(range(0, 80, 10))
TABLE_PERCENTS = {2: (0, 30, 60), 3: PERCENTS}
FOLDS = 10
REPEATS = 5


class DataSet(NamedTuple):
    name: str
    table: int
    neighbors: int


class Cell(NamedTuple):
    """One way of making one set's training rankings incomplete."""

    data_set: DataSet
    drop_mode: str
    percent: int

    def distinct(self) -> "Cell":
        """With nothing deleted, both modes are the same experiment."""
        return self if self.percent else self._replace(drop_mode="random")

    def __str__(self) -> str:
        return f"{self.data_set.name}, {self.drop_mode}, {self.percent}%"


Taus = dict[tuple[str, Cell], float]
"""Kendall tau by method and cell."""


def _read() -> Taus:
    taus = {}
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            data_set = DataSet(row["data_set"], int(row["table"]), int(row["neighbors"]))
            for percent in TABLE_PERCENTS[data_set.table]:
                cell = Cell(data_set, row["drop_mode"], percent)
                taus[row["method"], cell] = float(row[str(percent)])
    return taus


TAUS = _read()
DATA_SETS = {cell.data_set.name: cell.data_set for _, cell in TAUS}


def tau(method: str, cell: Cell) -> float:
    """The figure that a method is held against: LWD's, if the paper lacks the method."""
    return TAUS[method if method in METHODS else "lwd", cell]


def cells(data_set: DataSet, percents: tuple[int, ...]) -> list[Cell]:
    """The distinct cells at these percentages, in both modes."""
    every = (Cell(data_set, mode, percent) for mode in DROP_MODES for percent in percents)
    return list(dict.fromkeys(cell.distinct() for cell in every))
