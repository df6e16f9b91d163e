"""Where work can run."""

import atexit
import os

from twincv import _core

os.register_at_fork(before=_core.before_fork, after_in_child=_core.after_fork)
atexit.register(_core.at_exit)


def backends() -> list[str]:
    """The names of the backends that are usable here.

    This does not start CUDA, so a process that is forked afterwards can still use it.
    If "cuda" is missing, asking an operation for it raises an error that says why.
    """
    return ["reference", "cpu", *(["cuda"] if _core.has_cuda() else [])]


def last_kernels() -> list[str]:
    """The kernels that this thread's last operation ran or queued, in the order of their first use.

    Each name, such as "cpu/resize/linear_u8", is a source file of twincv's. Names may change with a
    release, and a result never depends on them.
    """
    return _core.last_kernels()


def set_threads(count: int) -> None:
    """Limits the threads of each later call on the CPU.

    0, the default, allows as many as the process has processors and a CPU quota for.

    A process forked after twincv has run on several threads, such as a DataLoader's worker, always
    uses one: a pool's threads do not survive a fork.
    """
    _core.set_threads(count)
