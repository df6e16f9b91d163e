"""The peers on a GPU, and their clock."""

import statistics
from collections.abc import Callable, Iterator

import torch

import peer_cvcuda
import peer_npp
from contest import Entry, Job
from gpu_chain import Chain, stream

# As in suite.cc: small jobs rotate over copies, so that they do not run from the L2 cache.
WORKING_SET = 200e6


def versions() -> str:
    return f"{peer_cvcuda.version()}, {peer_npp.version()}"


def microseconds(entry: Entry) -> float:
    """The GPU is held while the calls are queued, so Python's pace does not count."""
    calls = 8
    samples = []
    for _ in range(5):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda._sleep(0 if entry.waits else 60_000_000)
        start.record()
        for _ in range(calls):
            entry.run()
        stop.record()
        stop.synchronize()
        samples.append(float(start.elapsed_time(stop)) * 1e3 / calls)
    return statistics.median(samples)


def _entry(job: Job, peer: str, method: str, build: Callable[[Job, Chain], object]) -> Entry:
    chains: list[Chain] = []

    def run() -> None:
        if not chains:
            frames = [torch.from_numpy(frame) for frame in job.frames]
            for _ in range(int(WORKING_SET // (sum(each.nbytes for each in frames) + 4e6)) + 1):
                on_gpu = [frame.cuda() for frame in frames]
                chains.append(Chain(on_gpu if "mixed" in job.name else torch.stack(on_gpu)))
                build(job, chains[-1])
        chains.insert(0, chains.pop())
        for step in chains[0].steps:
            step()

    return Entry(peer, method, run, lambda: chains[0].output().cpu().numpy())


def entries(job: Job, place: str) -> Iterator[Entry]:
    del place
    stream()
    # Neither letterboxes a batch of different sizes, and these chains are arranged for batches.
    if job.kind == "letterbox" and ("mixed" in job.name or "single" in job.name):
        return
    for peer, methods in (("CV-CUDA", peer_cvcuda.METHODS), ("NPP", peer_npp.METHODS)):
        # NPP has no stretched maps, and of its float calls only remap is set up here.
        if peer == "NPP" and (
            job.name == "remap_grid" or (job.name.endswith("_float") and job.kind != "remap")
        ):
            continue
        for method, build in methods.get(job.kind, {}).items():
            yield _entry(job, peer, method, build)
