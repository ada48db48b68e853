"""From pixels of the small view to pixels of the frame and to metres."""

import math

import cv2
import numpy as np

from brick_core.calibration import Calibration
from brick_core.tracks import Box, Extent, Pixels, Track
from brick_perception.motion.lighting import Array
from brick_perception.motion.trail import Trail

_INSTANT_S = 1e-3
_COARSEST_M = 0.0012
"""The largest view pixel that still shows an axle four pixels wide."""


class Placer:
    def __init__(
        self, frame_size: tuple[int, int], view_size_px: int, calibration: Calibration | None
    ) -> None:
        self.frame_size = frame_size
        # By area, so that a view costs the same whatever the frame's proportions.
        shrink = max((frame_size[0] * frame_size[1] / (view_size_px**2 * 9 / 16)) ** 0.5, 1)
        if calibration:
            shrink = min(shrink, max(_COARSEST_M / calibration.metres_per_pixel, 1))
        self.view_size = (max(round(frame_size[0] / shrink), 2), max(round(frame_size[1] / shrink), 2))
        self._scale = (frame_size[0] / self.view_size[0], frame_size[1] / self.view_size[1])
        self._to_belt = calibration.matrix @ np.diag([*self._scale, 1]) if calibration else None

    def view(self, image: Pixels) -> Pixels:
        """Reads four pixels for each that it keeps: half the noise, at far less cost than a full mean."""
        return np.asarray(cv2.resize(image, self.view_size, interpolation=cv2.INTER_LINEAR), dtype=np.uint8)

    def to_view(self, origin: tuple[int, int]) -> Array:
        """The affine map from the pixels of a crop that begins here to those of the view."""
        shrink = 1 / np.array(self._scale)
        return np.column_stack([np.diag(shrink), np.add(origin, 0.5) * shrink - 0.5])

    def track(self, track_id: int, trail: Trail, shift: complex) -> Track:
        """The trail where it was last seen, moved on by `shift`."""
        blob = trail.blob
        left, top, right, bottom = (
            min(max(round((edge + offset) * scale), 0), size)
            for edge, offset, scale, size in zip(
                blob.box, (shift.real, shift.imag) * 2, self._scale * 2, self.frame_size * 2, strict=True
            )
        )
        box = Box(left, top, right - left, bottom - top)
        cut_off = trail.hooded or not blob.whole
        if self._to_belt is None:
            return Track(track_id, box, confirmed=trail.confirmed, cut_off=cut_off)
        step = (trail.velocity or 0j) * _INSTANT_S
        x, y = blob.centre
        probes = np.array([[[x, y]], [[x + step.real, y + step.imag]], [[x + 0.5, y]], [[x, y + 0.5]]])
        points = np.concatenate([probes, *blob.outlines]) + np.array([shift.real + 0.5, shift.imag + 0.5])
        along, across = cv2.perspectiveTransform(points, self._to_belt)[:, 0].T.tolist()
        extent = Extent(*_span(along), *_span(across))
        velocity = ((along[1] - along[0]) / _INSTANT_S, (across[1] - across[0]) / _INSTANT_S)
        known = trail.velocity is not None
        return Track(track_id, box, extent, velocity if known else None, trail.confirmed, cut_off)


def _span(places_m: list[float]) -> tuple[float, float]:
    """An outline runs through the middles of its pixels; the probes before it tell what half a pixel adds."""
    centre, _, right, down, *outline = places_m
    rim_m = math.hypot(right - centre, down - centre)
    return min(outline) - rim_m, max(outline) + rim_m
