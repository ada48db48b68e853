"""What gates, jets and a chute physically do to parts. They know nothing of names, routes or schedules."""

from brick_core.line_file import Chute, Gates
from brick_core.sorting import REJECT, ActuatorCommand
from brick_sorter.sim.parts import SPILLED, TruePart


def approach(value: float, target: float, step: float) -> float:
    # The slack keeps rounding from adding a step to a move that takes a whole number of them.
    if abs(target - value) <= step * (1 + 1e-9):
        return target
    return value + step if target > value else value - step


class GateRow:
    """A gate or jet strikes whatever touches its stretch of belt while it is anything but shut.

    A struck part lands in the bin once the gate is fully open and the part's middle has reached the stretch.
    If the gate shuts first, or never gets fully open, the part is spilled. Without power a jet shuts, and a
    flap stays where it is.
    """

    def __init__(self, gates: Gates, end_m: float) -> None:
        self._gates, self._end_m = gates, end_m
        self._struck: dict[int, set[TruePart]] = {}
        self.opening: dict[int, float] = {}
        """From 0 to 1, for each gate that is not shut."""

    def act(self, command: ActuatorCommand, parts: list[TruePart], travel_m: float, step_s: float) -> None:
        wanted = command.open_gates if command.enabled else ()
        for index in sorted({*wanted, *self.opening}):
            delay_s = self._gates.delay_s(index)
            opening = self.opening.pop(index, 0)
            if command.enabled or self._gates.kind == "jets":
                opening = approach(opening, index in wanted, step_s / delay_s if delay_s else 1)
            if opening:
                self.opening[index] = opening
            self._strike(index, opening, parts, travel_m)
        for part in parts:
            if part.x_m + travel_m > self._end_m and not part.end:
                part.end = REJECT

    def _strike(self, index: int, opening: float, parts: list[TruePart], travel_m: float) -> None:
        gate = self._gates.gates[index]
        start_m = gate.x_m - self._gates.reach_m / 2 - travel_m
        stop_m = start_m + self._gates.reach_m
        touching = {
            part
            for part in parts
            if opening and part.x_m + part.reach_m.x_max > start_m and part.x_m + part.reach_m.x_min < stop_m
        }
        for part in self._struck.get(index, set()) - touching:
            part.end = part.end or SPILLED
        for part in touching:
            if opening == 1 and part.x_m >= start_m:
                part.end = part.end or gate.bin
        self._struck[index] = touching


class TurningChute:
    """A part falls in when its middle passes the belt's end, and is spilled if the chute moves meanwhile."""

    def __init__(self, chute: Chute, end_m: float) -> None:
        self._chute, self._end_m = chute, end_m
        self._falling_s: dict[TruePart, float] = {}
        self._target = chute.bins.index(REJECT)
        self.position = float(self._target)
        """In bins."""

    def act(self, command: ActuatorCommand, parts: list[TruePart], travel_m: float, step_s: float) -> None:
        if command.chute is not None:
            self._target = command.chute
        before = self.position
        if command.enabled:
            self.position = approach(before, self._target, step_s / self._chute.step_s)
        for part in parts:
            if part.x_m + travel_m <= self._end_m:
                continue
            fallen_s = self._falling_s.pop(part, 0) + step_s
            if self.position != before or self.position % 1:
                part.end = SPILLED
            elif fallen_s >= self._chute.fall_s:
                part.end = self._chute.bins[int(self.position)]
            else:
                self._falling_s[part] = fallen_s
