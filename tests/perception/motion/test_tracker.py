import gc
import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.perception.rig import Rig, Thing, last_crops, track

from brick_core.calibration import Calibration
from brick_core.errors import InputError
from brick_core.tracks import Frame
from brick_perception.motion import MotionSettings, Tracker

MILLIMETRES = Calibration.overhead((320, 180), 0.001)
FILM = list(Rig().film())


def crops_of(updates):
    return [crop for update in updates for crop in update.crops]


@pytest.mark.parametrize("travel_deg", [0, 90, 200])
def test_extent_and_velocity_are_in_metres_along_the_belt(travel_deg):
    rig = Rig([Thing(y=20)], size=(640, 360), direction=-math.radians(travel_deg), speed=6.6)
    calibration = Calibration.overhead(rig.size, 0.0005, math.radians(travel_deg))
    updates = track(rig.film(), Tracker(calibration=calibration))
    for index in range(28, 40):
        (seen,) = updates[index].tracks
        x_m = (6.6 * index - 200) / 1000
        assert seen.extent_m == pytest.approx((x_m - 0.016, x_m + 0.016, -0.028, -0.012), abs=0.0015)
        assert seen.velocity_mps == pytest.approx((0.198, 0), abs=0.005)


def test_a_wide_calibrated_view_keeps_small_parts():
    rig = Rig([Thing(length=3.5, width=2, kind="plain")], size=(1280, 720), frames=30, speed=14)
    tracker = Tracker(calibration=Calibration.overhead(rig.size, 0.0005))
    assert len(last_crops(track(rig.film(), tracker))) == 1


def test_velocity_follows_a_stop():
    rig = Rig(travel=lambda index: 8 * min(index, 25))
    updates = track(rig.film(), Tracker(calibration=MILLIMETRES))
    assert updates[25].tracks[0].velocity_mps[0] == pytest.approx(0.24, abs=0.005)
    assert updates[29].tracks[0].velocity_mps[0] == pytest.approx(0, abs=0.005)


@pytest.mark.parametrize("most", [1, 3])
def test_crops_are_few_whole_and_spaced(most):
    crops = crops_of(track(FILM, Tracker(MotionSettings(max_crops=most))))
    assert [crop.last for crop in crops] == [False] * (most - 1) + [True]
    assert crops[0].box.x < 40
    assert all(np.diff([crop.box.x for crop in crops]) >= 40)
    for crop in crops:
        assert (crop.cut_off, crop.box[2:]) == (False, pytest.approx((33, 17), abs=2))
        (x, y), (height, width) = crop.origin, crop.image.shape[:2]
        assert height >= crop.box.height + 16
        (frame,) = (frame for frame in FILM if frame.stamp_ns == crop.stamp_ns)
        assert (crop.image == frame.image[y : y + height, x : x + width]).all()
        assert not np.shares_memory(crop.image, frame.image)


def test_a_sharp_view_is_chosen_over_blurred_ones():
    blurred = list(Rig(blur=1.3).film())
    mixed = [FILM[index] if index % 3 == 0 else blurred[index] for index in range(len(FILM))]
    sharp_stamps = {frame.stamp_ns for frame in FILM[::3]}
    assert [crop.stamp_ns in sharp_stamps for crop in crops_of(track(mixed))[1:]] == [True, True]


@pytest.mark.parametrize("hidden_from", [99, 14])
@pytest.mark.parametrize("line_m", [-0.06, -0.02])
def test_the_last_crop_comes_by_the_decision_line(line_m, hidden_from):
    rig = Rig([Thing(hidden=lambda index: index >= hidden_from)])
    updates = track(rig.film(), Tracker(calibration=MILLIMETRES, decision_line_m=line_m))
    (index,) = (index for index, update in enumerate(updates) if last_crops([update]))
    assert (8 * index - 184) / 1000 <= line_m


def restamped(change):
    return [replace(frame, stamp_ns=change(index, frame.stamp_ns)) for index, frame in enumerate(FILM)]


