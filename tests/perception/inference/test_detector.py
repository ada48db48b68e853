import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from brick_core.boxes import box_iou
from brick_core.calibration import Calibration
from brick_core.catalogue import Catalogue
from brick_core.errors import InputError
from brick_core.tracks import Box
from brick_perception.bundle import Bundle
from brick_perception.inference.detector import Detector
from brick_perception.inference.geometry import CLEARANCE_M, Camera, place
from brick_perception.inference.instances import Instance
from brick_perception.inference.views import CANVAS_GREY, cut_view
from brick_perception.manifest import Manifest
from brick_perception.teaching import teach

SIZE = (640, 480)
QUARTER_MM = Calibration.overhead(SIZE, 0.00025)
GRID = [(40 + 195 * column, 60 + 290 * row, 120, 60) for column in range(20) for row in range(10)]


@pytest.mark.parametrize(
    ("size", "boxes"),
    [
        pytest.param((350, 275), [(100, 100, 20, 8)], id="a pin in a small frame"),
        pytest.param((68, 65), [(2, 2, 64, 60)], id="a tight crop"),
        pytest.param((2000, 1500), [(100, 100, 1700, 600), (900, 1000, 40, 20)], id="huge beside tiny"),
        pytest.param((4000, 3000), GRID, id="200 parts in 12 megapixels"),
    ],
)
def test_each_part_is_found_once_at_any_size(detector, paint, size, boxes):
    found = detector.detect(paint(size, *(("brick", box) for box in boxes)))
    assert len(found) == len(boxes)
    assert all(max(box_iou(Box(*box), one.box) for one in found) > 0.6 for box in boxes)
    assert all(one.mask.shape == (one.box.height, one.box.width) for one in found)


@pytest.mark.parametrize(
    ("name", "unknown"),
    [("brick", [False]), ("distractor", [True]), ("screw", [True]), ("novelty", [True]), ("finger", [])],
)
def test_strangers_are_unknown_and_a_hand_is_nothing(detector, paint, name, unknown):
    found = detector.detect(paint(SIZE, (name, (200, 200, 128, 64))))
    assert [one.unknown for one in found] == unknown
    assert all(detector.catalogue.find(one.part) for one in found)


def test_look_alikes_give_candidates_and_a_sure_category(detector, paint):
    axle = detector.identify(paint(SIZE, ("axle", (200, 200, 160, 19))))
    assert axle.unknown
    assert dict(axle.candidates) == pytest.approx({"32073": 0.5, "3706": 0.5}, abs=0.4)
    assert (axle.category, axle.category_score) == ("axles", pytest.approx(1, abs=0.01))


@pytest.mark.parametrize(("length_px", "part"), [(160, "32073"), (192, "3706")])
def test_a_calibration_tells_axles_apart(detector, paint, length_px, part):
    (axle,) = detector.detect(paint(SIZE, ("axle", (200, 200, length_px, 19))), QUARTER_MM)
    assert (axle.part, axle.unknown) == (part, False)
    assert axle.size == pytest.approx((length_px * 0.00025, 0.0047, 0.0045), abs=0.0011)


def test_a_calibration_for_other_frames_is_refused(detector, paint):
    with pytest.raises(InputError, match="320x240, but the calibration is for 640x480"):
        detector.detect(paint((320, 240)), QUARTER_MM)


@pytest.mark.parametrize(("length_px", "part"), [(80, "32073"), (96, "3706")])
def test_sure_parts_give_a_photo_its_scale(detector, paint, length_px, part):
    bricks = [("brick", (30 + 150 * index, 50, 64, 32)) for index in range(4)]
    found = detector.detect(paint(SIZE, *bricks, ("axle", (200, 300, length_px, 10))))
    assert [one.part for one in found if one.category == "axles"] == [part]


def test_identify_takes_the_prominent_part_or_else_the_whole_picture(detector, paint):
    assert (
        detector.identify(paint(SIZE, ("plate", (0, 0, 60, 60)), ("brick", (250, 200, 200, 100)))).part
        == "3001"
    )
    for size in (SIZE, (1, 1), (900, 2)):
        nothing = detector.identify(paint(size))
        assert (nothing.box, nothing.unknown) == ((0, 0, *size), True)


