"""Checks the promise on this machine."""

from dataclasses import dataclass, field

from twincv import _core, _plan_files
from twincv._plan_files import FileName


@dataclass(frozen=True)
class VerifyReport:
    """True if it passed. ``print`` shows its table."""

    backends: list[str]
    why_no_cuda: str
    """Empty if a GPU is among the backends."""
    hashes: dict[str, str]
    """For each operation, of the reference's results for the release's fixed cases."""
    differences: list[tuple[str, str, str]]
    """Each is an operation, a backend, and what differed first."""
    command: str
    """Repeats the last round, and so any difference."""
    _table: str = field(repr=False)

    @property
    def passed(self) -> bool:
        return not self.differences

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self._table.rstrip()


def verify(seed: int = 1, seconds: float = 0, *, plan: FileName | None = None) -> VerifyReport:
    """Runs every operation on every backend, against the reference and the release's hashes.

    After the fixed cases come rounds of seeded ones: the first from `seed`, and more until
    `seconds` have passed or something differs.

    With the path of a `plan` file, it checks instead that every backend gives that file's hash.
    """
    if plan is None:
        return VerifyReport(*_core.verify(seed, seconds, None))
    with _plan_files.naming(plan):
        return VerifyReport(*_core.verify(seed, seconds, _plan_files.read(plan)))
