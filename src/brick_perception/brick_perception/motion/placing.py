"""From pixels of the small view to pixels of the frame and to metres."""

import cv2
import numpy as np

from brick_core.calibration import Calibration, project
from brick_core.tracks import Box, Extent, Pixels, Track
from brick_perception.motion.trail import Trail

_PIXEL_CORNERS = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])


class Placer:
    def __init__(
        self, frame_size: tuple[int, int], view_size_px: int, calibration: Calibration | None
    ) -> None:
        self.frame_size = frame_size
        # By area, so that a view costs the same whatever the frame's proportions.
        shrink = max((frame_size[0] * frame_size[1] / (view_size_px**2 * 9 / 16)) ** 0.5, 1)
        self.view_size = (max(round(frame_size[0] / shrink), 2), max(round(frame_size[1] / shrink), 2))
        self._scale = (frame_size[0] / self.view_size[0], frame_size[1] / self.view_size[1])
        self._to_belt = calibration.matrix @ np.diag([*self._scale, 1]) if calibration else None

    def view(self, image: Pixels) -> Pixels:
        """Reads four pixels for each that it keeps, which halves the noise at a fraction of a full average."""
        return np.asarray(cv2.resize(image, self.view_size, interpolation=cv2.INTER_LINEAR), dtype=np.uint8)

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
        if self._to_belt is None:
            return Track(track_id, box, confirmed=trail.confirmed, cut_off=not blob.whole)
        corners = (np.concatenate(blob.outlines) + _PIXEL_CORNERS).reshape(-1, 2)
        instant_s = 1e-3
        ahead = complex(*blob.centre) + (trail.velocity or 0) * instant_s
        points = np.vstack([blob.centre, (ahead.real, ahead.imag), corners]) + np.array(
            [shift.real, shift.imag]
        )
        places = project(self._to_belt, points)
        (x_min, y_min), (x_max, y_max) = places[2:].min(axis=0).tolist(), places[2:].max(axis=0).tolist()
        along, across = ((places[1] - places[0]) / instant_s).tolist()
        velocity = None if trail.velocity is None else (along, across)
        return Track(
            track_id, box, Extent(x_min, x_max, y_min, y_max), velocity, trail.confirmed, not blob.whole
        )
