"""The paper's protocol, run through `labelrank evaluate --json`."""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import published
from published import Cell, DataSet, Taus


@dataclass
class Experiment:
    labelrank: str
    folder: Path
    repeats: int
    seed: int
    tie_break: str = "evidence"
    taus: Taus = field(default_factory=dict, init=False)

    def tau(self, method: str, cell: Cell) -> float:
        return self.taus[method, cell.distinct()]

    def measure(self, method: str, cells: list[Cell]) -> None:
        """Measures the cells that are not yet known, with one command for each set and mode."""
        unknown = [cell for cell in cells if (method, cell) not in self.taus]
        for (data_set, mode), group in groupby(unknown, lambda c: (c.data_set, c.drop_mode)):
            print(f"measuring {method} on {data_set.name}, {mode}", file=sys.stderr)
            shares = ",".join(str(cell.percent / 100) for cell in group)
            command = [*self._command(method, data_set), "--drop-mode", mode, "--drop", shares]
            run = subprocess.run(command, stdout=subprocess.PIPE, check=False)
            if run.returncode:
                sys.exit(f"this command failed: {' '.join(command)}")
            for result in json.loads(run.stdout)["results"]:
                if result["method"] == method:
                    cell = Cell(data_set, mode, round(100 * result["drop"]))
                    self.taus[method, cell] = result["metrics"]["kendall_tau"]["mean"]

    def _command(self, method: str, data_set: DataSet) -> list[str]:
        options = {
            "--ranks": "L*",
            "--method": method,
            "--folds": published.FOLDS,
            "--repeats": self.repeats,
            "--seed": self.seed,
        }
        # Any other method keeps its own defaults, and learns nothing from the paper's tuning.
        if method in published.METHODS:
            options["--neighbors"] = data_set.neighbors
            # Only the sets of Table 2 come already scaled.
            options["--scale"] = "none" if data_set.table == 2 else "minmax"
        if method == "lwd":
            options["--tie-break"] = self.tie_break
        flags = [str(word) for option in options.items() for word in option]
        path = self.folder / f"{data_set.name}.csv"
        return [self.labelrank, "evaluate", str(path), "--json", *flags]
