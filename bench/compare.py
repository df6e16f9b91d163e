"""Runs the suite in turns with other libraries, on the same inputs, and prints Markdown tables."""

import argparse
import importlib
import json
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contest import Entry, load_job

# A peer may round or place its samples differently, but not make another picture.
LARGEST_MEAN_DIFFERENCE = 12


def run_suite(suite: str, *arguments: str) -> str:
    return subprocess.run([suite, *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout


def time_twincv(suite: str, name: str, place: str, *arguments: str) -> dict[str, Any]:
    only = f"--benchmark_filter=^{name}/{place}/"
    report = json.loads(run_suite(suite, only, "--benchmark_format=json", *arguments))
    return {**report["benchmarks"][0], "backend": report["context"][place]}


def load(module: str, place: str) -> ModuleType | None:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        print(f"No peers on {place}: {error}", file=sys.stderr)
        return None


def share_different(entry: Entry, expected: NDArray[np.uint8]) -> float:
    """Checks a peer's output, and returns the share of its values that differ from twincv's."""
    entry.run()
    theirs = entry.output().ravel()
    ours = expected.view(theirs.dtype)
    unit = 255 / (float(ours.max()) - float(ours.min()))  # Steps of an 8-bit pixel.
    mean = float(np.abs(theirs.astype(np.float32) - ours).mean()) * unit
    if not mean <= LARGEST_MEAN_DIFFERENCE:
        raise RuntimeError(f"{entry.peer} ({entry.method}) is off by {mean:.1f} on average")
    return float((theirs != ours).mean())


def contest(suite: str, name: str, place: str, peers: ModuleType | None, rounds: int) -> str:
    """One row of a table."""
    entries: list[tuple[Entry, float, list[float]]] = []
    with tempfile.TemporaryDirectory() as folder:
        ours = [time_twincv(suite, name, place, f"--export={folder}")]
        if peers and name != "call_overhead":
            data, extra, expected = (
                np.fromfile(Path(folder, f"{name}.{place}.{end}"), np.uint8)
                for end in ("in", "extra", "out")
            )
            makers = load("peer_ultralytics", place) if name.startswith("detect") else peers
            for entry in makers.entries(load_job(name, data, extra), place) if makers else []:
                try:
                    entries.append((entry, share_different(entry, expected), []))
                except RuntimeError as error:
                    print(f"{name}: not timed: {error}", file=sys.stderr)

    for turn in range(rounds):
        if turn > 0:
            ours.append(time_twincv(suite, name, place))
        for entry, _, times in entries:
            assert peers
            times.append(peers.microseconds(entry))
    time, floor, bandwidth = (
        statistics.median(run[key] for run in ours)
        for key in ("median_us", "floor_us", "floor_GBps")
    )

    best: dict[str, str] = {}
    for entry, different, times in sorted(entries, key=lambda e: statistics.median(e[2])):
        theirs = statistics.median(times)
        cell = f"{theirs:.1f} ({theirs / time:.2f}x; {entry.method}; {different:.1%} differ)"
        best.setdefault(entry.peer, f"{entry.peer} {cell}")
    cells = f"`{name}`", f"{time:.1f}", f"{floor:.1f} ({bandwidth:.0f} GB/s)", f"{time / floor:.2f}"
    return "| " + " | ".join([*cells, ", ".join(best[peer] for peer in sorted(best))]) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", required=True, help="the benchmark program")
    parser.add_argument("--filter", default="", help="a regular expression for WORKLOAD/PLACE")
    parser.add_argument("--rounds", type=int, default=3, help="turns that each contestant takes")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")

    places: dict[str, list[str]] = {}
    for line in run_suite(options.suite, "--benchmark_list_tests").split():
        name, place = line.split("/")[:2]
        if name != "copy" and re.search(options.filter, f"{name}/{place}"):
            places.setdefault(place, []).append(name)
    if not places:
        parser.error("--filter matches no WORKLOAD/PLACE, such as resize_linear/cpu1")

    for place, names in places.items():
        peers = load("peers_gpu" if place == "cuda" else "peers_cpu", place)
        copy = time_twincv(options.suite, "copy", place)
        print(f"\n## {place}: {copy['backend']}\n")
        print(f"Microseconds. A copy moves {copy['bytes_per_second'] / 1e9:.0f} GB/s.", end=" ")
        print(f"Peers: {peers.versions() if peers else 'none'}.\n")
        print("| Workload | twincv | Floor | x floor | Each peer's fastest method |")
        print("| --- | ---: | ---: | ---: | --- |")
        for name in names:
            print(contest(options.suite, name, place, peers, options.rounds), flush=True)


if __name__ == "__main__":
    main()
