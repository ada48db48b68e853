"""Chooses the few views of one part that go to the detector."""

from collections.abc import Sequence
from dataclasses import replace

import cv2

from brick_core.calibration import Calibration
from brick_core.tracks import Crop, Frame, Track
from brick_perception.motion.placing import Placer
from brick_perception.motion.settings import MotionSettings
from brick_perception.motion.trail import Trail

_SPACING = 0.15
"""Share of the view that a part crosses between one view and the first candidate for the next."""
_CANDIDATES = 3
_STEADY = 0.85
_MIN_MARGIN_PX = 8


class ViewPicker:
    def __init__(self, settings: MotionSettings, calibration: Calibration | None, placer: Placer) -> None:
        self.done = False
        """The last crop has gone."""
        self._settings = settings
        self._calibration = calibration
        self._spacing = _SPACING * max(placer.view_size)
        self._placer = placer
        self._best: Crop | None = None
        self._worth = (False, 0.0)
        self._sent: Crop | None = None
        self._sent_at = 0j
        self._count = 0
        self._candidates = 0

    def offer(
        self, frame: Frame, track: Track, trail: Trail, trails: Sequence[Trail], closing: bool
    ) -> Crop | None:
        """Consider this frame's view. `closing` says that it is the last chance."""
        spaced = not self._sent or abs(trail.place - self._sent_at) >= self._spacing
        if spaced or closing:
            self._consider(frame, track, trail, trails)
            self._candidates += not track.cut_off
        if not trail.confirmed:
            return None
        if closing:
            return self.close()
        ready = self._candidates >= _CANDIDATES or (not self._sent and trail.steadiness >= _STEADY)
        if not ready or not self._best or self._best.cut_off:
            return None
        if self._count + 1 >= self._settings.max_crops:
            return self.close()
        self._sent, self._best = self._best, None
        self._sent_at, self._candidates = trail.place, 0
        self._count += 1
        return self._sent

    def close(self) -> Crop:
        """The best view not yet sent. Rather than a part half out of view, the previous one again."""
        best = self._best
        if self._sent and (not best or best.cut_off):
            best = self._sent
        assert best, "A trail is offered in the frame that confirms it."
        self.done, self._best, self._sent = True, None, None
        return replace(best, last=True)

    def _consider(self, frame: Frame, track: Track, trail: Trail, trails: Sequence[Trail]) -> None:
        x, y, width, height = track.box
        patch = cv2.extractChannel(
            frame.image[max(y - 2, 0) : y + height + 2, max(x - 2, 0) : x + width + 2], 1
        )
        detail, spread = (
            cv2.meanStdDev(each)[1].item() for each in (cv2.Laplacian(patch, cv2.CV_16S, ksize=3), patch)
        )
        sharpness = detail / (detail + spread + 1)
        quality = sharpness * (0.5 + trail.steadiness / 2) * (0.3 if track.cut_off else 1)
        # A whole view beats any other. Size counts too, as a part nears a slanted camera or comes into view.
        worth = (not track.cut_off, quality * trail.blob.area**0.5)
        if self._best and self._worth >= worth:
            return
        self._worth = worth
        margin = max(round(self._settings.crop_margin * max(width, height)), _MIN_MARGIN_PX)
        left, top = max(x - margin, 0), max(y - margin, 0)
        image = frame.image[top : y + height + margin, left : x + width + margin].copy()
        # A neighbour in a corner of the box has a track of its own, and would be reported by both.
        parts = (each for each in trails if (each.confirmed or each.partlike) and not each.missed)
        if inside := [each.blob for each in parts if each is not trail and each.blob.gap(trail.blob) < 0]:
            trail.blob.erase(inside, image, self._placer.to_view((left, top)))
        self._best = Crop(
            track_id=track.id,
            stamp_ns=frame.stamp_ns,
            image=image,
            origin=(left, top),
            box=track.box,
            quality=quality,
            last=False,
            cut_off=track.cut_off,
            to_belt=self._calibration.matrix if self._calibration else None,
            camera_height_m=self._calibration.camera_height_m if self._calibration else None,
            velocity_mps=track.velocity_mps,
        )
