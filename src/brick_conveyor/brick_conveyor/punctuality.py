"""How late a host's ticks have been, and what the line must allow for because of it."""

from collections import deque

from brick_core.line_file import Gates, Line
from brick_core.sorting import ActuatorCommand

MEMORY_NS = 10_000_000_000
"""A host that has stalled is expected to stall as badly again for this long."""


class Punctuality:
    """For a line in real time. In lock-step the world waits for the controller, which is never late."""

    def __init__(self, line: Line) -> None:
        self._timing = line.timing
        gates = line.mechanism
        self._settle_s = max(map(gates.delay_s, range(len(gates.gates)))) if isinstance(gates, Gates) else 0.0
        self._unguarded = line.hardware is not None and line.hardware.watchdog_pin is None
        self._stalls: deque[tuple[int, float]] = deque()
        self._powered_ns: int | None = None
        self.late_s = 0.0
        """By how much the worst recent tick overran `timing.reaction_s`, where no relay halts the belt."""
        self.settling = False
        """Power has only just returned, so a flap may still stand where it lost it."""

    def on_tick(self, last: ActuatorCommand, now_ns: int) -> float:
        """For how long since the `last` command a watchdog relay may have halted the belt, unasked."""
        gap_s = (now_ns - last.stamp_ns) / 1e9
        if self._unguarded and last.belt_speed_mps and gap_s > self._timing.reaction_s:
            self._stalls.append((now_ns, gap_s - self._timing.reaction_s))
        while self._stalls and not 0 <= now_ns - self._stalls[0][0] < MEMORY_NS:
            self._stalls.popleft()
        self.late_s = max([0.0, *(late_s for _, late_s in self._stalls)])
        lapse_s = max(gap_s - self._timing.relay_s, 0.0)
        if self._powered_ns is None or not last.enabled or lapse_s:
            self._powered_ns = now_ns
        self.settling = 0 <= now_ns - self._powered_ns < self._settle_s * 1e9
        return lapse_s if last.belt_speed_mps else 0.0