def test_identify_passes_over_a_hand(detector, paint):
    photo = paint(SIZE, ("finger", (200, 100, 300, 200)), ("plate", (60, 350, 80, 40)))
    assert detector.identify(photo).part == "3023b"


def test_what_reaches_the_edge_and_is_like_no_part_is_the_rig(detector, paint):
    wall, plate = ("screw", (200, 100, 437, 200)), ("plate", (60, 350, 80, 40))
    assert detector.identify(paint(SIZE, wall, plate)).part == "3023b"
    assert [one.part for one in detector.detect(paint(SIZE, wall, plate))] == ["3023b"]
    assert detector.identify(paint(SIZE, wall)).box.x > 190, "alone, it is what the photo is of"
    assert detector.identify(paint(SIZE, ("screw", (200, 100, 300, 200)), plate)).unknown


def test_a_part_list_sets_numbers_colours_and_what_is_unknown(bundle, paint, tmp_path):
    (tmp_path / "kit.csv").write_text("Part,Color\n3023,Light Gray\n")
    detector = Detector(bundle, tmp_path / "kit.csv")
    plate, brick = (
        detector.identify(paint(SIZE, (name, (200, 200, 200, 99)))) for name in ("plate", "brick")
    )
    assert (plate.part, plate.colour, plate.unknown) == ("3023", "Light Grey", False)
    assert (brick.part, brick.unknown) == ("3023", True)


def test_a_look_alike_loses_for_being_rare_unless_it_is_listed_or_taught(bundle, paint, tmp_path):
    parts = [
        part.model_copy(update={"commonness": 0.1}) if part.number == "3001" else part
        for part in bundle.catalogue.parts
    ]
    rare = replace(bundle, catalogue=Catalogue(parts=tuple(parts)))
    (tmp_path / "kit.txt").write_text("3001 3023")
    taught = teach(rare, [("3001", paint(SIZE, ("novelty", (200, 200, 200, 99))))])
    photo = paint(SIZE, ("brick or plate", (200, 200, 200, 99)))
    detectors = Detector(rare), Detector(rare, tmp_path / "kit.txt"), Detector(taught)
    assert [detector.identify(photo).part for detector in detectors] == ["3023b", "3001", "3001"]


def test_a_paper_bundle_names_by_its_finders_classes(bundle, paint):
    manifest = Manifest(kind="paper", finder_px=320, classes=(("3001", 4), ("3023", 1)))
    paper = Bundle(manifest, Catalogue(parts=bundle.catalogue.parts[:2]), b"finder")
    found = Detector(paper).detect(paint(SIZE, ("brick", (50, 50, 128, 64)), ("plate", (300, 300, 64, 32))))
    assert {(one.part, one.colour, round(one.score, 2)) for one in found} == {
        ("3001", "Red", 0.95),
        ("3023b", "Blue", 0.95),
    }
    with pytest.raises(InputError, match="no gallery"):
        teach(paper, [])


def test_teaching_adds_and_promotes_labels_and_forgets_nothing(bundle, paint):
    photos = {
        name: paint(SIZE, (name, (200, 200, 200, 99))) for name in ("novelty", "distractor", "plate", "brick")
    }
    lessons = [("Blue widget", photos["novelty"]), ("30000", photos["distractor"]), ("3023", photos["plate"])]
    detector = Detector(teach(bundle, lessons))
    answers = [detector.identify(photo) for photo in photos.values()]
    assert [one.part for one in answers if not one.unknown] == ["Blue widget", "30000", "3023", "3001"]


def test_a_label_s_rows_draw_together_and_each_photo_still_has_it(bundle, paint):
    photos = [paint(SIZE, (name, (200, 200, 200, 99))) for name in ("novelty", "distractor")]
    one, two = (teach(bundle, zip(labels, photos, strict=True)) for labels in ("aa", "ab"))
    together, apart = (np.dot(*taught.gallery.embeddings[-2:]) for taught in (one, two))
    assert together > apart + 0.2
    assert [Detector(one).identify(photo).part for photo in photos] == ["a", "a"]


@pytest.mark.parametrize("label", [" ", "~floor", "a\nb", "x" * 81])
def test_unusable_labels_are_refused(bundle, paint, label):
    with pytest.raises(InputError, match="cannot be a label"):
        teach(bundle, [(label, paint(SIZE))])


