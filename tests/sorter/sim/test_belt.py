import math
from dataclasses import replace

import pytest

from brick_core.detections import Grasp
from brick_core.line_file import Chute, reference_line
from brick_core.sorting import REJECT, ActuatorCommand
from brick_sorter.sim.belt import Belt
from brick_sorter.sim.parts import PICKED, SPILLED, TruePart
from brick_sorter.sim.settings import START_NS, SimSettings
from brick_sorter.sim.sprites import read_sprites

RUN = ActuatorCommand(0, enabled=True, belt_speed_mps=0.2)
FIRST_BIN = "straight-liftarms"


def belt_with_a_beam(line=None):
    """A 15-hole beam, 120 mm long, lies along the belt. The first gate covers 0.45 to 0.47."""
    belt = Belt(SimSettings(), line or reference_line())
    sprite = max((each for each in read_sprites() if each.part == "32278"), key=lambda each: each.probability)
    belt.parts.append(TruePart(1, sprite, 0, 0, 0))
    return belt, belt.parts[0]


def ride(belt, part, command_at):
    while not part.end:
        belt.command(command_at(part.x_m + belt.travel_m))
        belt.advance_to(belt.now_ns + 10_000_000)
    return part.end


@pytest.mark.parametrize(
    ("open_m", "shut_m", "end"),
    [
        pytest.param(0.36, 0.46, FIRST_BIN, id="open from nose to middle"),
        pytest.param(0.30, 0.36, REJECT, id="shut again before the nose"),
        pytest.param(0.30, 0.38, SPILLED, id="still closing when the nose comes"),
        pytest.param(0.36, 0.41, SPILLED, id="shut on the first half"),
        pytest.param(0.45, 0.46, SPILLED, id="never fully open"),
        pytest.param(0.49, 0.60, FIRST_BIN, id="opened on the tail, which it takes"),
        pytest.param(0.52, 0.60, SPILLED, id="brushes the tail"),
        pytest.param(0.54, 0.60, REJECT, id="opened behind it"),
    ],
)
def test_a_gate_takes_what_it_physically_meets(open_m, shut_m, end):
    belt, part = belt_with_a_beam()
    assert ride(belt, part, lambda x_m: replace(RUN, open_gates=(0,) * (open_m <= x_m < shut_m))) == end


@pytest.mark.parametrize(
    ("turn_m", "end"),
    [
        pytest.param(1.40, "b", id="in place"),
        pytest.param(1.45, SPILLED, id="still turning"),
        pytest.param(1.47, SPILLED, id="turned while it falls"),
        pytest.param(1.49, REJECT, id="turned after it"),
    ],
)
def test_the_chute_must_stand_at_a_bin(turn_m, end):
    chute = Chute(kind="chute", step_s=0.1, fall_s=0.1, bins=(REJECT, "a", "b"))
    belt, part = belt_with_a_beam(reference_line().model_copy(update={"mechanism": chute}))
    assert ride(belt, part, lambda x_m: replace(RUN, chute=2 if x_m > turn_m else None)) == end


def test_nothing_moves_without_power():
    belt, _ = belt_with_a_beam()
    belt.command(replace(RUN, enabled=False, feeder=1, open_gates=(0,)))
    belt.advance_to(START_NS + 10**9)
    assert (belt.travel_m, belt.feeder.fed, belt.mechanism.opening) == (0, 0, {})


def test_speed_wanders_within_bounds_and_stalls():
    belt = Belt(SimSettings(speed_variation=0.3, stops_per_minute=6), reference_line())
    belt.command(RUN)
    speeds_mps = []
    for tenth in range(10, 1200):
        belt.advance_to(START_NS + tenth * 10**8)
        speeds_mps.append(belt.speed_mps)
    assert min(speeds_mps) == 0
    assert 0.25 < max(speeds_mps) <= 0.26
    assert belt.encoder().travel_m == pytest.approx(belt.travel_m, abs=0.0001)


@pytest.mark.parametrize(
    ("change", "held"),
    [
        pytest.param({}, True, id="across the middle"),
        pytest.param({"x_m": 0.05}, True, id="near an end"),
        pytest.param({"x_m": 0.07}, False, id="past the end"),
        pytest.param({"y_m": 0.004}, False, id="a finger lands on it"),
        pytest.param({"yaw_rad": 0}, False, id="along it"),
        pytest.param({"opening_m": 0.005}, False, id="too narrow"),
        pytest.param({"z_m": 0.02}, False, id="above it"),
    ],
)
def test_a_gripper_must_straddle_the_part(change, held):
    belt, part = belt_with_a_beam()
    grasp = Grasp(0, 0, 0.003, math.pi / 2, 0.012)._replace(**change)
    assert belt.pick(grasp, belt.now_ns) is (part if held else None)
    assert (part.end, belt.parts) == ((PICKED, []) if held else (None, [part]))
