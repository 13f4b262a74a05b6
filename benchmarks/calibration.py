"""Cross-validated coverage and size of shortlists and rank intervals, as a Markdown table."""

from __future__ import annotations

import argparse
import json
import subprocess
from pathlib import Path

METRICS = ("shortlist_coverage", "shortlist_size", "interval_coverage", "interval_width")
PROTOCOL = ["--ranks", "L*", "--confidence", "0.9", "--drop", "0,0.3", "--seed", "1", "--json"]


def row(path: Path, folds: int) -> str:
    """The default method's figures on one set, complete and with 30% of labels missing."""
    command = ["labelrank", "evaluate", str(path), "--folds", str(folds), *PROTOCOL]
    report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    results = [result for result in report["results"] if not result["is_baseline"]]
    means = (f"{result['metrics'][name]['mean']:.3f}" for result in results for name in METRICS)
    return f"| {path.stem} | {len(report['data']['labels'])} | {' | '.join(means)} |"


def main() -> None:
    """Print a row for every CSV file in a folder."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="benchmark sets, with rank columns L*")
    parser.add_argument("--folds", type=int, default=5)
    args = parser.parse_args()
    titles = [name.replace("_", " ") for name in METRICS]
    print("| set | labels |", *(f"{title}{at} |" for at in ("", ", 30%") for title in titles))
    print("| --- " * 10 + "|")
    for path in sorted(args.folder.glob("*.csv")):
        print(row(path, args.folds), flush=True)


if __name__ == "__main__":
    main()