def swapped(index):
    return index + {4: 1, 5: -1}.get(index % 7, 0) * (index < 56)


STAMPS = {
    "zero": restamped(lambda index, stamp: 0),
    "some zero": restamped(lambda index, stamp: stamp * (index % 5 != 3)),
    "all the same": restamped(lambda index, stamp: 77),
    "in equal pairs": restamped(lambda index, stamp: FILM[index // 2 * 2].stamp_ns),
    "swapped": restamped(lambda index, stamp: FILM[swapped(index)].stamp_ns),
    "frames out of order": [FILM[swapped(index)] for index in range(len(FILM))],
    "every frame sent twice": [frame for frame in FILM for _ in range(2)],
    "pictures repeated": [Frame(FILM[i - (i % 4 == 3)].image, FILM[i].stamp_ns) for i in range(len(FILM))],
    "jitter": restamped(lambda index, stamp: stamp + (index * 7919 % 21 - 10) * 10**6),
    "900 ms off": restamped(lambda index, stamp: stamp + 1_800_000_000_900_000_000),
    "frames lost": [frame for index, frame in enumerate(FILM) if index % 9 < 5],
}


@pytest.mark.parametrize("frames", STAMPS.values(), ids=STAMPS)
def test_faulty_stamps_change_neither_count_nor_direction(frames):
    updates = track(frames, Tracker(calibration=MILLIMETRES))
    assert len(last_crops(updates)) == 1
    assert not any(update.restarted for update in updates)
    speeds = [each.velocity_mps[0] for update in updates for each in update.tracks if each.confirmed]
    assert np.median(speeds) == pytest.approx(0.24, rel=0.15)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.integers(-400, 400), min_size=30, max_size=30))
def test_no_stamps_break_the_promises(errors_ms):
    frames = [
        Frame(frame.image, max(frame.stamp_ns + ms * 10**6, 0))
        for frame, ms in zip(FILM, errors_ms, strict=False)
    ]
    assert len(track(frames)) == 31


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (FILM, "jumped back"),
        ([replace(f, stamp_ns=f.stamp_ns + 10**9) for f in Rig(size=(640, 360)).film()], "size"),
    ],
    ids=["bag loops", "frame size changes"],
)
def test_a_restart_is_announced_and_reuses_no_id(second, cause):
    warnings = []
    updates = track(FILM[:18] + second, Tracker(first_id=500, warn=warnings.append))
    assert [index for index, update in enumerate(updates) if update.restarted] == [18]
    assert updates[18].tracks == ()
    assert [
        {each.id for update in half for each in update.tracks} for half in (updates[:18], updates[18:])
    ] == [{500}, {501}]
    assert len(warnings) == 1
    assert cause in warnings[0]


def test_a_calibration_is_never_applied_to_another_size():
    tracker = Tracker(calibration=MILLIMETRES, warn=lambda _: None)
    tracker.update(FILM[0])
    with pytest.raises(InputError, match="640x360, but the calibration is for 320x180"):
        tracker.update(Frame(np.zeros((360, 640, 3), np.uint8), FILM[1].stamp_ns))
    assert tracker.update(FILM[2]).restarted


@pytest.mark.parametrize("size", [(16, 16), (17, 2000), (4000, 16), (333, 211)])
def test_odd_sizes_of_black_white_and_noise(size):
    rng = np.random.default_rng(0)
    pictures = [np.full((*size, 3), level, np.uint8) for level in (0, 0, 255, 255, 0, 128)]
    pictures += [rng.integers(0, 256, (*size, 3), np.uint8) for _ in range(8)]
    assert not last_crops(track(Frame(image, (i + 1) * 10**8) for i, image in enumerate(pictures)))


def test_memory_does_not_grow_with_the_parts_seen():
    tracker, held = Tracker(), []
    tracemalloc.start()
    for lap in range(10):
        for frame in FILM:
            tracker.update(Frame(frame.image, frame.stamp_ns + lap * 2 * 10**9))
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] < held[2] + 50_000
