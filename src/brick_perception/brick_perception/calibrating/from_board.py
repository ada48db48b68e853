"""A calibration from the printed board, which may be seen at a slant."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_core.calibration import Calibration, project
from brick_core.errors import InputError
from brick_core.tracks import Frame
from brick_perception.calibrating.board import BoardFinder
from brick_perception.calibrating.result import MAX_ERROR_M, Result, travel_direction

MIN_CORNERS = 12
MIN_TRAVEL_M = 0.03
MAX_VIEWS = 200
_GONE_S = 1.0
_STANDING_S = 10.0
_STEP_M = 0.003

Points = NDArray[np.float64]
View = tuple[Points, Points]
"""Corners in pixels, and in metres on the board."""


def calibrate_from_board(
    frames: Iterable[Frame], board_length_m: float, camera_height_m: float | None = None
) -> Result:
    """Reads until the board has ridden past or has lain still for ten seconds."""
    views, size = _collect(frames, BoardFinder(board_length_m))
    to_board = _fit(*max(views, key=lambda view: len(view[0])))
    pixels = np.concatenate([seen for seen, _ in views])
    # Each view shows the board further on. Fitting them all covers the whole of the picture that it crossed.
    for _ in range(10):
        offsets = np.array([(project(to_board, seen) - known).mean(axis=0) for seen, known in views])
        places = np.concatenate([known + offset for (_, known), offset in zip(views, offsets, strict=True)])
        to_board = _fit(pixels, places)
    error_m = float(np.sqrt(np.square(project(to_board, pixels) - places).sum(axis=1).mean()))
    if error_m > MAX_ERROR_M:
        raise InputError(
            f"The board's corners are {error_m * 1000:.1f} mm from where a flat board would have them. "
            "Keep the sheet flat, do not turn it in view, and rectify the pictures of a wide lens."
        )
    rode = np.linalg.norm(offsets[-1] - offsets[0]) >= MIN_TRAVEL_M
    cos, sin = travel_direction(offsets, "The board") if rode else (1.0, 0.0)
    to_belt = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ to_board
    to_belt[:2] -= np.outer(project(to_belt, np.divide(size, 2)), to_belt[2])
    calibration = Calibration.from_matrix(size, to_belt, camera_height_m)
    return Result(calibration, len(views), error_m, "the board's travel" if rode else "the board's arrow")


def _collect(frames: Iterable[Frame], finder: BoardFinder) -> tuple[list[View], tuple[int, int]]:
    views: list[View] = []
    size, seen_ns, moved_ns = (0, 0), 0, 0
    for frame in frames:
        if views and frame.image.shape[1::-1] != size:
            raise InputError("The frame size changed while the board was in view.")
        size = (frame.image.shape[1], frame.image.shape[0])
        pixels, places = finder.find(frame.image)
        if len(pixels) >= MIN_CORNERS and min(len(np.unique(axis)) for axis in places.T) >= 3:
            seen_ns = frame.stamp_ns
            if (
                not views
                or np.linalg.norm((project(_fit(*views[-1]), pixels) - places).mean(axis=0)) > _STEP_M
            ):
                views.append((pixels, places))
                moved_ns = seen_ns
        over = frame.stamp_ns - seen_ns > _GONE_S * 1e9 or frame.stamp_ns - moved_ns > _STANDING_S * 1e9
        if views and (over or len(views) >= MAX_VIEWS):
            break
    if not views:
        raise InputError(
            "The board was not seen. Print it with `brick calibrate --print board.pdf`, and show at least "
            "5 by 4 of its squares, sharp and not mirrored; or calibrate from a part with --part."
        )
    return views, size


def _fit(pixels: Points, places: Points) -> Points:
    return np.asarray(cv2.findHomography(pixels, places)[0], np.float64)
