"""When the line may move, and what stops it."""

import pytest

from brick_core.errors import InputError
from brick_core.sorting import ActuatorCommand, State
from brick_core.tracks import Box, Track

SECOND = 1_000_000_000


def is_safe(command):
    return command == ActuatorCommand(command.stamp_ns)


def test_nothing_moves_before_start(new_rig, kind):
    rig = new_rig(kind, start=False)
    rig.drop(x_m=0.1)
    rig.run(2)
    assert all(map(is_safe, rig.commands))


def test_start_waits_for_perception(new_rig):
    rig = new_rig()
    rig.silent = {"detector"}
    rig.run(2)
    assert all(map(is_safe, rig.commands))
    assert (rig.state.state, rig.state.detail) == (State.WAITING, "The detector has not been heard from.")
    rig.silent = set()
    rig.step()
    assert rig.driver.command.belt_speed_mps == 0.2


@pytest.mark.parametrize(
    ("source", "name"),
    [("motion", "motion"), ("detector", "detector"), ("tracks", "camera"), ("encoder", "encoder")],
)
def test_silence_stops_feeder_and_belt_until_reset(new_rig, source, name):
    rig = new_rig()
    part = rig.drop()
    rig.run_until(lambda: rig.x_m(part) > 0.2)
    rig.silent = {source}
    rig.run(0.44)
    assert is_safe(rig.driver.command)
    assert name in rig.state.detail
    rig.silent = set()
    rig.run(1)
    assert is_safe(rig.driver.command)
    with pytest.raises(InputError, match="Reset it first"):
        rig.controller.start()
    rig.controller.reset()
    rig.run(1)
    assert is_safe(rig.driver.command)
    rig.controller.start()
    assert rig.finish() == [("pins", "sorted")]


def test_stop_shuts_an_open_gate_without_waiting_for_a_tick(new_rig):
    rig = new_rig()
    rig.drop()
    rig.run_until(lambda: rig.driver.command.open_gates)
    rig.controller.stop()
    assert is_safe(rig.driver.command)


def test_the_emergency_stop_latches_and_blocks_reset(new_rig):
    rig = new_rig()
    rig.run(1)
    rig.driver.emergency_stop = True
    rig.step()
    assert is_safe(rig.driver.command)
    for request in (rig.controller.reset, lambda: rig.controller.test_gate("pins")):
        with pytest.raises(InputError, match="emergency stop"):
            request()
    rig.driver.emergency_stop = False
    rig.run(1)
    assert rig.state.state is State.STOPPED


def test_an_exception_makes_the_outputs_safe(new_rig):
    rig = new_rig()
    rig.run(1)
    rig.driver.read_encoder = lambda now_ns: 1 / 0
    with pytest.raises(ZeroDivisionError):
        rig.step()
    assert is_safe(rig.driver.command)
    assert rig.state.state is State.STOPPED


def test_closing_accounts_for_what_is_left_on_the_belt(new_rig):
    rig = new_rig()
    rig.drop(holds=["pins", "pins"])
    rig.drop(x_m=-0.5)
    rig.run(2)
    events = rig.controller.close()
    assert [(event.track_id, event.reason.value) for event in events] == [(1, "interrupted")] * 2 + [
        (2, "interrupted")
    ]
    assert is_safe(rig.driver.command)
    assert rig.controller.close() == []


@pytest.mark.parametrize("offset_ms", [-900, -500, -100, 100, 500, 900])
def test_stamps_that_are_off_are_refused_until_the_line_file_allows_for_them(new_rig, offset_ms):
    rig = new_rig()
    rig.stamp_offset_ns = offset_ms * 1_000_000
    rig.run(2)
    assert all(map(is_safe, rig.commands))
    assert f"{abs(offset_ms)} ms {'behind' if offset_ms < 0 else 'ahead'}" in rig.state.detail

    rig = new_rig(timing={"stamp_offset_s": -offset_ms / 1000})
    rig.stamp_offset_ns = offset_ms * 1_000_000
    rig.drop()
    assert rig.finish() == [("pins", "sorted")]


