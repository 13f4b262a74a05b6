"""Compare `auto` with its peers on identical folds, and print the tables in Markdown."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from statistics import fmean

from peers import PEERS
from splits import Split, read_set, splits

DROPS = (0.0, 0.3, 0.6)

Taus = dict[str, float]


def peer_taus(split: Split, cache: Path) -> Taus:
    """Every peer's tau on the split, computed once."""
    path = cache / f"{split.digest()}.json"
    taus: Taus = json.loads(path.read_text()) if path.exists() else {}
    taus = {name: taus.get(name) or split.tau(peer(split)) for name, peer in PEERS.items()}
    cache.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(taus))
    return taus


def cell(folds: list[Split], cache: Path) -> Taus:
    """Mean tau over the folds, for `auto` and for each peer."""
    from labelrank import AutoRanker

    taus = [
        peer_taus(split, cache)
        | {"auto": split.tau(AutoRanker().fit(split.x_train, split.y_train).predict(split.x_test))}
        for split in folds
    ]
    return {name: fmean(fold[name] for fold in taus) for name in taus[0]}


def print_tables(results: dict[str, list[Taus]]) -> None:
    """Print the means over sets, then each set against its best peer."""
    header = " | ".join(f"{drop:.0%} missing" for drop in DROPS) + " |\n" + "| --- " * 4 + "|"
    levels = list(zip(*results.values(), strict=True))
    print(f"| mean tau | {header}")
    for name in ["auto", *PEERS]:
        print(f"| {name} |", *(f"{fmean(c[name] for c in cells):.3f} |" for cells in levels))
    hindsight = (fmean(max(c[name] for name in PEERS) for c in cells) for cells in levels)
    print("| best peer for each set, in hindsight |", *(f"{tau:.3f} |" for tau in hindsight))
    print(f"\n| auto (lead over the best peer) | {header}")
    for name, cells in results.items():
        leads = (c["auto"] - max(c[peer] for peer in PEERS) for c in cells)
        texts = (f"{c['auto']:.3f} ({lead:+.3f}) |" for c, lead in zip(cells, leads, strict=True))
        print(f"| {name} |", *texts)


def main() -> None:
    """Run the comparison on every CSV file in a folder."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="benchmark sets, with columns A* and L*")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cache", type=Path, default=Path(__file__).parents[1] / "cache")
    args = parser.parse_args()
    results = {}
    for path in sorted(args.folder.glob("*.csv")):
        print(path.stem, file=sys.stderr)
        x, y = read_set(path)
        results[path.stem] = [cell(list(splits(x, y, p, args.seed)), args.cache) for p in DROPS]
    if not results:
        parser.error(f"{args.folder} holds no CSV file")
    print_tables(results)


if __name__ == "__main__":
    main()
