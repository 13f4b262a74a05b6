"""Compare `auto` with its peers on identical folds, and print the tables in Markdown."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from statistics import fmean

import auto
from joblib import Parallel, delayed
from peers import PEERS
from splits import MAX_ROWS, Split, read_set, splits

DROPS = (0.0, 0.6)

Taus = dict[str, float]


def peer_taus(split: Split, cache: Path = auto.CACHE) -> Taus:
    """Every peer's tau on the split, computed once."""
    path = cache / f"{split.digest()}.json"
    taus: Taus = json.loads(path.read_text()) if path.exists() else {}
    taus = {name: taus.get(name) or split.tau(peer(split)) for name, peer in PEERS.items()}
    cache.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(taus))
    return taus


def figures(split: Split) -> Taus:
    return peer_taus(split) | auto.measure(split)


def cell(folds: list[Split]) -> Taus:
    """Each figure's mean over the folds."""
    results = Parallel(n_jobs=-1)(map(delayed(figures), folds))
    return {name: fmean(fold[name] for fold in results) for name in results[0]}


def print_tables(results: dict[str, list[Taus]]) -> None:
    """Print the means over sets, then each set against its best peer."""
    header = " | ".join(f"{drop:.0%} missing" for drop in DROPS) + " |\n"
    header += "| --- " * (len(DROPS) + 1) + "|"
    levels = list(zip(*results.values(), strict=True))
    print(f"| mean tau | {header}")
    for name in ["auto", *PEERS, "seconds"]:
        print(f"| {name} |", *(f"{fmean(c[name] for c in cells):.4f} |" for cells in levels))
    hindsight = (fmean(max(c[name] for name in PEERS) for c in cells) for cells in levels)
    print("| best peer for each set, in hindsight |", *(f"{tau:.4f} |" for tau in hindsight))
    print(f"\n| auto (lead over the best peer) | {header}")
    for name, cells in results.items():
        leads = (c["auto"] - max(c[peer] for peer in PEERS) for c in cells)
        texts = (f"{c['auto']:.3f} ({lead:+.3f}) |" for c, lead in zip(cells, leads, strict=True))
        print(f"| {name} |", *texts)


def main() -> None:
    """Run the comparison on every CSV file in a folder."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="benchmark sets, with columns A* and L*")
    parser.add_argument("--seeds", type=int, nargs="+", default=[2, 3, 4])
    parser.add_argument("--large", action="store_true", help="two folds of the large sets, whole")
    args = parser.parse_args()
    if not (paths := sorted(args.folder.glob("*.csv"))):
        parser.error(f"{args.folder} holds no CSV file")
    results = {}
    for path in paths:
        print(path.stem, file=sys.stderr)
        x, y = read_set(path)
        if not args.large:
            levels = [[it for seed in args.seeds for it in splits(x, y, p, seed)] for p in DROPS]
        elif len(x) > MAX_ROWS:
            levels = [list(splits(x, y, p, args.seeds[0], len(x)))[:2] for p in DROPS]
        else:
            continue
        results[path.stem] = list(map(cell, levels))
    print_tables(results)


if __name__ == "__main__":
    main()
