"""Write music.csv and listeners.csv: invented people and their order of four genres."""

import csv
import random
from pathlib import Path

COLUMNS = ["person", "age", "hours_per_week", "home", "plays_instrument"]


def person(name: str, rng: random.Random) -> list[str]:
    """Draw one person's features, then rank the genres by a noisy taste for each."""
    age = rng.randint(15, 80)
    hours = round(rng.gammavariate(3, 3), 1)
    home = rng.choice(["city", "town", "village"])
    plays = rng.random() < 0.35
    taste = {
        "Rock": 1.6 - ((age - 42) / 16) ** 2 + 0.8 * (home == "town"),
        "Pop": (48 - age) / 13 - 0.7 * plays,
        "Classic": (age - 52) / 13 + 0.9 * plays + 0.5 * (home == "village"),
        "Jazz": (hours - 11) / 5 + 1.0 * (home == "city") + 0.7 * plays - 0.4,
    }
    noisy = {genre: value + rng.gauss(0, 0.45) for genre, value in taste.items()}
    order = sorted(noisy, key=noisy.__getitem__, reverse=True)
    reported_hours = "" if rng.random() < 0.03 else str(hours)
    return [name, str(age), reported_hours, home, "yes" if plays else "no", ">".join(order)]


def write(name: str, rows: list[list[str]]) -> None:
    """Save rows beside this script."""
    with (Path(__file__).parent / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def main() -> None:
    """Write both files."""
    rng = random.Random(1)
    people = [person(f"p{number:03}", rng) for number in range(1, 301)]
    write("music.csv", [[*COLUMNS, "ranking"], *people])
    listeners = [person(f"n{number}", rng)[:-1] for number in range(1, 7)]
    write("listeners.csv", [COLUMNS, *listeners])


if __name__ == "__main__":
    main()
