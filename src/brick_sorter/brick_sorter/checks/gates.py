"""Works each gate in turn, while the belt stands."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing

from brick_conveyor.controller import GATE_TEST_S, Controller
from brick_conveyor.drivers import Driver
from brick_conveyor.drivers.sim import SimDriver
from brick_core.errors import InputError
from brick_core.line_file import Line
from brick_sorter.checks.finding import Finding, judged
from brick_sorter.sim.belt import Belt
from brick_sorter.sim.mechanisms import GateRow

_TICK_NS = 10_000_000
_TICKS = round(1.5 * GATE_TEST_S * 1e9 / _TICK_NS)


def check_real_gates(line: Line, driver: Driver, saw_it: Callable[[str], bool | None]) -> Iterator[Finding]:
    """No sensor reports a gate's place, so `saw_it` asks a person; None means that nobody is there."""
    with closing(Controller(line, driver)) as controller:
        for name in line.mechanism.bins:
            check = f"gate {name}"
            try:
                controller.test_gate(name)
            except InputError as error:
                yield Finding(check, "failed", "not moved", str(error))
                return
            for _ in range(_TICKS):
                controller.tick(time.monotonic_ns())
                time.sleep(_TICK_NS / 1e9)
            if (seen := saw_it(name)) is None:
                yield Finding(check, "untested", "commanded, but not watched", "Run this in a terminal.")
            else:
                advice = "Check its power, and its channel and end positions in the line file."
                yield judged(
                    check, "seen to move" if seen else "did not move as it should", not seen and advice
                )


def check_simulated_gates(line: Line, belt: Belt) -> Iterator[Finding]:
    controller = Controller(line, SimDriver(belt.command))
    for index, name in enumerate(line.mechanism.bins):
        controller.test_gate(name)
        served = False
        for _ in range(_TICKS):
            controller.tick(belt.now_ns)
            belt.advance_to(belt.now_ns + _TICK_NS)
            mechanism = belt.mechanism
            served |= (
                mechanism.opening.get(index) == 1
                if isinstance(mechanism, GateRow)
                else mechanism.position == index
            )
        advice = f"It takes over {GATE_TEST_S:g} s to get there: make it faster."
        yield judged(f"gate {name}", "moved, in simulation" if served else "too slow", not served and advice)
