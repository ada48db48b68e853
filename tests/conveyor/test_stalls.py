"""A host that is starved of CPU, and stops that come at the worst moment. No part may reach a wrong bin."""

import math
from collections import Counter

import numpy as np
import pytest

TRAYS = ["pins", "axles", "gears", "bent-liftarms"]


def load(rig, rng, count, least_gap_m=0.06):
    """Parts in single file. Returns their right bins."""
    x_m, wanted = -0.2, rng.choice(TRAYS, count).tolist()
    for tray in wanted:
        length_m = rng.choice([0.008, 0.016, 0.04, 0.1])
        rig.drop(tray, x_m - length_m / 2, length_m)
        x_m -= length_m + least_gap_m + rng.exponential(0.08)
    return wanted


def outcomes(rig, wanted):
    ends = [end for end, _ in rig.finish()]
    return Counter("right" if end == tray else end for end, tray in zip(ends, wanted, strict=True))


def starve(rig, rng, stalls_s):
    while rig.belt.parts:
        rig.run(rng.uniform(0.04, 0.6))
        rig.stall(rng.choice(stalls_s))


@pytest.mark.parametrize("encoder", [True, False], ids=["encoder", "tracks"])
def test_behind_a_watchdog_relay_no_stall_missorts(new_rig, kind, encoder):
    rng, rig = np.random.default_rng(1), new_rig(kind, encoder, real_time=True, timing={"watchdog_s": 5})
    wanted = load(rig, rng, 40, least_gap_m=0.02)
    starve(rig, rng, [0, 0, 0, 0.03, 0.07, 0.1, 0.2, 0.3, 1])
    ends = outcomes(rig, wanted)
    assert set(ends) <= {"right", "reject"}
    # With no encoder, each stall leaves every part's place less sure.
    assert ends["right"] >= 10 * encoder


@pytest.fixture
def unguarded(new_rig, new_line):
    """A machine with no watchdog relay."""
    switches = {
        tray: {"kind": "switch", "pin": 10 + index} for index, tray in enumerate(new_line().mechanism.bins)
    }
    wiring = {"belt": {"kind": "motor", "forward_pin": 5, "backward_pin": 6}, "gates": switches}
    rig = new_rig(real_time=True, driver="hardware", hardware=wiring)
    rig.relay_s = math.inf
    return rig


def test_with_no_relay_a_host_that_keeps_stalling_sorts_only_what_has_room(unguarded):
    rng, rig = np.random.default_rng(2), unguarded
    wanted = load(rig, rng, 60)
    starve(rig, rng, [0.33])
    assert set(outcomes(rig, wanted)) == {"right", "reject"}


def test_a_stall_is_forgotten(unguarded):
    rng, rig = np.random.default_rng(3), unguarded
    rig.run(1)
    rig.stall(0.33)
    rig.run(10)
    assert outcomes(rig, load(rig, rng, 10)) == {"right": 10}


def test_a_gate_is_not_opened_on_a_part_that_it_can_no_longer_take(new_rig):
    rig = new_rig(real_time=True, timing={"watchdog_s": 5})
    rig.relay_s = math.inf
    part = rig.drop()
    rig.run_until(lambda: rig.x_m(part) > 0.63)
    rig.stall(0.63)
    assert rig.finish() == [("reject", "missed")]


@pytest.mark.parametrize("stop_m", np.linspace(0.69, 0.79, 16).round(3))
def test_a_stop_at_any_moment_of_a_gates_move_missorts_nothing(new_rig, stop_m):
    rig = new_rig(real_time=True)
    first = rig.drop(x_m=-0.2, length_m=0.04)
    rig.drop("axles", x_m=-0.288)
    rig.run_until(lambda: rig.x_m(first) > stop_m or first.end)
    rig.controller.stop()
    rig.run(1)
    rig.controller.reset()
    rig.controller.start()
    assert rig.finish() == [("pins", "sorted"), ("axles", "sorted")]
