"""Slows the feeder while parts crowd or their names come late, and speeds it up again."""

import math
from collections.abc import Sequence

from brick_conveyor.item import Item
from brick_core.line_file import Line

CROWDED_FACTOR = 0.85
"""Applied for each part that follows another too closely."""
LATE_FACTOR = 0.9
"""Applied for each part that is still unnamed halfway from the decision line to the first bin."""
RECOVERY_PER_M = 0.3


class FeederControl:
    def __init__(self, line: Line, first_x_m: float) -> None:
        self._limits = line.feeder
        self._decision_m = line.decision_line_m
        self._overdue_m = (line.decision_line_m + first_x_m) / 2
        self._level = line.feeder.rate
        self._travel_m = 0.0
        self._crowded: set[Item] = set()
        self._overdue: set[Item] = set()
        self.rate = line.feeder.rate
        self.backlog = 0

    def update(self, bunched: Sequence[list[Item]], travel_m: float) -> None:
        crowded, overdue, self.backlog = set(), set(), 0
        for bunch in bunched:
            for item in bunch:
                if item.confirmed and item is not bunch[0]:
                    crowded.add(item)
                if item.confirmed and not item.answered and item.middle_m > self._decision_m:
                    self.backlog += 1
                    if item.middle_m > self._overdue_m:
                        overdue.add(item)
        calm_m = 0.0 if overdue else min(1.0, max(0.0, travel_m - self._travel_m))
        level = self._level * math.exp(RECOVERY_PER_M * calm_m)
        level *= CROWDED_FACTOR ** len(crowded - self._crowded) * LATE_FACTOR ** len(overdue - self._overdue)
        self._level = min(self._limits.rate, max(self._limits.min_rate, level))
        self._crowded, self._overdue, self._travel_m = crowded, overdue, travel_m
        # The division lets the detector's queue drain, and lifts as soon as it has.
        self.rate = max(self._limits.min_rate, self._level / (1 + len(overdue)))