def test_a_camera_clock_that_leaps_ahead_stops_the_line(new_rig):
    rig = new_rig()
    rig.run(1)
    rig.stamp_offset_ns = SECOND // 5
    rig.step()
    assert rig.state.state is State.STOPPED


@pytest.mark.parametrize("encoder", [True, False], ids=["encoder", "tracks"])
def test_a_clock_that_jumps_back_clears_queued_moves(new_rig, encoder):
    rig = new_rig(encoder=encoder)
    rig.clock_offset_ns = 100 * SECOND
    part = rig.drop()
    rig.run_until(lambda: rig.x_m(part) > 0.5)
    rig.clock_offset_ns, rig.restarted = 0, True
    assert rig.finish() == [("reject", "interrupted")]
    assert not any(command.open_gates for command in rig.commands)
    rig.drop()
    assert rig.finish()[1] == ("pins", "sorted")


def test_a_part_in_view_when_motion_respawns_is_counted_once(new_rig):
    rig = new_rig()
    part = rig.drop()
    rig.run_until(lambda: rig.x_m(part) > -0.1)
    rig.silent = {"motion", "tracks"}
    rig.run(2)
    rig.silent, rig.id_offset = set(), 1000
    rig.controller.reset()
    rig.controller.start()
    assert rig.finish() == [("pins", "sorted")]
    assert len(rig.events) == 1


@pytest.mark.parametrize(
    ("scale", "cause"), [(0.0, "does not count up"), (-1.0, "does not count up"), (0.8, "Check its scale")]
)
def test_an_encoder_that_disagrees_with_the_camera_stops_the_line(new_rig, scale, cause):
    rig = new_rig()
    rig.encoder_scale = scale
    for index in range(4):
        rig.drop(x_m=-0.2 - 0.2 * index)
    rig.run(8)
    assert cause in rig.state.detail
    assert not any(command.open_gates for command in rig.commands)


def test_a_part_that_lay_past_the_view_at_the_start_reaches_no_sorted_bin(new_rig, kind):
    rig = new_rig(kind)
    rig.drop("axles", x_m=0.17, named_at_m=None)
    rig.drop(x_m=0.145)
    rig.drop(x_m=-0.1)
    assert rig.finish() == [("reject", None), ("reject", "too_close"), ("pins", "sorted")]


def test_tracks_without_metres_stop_the_line(new_rig):
    rig = new_rig()
    rig.run(1)
    rig.extra_tracks = (Track(5, Box(0, 0, 9, 9)),)
    rig.step()
    assert "no places in metres" in rig.state.detail


@pytest.mark.parametrize("speed_mps", [0, -1, 0.41, float("nan")])
def test_a_speed_that_the_belt_lacks_is_refused(new_rig, speed_mps):
    with pytest.raises(InputError, match=r"0\.005 to 0\.4"):
        new_rig().controller.set_belt_speed(speed_mps)


def test_one_gate_can_be_tested_while_the_line_stands(new_rig, kind):
    rig = new_rig(kind)
    rig.run(1)
    with pytest.raises(InputError, match="only while the line stands"):
        rig.controller.test_gate("pins")
    rig.controller.stop()
    rig.commands.clear()
    rig.controller.test_gate("pins")
    rig.run(2)
    moves = {(command.open_gates, command.chute) for command in rig.commands if command.enabled}
    assert moves == {((), 2) if kind == "chute" else ((2,), None)}
    assert not any(command.belt_speed_mps or command.feeder for command in rig.commands)
    assert is_safe(rig.driver.command)


def test_a_gate_with_a_part_in_it_is_not_tested(new_rig):
    rig = new_rig()
    part = rig.drop("gears")
    rig.run_until(lambda: rig.x_m(part) > 0.745)
    rig.controller.pause()
    rig.run(1)
    with pytest.raises(InputError, match="in the way"):
        rig.controller.test_gate("pins")
