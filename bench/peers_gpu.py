"""The peers on a GPU."""

from collections.abc import Callable, Iterator
from typing import Any

import torch

import peer_cvcuda
import peer_npp
from contest import MEAN, STD, Entry, Job
from gpu_chain import Chain, microseconds, stream

__all__ = ["entries", "microseconds", "versions"]

# As in suite.cc: small jobs rotate over copies, so that they do not run from the L2 cache.
WORKING_SET = 200e6


def versions() -> str:
    return f"{peer_cvcuda.version()}, {peer_npp.version()}, PyTorch {torch.__version__}"


def _compiled_to_tensor(_: Job, chain: Chain) -> None:
    """PyTorch makes this one kernel. On the other workloads it is far behind CV-CUDA."""
    mean, std = (torch.tensor(each, device="cuda").reshape(3, 1, 1) for each in (MEAN, STD))

    def convert(frames: Any, out: Any) -> None:
        out.copy_((frames.permute(0, 3, 1, 2) / 255 - mean) / std)

    out = chain.empty(3, *chain.frames.shape[1:3], dtype=torch.float32)
    chain.add(torch.compile(convert, dynamic=False), chain.frames, out)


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
        chains[0].run()

    return Entry(peer, method, run, lambda: chains[0].output().cpu().numpy())


def entries(job: Job, place: str) -> Iterator[Entry]:
    del place
    stream()
    if job.kind == "letterbox" and "mixed" in job.name:  # None has a call for such a batch.
        return
    for peer, methods in (("CV-CUDA", peer_cvcuda.METHODS), ("NPP", peer_npp.METHODS)):
        # NPP has no stretched maps, and its chain to a tensor starts from bytes.
        if peer == "NPP" and job.name in ("remap_grid", "to_tensor_float"):
            continue
        for method, build in methods.get(job.kind, {}).items():
            yield _entry(job, peer, method, build)
    if job.kind == "to_tensor":
        yield _entry(job, "PyTorch", "compiled", _compiled_to_tensor)
