"""Where work can run."""

import os

from twincv import _core

os.register_at_fork(after_in_child=_core.after_fork)


def backends() -> list[str]:
    """The names of the backends that are usable here.

    If "cuda" is missing, asking an operation for it raises an error that says why.
    """
    return ["reference", "cpu", *(["cuda"] if _core.has_cuda() else [])]


def set_threads(count: int) -> None:
    """Limits the threads of each later call on the CPU. 0, the default, allows all.

    A process forked after twincv has run on several threads, such as a DataLoader's worker, always
    uses one: a pool's threads do not survive a fork.
    """
    _core.set_threads(count)
