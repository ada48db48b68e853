import math

import numpy as np
import pytest
from tests.perception.rig import BLACK, BLUE, RED, WHITE, Rig, Thing, count, last_crops, random_rig, track

SKIN = (120, 150, 205)
RIBS = [Thing(160 - 20 * i, 0, 4, 300, (125, 125, 125), kind="plain") for i in range(50)]


def stopping(at, frames, speed=8):
    return lambda index: speed * (min(index, at) + max(index - at - frames, 0))


def hand(along, across, yaw):
    """An arm from outside the view that reaches in for ten frames, waits, and goes back."""

    def moved(index, travel):
        reach = 9 * max(min(index - 3, 10, 28 - index), 0)
        return reach * math.cos(yaw), reach * math.sin(yaw), 0

    return Thing(along, across, 160, 45, SKIN, yaw, "plain", moved=moved)


def dropped(x, y):
    return Thing(x - 8 * 16, y, hidden=lambda index: index < 16)


def hidden_for(frames):
    return Rig([Thing(hidden=lambda index: 22 <= index < 22 + frames)])


def step(gain, at):
    return lambda index, rows: np.array(gain) if index >= at else 1.0


def bands(index, rows):
    return 1 + 0.15 * np.sin(25 * rows + 1.9 * index)


def drift(index, rows):
    return 1 + np.array([0.004, 0, -0.004]) * index


LIGHTS = {
    "flicker bands": bands,
    "exposure up": step(1.5, 20),
    "exposure down": step(0.55, 20),
    "white balance drifts": drift,
    "white balance jumps as a part enters": step([1.25, 1, 0.8], 4),
}

