"""Compare `auto` with its peers on identical folds, and print the tables in Markdown."""

from __future__ import annotations

import argparse
import json
import sys
from itertools import chain
from pathlib import Path
from statistics import fmean

import auto
from peers import PEERS
from splits import Split, read_set, splits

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
    own, earlier = auto.measure(split), auto.recorded(split)
    seconds = {"seconds": own["seconds"], "recorded seconds": earlier["seconds"]}
    return peer_taus(split) | {"auto": own["tau"], "recorded auto": earlier["tau"]} | seconds


def cell(folds: list[Split]) -> Taus:
    """Each figure's mean over the folds."""
    results = list(map(figures, folds))
    return {name: fmean(fold[name] for fold in results) for name in results[0]}


def print_tables(results: dict[str, list[Taus]]) -> None:
    """Print the means over sets, then each set against its best peer."""
    header = " | ".join(f"{drop:.0%} missing" for drop in DROPS) + " |\n"
    header += "| --- " * (len(DROPS) + 1) + "|"
    levels = list(zip(*results.values(), strict=True))
    print(f"| mean tau | {header}")
    for name in ["auto", "recorded auto", *PEERS, "seconds", "recorded seconds"]:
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
    parser.add_argument("--record", action="store_true", help="only keep this version's figures")
    args = parser.parse_args()
    if not (paths := sorted(args.folder.glob("*.csv"))):
        parser.error(f"{args.folder} holds no CSV file")
    results = {}
    for path in paths:
        print(path.stem, file=sys.stderr)
        x, y = read_set(path)
        levels = [[it for seed in args.seeds for it in splits(x, y, p, seed)] for p in DROPS]
        if args.record:
            for split in chain(*levels):
                auto.measure(split, record=True)
        else:
            results[path.stem] = list(map(cell, levels))
    if results:
        print_tables(results)


if __name__ == "__main__":
    main()
