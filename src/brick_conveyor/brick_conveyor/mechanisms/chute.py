"""A chute under the belt's end that turns from bin to bin."""

from collections.abc import Sequence

from brick_conveyor.item import Item, Pace
from brick_conveyor.mechanisms import Mechanism, Setting
from brick_conveyor.routing import rejected
from brick_core.line_file import Chute, Line
from brick_core.sorting import REJECT, Reason

WAIT_COST = 1e4
"""A turn that the belt would have to wait for costs more than any number of rejects."""
SPILL_COST = 1e8
"""A turn under the part that is about to fall costs more than any number of waits."""
STEADY_BONUS = 1e-4
"""Breaks ties in favour of the last tick's plan."""


class TurningChute(Mechanism):
    """A part that it cannot serve must still find it at the reject bin, so it plans the whole queue."""

    def __init__(self, line: Line, chute: Chute) -> None:
        self._chute = chute
        self._places = {name: index for index, name in enumerate(chute.bins)}
        self._reject = self._places[REJECT]
        self._reaction_s = line.timing.reaction_s
        self._unseen_m = min(0.0, line.decision_line_m)
        self._target: int | None = None
        self._arrival_ns = 0
        self._clear_ns = 0
        self._plan: dict[Item, int] = {}
        self.first_x_m = line.belt.end_m

    def separates(self, ahead: Item, behind: Item, top_mps: float, late_s: float) -> bool:
        return ahead.tail_m - behind.nose_m >= top_mps * (self._turn_s(0, 1) + late_s)

    def deadline_m(self, bin_name: str, top_mps: float) -> float:
        return self.first_x_m - top_mps * self._turn_s(self._reject, self._places[bin_name])

    def steer(self, riding: Sequence[Item], pace: Pace) -> Setting:
        now_ns = pace.now_ns
        queue = self._see_off(riding, now_ns)
        if self._target is None:
            # Without power it may have been turned anywhere.
            self._target = self._reject
            sweep = max(self._reject, len(self._places) - 1 - self._reject)
            self._arrival_ns = now_ns + round(sweep * self._chute.step_s * 1e9)
        self._plan = dict(zip(queue, self._choose(queue, self._target, pace), strict=True))
        wanted = self._plan[queue[0]] if queue else self._reject
        if wanted != self._target and now_ns >= self._clear_ns:
            turn_ns = round(abs(wanted - self._target) * self._chute.step_s * 1e9)
            self._target, self._arrival_ns = wanted, max(self._arrival_ns, now_ns) + turn_ns
        wait_s = self._wait_s(self._target, wanted, now_ns)
        too_soon = (
            bool(queue) and queue[0].nose_m + pace.top_mps * min(wait_s, self._reaction_s) > self.first_x_m
        )
        return Setting(chute=self._target, hold_belt=wait_s > 0 and too_soon)

    def rest(self, riding: Sequence[Item], now_ns: int) -> None:
        for item in self._see_off(riding, now_ns):
            # Past its middle it has fallen, and by the time its tail is due the chute will have turned.
            if item.middle_m > self.first_x_m and self._places[item.verdict.bin] == self._target:
                item.landed_ns = now_ns
        self._target, self._clear_ns, self._plan = None, 0, {}

    def in_the_way(self, riding: Sequence[Item], bin_name: str) -> bool:
        return False

    def test_setting(self, bin_name: str) -> Setting:
        return Setting(chute=self._places[bin_name])

    def _turn_s(self, start: int, end: int) -> float:
        """The time between two parts that these places need."""
        return abs(end - start) * self._chute.step_s + self._chute.fall_s + self._reaction_s

    def _wait_s(self, target: int, place: int, now_ns: int) -> float:
        """From now until it could stand at `place`."""
        if place == target:
            return max(0, self._arrival_ns - now_ns) / 1e9
        start_ns = max(self._arrival_ns, self._clear_ns, now_ns)
        return (start_ns - now_ns) / 1e9 + abs(place - target) * self._chute.step_s

    def _see_off(self, riding: Sequence[Item], now_ns: int) -> list[Item]:
        """Land what has left the belt, and return the rest."""
        for item in riding:
            if item.tail_m > self.first_x_m:
                item.landed_ns = now_ns
                self._clear_ns = now_ns + round(self._chute.fall_s * 1e9)
                if item.verdict.bin != REJECT and self._places[item.verdict.bin] != self._target:
                    item.verdict = rejected(Reason.MISSED if self._target is None else Reason.CHUTE_BUSY)
        return [item for item in riding if item.landed_ns is None]

    def _choose(self, queue: Sequence[Item], target: int, pace: Pace) -> tuple[int, ...]:
        """A place for each item, its own bin or reject, that sorts the most parts (the Viterbi algorithm)."""
        best: dict[int, tuple[float, tuple[int, ...]]] = {}
        tail_m = self.first_x_m
        for item in queue:
            own, planned = self._places[item.verdict.bin], self._plan.get(item)
            free_s = (tail_m - item.nose_m) / pace.top_mps
            options = {}
            for place in dict.fromkeys((self._reject, own)):
                if best:
                    cost, path = self._cheapest_way(best, place, free_s)
                else:
                    # A turn that was already planned has had its reaction time set aside.
                    wait_s = self._wait_s(target, place, pace.now_ns)
                    wait_s += 0.0 if place == planned else self._reaction_s
                    cost, path = (SPILL_COST if place != target and wait_s > free_s else 0.0), ()
                cost += (place != own) * len(item.detections) - (place == planned) * STEADY_BONUS
                options[place] = cost, (*path, place)
            best, tail_m = options, min(tail_m, item.tail_m) if best else item.tail_m
        if not best:
            return ()
        return self._cheapest_way(best, self._reject, (tail_m - self._unseen_m) / pace.top_mps)[1]

    def _cheapest_way(
        self, best: dict[int, tuple[float, tuple[int, ...]]], place: int, free_s: float
    ) -> tuple[float, tuple[int, ...]]:
        return min(
            (cost + (WAIT_COST if start != place and self._turn_s(start, place) > free_s else 0.0), path)
            for start, (cost, path) in best.items()
        )
