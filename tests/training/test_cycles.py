"""Real BlenderProc: run `brick-train setup-blender` first."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest

from brick_core.calibration import Calibration
from brick_core.errors import InputError
from brick_training.blender.cameras import belt_camera, intrinsics, looking_at
from brick_training.blender.floors import find_floors
from brick_training.datasets.coco import read_pictures
from brick_training.datasets.masks import decode_mask
from brick_training.datasets.photos import read_photo

BIN = Path(sys.executable).parent
SMALL = [
    "3705:Black",
    "3001:Red",
    "--renderer=cycles",
    "--scenes=2",
    "--views=1",
    "--size=64",
    "--parts-per-scene=2",
]


def render(out, *arguments):
    return subprocess.Popen([BIN / "brick-train", "render", *arguments, "--out", out])


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def whole(tmp_path_factory, blenderproc):
    out = tmp_path_factory.mktemp("whole")
    assert render(out, *SMALL, "--workers=2").wait() == 0
    return contents(out)


def test_a_killed_render_resumes_to_the_same_data_set(tmp_path, whole):
    first = render(tmp_path, *SMALL)
    while first.poll() is None and not list(tmp_path.glob(".partial-*-shard-00001")):
        time.sleep(0.02)
    first.kill()
    first.wait()
    with pytest.raises(InputError, match="lacks 1 of its 2 shards"):
        read_pictures(tmp_path)
    done = (tmp_path / "shard-00000").stat().st_ino
    assert render(tmp_path, *SMALL).wait() == 0
    assert contents(tmp_path) == whole
    assert (tmp_path / "shard-00000").stat().st_ino == done
    assert whole[Path("shard-00000/00001.jpg")] != whole[Path("shard-00001/00001.jpg")]
    assert render(tmp_path, *SMALL, "--seed=1").wait() == 2
    assert contents(tmp_path) == whole


def test_a_two_node_ray_cluster_gives_the_same_data_set(tmp_path, whole, monkeypatch):
    from ray.cluster_utils import Cluster

    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    node = {"node_ip_address": "127.0.0.1", "object_store_memory": 100 << 20}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"num_cpus": 0, "include_dashboard": False})
    try:
        cluster.add_node(num_cpus=2, **node)
        assert render(tmp_path, *SMALL, "--ray", cluster.address).wait() == 0
    finally:
        cluster.shutdown()
    assert contents(tmp_path) == whole


def test_a_belt_has_the_calibrations_scale_the_users_floor_and_neutral_black(tmp_path, blenderproc):
    Calibration.overhead((320, 240), 0.0005, travel_rad=0.4).save(tmp_path / "camera.yaml")
    cv2.imwrite(str(tmp_path / "Felt_Color.png"), np.full((8, 8, 3), (110, 170, 110), np.uint8))
    belt = ["--calibration", tmp_path / "camera.yaml", "--floors", tmp_path, "--parts-per-scene=1"]
    assert (
        render(tmp_path / "set", "3705:Black", "--renderer=cycles", "--scenes=1", "--views=3", *belt).wait()
        == 0
    )
    lengths_mm, blueness = [], []
    for picture in read_pictures(tmp_path / "set"):
        image, mask = read_photo(picture), decode_mask(picture.annotations[0].mask)
        lengths_mm.append(max(cv2.minAreaRect(cv2.findNonZero(mask.view(np.uint8)))[1]) * 0.5)
        (blue, _, red), floor = (np.median(image[where], axis=0) for where in (mask, ~mask))
        blueness.append(blue / red * floor[2] / floor[0])
        assert (image.shape, floor.argmax()) == ((240, 320, 3), 1)
    assert max(lengths_mm) == pytest.approx(32, abs=1.2)
    assert np.median(blueness) == pytest.approx(1, abs=0.15)
    assert json.loads((tmp_path / "set/manifest.json").read_text())["settings"]["calibration"]


def seen(lens, pose, floor_cm):
    local = (np.column_stack([floor_cm, np.zeros(len(floor_cm))]) - pose[:3, 3]) @ pose[:3, :3] * [1, -1, -1]
    assert (local[:, 2] > 0).all()
    return (local @ lens.T)[:, :2] / local[:, 2:] + 0.5


@pytest.mark.parametrize(
    "position", [(0.001, 0, 30), (12, 0, 25), (-20, 14, 18)], ids=["above", "slanted", "low"]
)
@pytest.mark.parametrize("known_height", [True, False])
def test_the_belt_camera_reproduces_the_calibration(position, known_height):
    floor_cm = np.array([[-4, -3], [5, -2], [3, 4], [-3, 2], [0, 1.0]])
    pixels = seen(intrinsics(1280, 720, 1100), looking_at(np.array(position), np.zeros(3), 0.3), floor_cm)
    height_m = position[2] / 100 if known_height else None
    lens, pose = belt_camera(
        Calibration.from_matrix((1280, 720), cv2.findHomography(pixels, floor_cm / 100)[0], height_m)
    )
    assert seen(lens, pose, floor_cm) == pytest.approx(pixels, abs=0.5)
    if known_height or position[1]:
        assert pose[2, 3] == pytest.approx(position[2], rel=0.02)


def test_a_mirrored_calibration_keeps_the_camera_above_the_belt():
    lens, pose = belt_camera(Calibration.from_matrix((640, 480), np.diag([0.0005, 0.0005, 1]), 0.4))
    assert (pose[2, 3], lens[0, 0]) == pytest.approx((40, 800), rel=0.02)


FOLDERS = {
    "ambientCG": (
        ["W/W_1K-JPG_Color.jpg", "W/W_1K-JPG_NormalGL.jpg", "W/W_1K-JPG_NormalDX.jpg", "W/W.png"],
        "NormalGL",
    ),
    "Poly Haven": (
        ["oak_diff_2k.jpg", "oak_nor_gl_2k.png", "oak_nor_dx_2k.png", "oak_rough_2k.jpg"],
        "nor_gl",
    ),
    "a plain photo": (["My table.JPG", "._My table.JPG"], "None"),
}


@pytest.mark.parametrize(("names", "normal"), FOLDERS.values(), ids=FOLDERS)
def test_floors_are_found_by_their_names(tmp_path, names, normal):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        cv2.imwrite(os.fspath(tmp_path / name), np.zeros((4, 4, 3), np.uint8))
    (floor,) = find_floors(tmp_path)
    assert floor.colour == tmp_path / names[0]
    assert normal in str(floor.normal)
