"""Each thread's contexts."""

import os
import threading

from twincv import _arguments, _core

NAMES = ("reference", "cpu", "cuda")


class _Contexts(threading.local):
    def __init__(self) -> None:
        self.by_key: dict[tuple[str, int], tuple[int, _core.Context]] = {}


class _Threads:
    limit = 0
    started = False  # Whether a pool may have threads.
    lost = False  # Whether this process is a fork of one where it had.


_contexts = _Contexts()


def _after_fork() -> None:
    _Threads.lost = _Threads.started


os.register_at_fork(after_in_child=_after_fork)


def context(backend: str, device: int) -> _core.Context:
    threads = 1 if _Threads.lost or backend != "cpu" else _Threads.limit
    made_for, found = _contexts.by_key.get((backend, device), (None, None))
    if found is None or made_for != threads:
        _Threads.started |= threads != 1
        found = _core.Context(backend, device, threads)
        _contexts.by_key[backend, device] = threads, found
    return found


def backends() -> list[str]:
    """The names of the backends that are usable here.

    If "cuda" is missing, asking an operation for it raises an error that says why.
    """
    try:
        context("cuda", -1)
    except ValueError:
        return list(NAMES[:2])
    return list(NAMES)


def set_threads(count: int) -> None:
    """Limits the threads of each later call on the CPU. 0, the default, allows all.

    A process forked after twincv has run on several threads, such as a DataLoader's worker, always
    uses one: a pool's threads do not survive a fork.
    """
    if _arguments.integer("count", count) < 0:
        raise ValueError(f"count is {count}; expected 0 (all threads) or more")
    _Threads.limit = int(count)
