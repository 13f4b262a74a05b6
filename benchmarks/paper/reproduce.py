"""Rebuilds the tables and curves of Cheng and Hüllermeier (2013) beside their published figures.

FOLDER holds the paper's eight public sets, as `python -m labelrank.datasets FOLDER` saves them.
Table 3 is added if it also holds sushi.csv or students.csv. See docs/paper.md.
"""

import argparse
import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path

import curves
import published
import tables
from experiment import Experiment
from published import Cell, DataSet

REQUIRED_CELLS = 37


def parse_arguments() -> argparse.Namespace:
    def names(text: str) -> list[str]:
        return list(dict.fromkeys(text.split(",")))

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("--labelrank", default="labelrank", metavar="PATH", help="the command, if not on PATH")
    add("--methods", type=names, help="such as auto (default: lwd,pl, which also draws the curves)")
    add("--sets", type=names, help="such as iris,wine (default: all)")
    add("--repeats", type=int, default=published.REPEATS, help="of 10 folds (default: %(default)s)")
    add("--seed", type=int, default=1, help="of folds and deletions (default: %(default)s)")
    add("--output", type=Path, default="target/paper", help="for the curves (default: %(default)s)")
    add("--check", action="store_true", help="run only lwd, and fail unless it matches Table 2")
    arguments = parser.parse_args()

    if arguments.check:
        if arguments.methods or arguments.sets or arguments.repeats != published.REPEATS:
            parser.error("--check follows the paper, so it takes no --methods, --sets or --repeats")
        arguments.methods = ["lwd"]
    arguments.methods = arguments.methods or list(published.METHODS)
    for name in arguments.sets or []:
        if name not in published.DATA_SETS:
            parser.error(f'unknown set "{name}" (known: {", ".join(published.DATA_SETS)})')
    command = shutil.which(arguments.labelrank)
    if command is None:
        parser.error(f'cannot find the command "{arguments.labelrank}"; name it with --labelrank')
    arguments.labelrank = command
    return arguments


def choose_sets(folder: Path, names: list[str] | None, with_table_3: bool) -> list[DataSet]:
    present = {path.stem for path in folder.glob("*.csv")}
    names = names or [
        name
        for name, data_set in published.DATA_SETS.items()
        if data_set.table == 2 or (with_table_3 and name in present)
    ]
    if absent := [f"{name}.csv" for name in names if name not in present]:
        advice = f"`python -m labelrank.datasets {folder}` downloads the sets of Table 2"
        sys.exit(f"{folder} lacks {', '.join(absent)}; {advice}")
    return [published.DATA_SETS[name] for name in names]


def summarize(experiment: Experiment, method: str, cells: list[Cell]) -> str:
    # The paper gives three decimals.
    gaps = [round(experiment.tau(method, c), 3) - published.tau(method, c) for c in cells]
    close = sum(not tables.falls_short(experiment, method, cell) for cell in cells)
    rival = method if method in published.METHODS else "lwd"
    return (
        f"{method} is at or above the published {rival} in {sum(gap >= 0 for gap in gaps)} of "
        f"{len(cells)} distinct cells, and at most {tables.TOLERANCE} below it in {close}; "
        f"the mean difference is {sum(gaps) / len(gaps):+.3f}."
    )


def lwd_matches(experiment: Experiment, cells: list[Cell]) -> bool:
    """Tries the other tie rule on each cell that falls short, and prints what it gives."""
    short = [cell for cell in cells if tables.falls_short(experiment, "lwd", cell)]
    retrial = replace(experiment, tie_break="label-order")
    retrial.measure("lwd", short)
    for cell in short:
        print(
            f"{cell}: lwd has {experiment.tau('lwd', cell):.3f}, and {retrial.tau('lwd', cell):.3f}"
            f" with --tie-break label-order (published: {published.tau('lwd', cell):.3f})."
        )
    still_short = any(tables.falls_short(retrial, "lwd", cell) for cell in short)
    return len(cells) - len(short) >= REQUIRED_CELLS and not still_short


def rebuild_table(experiment: Experiment, methods: list[str], data_sets: list[DataSet]) -> bool:
    """Prints the table that the sets belong to, and tells whether lwd matches Table 2."""
    number = data_sets[0].table
    percents = published.TABLE_PERCENTS[number]
    cells = [cell for data_set in data_sets for cell in published.cells(data_set, percents)]
    summaries = []
    for method in methods:
        start = time.perf_counter()
        experiment.measure(method, cells)
        seconds = time.perf_counter() - start
        summaries += [summarize(experiment, method, cells), f"{method} took {seconds:.1f} s."]
    print(tables.table(experiment, methods, data_sets), *summaries, sep="\n")
    matches = number == 2 and "lwd" in methods and lwd_matches(experiment, cells)
    print(flush=True)
    return matches


def draw_curves(experiment: Experiment, data_sets: list[DataSet], output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for data_set in data_sets:
        for method in published.METHODS:
            experiment.measure(method, published.cells(data_set, published.PERCENTS))
    for mode in published.DROP_MODES:
        path = output / f"paper-{mode}.svg"
        path.write_text(curves.figure(experiment, data_sets, mode), encoding="utf-8")
        print(f"Drew {path}")


def main() -> None:
    arguments = parse_arguments()
    data_sets = choose_sets(arguments.folder, arguments.sets, with_table_3=not arguments.check)
    experiment = Experiment(
        arguments.labelrank, arguments.folder, arguments.repeats, arguments.seed
    )
    print(
        f"Kendall tau from {arguments.repeats} x {published.FOLDS} folds, seed {arguments.seed}."
        f" Published figures are in brackets; † is more than {tables.TOLERANCE} below them.\n"
    )
    matches = False
    for number in published.TABLE_PERCENTS:
        if members := [data_set for data_set in data_sets if data_set.table == number]:
            matches |= rebuild_table(experiment, arguments.methods, members)
    if set(arguments.methods) >= set(published.METHODS):
        draw_curves(experiment, data_sets, arguments.output)
    if arguments.check and not matches:
        sys.exit(
            f"The check failed: lwd must be at most {tables.TOLERANCE} below the paper in "
            f"{REQUIRED_CELLS} cells, and in the rest with --tie-break label-order."
        )


if __name__ == "__main__":
    main()
