"""Runs the suite in turns with other libraries, on the same inputs, and reports the times."""

import argparse
import importlib
import json
import platform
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
from report import PeerTime, Row, chart, publish, workload_table

# A peer may round or place its samples differently, but not make another picture.
LARGEST_MEAN_DIFFERENCE = 12
# Of a larger output, about this many values are compared, evenly spread.
COMPARED_VALUES = 1 << 23
CHARTED = (
    "letterbox_(bgr|nv12)|classify|crops|resize_[a-z]+|warp_(affine|perspective)"
    "|remap_(dense|linear|grid)|nv12_to_rgb|to_tensor"
)
CHARTS = {"cuda": "twincv on a GPU", "cpu1": "twincv on one CPU core"}
PEERS = {"cuda": "peers_gpu", "cpu1": "peers_cpu", "cpu": "peers_cpu"}


def run_suite(suite: str, *arguments: str) -> str:
    return subprocess.run([suite, *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout


def time_twincv(suite: str, name: str, place: str, *arguments: str) -> dict[str, Any]:
    only = f"--benchmark_filter=^{name}/{place}/"
    report = json.loads(run_suite(suite, only, "--benchmark_format=json", *arguments))
    return {**report["benchmarks"][0], "backend": report["context"][place]}


def processor() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return found[1] if found else platform.machine()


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
    step = theirs.size // COMPARED_VALUES // 6 * 6 + 1  # It meets every channel.
    theirs, ours = theirs[::step], expected.view(theirs.dtype)[::step]
    unit = 255 / (float(ours.max()) - float(ours.min()))  # Steps of an 8-bit pixel.
    mean = float(np.abs(theirs.astype(np.float32) - ours).mean()) * unit
    if not mean <= LARGEST_MEAN_DIFFERENCE:
        raise RuntimeError(f"{entry.peer} ({entry.method}) is off by {mean:.1f} on average")
    return float((theirs != ours).mean())


def contest(suite: str, name: str, place: str, peers: ModuleType | None, rounds: int) -> Row:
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
            times.append(peers.microseconds(entry.run, entry.waits))
    time, floor = (statistics.median(run[key] for run in ours) for key in ("median_us", "floor_us"))
    best: dict[str, PeerTime] = {}
    for entry, different, times in entries:
        theirs = PeerTime(statistics.median(times), entry.method, different)
        best[entry.peer] = min(theirs, best.get(entry.peer, theirs), key=lambda t: t.microseconds)
    methods = (f"{peer} {t.microseconds:.1f} ({t.method})" for peer, t in best.items())
    own = f"{name}/{place}: {time:.1f} ({ours[0]['label']}), floor {floor:.1f}"
    print(own, *methods, sep=", ", file=sys.stderr)
    return Row(name, time, floor, best)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", required=True, help="the benchmark program")
    parser.add_argument("--filter", default="", help="a regular expression for WORKLOAD/PLACE")
    parser.add_argument("--rounds", type=int, default=3, help="turns that each contestant takes")
    parser.add_argument("--docs", type=Path, help="the folder of performance.md, to update it")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")

    places: dict[str, list[str]] = {}
    partial = set()
    for line in run_suite(options.suite, "--benchmark_list_tests").split():
        name, place = line.split("/")[:2]
        if name == "copy":
            continue
        if re.search(options.filter, f"{name}/{place}"):
            places.setdefault(place, []).append(name)
        else:
            partial.add(place)
    if not places:
        parser.error("--filter matches no WORKLOAD/PLACE, such as resize_linear/cpu1")

    for place, names in places.items():
        peers = load(PEERS[place], place) if place in PEERS else None
        copy = time_twincv(options.suite, "copy", place)
        rows = [contest(options.suite, name, place, peers, options.rounds) for name in names]
        rows = [row for row in rows if row.workload != "call_overhead"]  # It has no floor.
        machine = copy["backend"] if place == "cuda" else f"{processor()}, {copy['backend']}"
        text = f"{machine}. A copy moves {copy['bytes_per_second'] / 1e9:.0f} GB/s."
        text += f"\nPeers: {peers.versions()}." if peers else ""
        docs = None if place in partial or (place in PEERS and not peers) else options.docs
        publish(docs, place, f"{text}\n\n{workload_table(rows)}")
        if docs and place in CHARTS:
            shown = [row for row in rows if row.peers and re.fullmatch(CHARTED, row.workload)]
            (docs / f"speed-{place}.svg").write_text(chart(CHARTS[place], shown))


if __name__ == "__main__":
    main()