CASES = {
    "one part": (Rig(), 1),
    **{f"invisible for {frames} frames": (hidden_for(frames), 1) for frames in range(1, 6)},
    "invisible for 12 frames": (hidden_for(12), 1),
    "blob for one frame": (Rig([Thing(hidden=lambda index: index != 25)]), 0),
    "blob for two frames": (Rig([Thing(hidden=lambda index: index not in (25, 26))]), 0),
    "seam": (Rig([Thing(length=2, width=300, colour=BLACK, kind="plain")]), 0),
    "wide seam": (Rig([Thing(length=8, width=300, colour=(110, 110, 110), kind="plain")]), 0),
    "seam between rails": (Rig([Thing(length=2, width=300, colour=BLACK, kind="plain")], clutter=True), 0),
    "scratch": (Rig([Thing(length=40, width=0.6, colour=WHITE, yaw=0.4, kind="plain")], size=(640, 360)), 0),
    "glare": (Rig([Thing(length=40, colour=(255, 255, 255), kind="glare")]), 0),
    "small glare": (Rig([Thing(length=18, colour=(255, 255, 255), kind="glare")]), 0),
    "a part lies on the seam": (Rig([Thing(length=1, width=300, colour=BLACK, kind="plain"), Thing()]), 1),
    "belt stops for a minute": (Rig(frames=660, rate_hz=10, travel=stopping(22, 600), light=bands), 1),
    "belt stops as a part enters": (Rig(frames=160, travel=stopping(5, 100)), 1),
    "rough belt stops": (Rig(frames=260, travel=stopping(22, 200), texture=5), 1),
    "belt starts with a part on it": (Rig([Thing(x=-40)], frames=90, travel=stopping(0, 50)), 1),
    "in the first frame": (Rig([Thing(x=0)]), 1),
    "in the first frame, on a slow belt": (Rig([Thing(x=60)], speed=1.5, frames=100), 1),
    "leaving in the first frame": (Rig([Thing(x=135)]), 1),
    "entering in the first frame": (Rig([Thing(x=-160)]), 1),
    "in the first frame, another behind": (Rig([Thing(x=-40), Thing(x=-200, colour=BLUE)]), 2),
    "in the last frame": (Rig(frames=25), 1),
    "entering in the last frame": (Rig(frames=7), 1),
    "white on white": (Rig([Thing(colour=(246, 246, 246))], belt=(230, 230, 230)), 1),
    "black on black": (Rig([Thing(colour=(16, 16, 16))], belt=(32, 32, 32)), 1),
    "a colour as bright as the belt": (Rig([Thing(colour=(110, 135, 195), kind="plain")]), 1),
    **{name: (Rig(light=light, clutter=True), 1) for name, light in LIGHTS.items()},
    **{f"{name}, empty": (Rig([], light=light, clutter=True), 0) for name, light in LIGHTS.items()},
    "side by side": (Rig([Thing(y=-13), Thing(y=13)]), 2),
    "slanted beams side by side": (
        Rig([Thing(-230, y, 100, 8, yaw=0.8, kind="beam") for y in (-14, 14)], 70),
        2,
    ),
    "a shadow reaches for a neighbour": (
        Rig(
            [
                Thing(y=-8, length=20, colour=(60, 60, 60), kind="glare"),
                Thing(y=-16),
                Thing(y=18, colour=(110, 110, 110)),
            ]
        ),
        2,
    ),
    "a pin that rolls": (
        Rig(
            [
                Thing(
                    length=16,
                    width=6,
                    kind="plain",
                    moved=lambda i, t: (1.2 * t, 25 * math.sin(i / 6), i / 5),
                )
            ]
        ),
        1,
    ),
    "an open frame": (Rig([Thing(length=56, width=40, kind="frame", yaw=0.5)]), 1),
    "a bent beam, both ends first": (
        Rig([Thing(-220, 0, 60, 8, yaw=-2.2, kind="bent")], speed=3, frames=150),
        1,
    ),
    "a part that fills half the view": (Rig([Thing(x=-260, length=170, width=130)], frames=70), 1),
    "along the picture's edge": (Rig([Thing(y=86)]), 1),
    "a hand from the start": (Rig([hand(-245, 0, 0)]), 0),
    "a hand from the side": (Rig([hand(-110, -175, math.pi / 2)]), 0),
    "a hand drops a part": (Rig([hand(-245, 0, 0), dropped(-75, 0)]), 1),
    "a hand from the side drops two": (
        Rig([hand(-110, -175, math.pi / 2), dropped(-110, 0), dropped(-110, 40)]),
        2,
    ),
    **{f"belt runs at {turn} degrees": (Rig(direction=math.radians(turn)), 1) for turn in (45, 90, 180, 250)},
    "camera looks along the belt": (
        Rig([Thing(), Thing(x=-280, y=20)], 70, slant=0.45, direction=math.pi / 2),
        2,
    ),
    "a crawling belt": (Rig([Thing(x=-180)], speed=0.4, frames=420), 1),
    "camera wakes from black": (Rig([Thing(x=-240)], clutter=True, light=lambda i, rows: min(i / 6, 1)), 1),
    "the light goes off for three frames": (
        Rig(clutter=True, light=lambda i, rows: 0.02 if 24 <= i < 27 else 1),
        1,
    ),
    "overexposed for a while": (
        Rig(belt=(220, 220, 220), light=lambda i, rows: 1.4 if 20 <= i < 30 else 1),
        1,
    ),
    "a coarse belt": (Rig([Thing(x=-300)], frames=70, texture=12), 1),
    "a coarse belt, empty": (Rig([], texture=12), 0),
    "a ribbed belt": (Rig([*RIBS, Thing(x=-300)], frames=70), 1),
    "a ribbed belt, empty": (Rig(RIBS), 0),
    "specks of dust": (
        Rig([Thing(-200 - 30 * i, 9 * i - 40, 1, 1, BLACK, kind="plain") for i in range(8)], size=(640, 360)),
        0,
    ),
    "a part under passing glare": (
        Rig([Thing(), Thing(0, 0, 70, colour=WHITE, kind="glare", moved=lambda i, t: (0, 0, 0))]),
        1,
    ),
    "a shadow passes over a part": (
        Rig(
            [
                Thing(),
                Thing(0, -260, 150, colour=(60, 60, 60), kind="glare", moved=lambda i, t: (0, 10 * i, 0)),
            ]
        ),
        1,
    ),
    "a hand passes over a part": (Rig([Thing(x=-130), hand(0, -175, math.pi / 2)]), 1),
    "a wheel turns beside the belt": (Rig([Thing(0, 70, 30, 8, BLACK, moved=lambda i, t: (0, 0, i / 3))]), 0),
    "something shakes beside the belt": (Rig([Thing(0, 70, moved=lambda i, t: (6 * math.sin(i), 0, 0))]), 0),
    "a part of two colours, one the belt's": (
        Rig([Thing(length=48), Thing(length=3, colour=(150, 150, 150), kind="plain")]),
        1,
    ),
    "a steady stream from the first frame": (
        Rig([Thing(140 - 45 * i, 50 * (i % 3 - 1)) for i in range(14)], 85),
        14,
    ),
    "a steady stream, stopping": (
        Rig([Thing(-180 - 22 * i, 0, 12, 8) for i in range(14)], 80, speed=13, travel=stopping(25, 12, 13)),
        14,
    ),
    "a hand from under a hood": (Rig([hand(-215, 0, 0)], clutter=True), 0),
    "six frames in view": (Rig([Thing(x=-260), Thing(x=-480, y=30)], speed=55, frames=16), 2),
}


