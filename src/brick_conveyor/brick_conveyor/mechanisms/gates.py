"""Flaps or air jets along the belt."""

from collections.abc import Sequence
from dataclasses import dataclass

from brick_conveyor.item import Item, Pace
from brick_conveyor.mechanisms import Mechanism, Setting
from brick_core.line_file import Gates, Line
from brick_core.sorting import REJECT, Reason

EARLY_S = 0.15
"""A flap opens this much sooner than it must, where the belt is clear, so that a slow tick costs no part."""


@dataclass
class _Gate:
    start_m: float
    end_m: float
    move_s: float
    open_ns: int | None = None
    """When it is fully open; None while it is told to shut."""
    serving: frozenset[Item] = frozenset()
    """The items that it was fully open in time for."""


class GateRow(Mechanism):
    def __init__(self, line: Line, gates: Gates) -> None:
        self._belt_end_m = line.belt.end_m
        self._reaction_s = line.timing.reaction_s
        self._margin_m = line.timing.margin_m
        self._reach_m = gates.reach_m
        self._jets = gates.kind == "jets"
        self._gates = {
            gate.bin: _Gate(gate.x_m - gates.reach_m / 2, gate.x_m + gates.reach_m / 2, gates.delay_s(index))
            for index, gate in enumerate(gates.gates)
        }
        self._slowest_s = max(gate.move_s for gate in self._gates.values()) + self._reaction_s
        if self._jets:
            self._slowest_s *= 2  # It comes on at the middle, and only then can it go off.
        self.first_x_m = min(gate.start_m for gate in self._gates.values())

    def separates(self, ahead: Item, behind: Item, top_mps: float, late_s: float) -> bool:
        """A gate must open, or shut, between one's passing and the other's middle reaching it."""
        half_m = min(ahead.middle_m - ahead.tail_m, behind.middle_m - behind.tail_m, self._reach_m)
        gap_m = ahead.tail_m - behind.nose_m + 2 * self._margin_m
        return gap_m + half_m >= top_mps * (self._slowest_s + late_s) + self._reach_m / 2 + self._margin_m

    def deadline_m(self, bin_name: str, top_mps: float) -> float:
        gate = self._gates[bin_name]
        return gate.start_m - top_mps * (gate.move_s + self._reaction_s)

    def steer(self, riding: Sequence[Item], pace: Pace) -> Setting:
        bound: dict[str, list[Item]] = {}
        for item in riding:
            bound.setdefault(item.verdict.bin, []).append(item)
        open_gates = []
        for index, (name, gate) in enumerate(self._gates.items()):
            own = bound.get(name)
            if own and self._serve(name, own, riding, pace):
                open_gates.append(index)
                if gate.open_ns is None:
                    gate.open_ns = pace.now_ns + round(gate.move_s * 1e9)
            else:
                gate.open_ns, gate.serving = None, frozenset()
        self._see_off(riding, pace.now_ns)
        return Setting(open_gates=tuple(open_gates))

    def rest(self, riding: Sequence[Item], now_ns: int) -> None:
        for gate in self._gates.values():
            for item in gate.serving:
                if item.landed_ns is None and item.middle_m >= gate.start_m:
                    item.landed_ns = now_ns
            gate.open_ns, gate.serving = None, frozenset()
        self._see_off(riding, now_ns)

    def in_the_way(self, riding: Sequence[Item], bin_name: str) -> bool:
        gate = self._gates[bin_name]
        return any(item.nose_m >= gate.start_m and item.tail_m <= gate.end_m for item in riding)

    def test_setting(self, bin_name: str) -> Setting:
        return Setting(open_gates=tuple(index for index, name in enumerate(self._gates) if name == bin_name))

    def _serve(self, name: str, own: list[Item], riding: Sequence[Item], pace: Pace) -> bool:
        """Land what the gate has taken, and say whether it is to be open."""
        gate = self._gates[name]
        deadline_m = self.deadline_m(name, pace.top_mps)
        call_m = deadline_m - (0.0 if self._jets else pace.top_mps * EARLY_S)
        near = [item for item in own if item.nose_m >= call_m]
        if not near:
            return False
        if (
            self._jets
            and gate.open_ns is None
            and not any(self._due(gate, item, deadline_m) for item in near)
        ):
            return False
        # A gate that opens on a part too late to take it only knocks it off the belt.
        opening_m = pace.top_mps * gate.move_s if gate.open_ns is None and pace.moving else 0.0
        if opening_m and any(
            item.tail_m < gate.end_m < _furthest_tail_m(item) + opening_m - self._margin_m for item in near
        ):
            return False
        # The one rule that keeps bins pure: shut while anything else could be here before the gate has shut.
        blocked = any(
            item.nose_m + opening_m >= deadline_m and item.tail_m <= gate.end_m and item.verdict.bin != name
            for item in riding
        )
        shut = blocked or (self._jets and not pace.moving)
        if gate.open_ns is not None and gate.open_ns <= pace.now_ns:
            gate.serving = frozenset(
                item for item in near if item in gate.serving or item.tail_m < gate.end_m
            )
            enough_m = gate.start_m if shut else gate.start_m + self._reach_m / 2 - self._margin_m
            for item in gate.serving:
                # A gate that must shut early has most likely taken what it was open for.
                likely_m = (item.tail_m + item.nose_m) / 2 if blocked else item.middle_m
                if likely_m >= enough_m:
                    item.landed_ns = pace.now_ns
        return not shut and any(item.landed_ns is None and item.tail_m < gate.end_m for item in near)

    def _due(self, gate: _Gate, item: Item, deadline_m: float) -> bool:
        """Air on a part's nose only spins it, so a jet waits for the middle for as long as it dares."""
        leaving = _furthest_tail_m(item) >= deadline_m + self._reach_m
        return item.several or item.middle_m >= gate.start_m or leaving

    def _see_off(self, riding: Sequence[Item], now_ns: int) -> None:
        for item in riding:
            if item.landed_ns is not None:
                continue
            if item.verdict.bin != REJECT and item.tail_m >= self._gates[item.verdict.bin].end_m:
                item.give_up(Reason.MISSED)
            if item.tail_m > self._belt_end_m:
                item.landed_ns = now_ns


def _furthest_tail_m(item: Item) -> float:
    return item.nose_m - (item.extent_m.x_max - item.extent_m.x_min)
