"""Where parts physically end, for each mechanism."""

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from brick_core.errors import InputError
from brick_core.sorting import State
from brick_core.tracks import Box, Extent, Track

PINS, AXLES = ("pins", "sorted"), ("axles", "sorted")
TOO_CLOSE = ("reject", "too_close")
TRAYS = ["straight-liftarms", "bent-liftarms", "pins", "axles", "gears", "special-connectors"]

CASES = {
    "far apart": ([{}, {"category": "axles", "x_m": -0.4}], [PINS, AXLES]),
    "different bins, too close": ([{}, {"category": "axles", "x_m": -0.225}], [TOO_CLOSE, TOO_CLOSE]),
    "different bins, side by side": ([{}, {"category": "axles", "y_m": 0.04}], [TOO_CLOSE, TOO_CLOSE]),
    "same bin, close": ([{}, {"x_m": -0.22}], [PINS, PINS]),
    "a chain that ends in a stranger": (
        [{}, {"x_m": -0.23}, {"category": "axles", "x_m": -0.26}],
        [TOO_CLOSE] * 3,
    ),
    "a pin beside the tail of a long beam": (
        [{"length_m": 0.12, "x_m": -0.25}, {"x_m": -0.22, "y_m": 0.03}, {"category": "axles", "x_m": -0.33}],
        [TOO_CLOSE] * 3,
    ),
    "next to an unnamed object": (
        [{}, {"x_m": -0.23, "named_at_m": None}],
        [TOO_CLOSE, ("reject", "unnamed")],
    ),
    "next to what is no part": ([{}, {"x_m": -0.23, "holds": []}], [TOO_CLOSE, ("reject", None)]),
    "unknown": ([{"unknown": True, "category_score": 0.5}], [("reject", "unknown")]),
    "unknown number, sure category": ([{"unknown": True}], [PINS]),
    "no route": ([{"category": "plates"}], [("reject", "no_route")]),
    "touching, different bins": ([{"holds": ["pins", "axles"]}], [("reject", "touching")]),
    "touching, same bin": ([{"holds": ["pins", "pins"]}], [PINS]),
    "named past the view": ([{"named_at_m": 0.6}], [PINS]),
    "named at the belt's end": ([{"named_at_m": 1.455}], [("reject", "late")]),
    "named after it has fallen off": ([{"named_at_m": 1.7}], [("reject", "late")]),
    "named before it is tracked": ([{"named_at_m": -0.19}], [PINS]),
    "longer than the view": ([{"length_m": 0.4, "x_m": -0.4}], [PINS]),
}


@pytest.mark.parametrize("encoder", [True, False], ids=["encoder", "tracks"])
@pytest.mark.parametrize("case", CASES)
def test_parts_end_where_they_should(new_rig, new_line, kind, case, encoder):
    drops, expected = CASES[case]
    belt = new_line().belt.model_dump() | {"speed_tolerance": 0.3 if encoder else 0.01}
    rig = new_rig(kind, encoder, belt=belt)
    for drop in drops:
        rig.drop(**drop)
    assert rig.finish() == expected
    assert len(rig.events) == sum(len(drop.get("holds", [1])) for drop in drops)
    assert {(event.track_id, event.bin) for event in rig.events} <= {
        (part.id, part.end) for part in rig.dropped
    }


@pytest.mark.parametrize(("first_m", "second_m"), [(0.008, 0.12), (0.12, 0.008), (0.1, 0.1)])
def test_parts_that_touch_end_to_end_both_reach_their_bin(new_rig, kind, first_m, second_m):
    rig = new_rig(kind)
    first = rig.drop(x_m=-0.25, length_m=first_m, holds=["pins", "pins"])
    rig.drop(x_m=-0.25 - (first_m + second_m) / 2, length_m=second_m, named_at_m=None).touches = first.id
    assert [end for end, _ in rig.finish()] == ["pins", "pins"]


@pytest.mark.parametrize("named_at_m", [0.73, 0.76, 0.9])
def test_an_answer_after_the_gate_moves_nothing(new_rig, named_at_m):
    rig = new_rig()
    rig.drop(named_at_m=named_at_m)
    assert rig.finish() == [("reject", "late")]
    assert not any(command.open_gates for command in rig.commands)


@pytest.mark.parametrize("encoder", [True, False], ids=["encoder", "tracks"])
@pytest.mark.parametrize("factor", [0, 0.5, 1.3])
def test_the_belt_changes_speed_or_stops_between_camera_and_gate(new_rig, kind, factor, encoder):
    rig = new_rig(kind, encoder)
    first, *_ = [rig.drop(x_m=-0.2 - 0.3 * index, category=TRAYS[2 + index % 2]) for index in range(7)]
    rig.run_until(lambda: rig.x_m(first) > 0.4)
    rig.speed_factor = factor
    rig.run(5 if factor < 1 else 1)
    rig.speed_factor = 1
    assert rig.finish()[:2] == [PINS, AXLES]


def test_with_no_encoder_and_an_empty_view_a_lone_part_is_still_sorted(new_rig, kind):
    rig = new_rig(kind, encoder=False)
    part = rig.drop("special-connectors")
    rig.run_until(lambda: rig.x_m(part) > 0.2)
    rig.speed_factor = 0.8
    assert rig.finish() == [("special-connectors", "sorted")]


