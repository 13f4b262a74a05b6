"""Measure decisions beside scikit-learn's regressors, and print the tables in Markdown."""

from __future__ import annotations

import argparse
from importlib import import_module
from pathlib import Path

PARTS = (
    "logit_speed",
    "mixed_speed",
    "solvers",
    "reactions",
    "routing",
    "logs",
    "serving",
    "text",
    "intervals",
    "choices",
    "descriptions",
    "panels",
    "screens",
    "analysts",
    "campaigns",
    "molecules",
    "plan_speed",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/accuracy.md lays out")
    parser.add_argument("--only", choices=PARTS, action="append")
    args = parser.parse_args()
    for part in args.only or PARTS:
        module = import_module(part)
        print(f"## {module.__doc__}\n")
        module.run(args.data)


if __name__ == "__main__":
    main()
