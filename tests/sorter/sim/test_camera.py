import subprocess
import sys

import cv2
import numpy as np
import pytest

from brick_core.detections import Grasp
from brick_sorter.sim.belt import Belt, sim_line
from brick_sorter.sim.camera import Camera
from brick_sorter.sim.settings import frame_stamp_ns, sim_settings
from brick_sorter.sim.sprites import Render, read_sprites, write_pack


def frames(count, every=1, belt="sim", **changes):
    settings = sim_settings(belt, **changes)
    machine = Belt(settings, sim_line(settings))
    machine.run_free()
    camera = Camera(machine)
    for index in range(0, count, every):
        machine.advance_to(frame_stamp_ns(index))
        yield machine, camera, camera.capture().image


def dark(image):
    return cv2.blur(cv2.extractChannel(image, 1), (3, 3)) < 85


@pytest.mark.parametrize("every", [1, 7, 40])
def test_parts_are_drawn_where_they_are_and_leave_no_ghost(every):
    seen = 0
    for belt, _, image in frames(130, every, "sim:fast", only="3707,6629,60484"):
        unexplained = dark(image)
        for box in filter(None, (part.box(belt.travel_m) for part in belt.parts)):
            x, y, width, height = box
            unexplained[max(y - 3, 0) : y + height + 3, max(x - 3, 0) : x + width + 3] = False
            if x > 0 and x + width < 1280:
                drawn = cv2.boundingRect(dark(image[y : y + height, x : x + width]).astype(np.uint8))
                assert drawn == pytest.approx((0, 0, width, height), abs=5)
                seen += 1
        assert not unexplained.any()
    assert seen > 5


def test_noise_and_flicker_are_as_specified():
    _, camera, _ = next(frames(1))
    one, other = (camera.capture().image.astype(float) for _ in range(2))
    assert (one - other).std() / 2**0.5 == pytest.approx(3, rel=0.03)
    levels = [image[100:600, 900:].mean() for _, _, image in frames(25)]
    assert 0.04 < np.ptp(levels) / 2 / np.mean(levels) < 0.052


def test_the_seed_decides_the_pixels():
    images = [[*frames(31, 30, seed=seed)][-1][2] for seed in (1, 1, 2)]
    assert np.array_equal(images[0], images[1])
    assert not np.array_equal(images[0], images[2])


def test_a_picked_part_leaves_the_picture():
    *_, (belt, camera, image) = frames(31, 30, parts=1, only="3705")
    part = belt.parts[0]
    assert dark(image[90:630]).any()
    assert belt.pick(
        Grasp(part.x_m + belt.travel_m, part.y_m, 0, part.yaw_rad + np.pi / 2, 0.01), belt.now_ns
    )
    assert not dark(camera.capture().image[90:630]).any()


def test_a_pack_keeps_the_true_outline(tmp_path):
    mask = np.zeros((200, 200), np.uint8)
    cv2.fillPoly(mask, [cv2.boxPoints(((100, 90), (160, 32), 30)).round().astype(np.int32)], 255)
    write_pack(tmp_path / "pack.zip", [Render("3705", 0, 1, 0.005, cv2.merge([mask] * 4), mask > 0)])
    (sprite,) = read_sprites(tmp_path / "pack.zip")
    assert np.ptp(sprite.outline_mm, axis=0) == pytest.approx((40, 8), abs=0.6)
    assert (*sprite.centre_px, np.degrees(sprite.yaw_rad)) == pytest.approx((100, 90, -30), abs=0.6)


def test_the_physics_needs_no_opencv():
    code = "import sys, brick_sorter.sim.true_sight; sys.exit('cv2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
