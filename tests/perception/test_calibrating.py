import math
import re

import cv2
import numpy as np
import pytest
from tests.perception.rig import BLACK, Rig, Thing

from brick_core.calibration import project
from brick_core.catalogue import shipped_catalogue
from brick_core.errors import InputError
from brick_core.tracks import Frame
from brick_perception.calibrating.board import PRINT_PX_PER_MM, board_picture, write_board
from brick_perception.calibrating.from_board import calibrate_from_board
from brick_perception.calibrating.from_part import calibrate_from_part

AXLE = shipped_catalogue().get("3708")
PLACES_MM = np.array([(x, y) for x in (-100, 0, 100) for y in (-50, 0, 50)])
SHEET = cv2.resize(board_picture(), None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA)


def board_film(rig, places_mm, skew_rad=0.0, printed=1.0):
    scale = printed * 3 / PRINT_PX_PER_MM
    cos, sin = scale * math.cos(skew_rad), scale * math.sin(skew_rad)
    centred = np.array([[1, 0, (1 - SHEET.shape[1]) / 2], [0, 1, (1 - SHEET.shape[0]) / 2], [0, 0, 1]])
    to_indices = np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]]) @ rig.to_pixels()
    for index, (x, y) in enumerate(places_mm):
        laid = np.array([[cos, -sin, x], [sin, cos, y], [0, 0, 1]])
        grey = cv2.warpPerspective(SHEET, to_indices @ laid @ centred, rig.size, borderValue=150)
        yield Frame(cv2.cvtColor(cv2.GaussianBlur(grey, (3, 3), 0), cv2.COLOR_GRAY2BGR), (index + 1) * 10**8)


def worst_error_mm(result, rig):
    found_mm = 1000 * result.calibration.to_metres(project(rig.to_pixels(), PLACES_MM))
    return np.abs(found_mm - PLACES_MM * (1, -1)).max()


RIDE = [(x, 5) for x in range(-120, 121, 40)]
BOARDS = {
    "rides askew": (Rig(size=(960, 540)), RIDE, 0.2, 1),
    "rides backwards": (Rig(size=(960, 540)), RIDE, 3.0, 1),
    "slanted camera": (Rig(size=(960, 720), slant=0.3, direction=2), RIDE, 0.1, 1),
    "printed too small": (Rig(size=(960, 540)), RIDE, 0, 0.94),
    "lies still": (Rig(size=(960, 540), direction=math.pi), [(10, 5)] * 2, 0, 1),
}


@pytest.mark.parametrize(("rig", "places", "skew", "printed"), BOARDS.values(), ids=BOARDS)
def test_from_the_board(rig, places, skew, printed):
    result = calibrate_from_board(board_film(rig, places, skew, printed), 0.18 * printed)
    assert worst_error_mm(result, rig) < 0.3


def test_a_board_that_is_missing_or_pushed_about_is_refused():
    with pytest.raises(InputError, match="not seen"):
        calibrate_from_board(Rig(frames=3).film(), 0.18)
    with pytest.raises(InputError, match="straight line"):
        calibrate_from_board(board_film(Rig(size=(960, 540)), [(-50, 0), (0, 15), (50, 0)]), 0.18)


def test_the_sheet_is_a4_at_true_scale(tmp_path):
    write_board(tmp_path / "board.pdf")
    pdf = (tmp_path / "board.pdf").read_bytes()
    width_mm = float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) / 72 * 25.4
    assert width_mm == pytest.approx(297)
    assert int(re.search(rb"/Width (\d+)", pdf)[1]) / width_mm == pytest.approx(PRINT_PX_PER_MM)
    dark = np.flatnonzero(board_picture().min(axis=0) == 0)
    assert len(dark) / PRINT_PX_PER_MM == 180


def axle_rig(length=96, **changes):
    return Rig([Thing(-220, 10, length, 4.8, BLACK, 0.5, "plain")], 36, (960, 540), speed=11, **changes)


@pytest.mark.parametrize("direction", [0, 3.3])
def test_from_a_part(direction):
    rig = axle_rig(direction=direction)
    assert worst_error_mm(calibrate_from_part(rig.film(), AXLE), rig) < 0.6


@pytest.mark.parametrize(
    ("rig", "number", "cause"),
    [
        (axle_rig(length=48), "3708", "times as long as wide"),
        (axle_rig(slant=0.2), "3708", "slanted"),
        (Rig([], 5), "3708", "No part"),
        (Rig([], 5), "2780", "too short"),
    ],
)
def test_a_part_that_cannot_give_the_scale_is_refused(rig, number, cause):
    with pytest.raises(InputError, match=cause):
        calibrate_from_part(rig.film(), shipped_catalogue().get(number))