@pytest.mark.parametrize("x_m", [0.69, 0.71, 0.73, 0.74, 0.75])
def test_a_belt_that_stalls_at_a_jet_wastes_neither_air_nor_the_part(new_rig, x_m):
    rig = new_rig("jets")
    part = rig.drop(length_m=0.1, x_m=-0.22)
    rig.run_until(lambda: rig.x_m(part) > x_m)
    rig.speed_factor = 0
    rig.run(1)
    assert not rig.driver.command.open_gates
    rig.speed_factor = 1
    assert rig.finish() == [PINS]


def test_each_gate_is_given_its_own_delay(new_rig):
    gates = [{"bin": "pins", "x_m": 0.6, "move_s": 0.8}, {"bin": "axles", "x_m": 0.9}]
    rig = new_rig(
        mechanism={"kind": "gates", "move_s": 0.05, "reach_m": 0.02, "gates": gates},
        routes=[{"bin": name, "categories": name} for name in ("pins", "axles")],
    )
    rig.drop()
    rig.drop("axles", x_m=-0.5)
    assert rig.finish() == [PINS, AXLES]


def test_the_chute_gives_up_the_part_that_costs_the_others(new_rig):
    rig = new_rig("chute")
    for index, category in enumerate(["pins", "special-connectors", "pins"]):
        rig.drop(category, x_m=-0.2 - 0.09 * index)
    assert rig.finish() == [PINS, ("reject", "chute_busy"), PINS]


@pytest.mark.parametrize(
    ("x_m", "expected"), [(-0.05, PINS), (0.1, TOO_CLOSE)], ids=["flicker", "leaves the view"]
)
def test_an_unconfirmed_track_is_an_obstacle_unless_the_camera_saw_it_go(new_rig, x_m, expected):
    rig = new_rig()
    part = rig.drop()
    rig.run_until(lambda: rig.x_m(part) > x_m)
    rig.extra_tracks = (Track(99, Box(0, 0, 1, 1), Extent(x_m, x_m + 0.01, 0.03, 0.04), confirmed=False),)
    rig.step()
    rig.extra_tracks = ()
    assert rig.finish() == [expected]
    assert len(rig.events) == 1


def test_a_part_that_rolls_is_rejected(new_rig):
    rig = new_rig()
    part = rig.drop()
    rig.run_until(lambda: rig.x_m(part) > -0.1)
    for _ in range(10):
        part.x_m += 0.003
        rig.step()
    assert rig.finish() == [("reject", "slipping")]


@pytest.mark.parametrize(
    ("overflow", "third"), [("gears", ("gears", "overflow")), ("reject", ("reject", "bin_full"))]
)
def test_a_full_bin_overflows_until_it_is_emptied(new_rig, kind, overflow, third):
    rig = new_rig(kind, bins={"pins": {"capacity": 2, "overflow": overflow}})
    for index in range(3):
        rig.drop(x_m=-0.2 - 0.2 * index)
    assert rig.finish() == [PINS, PINS, third]
    rig.controller.bin_emptied("pins")
    rig.drop()
    assert rig.finish()[-1] == PINS


def test_a_full_bin_with_no_overflow_pauses_the_line(new_rig, kind):
    rig = new_rig(kind, bins={"pins": {"capacity": 2}})
    parts = [rig.drop(x_m=-0.2 - 0.2 * index) for index in range(3)]
    rig.run(20)
    assert [part.end for part in parts] == ["pins", "pins", None]
    assert (rig.state.state, rig.belt.speed_mps) == (State.PAUSED, 0)
    with pytest.raises(InputError, match="'pins' is full"):
        rig.controller.start()
    rig.controller.bin_emptied("pins")
    rig.controller.start()
    assert rig.finish() == [PINS] * 3


@settings(
    max_examples=40,
    phases=[Phase.generate],
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(
    parts=st.lists(
        st.tuples(
            st.sampled_from([*TRAYS, "plates"]),
            st.integers(-10, 150),
            st.integers(4, 120),
            st.sampled_from([0.08, 0.08, 0.08, 0.35, 0.42, 0.7, 1.4, None]),
        ),
        min_size=2,
        max_size=10,
    ),
    upsets=st.lists(
        st.tuples(
            st.integers(1, 60), st.sampled_from([0, 0.7, 1, 1.3]), st.sampled_from([0.1, 0.2, 0.4, None])
        ),
        max_size=12,
    ),
)
def test_no_schedule_opens_a_gate_on_another_bins_part(new_rig, kind, parts, upsets):
    """The physics takes or spills whatever a gate that is not shut touches, so a clean end proves it."""
    rig, tail_m = new_rig(kind), -0.2
    for index, (category, gap_mm, length_mm, named_at_m) in enumerate(parts):
        nose_m = min(tail_m - gap_mm / 1000, -0.17)
        rig.drop(category, nose_m - length_mm / 2000, length_mm / 1000, index % 2 * 0.03, named_at_m)
        tail_m = nose_m - length_mm / 1000
    rig.run(3)
    for frames, rig.speed_factor, speed_mps in upsets:
        if speed_mps:
            rig.controller.set_belt_speed(speed_mps)
        else:
            rig.controller.pause()
        rig.run(frames / 30)
        rig.controller.start()
    rig.speed_factor = 1
    rig.finish()
    for part, (category, *_) in zip(rig.dropped, parts, strict=True):
        assert part.end in (category, "reject")
    assert sorted((event.track_id, event.bin) for event in rig.events) == [
        (part.id, part.end) for part in rig.dropped
    ]
