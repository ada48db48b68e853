"""What an arm relies on."""

import pytest

from brick_core.detections import Grasp
from brick_core.errors import InputError


@pytest.fixture
def rig(new_rig):
    """One named pin, past the view."""
    rig = new_rig()
    part = rig.drop(y_m=0.02, grasp=Grasp(0.08, 0.02, 0.002, 0.0, 0.01))
    rig.run_until(lambda: rig.x_m(part) > 0.3)
    return rig


def test_belt_parts_follow_a_part_beyond_the_view(rig):
    (part,) = rig.controller.parts()
    assert (part.detection_id, part.bin, part.y_m) == (1, "pins", 0.02)
    assert part.x_m == pytest.approx(rig.x_m(rig.dropped[0]), abs=0.0005)
    assert part.grasp.x_m == pytest.approx(part.x_m, abs=0.007)
    assert part.speed_mps == pytest.approx(0.2, abs=0.005)


def test_no_gate_takes_a_claimed_part(rig):
    rig.controller.claim_part(1, "left", 60)
    assert rig.controller.parts()[0].claimed_by == "left"
    assert rig.finish() == [("reject", "claimed")]


def test_two_arms_never_get_the_same_part(rig):
    rig.controller.claim_part(1, "left", 0.5)
    with pytest.raises(InputError, match="claimed by 'left'"):
        rig.controller.claim_part(1, "right", 5)
    with pytest.raises(InputError, match="not claimed by 'right'"):
        rig.controller.finish_claim(1, "right", picked=True)
    rig.run(0.6)
    rig.controller.claim_part(1, "right", 5)
    with pytest.raises(InputError, match="not claimed by 'left'"):
        rig.controller.finish_claim(1, "left", picked=True)


@pytest.mark.parametrize(("hold_s", "expected"), [(1, ("pins", "sorted")), (3, ("reject", "claimed"))])
def test_a_claim_that_lapses_returns_the_part_to_the_line(rig, hold_s, expected):
    rig.controller.claim_part(1, "left", hold_s)
    assert rig.finish() == [expected]


def test_a_failed_pick_returns_the_part_to_the_line(rig):
    rig.controller.claim_part(1, "left", 60)
    rig.run(0.5)
    rig.controller.finish_claim(1, "left", picked=False)
    assert rig.finish() == [("pins", "sorted")]


def test_a_picked_part_is_reported_once_and_opens_no_gate(rig):
    rig.controller.claim_part(1, "left", 5)
    rig.belt.parts.clear()
    rig.controller.finish_claim(1, "left", picked=True, bin="cup")
    with pytest.raises(InputError, match="not on the belt"):
        rig.controller.finish_claim(1, "left", picked=True)
    rig.run(8)
    assert [(event.bin, event.reason.value, event.part) for event in rig.events] == [
        ("cup", "picked", "2780")
    ]
    assert not any(command.open_gates for command in rig.commands)


def test_a_part_at_its_open_gate_cannot_be_claimed(rig):
    rig.run_until(lambda: rig.x_m(rig.dropped[0]) > 0.72)
    with pytest.raises(InputError, match="too close"):
        rig.controller.claim_part(1, "left", 5)


@pytest.mark.parametrize("request_", [(2, "left", 1), (1, "", 1), (1, "left", 0), (1, "left", float("nan"))])
def test_a_claim_that_makes_no_sense_is_refused(rig, request_):
    with pytest.raises(InputError):
        rig.controller.claim_part(*request_)
