"""Makes sushi.csv from Toshihiro Kamishima's SUSHI preference data.

The data are free for research but may not be redistributed: get them from their author.
"""

import argparse
import csv
import sys
from pathlib import Path

N_ITEMS = 10
N_FEATURES = 10


def read_numbers(path: Path, width: int, header_lines: int = 0) -> dict[int, list[int]]:
    """The whole numbers on each line that is not blank, by line number."""
    rows = {}
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        words = line.split()
        if number > header_lines and words:
            if len(words) != width or not all(word.removeprefix(b"-").isdigit() for word in words):
                sys.exit(f"{path}, line {number}: expected {width} whole numbers")
            rows[number] = [int(word) for word in words]
    return rows


def convert(folder: Path) -> list[list[int]]:
    """For each person, the features and then each item's rank."""
    people_path, orders_path = folder / "sushi3.udata", folder / "sushi3a.5000.10.order"
    people = read_numbers(people_path, 1 + N_FEATURES)
    orders = read_numbers(orders_path, 2 + N_ITEMS, header_lines=1)
    if len(people) != len(orders):
        sys.exit(f"{people_path} has {len(people)} people, but {orders_path} {len(orders)} orders")
    rows = []
    # A person's line opens with an id, and an order with "0 10".
    for (_, *features), (number, (_, _, *order)) in zip(
        people.values(), orders.items(), strict=True
    ):
        if sorted(order) != list(range(N_ITEMS)):
            sys.exit(f"{orders_path}, line {number}: expected each item from 0 to 9 once")
        rows.append(features + [order.index(item) + 1 for item in range(N_ITEMS)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="holds sushi3.udata and sushi3a.5000.10.order")
    parser.add_argument("folder", type=Path, help="gets sushi.csv")
    arguments = parser.parse_args()
    header = [f"A{n + 1}" for n in range(N_FEATURES)] + [f"L{n + 1}" for n in range(N_ITEMS)]
    try:
        rows = convert(arguments.source)
        arguments.folder.mkdir(parents=True, exist_ok=True)
        with (arguments.folder / "sushi.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}")


if __name__ == "__main__":
    main()
