"""Time that only runs forward, from stamps that may not."""

import statistics
from collections import deque
from enum import Enum, auto

MAX_LATE_NS = 250_000_000
"""A frame older than this, or the third late one in a row, means that the clock has jumped back."""


class Tick(Enum):
    FORWARD = auto()
    LATE = auto()
    JUMPED_BACK = auto()


class Clock:
    def __init__(self) -> None:
        self.now_ns = 0
        self._stamp_ns: int | None = None
        self._late = 0
        self._periods_ns = deque([33_333_333], maxlen=5)

    @property
    def period_s(self) -> float:
        return statistics.median_low(self._periods_ns) / 1e9

    def advance(self, stamp_ns: int) -> Tick:
        """A stamp that is zero or repeated counts as one frame period."""
        previous = self._stamp_ns
        if previous is None:
            self.now_ns = self._stamp_ns = stamp_ns
        elif stamp_ns in (0, previous):
            self.now_ns += round(self.period_s * 1e9)
        elif stamp_ns > previous:
            self._periods_ns.append(stamp_ns - previous)
            self._stamp_ns, self._late = stamp_ns, 0
            if stamp_ns - self.now_ns < min(self._periods_ns) / 4:
                # The periods made up for repeated stamps have overtaken the camera.
                self.now_ns = max(self.now_ns, stamp_ns)
                return Tick.LATE
            self.now_ns = stamp_ns
        else:
            self._late += 1
            if self._late < 3 and previous - stamp_ns <= max(MAX_LATE_NS, 2.5e9 * self.period_s):
                return Tick.LATE
            self.now_ns = self._stamp_ns = stamp_ns
            self._late = 0
            return Tick.JUMPED_BACK
        return Tick.FORWARD
