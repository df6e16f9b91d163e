"""Times a call on the CPU."""

import statistics
import time
from collections.abc import Callable


def microseconds(call: Callable[[], object], _waits: bool = False) -> float:
    samples: list[float] = []
    while len(samples) < 3 or (len(samples) < 15 and sum(samples) < 0.1):
        start = time.perf_counter()
        call()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples) * 1e6