def test_a_catalogue_part_without_a_gallery_row_is_refused(bundle):
    with pytest.raises(InputError, match="no label"):
        replace(bundle, gallery=type(bundle.gallery).of([[1.0]], ["3001"]))


def test_a_view_keeps_its_proportions():
    view = cut_view(np.zeros((200, 200, 3), np.uint8), (50, 80, 100, 42), 126)
    assert view.shape == (126, 126, 3)
    assert (view[:, 63, 0] != CANVAS_GREY).sum() == 63
    assert (view[63, :, 0] != CANVAS_GREY).all()


def instance_of(corners):
    mask = np.zeros(SIZE[::-1], np.float32)
    cv2.fillPoly(mask, [np.rint(np.multiply(corners, 16) - 8).astype(np.int32)], 1, shift=4)
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return Instance(Box(x, y, width, height), 1.0, mask[y : y + height, x : x + width])


@pytest.mark.parametrize("degrees", [-70, 0, 30])
def test_pose_and_grasp_are_in_the_belt_frame(degrees):
    corners = cv2.boxPoints(((400, 200), (160, 32), -degrees))
    pose, size, grasp = place(instance_of(corners), Camera(QUARTER_MM.matrix), 0.008)
    assert pose[:2] == pytest.approx((0.02, 0.01), abs=0.0003)
    assert pose.yaw_rad == pytest.approx(math.radians(degrees), abs=0.02)
    assert size == pytest.approx((0.04, 0.008, 0.008), abs=0.0006)
    assert abs(math.cos(grasp.yaw_rad - pose.yaw_rad)) < 0.01
    assert grasp.opening_m == pytest.approx(size.width_m + CLEARANCE_M)


def test_an_elbow_is_gripped_across_one_arm():
    corners = [(200, 200), (360, 200), (360, 232), (232, 232), (232, 296), (200, 296)]
    _, _, grasp = place(instance_of(corners), Camera(QUARTER_MM.matrix), 0.008)
    assert cv2.pointPolygonTest(np.float32(corners), tuple(QUARTER_MM.to_pixels(grasp[:2])), True) > 12
    assert grasp.opening_m == pytest.approx(0.008 + CLEARANCE_M, abs=0.0012)
    assert abs(math.sin(2 * grasp.yaw_rad)) < 0.2


def test_parallax_is_taken_out_of_size_and_place():
    # From 100 mm up, a block 10 mm tall shows its base's near edge and its top's far edge.
    metres = [
        (0.02, -0.008 / 0.9),
        (0.052 / 0.9, -0.008 / 0.9),
        (0.052 / 0.9, 0.008 / 0.9),
        (0.02, 0.008 / 0.9),
    ]
    pose, size, _ = place(instance_of(QUARTER_MM.to_pixels(metres)), Camera(QUARTER_MM.matrix, 0.1), 0.01)
    assert (*pose[:2], *size) == pytest.approx((0.036, 0, 0.032, 0.016, 0.01), abs=0.0005)


@pytest.mark.parametrize(
    ("thing", "x", "reported"),
    [("novelty", 200, 1), ("novelty", 0, 0), ("screw", 0, 0), ("brick", 0, 1), ("distractor", 0, 1)],
)
def test_what_runs_out_of_the_picture_and_is_no_part_is_the_rig(detector, paint, thing, x, reported):
    assert len(detector.detect(paint(SIZE, (thing, (x, 200, 120, 60))))) == reported


def test_a_small_subject_is_not_passed_over_for_clutter_that_a_glance_sees_better(detector, paint):
    image = paint((640, 640), ("brick", (250, 250, 140, 140)), ("plate", (0, 0, 200, 40)))
    assert detector.identify(image).part == "3001"


@pytest.mark.parametrize(("thing", "x", "reported"), [("axle", 0, 0), ("axle", 200, 1), ("brick", 0, 1)])
def test_what_is_faintly_seen_at_the_edge_must_have_a_name(detector, paint, thing, x, reported):
    detector.finder.network.score = 0.7
    assert len(detector.detect(paint(SIZE, (thing, (x, 200, 120, 60))))) == reported


def test_a_beam_too_thin_for_a_coarse_look_is_kept_from_a_fine_one(detector, paint):
    (beam,) = detector.finder.search(paint((350, 275), ("axle", (100, 100, 145, 3))))
    assert beam.box.width == pytest.approx(145, abs=3)
