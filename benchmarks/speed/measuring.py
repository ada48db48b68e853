"""What a row of the speed table is, and the clocks that fill it."""

import resource
import statistics
import time
from typing import NamedTuple


class Row(NamedTuple):
    """Each list has one figure for each run. With a baseline, the goal is a ratio; without, a ceiling."""

    work: str
    unit: str
    ours: list[float]
    goal: float | None = None
    baseline: list[float] | None = None

    @property
    def ratios(self):
        return [theirs / ours for theirs, ours in zip(self.baseline, self.ours, strict=True)]

    @property
    def met(self):
        if self.goal is None:
            return None
        if self.baseline:
            return statistics.median(self.ratios) >= self.goal
        return statistics.median(self.ours) <= self.goal


def cpu_s(work, *arguments):
    """Of this process, and of the children that ended meanwhile."""
    before_s = _used_s()
    work(*arguments)
    return _used_s() - before_s


def cpu_so_far_s(processes):
    """Of psutil's processes."""
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def _used_s():
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
