"""The simulated machine: a belt that obeys actuator commands, and the truth about everything on it."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Callable

import numpy as np

from brick_core.detections import Grasp
from brick_core.line_file import Gates, Line, reference_line
from brick_core.sorting import ActuatorCommand, EncoderReading
from brick_sorter.sim.feeder import Feeder
from brick_sorter.sim.mechanisms import GateRow, TurningChute, approach
from brick_sorter.sim.parts import PICKED, TruePart
from brick_sorter.sim.settings import START_NS, SimSettings

STEP_NS = 5_000_000
ACCELERATION_MPS2 = 2.0
ENCODER_TICK_M = 0.0001
_REMEMBERED_READINGS = 10_000


def sim_line(settings: SimSettings) -> Line:
    """The reference line, with the width and speed of the simulated belt."""
    line = reference_line()
    belt = {
        "width_m": settings.width_m,
        "speed_mps": settings.speed_mps,
        "max_speed_mps": max(settings.speed_mps, line.belt.max_speed_mps),
    }
    return line.model_copy(update={"belt": line.belt.model_copy(update=belt)})


class Belt:
    """Stands still until commanded. The line file gives it its mechanism and length, and nothing else."""

    def __init__(self, settings: SimSettings, line: Line) -> None:
        self.settings = settings
        self.feeder = Feeder(settings)
        self.mechanism = (
            GateRow(line.mechanism, line.belt.end_m)
            if isinstance(line.mechanism, Gates)
            else TurningChute(line.mechanism, line.belt.end_m)
        )
        self.parts: list[TruePart] = []
        """Those now on the machine."""
        self.on_end: list[Callable[[TruePart], None]] = []
        """Each is called with every part that leaves."""
        self.now_ns = START_NS
        self.travel_m = self.speed_mps = 0.0
        self._faults = _DriveFaults(settings)
        self._command, self._cut_ns = ActuatorCommand(START_NS), math.inf
        self._history = deque([(START_NS, 0.0)], maxlen=_REMEMBERED_READINGS)

    @property
    def done(self) -> bool:
        """Every part has been fed and has left the machine."""
        return self.feeder.empty and not self.parts

    def command(self, command: ActuatorCommand, relay_s: float = math.inf) -> None:
        """Obey from now on. With no further command, a watchdog relay cuts the power after `relay_s`."""
        self._command, self._cut_ns = command, self.now_ns + relay_s * 1e9

    def run_free(self) -> None:
        """Run at the nominal speed and full feed with every gate shut, as when there is no controller."""
        self.command(ActuatorCommand(self.now_ns, True, self.settings.speed_mps, feeder=1))

    def encoder(self) -> EncoderReading:
        return EncoderReading(self.now_ns, math.floor(self.travel_m / ENCODER_TICK_M) * ENCODER_TICK_M)

    def advance_to(self, stamp_ns: int) -> None:
        if stamp_ns <= self.now_ns:
            return
        while self.now_ns < stamp_ns:
            step_ns = min(STEP_NS, stamp_ns - self.now_ns)
            self.now_ns += step_ns
            self._step(step_ns / 1e9)
        self._history.append((self.now_ns, self.travel_m))

    def travel_at(self, stamp_ns: int) -> float:
        """The travel at a recent moment; beyond the present, as if the speed held."""
        index = bisect_left(self._history, (stamp_ns, -math.inf))
        if index == len(self._history):
            return self.travel_m + self.speed_mps * (stamp_ns - self.now_ns) / 1e9
        (start_ns, start_m), (stop_ns, stop_m) = self._history[max(index - 1, 0)], self._history[index]
        return stop_m - (stop_m - start_m) * (stop_ns - stamp_ns) / max(stop_ns - start_ns, 1)

    def pick(self, grasp: Grasp, stamp_ns: int) -> TruePart | None:
        """Close a gripper. It holds a part if neither finger lands on one and just one lies between them."""
        half_m, travel_m = grasp.opening_m / 2, self.travel_at(stamp_ns)
        held = []
        for part in self.parts:
            edges_m = part.edges_along(grasp, travel_m)
            if (edges_m > half_m).sum() % 2 or (edges_m < -half_m).sum() % 2:
                return None
            if (abs(edges_m) < half_m).any() and grasp.z_m < part.sprite.height_m:
                held.append(part)
        if len(held) != 1:
            return None
        held[0].end = PICKED
        self._clear()
        return held[0]

    def _step(self, step_s: float) -> None:
        command = self._command if self.now_ns <= self._cut_ns else ActuatorCommand(self.now_ns)
        target_mps = command.enabled * command.belt_speed_mps * self._faults.factor(self.now_ns)
        self.speed_mps = approach(self.speed_mps, target_mps, ACCELERATION_MPS2 * step_s)
        moved_m = self.speed_mps * step_s
        self.travel_m += moved_m
        self.parts += self.feeder.feed(self.travel_m, moved_m * command.enabled * command.feeder)
        self.mechanism.act(command, self.parts, self.travel_m, step_s)
        self._clear()

    def _clear(self) -> None:
        for part in [part for part in self.parts if part.end]:
            self.parts.remove(part)
            for listener in self.on_end:
                listener(part)


class _DriveFaults:
    """The share of its commanded speed that the belt makes: it wanders between random levels, and stalls."""

    def __init__(self, settings: SimSettings) -> None:
        self._settings = settings
        self._rng = np.random.default_rng([settings.seed, 1])
        self._from = self._to = (START_NS / 1e9, 1.0)
        self._stall_s = self._next_stall(START_NS / 1e9)

    def factor(self, now_ns: int) -> float:
        now_s = now_ns / 1e9
        if now_s >= self._to[0]:
            level = 1 + self._settings.speed_variation * self._rng.uniform(-1, 1)
            self._from, self._to = self._to, (now_s + self._rng.uniform(0.5, 3), level)
        if now_s >= self._stall_s[1]:
            self._stall_s = self._next_stall(now_s)
        if now_s >= self._stall_s[0]:
            return 0
        (start_s, start), (stop_s, stop) = self._from, self._to
        return start + (stop - start) * (now_s - start_s) / (stop_s - start_s)

    def _next_stall(self, now_s: float) -> tuple[float, float]:
        rate = self._settings.stops_per_minute
        start_s = now_s + self._rng.exponential(60 / rate) if rate else math.inf
        return start_s, start_s + self._rng.uniform(0.3, 3)
