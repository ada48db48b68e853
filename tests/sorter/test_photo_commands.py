"""`detect`, `identify` and `teach` with the shipped model, on pictures of the simulated belt."""

import json
import subprocess
import sys

import cv2
import numpy as np
import pytest
from pycocotools.coco import COCO
from typer.testing import CliRunner

from brick_core.boxes import box_iou
from brick_core.errors import InputError
from brick_core.line_file import REFERENCE_LINE
from brick_core.tracks import Box
from brick_perception.images import read_image
from brick_sorter.cli import app
from brick_sorter.sim.belt import Belt, sim_line
from brick_sorter.sim.camera import Camera
from brick_sorter.sim.settings import frame_stamp_ns, sim_settings

FIELDS = {"part", "name", "category", "colour", "score", "category_score", "unknown", "candidates", "box"}


def brick(*arguments, status=0):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == status
    return [json.loads(line) for line in result.stdout.splitlines()]


def photograph(path, part, seed=0):
    """Save a frame with the part in its middle, and give its true box."""
    settings = sim_settings("sim", parts=1, only=part, seed=seed)
    belt, frame = Belt(settings, sim_line(settings)), 0
    belt.run_free()
    while not belt.parts or belt.parts[0].x_m + belt.travel_m < 0:
        belt.advance_to(frame_stamp_ns(frame := frame + 1))
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), Camera(belt).capture().image)
    return belt.parts[0].box(belt.travel_m)


@pytest.fixture(scope="module")
def gear(tmp_path_factory):
    path = tmp_path_factory.mktemp("photos") / "gear é.JPG"
    return path, photograph(path, "3649")


def test_identify_reports_bad_files_and_names_the_rest(gear, tmp_path):
    path, box = gear
    (tmp_path / "broken.jpg").write_bytes(b"no picture")
    given = f"{path.parent}/./{path.name}"
    (record,) = brick("identify", tmp_path / "absent.jpg", tmp_path / "broken.jpg", given, status=2)
    assert set(record) == FIELDS | {"image"}
    assert (record["image"], record["part"], record["unknown"]) == (given, "3649", False)
    assert box_iou(Box(*record["box"]), box) > 0.8


def test_identify_needs_no_torch(gear):
    script = "import sys; sys.modules['torch'] = None; from brick_sorter.cli import main; main()"
    result = subprocess.run(
        [sys.executable, "-c", script, "identify", gear[0]], capture_output=True, text=True
    )
    assert "Technic Gear 40 Tooth" in result.stdout


def test_detect_draws_and_writes_masks_that_pycocotools_reads(gear, tmp_path):
    path, _ = gear
    first, second = brick(
        "detect", path, path, "--draw", tmp_path / "drawn", "--coco", tmp_path / "found.json"
    )
    assert first == second
    (record,) = first["detections"]
    assert set(record) == FIELDS
    drawn = [read_image(file) for file in (tmp_path / "drawn").iterdir()]
    assert [np.abs(image - read_image(path).astype(int)).max() > 100 for image in drawn] == [True, True]
    coco = COCO(tmp_path / "found.json")
    annotation = coco.anns[1]
    assert coco.cats[annotation["category_id"]]["name"] == "3649"
    assert cv2.boundingRect(coco.annToMask(annotation).copy()) == pytest.approx(record["box"], abs=5)


def test_detect_overwrites_no_photo_and_no_annotations(gear, tmp_path):
    path, _ = gear
    (tmp_path / "truth.json").write_text('{"images": []}')
    for option in (("--draw", path.parent), ("--coco", path), ("--coco", tmp_path / "truth.json")):
        with pytest.raises(InputError, match="Choose another"):
            brick("detect", path, *option)


@pytest.mark.parametrize("axle", ["32073", "3706", "44294"])
def test_a_line_file_tells_axles_apart(tmp_path, axle):
    photograph(tmp_path / "axle.png", axle)
    (result,) = brick("detect", tmp_path / "axle.png", "--line", REFERENCE_LINE)
    assert [record["part"] for record in result["detections"]] == [axle]


def test_teach_learns_a_new_label_and_forgets_nothing(gear, tmp_path):
    # A gear with its middle repeated is like nothing in the gallery.
    for seed, name in enumerate(["photos/My widget/1.png", "photos/My widget/2.png", "new.png"]):
        x, y, width, height = photograph(tmp_path / name, "32072", seed)
        crop = read_image(tmp_path / name)[y - 10 : y + height + 10, x - 10 : x + width + 10]
        cv2.imwrite(str(tmp_path / name), np.hstack([crop[:, : width // 2 + 25], crop[:, width // 2 - 5 :]]))
    (lesson,) = brick("teach", tmp_path / "photos", "--out", tmp_path / "model")
    assert lesson == {"label": "My widget", "name": "My widget", "photos": 2, "new": True}
    records = brick("identify", tmp_path / "new.png", gear[0], "--model", tmp_path / "model")
    assert [record["part"] for record in records] == ["My widget", "3649"]


def test_teach_writes_nothing_if_a_photo_is_unreadable(tmp_path):
    (tmp_path / "photos/3001").mkdir(parents=True)
    (tmp_path / "photos/3001/a.jpg").write_bytes(b"no picture")
    with pytest.raises(InputError, match=r"a\.jpg"):
        brick("teach", tmp_path / "photos", "--out", tmp_path / "model")
    assert not (tmp_path / "model").exists()
