"""Hold the default method to planted truth: python -m benchmarks.truth.run"""

import argparse
import sys
import traceback
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor

from .kinds import KINDS, draw
from .verdict import Verdict, judge


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("draws", type=int, nargs="?", default=300, help="how many (300)")
    parser.add_argument("--first", type=int, default=0, help="the first seed (0)")
    parser.add_argument("--seeds", type=int, nargs="+", help="just these seeds")
    parser.add_argument("--kind", choices=KINDS, action="append", help="just these, in turn")
    parser.add_argument("--jobs", type=int, default=1, help="processes (1)")
    parser.add_argument("--worst", type=int, default=3, help="draws shown beside failures (3)")
    args = parser.parse_args()
    seeds = args.seeds or range(args.first, args.first + args.draws)
    kinds = [args.kind[seed % len(args.kind)] if args.kind else None for seed in seeds]
    with ProcessPoolExecutor(args.jobs) as pool:
        results = list(_with_progress(pool.map(_judge, seeds, kinds), len(seeds)))
    verdicts = [result for result in results if isinstance(result, Verdict)]
    errors = [result for result in results if isinstance(result, str)]
    _print_kinds(verdicts)
    _print_checks(verdicts, args.worst)
    for error in errors:
        print(f"\n{error}")
    n_failed = sum(bool(verdict.failures) for verdict in verdicts)
    print(f"\nOf {len(results)} draws, {n_failed} failed and {len(errors)} raised an error.")
    sys.exit(1 if n_failed or errors else 0)


def _judge(seed: int, kind: str | None) -> Verdict | str:
    """An error comes back as text, so that one draw cannot lose the results of the others."""
    drawn = draw(seed, kind)
    try:
        return judge(drawn)
    except Exception:
        name = f"--kind {drawn.kind} --seeds {seed}: {drawn.truth.description}"
        return f"ERROR {name}\n{traceback.format_exc()}"


def _with_progress(results: Iterable[Verdict | str], total: int) -> Iterable[Verdict | str]:
    for done, result in enumerate(results, 1):
        if sys.stderr.isatty():
            print(f"{done} of {total}", end="\r", file=sys.stderr)
        yield result


def _print_kinds(verdicts: list[Verdict]) -> None:
    print("| kind | draws | tripped | failed | CPU seconds a draw | failed checks |")
    print("| --- | --- | --- | --- | --- | --- |")
    for kind in [*KINDS, "all"]:
        if not (own := [verdict for verdict in verdicts if kind in (verdict.kind, "all")]):
            continue
        tripped = sum(any(it.has_tripped for it in verdict.findings) for verdict in own)
        failed = sum(bool(verdict.failures) for verdict in own)
        seconds = sum(verdict.seconds for verdict in own) / len(own)
        checks = ", ".join(sorted({it.claim.check for verdict in own for it in verdict.failures}))
        print(f"| {kind} | {len(own)} | {tripped} | {failed} | {seconds:.1f} | {checks} |")


def _print_checks(verdicts: list[Verdict], n_shown: int) -> None:
    for check in dict.fromkeys(it.claim.check for verdict in verdicts for it in verdict.findings):
        worst, tripped = [], 0
        for verdict in verdicts:
            if own := [it for it in verdict.findings if it.claim.check == check]:
                worst.append((max(own, key=lambda it: it.severity), verdict))
                tripped += any(it.has_tripped for it in own)
        worst.sort(key=lambda pair: pair[0].severity, reverse=True)
        failed = sum(finding.has_failed for finding, _ in worst)
        print(f"\n## {check}: {len(worst)} draws, {tripped} tripped at first, {failed} failed\n")
        for finding, verdict in worst[: max(n_shown, failed)]:
            print(f"- {finding}\n  {verdict}")


if __name__ == "__main__":
    main()