@pytest.mark.parametrize(("rig", "parts"), CASES.values(), ids=CASES)
def test_each_part_is_counted_once(rig, parts):
    assert count(rig.film()) == parts


@pytest.mark.parametrize("seed", range(12))
def test_random_rigs(seed):
    rig = random_rig(seed)
    assert count(rig.film()) == len(rig.things)


def test_parts_that_touch_reach_the_detector_in_one_crop_for_it_to_separate():
    (crop,) = last_crops(track(Rig([Thing(y=-8), Thing(y=8, x=-190)]).film()))
    assert crop.box[2:] == pytest.approx((42, 32), abs=3)


@pytest.mark.parametrize(
    ("x", "hoods"),
    [(-400, False), (-230, False), (-400, True)],
    ids=["comes", "first frame", "between hoods"],
)
def test_a_beam_longer_than_the_view_is_one_part_cut_off(x, hoods):
    updates = track(Rig([Thing(x, 0, 400, 24, kind="beam")], frames=105, clutter=hoods).film())
    assert [(crop.last, crop.cut_off) for update in updates for crop in update.crops] == [(True, True)]


def test_nothing_is_left_where_a_part_stood():
    updates = track(Rig(frames=170, travel=stopping(22, 100)).film())
    assert all(len(update.tracks) == 1 for update in updates[15:140])
    assert not any(update.tracks for update in updates[155:])


def test_a_long_beam_from_under_a_hood_is_shown_whole():
    updates = track(Rig([Thing(-230, 0, 120, 8, kind="beam")], clutter=True).film())
    assert {(crop.cut_off, round(crop.box.width, -1)) for update in updates for crop in update.crops} == {
        (False, 120)
    }


def test_a_neighbour_in_a_corner_of_the_box_is_painted_out_of_the_crop():
    beam, brick = Thing(-230, 0, 100, 8, yaw=0.8), Thing(-205, -22, 12, 12, BLUE)
    small, large = sorted(last_crops(track(Rig([beam, brick], 70).film())), key=lambda crop: crop.box.width)
    blue, red = ((np.abs(large.image - np.array(each)).max(axis=2) < 40).sum() for each in (BLUE, RED))
    assert (blue, red > 400) == (0, True)
    assert (np.abs(small.image - np.array(BLUE)).max(axis=2) < 40).sum() > 80


def test_what_peeps_in_at_one_place_after_another_is_no_part_that_crosses_the_belt():
    def nose(turn):
        still = {"hidden": lambda index: index != 45 + turn, "moved": lambda index, travel: (0, 0, 0)}
        return Thing(-160, -70 + 35 * turn, 10, 10, BLACK, kind="plain", **still)

    assert count(Rig([Thing(), *map(nose, range(5))], speed=13).film()) == 1
