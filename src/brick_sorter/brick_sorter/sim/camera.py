"""Pictures of the simulated belt.

Parts do not move on the belt, so each is painted once on a loop of belt, just before it comes into view. A
frame is then one pass over the pixels: the stretch in view, times the lamp's flicker, plus sensor noise.
"""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_core.tracks import Frame
from brick_sorter.sim.belt import Belt
from brick_sorter.sim.parts import TruePart
from brick_sorter.sim.settings import FRAME_SIZE, VIEW_HALF_LENGTH_M
from brick_sorter.sim.sprites import PIXEL_M, read_pictures

EXPOSURE_S = 0.002
NOISE_LEVELS = 3
FLICKER = 0.05
FLICKER_HZ = 100.2
"""Twice a mains frequency that is slightly off the camera's clock."""
BELT_BGR = (176, 178, 180)
RAIL_BGR = (96, 92, 90)

_WIDTH, _HEIGHT = FRAME_SIZE
_LOOP_PX = 2560
_SHADOW_M = 0.02
_NOISE_SHIFTS = 128


class Camera:
    def __init__(self, belt: Belt) -> None:
        self._belt = belt
        self._rng = np.random.default_rng([belt.settings.seed, 2])
        self._pictures = read_pictures(belt.settings.pack)
        self._clean = self._blurred(self._texture(), belt.settings.speed_mps).round().astype(np.uint8)
        self._loop = self._clean.copy()
        shape = (_HEIGHT + _NOISE_SHIFTS, _WIDTH + _NOISE_SHIFTS, 3)
        self._noise = (self._rng.standard_normal(shape, np.float32) * NOISE_LEVELS + 128.5).astype(np.uint8)
        self._painted: set[TruePart] = set()
        self._left_px = 0

    def capture(self) -> Frame:
        """The picture at the belt's present moment."""
        self._scroll()
        gain = 1 + FLICKER * math.sin(2 * math.pi * FLICKER_HZ * self._belt.now_ns / 1e9)
        top, left = self._rng.integers(_NOISE_SHIFTS, size=2)
        noise = self._noise[top : top + _HEIGHT, left : left + _WIDTH]
        image = np.empty((_HEIGHT, _WIDTH, 3), np.uint8)
        for on_loop, in_view in _stretches(self._left_px, _WIDTH):
            cv2.addWeighted(self._loop[:, on_loop], gain, noise[:, in_view], 1, -128, image[:, in_view])
        return Frame(image, self._belt.now_ns)

    def _scroll(self) -> None:
        travel_m = self._belt.travel_m
        left_px = -round(travel_m / PIXEL_M)
        passed_px = self._left_px - left_px
        self._left_px = left_px
        reached = [p for p in self._belt.parts if _near_view(p, travel_m)]
        self._painted = {part for part in self._painted if _near_view(part, travel_m)}
        if passed_px > _WIDTH // 4 or any(part.end for part in self._painted):
            self._loop[:] = self._clean
            self._painted.clear()
        for on_loop, _ in _stretches(left_px + _WIDTH, min(passed_px, _WIDTH)):
            self._loop[:, on_loop] = self._clean[:, on_loop]
        for part in reached:
            if part not in self._painted:
                self._paint(part)
                self._painted.add(part)

    def _paint(self, part: TruePart) -> None:
        encoded = np.frombuffer(self._pictures[part.sprite.picture], np.uint8)
        sprite = cv2.cvtColor(np.asarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED)), cv2.COLOR_RGBA2mRGBA)
        centre = np.array(part.sprite.centre_px)
        place = np.array([_WIDTH / 2 + part.x_m / PIXEL_M, _HEIGHT / 2 - part.y_m / PIXEL_M]) - 0.5
        turn = cv2.getRotationMatrix2D(centre.tolist(), math.degrees(part.yaw_rad - part.sprite.yaw_rad), 1)
        turn[:, 2] += place - centre
        height, width = sprite.shape[:2]
        corners = np.array([[0, 0, 1], [width, 0, 1], [0, height, 1], [width, height, 1]]) @ turn.T
        (left, top), (right, bottom) = corners.min(axis=0).astype(int), corners.max(axis=0).astype(int)
        # Paint beyond the view's far edge would never be wiped.
        right, top, bottom = min(right, self._left_px + _WIDTH), max(top, 0), min(bottom, _HEIGHT)
        if right <= left:
            return
        turn[:, 2] -= (left, top)
        layer = self._blurred(
            cv2.warpAffine(sprite, turn, (right - left, bottom - top)), self._belt.speed_mps
        )
        for on_loop, in_layer in _stretches(left, right - left):
            under, over = self._loop[top:bottom, on_loop], layer[:, in_layer]
            uncovered = cv2.cvtColor(255 - cv2.extractChannel(over, 3), cv2.COLOR_GRAY2BGR)
            cv2.add(
                cv2.multiply(under, uncovered, scale=1 / 255), cv2.cvtColor(over, cv2.COLOR_BGRA2BGR), under
            )

    def _texture(self) -> NDArray[np.float32]:
        """Grain, mottling and wear along the belt, between two plain rails."""
        shade = np.zeros((_HEIGHT, _LOOP_PX), np.float32)
        for cell_x, cell_y, levels in ((2, 2, 2.5), (64, 48, 1.5), (640, 6, 1.5)):
            cells = self._rng.standard_normal((_HEIGHT // cell_y, _LOOP_PX // cell_x), np.float32)
            shade += levels * cv2.resize(cells, (_LOOP_PX, _HEIGHT))
        texture = shade[..., None] + np.array(BELT_BGR, np.float32)
        rail_px = round((_HEIGHT - self._belt.settings.width_m / PIXEL_M) / 2)
        texture[:rail_px] = texture[_HEIGHT - rail_px :] = RAIL_BGR
        return texture

    @staticmethod
    def _blurred(image: Any, speed_mps: float) -> NDArray[Any]:
        """Smear along the belt by the distance travelled during the exposure."""
        blur_px = speed_mps * EXPOSURE_S / PIXEL_M
        taps = np.arange(-math.ceil(blur_px / 2), math.ceil(blur_px / 2) + 1)
        moments = np.linspace(-blur_px / 2, blur_px / 2, 16)[:, None]
        kernel = np.maximum(1 - abs(taps - moments), 0).mean(axis=0, keepdims=True)
        return np.asarray(cv2.filter2D(image, -1, kernel))


def _near_view(part: TruePart, travel_m: float) -> bool:
    extent = part.extent(travel_m)
    return extent.x_max > -VIEW_HALF_LENGTH_M - _SHADOW_M and extent.x_min < VIEW_HALF_LENGTH_M


def _stretches(left_px: int, width_px: int) -> list[tuple[slice, slice]]:
    """Columns of the loop with their columns in a picture from `left_px` on: two pairs across the join."""
    start = left_px % _LOOP_PX
    first = min(width_px, _LOOP_PX - start)
    pieces = [
        (slice(start, start + first), slice(0, first)),
        (slice(0, width_px - first), slice(first, width_px)),
    ]
    return [piece for piece in pieces if piece[1].stop > piece[1].start]
