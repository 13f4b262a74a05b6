"""Time labelrank beside its peers on two threads, and print a Markdown table.

Each contestant lives in a process of its own, so that its memory can be told apart, and the
contestants take turns, so that a change in the machine's speed reaches them all. Linux only.
"""

from __future__ import annotations

import argparse
import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import oracle
import workloads
from contestants import CONTESTANTS, Job

NEIGHBORS = ["lwd", "mallows", "scikit-lr, Mallows", "pl", "scikit-lr, Plackett-Luce"]
# A tree is hopeless in 128 dimensions, and a flat index on a million rows and 100,000 queries.
RACES = {
    "pendigits": [*NEIGHBORS, "cKDTree", "FAISS flat", "forest", "extra trees"],
    "tall": [*NEIGHBORS, "cKDTree"],
    "wide": [*NEIGHBORS, "FAISS flat"],
    "many labels": [*NEIGHBORS, "FAISS flat"],
}
OURS = {
    "scikit-lr, Mallows": ["lwd", "mallows"],
    "scikit-lr, Plackett-Luce": ["pl"],
    "extra trees": ["forest"],
}

_job: Job


def resident_mb(field: str) -> float:
    """One of this process's memory counters."""
    kibibytes = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes[0]) * 1024 / 1e6


def enter(name: str, work: workloads.Workload) -> float:
    """Prepare this process's contestant, and return the memory in use before it runs."""
    global _job
    _job = CONTESTANTS[name](work)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    return resident_mb("VmRSS")


def run() -> tuple[float, float]:
    """Run the contestant once, for its time and the peak memory so far."""
    time.sleep(0.2)  # Other contestants' threads spin for a while after their work.
    start = time.perf_counter()
    _job()
    return time.perf_counter() - start, resident_mb("VmHWM")


def race(title: str, work: workloads.Workload, rounds: int) -> None:
    """Print one row for each contestant."""
    oracle.check(work, CONTESTANTS["lwd"](work)())
    with ExitStack() as stack:
        spawn = multiprocessing.get_context("spawn")
        pools = {name: stack.enter_context(ProcessPoolExecutor(1, spawn)) for name in RACES[title]}
        before = {name: pool.submit(enter, name, work).result() for name, pool in pools.items()}
        turns = [{name: pools[name].submit(run).result() for name in pools} for _ in range(rounds)]
    seconds = {name: median(turn[name][0] for turn in turns) for name in pools}
    for name in pools:
        rivals = [] if name in ("lwd", "mallows", "pl", "forest") else OURS.get(name, ["lwd"])
        ratio = ", ".join(f"{seconds[name] / seconds[ours]:.1f} x `{ours}`" for ours in rivals)
        memory = turns[0][name][1] - before[name]
        print(f"| {title} | {name} | {seconds[name]:.3g} | {ratio} | {memory:.0f} |", flush=True)


def main() -> None:
    """Run the races."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds pendigits.csv")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--workloads", nargs="+", choices=RACES, default=list(RACES))
    args = parser.parse_args()
    print("| workload | contestant | seconds | time taken | peak MB beyond the input |")
    print("| --- " * 5 + "|")
    for title in args.workloads:
        is_public = title not in workloads.SYNTHETIC
        work = workloads.pendigits(args.folder) if is_public else workloads.synthetic(title)
        race(title, work, args.rounds)


if __name__ == "__main__":
    main()
