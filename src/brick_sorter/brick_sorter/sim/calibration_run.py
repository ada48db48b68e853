"""The simulated belt as someone would load it to calibrate: with the printed board, or with one part."""

from collections.abc import Iterator
from itertools import count

import cv2
import numpy as np

from brick_core.tracks import Frame
from brick_perception.calibrating.board import PRINT_PX_PER_MM, board_picture
from brick_sorter.sim.belt import Belt, sim_line
from brick_sorter.sim.camera import BELT_BGR, Camera
from brick_sorter.sim.settings import FRAME_SIZE, SimSettings, frame_stamp_ns
from brick_sorter.sim.sprites import PIXEL_M

_START_M = -0.3
_INK_AND_PAPER = (30, 230)
_MAX_SKEW_DEG = 4


def calibration_frames(settings: SimSettings, part: str | None) -> Iterator[Frame]:
    settings = settings.model_copy(update={"parts": 1, "only": part or "", "pair_share": 0})
    belt = Belt(settings, sim_line(settings))
    belt.run_free()
    camera = Camera(belt)
    sheet = None if part else _Sheet(settings.seed)
    for index in count():
        belt.advance_to(frame_stamp_ns(index))
        if belt.travel_m > -2 * _START_M if sheet else belt.done:
            return
        if sheet:
            belt.parts.clear()
        frame = camera.capture()
        yield sheet.laid_on(frame, _START_M + belt.travel_m) if sheet else frame


class _Sheet:
    """The board, laid down a little askew as by hand."""

    def __init__(self, seed: int) -> None:
        self._skew_deg = np.random.default_rng(seed).uniform(-_MAX_SKEW_DEG, _MAX_SKEW_DEG)
        shrink = 1 / (PRINT_PX_PER_MM * 1000 * PIXEL_M)
        picture = cv2.resize(board_picture(), None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        levels = np.interp(picture, (0, 255), _INK_AND_PAPER) - np.mean(BELT_BGR)
        self._change = cv2.GaussianBlur(levels.astype(np.float32), (3, 3), 0)

    def laid_on(self, frame: Frame, x_m: float) -> Frame:
        """Added to the empty belt's picture, so that it keeps that picture's noise and flicker."""
        middle = np.divide(self._change.shape[::-1], 2)
        place = cv2.getRotationMatrix2D(middle.tolist(), self._skew_deg, 1)
        place[:, 2] += np.divide(FRAME_SIZE, 2) - middle + (x_m / PIXEL_M, 0)
        change = cv2.merge([cv2.warpAffine(self._change, place, FRAME_SIZE)] * 3)
        return Frame(np.asarray(cv2.add(frame.image, change, dtype=cv2.CV_8U), np.uint8), frame.stamp_ns)
