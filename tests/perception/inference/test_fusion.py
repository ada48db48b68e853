import pytest

from brick_core.calibration import Calibration
from brick_core.tracks import Box, Crop
from brick_perception import fusion
from brick_perception.fusion import Fuser
from brick_perception.inference.detector import Detector

BOX = (30, 30, 128, 64)
BEAM = [(30, 50), (50, 30), (330, 310), (310, 330)]
TO_BELT = Calibration.overhead((1280, 720), 0.00025).matrix


@pytest.fixture
def crop(paint):
    stamps = iter(range(1, 10_000))

    def cropped(*shapes, box=BOX, track_id=7, last=False, **changes):
        image = paint((box[2] + 60, box[3] + 60), *shapes)
        in_frame = Box(box[0] + 610, box[1] + 330, *box[2:])
        return Crop(track_id, next(stamps), image, (610, 330), in_frame, 0.9, last, **changes)

    return cropped


def test_a_sure_view_answers_at_once_and_later_crops_cost_nothing(detector, crop):
    fuser = Fuser(detector, first_id=50)
    (brick,) = fuser.add(crop(("brick", BOX), to_belt=TO_BELT, velocity_mps=(0.2, 0))).detections
    assert (brick.part, brick.id, brick.track_id, brick.velocity_mps) == ("3001", 50, 7, (0.2, 0))
    assert brick.box == pytest.approx((640, 360, 128, 64), abs=3)
    assert brick.pose[:2] == pytest.approx((0.016, -0.008), abs=0.0005)
    assert [fuser.add(crop(("brick", BOX), last=last)) for last in (False, True, True)] == [None] * 3
    assert detector.finder.network.runs == 1


def test_doubt_waits_for_another_view(detector, crop):
    fuser = Fuser(detector)
    assert fuser.add(crop(("brick or plate", BOX))) is None
    assert [one.part for one in fuser.add(crop(("plate", BOX))).detections] == ["3023b"]


@pytest.mark.parametrize(
    ("shapes", "box", "parts"),
    [
        pytest.param([], BOX, [], id="glare"),
        pytest.param([("finger", BOX)], BOX, [], id="hand"),
        pytest.param([("screw", BOX)], BOX, [None], id="screw"),
        pytest.param(
            [("brick", (30, 30, 80, 64)), ("plate", (110, 30, 48, 30))], BOX, ["3001", "3023b"], id="touching"
        ),
        pytest.param(
            [("brick", BOX), ("plate", (165, 0, 23, 60))], BOX, ["3001"], id="neighbour in the margin"
        ),
        pytest.param(
            [("elbow", BEAM), ("plate", (260, 40, 60, 30))], (30, 30, 300, 300), ["32526"], id="in a corner"
        ),
    ],
)
def test_what_a_track_holds(detector, crop, shapes, box, parts):
    detector.finder.network.score = 0.99
    answer = Fuser(detector).add(crop(*shapes, box=box, last=True))
    assert [None if one.unknown else one.part for one in answer.detections] == parts
    assert len({one.id for one in answer.detections} - {0}) == len(parts)


def test_a_sure_whole_is_not_split_where_the_finder_is_in_doubt(detector, crop):
    detector.finder.network.score = 0.8
    answer = Fuser(detector).add(crop(("brick", (30, 30, 80, 64)), ("plate", (110, 30, 48, 30)), last=True))
    assert [one.box for one in answer.detections] == [pytest.approx((640, 360, 128, 64), abs=3)]


def test_a_part_never_seen_whole_claims_no_size_and_no_number(detector, crop):
    fuser = Fuser(detector)
    assert fuser.add(crop(("brick", BOX), cut_off=True, to_belt=TO_BELT)) is None
    (part,) = fuser.add(crop(("brick", BOX), cut_off=True, to_belt=TO_BELT, last=True)).detections
    assert (part.cut_off, part.size, part.unknown, part.category) == (True, None, True, "bricks")


def test_a_whole_view_outweighs_cut_off_ones(detector, crop):
    fuser = Fuser(detector)
    fuser.add(crop(("plate", BOX), cut_off=True))
    (part,) = fuser.add(crop(("brick", BOX), last=True)).detections
    assert (part.part, part.cut_off) == ("3001", False)


def test_a_view_that_passes_for_no_part_does_not_veto_one_that_shows_a_part(detector, crop, monkeypatch):
    fuser = Fuser(detector)
    with monkeypatch.context() as blind:
        blind.setattr(detector.finder, "glance", lambda image, long_px: [])
        assert fuser.add(crop(("brick", BOX))) is None
    assert [one.part for one in fuser.add(crop(("finger", BOX), last=True)).detections] == ["3001"]


def test_skipping_the_last_crop_answers_from_earlier_views(detector, crop):
    fuser = Fuser(detector)
    assert fuser.skip(crop(track_id=1, last=True)) is None
    fuser.add(crop(("axle", BOX)))
    assert fuser.skip(crop()) is None
    assert [one.category for one in fuser.skip(crop(last=True)).detections] == ["axles"]


def test_a_new_model_takes_over_from_the_next_track(bundle, detector, crop):
    fuser = Fuser(detector)
    fuser.add(crop(("axle", BOX)))
    fuser.detector = Detector(bundle, "system")
    old, new = (fuser.add(crop(("axle", BOX), track_id=track, last=True)).detections[0] for track in (7, 8))
    assert (old.category, old.id, new.id) == ("axles", 1, 2)
    assert new.category != "axles"


def test_tracks_that_never_end_are_forgotten(detector, crop, monkeypatch):
    monkeypatch.setattr(fusion, "MAX_OPEN_TRACKS", 2)
    fuser = Fuser(detector)
    for track in (1, 2, 3):
        fuser.add(crop(("axle", BOX), track_id=track))
    assert [fuser.skip(crop(track_id=track, last=True)) is None for track in (1, 2, 3)] == [
        True,
        False,
        False,
    ]
