"""Keeps the trails of one unbroken stretch of video, and decides which of them are parts."""

import cv2
import numpy as np

from brick_core.tracks import Pixels
from brick_perception.motion.background import Background, square
from brick_perception.motion.blobs import MAX_BLOBS, find_blobs
from brick_perception.motion.lighting import Array
from brick_perception.motion.matching import match
from brick_perception.motion.settings import MotionSettings
from brick_perception.motion.trail import Trail, whole_pixels

_SCENERY_S = 0.5
"""What appears and then stands for this long has joined the scenery."""
_PARKED_S = 300.0
"""The same for what came in like a part, and may be waiting on a stopped belt."""
_MEMORY = 4
"""A part that was given up is still recognised for this many times as long."""

# Shares of the view that a trail must cross to count.
_SOLID_TRAVEL = 0.04
_FAINT_TRAVEL = 0.12
_DOUBTFUL_TRAVEL = 0.3
_ENDLESS_TRAVEL = 0.7


class Follower:
    def __init__(self, view: Pixels, settings: MotionSettings) -> None:
        self.trails: list[Trail] = []
        self.belt = 0j
        """The velocity at which parts were last seen to ride, in view pixels a second."""
        self._settings = settings
        self._shape: tuple[int, int] = (view.shape[0], view.shape[1])
        self._background = Background(view, settings.min_contrast)
        self._frames = 0

    def update(self, view: Pixels, now_s: float) -> None:
        self._frames += 1
        if not self.trails and self._background.passes_over(view):
            return
        riding = self._riding(now_s)
        difference = self._background.compare(view, riding)
        matches = match(self.trails, find_blobs(difference), self._shape, now_s, self.belt)
        for trail in self.trails:
            trail.missed += 1
        for trail, blob, expected in matches.pairs:
            trail.follow(blob, now_s, expected)
        kept = [trail for trail in self.trails if trail not in matches.merged and self._lasts(trail, now_s)]
        born = [Trail(blob, now_s, from_start=self._frames <= 2) for blob in matches.new]
        self.trails = self._without_scenery((kept + born)[: 2 * MAX_BLOBS], now_s)
        for trail in self.trails:
            trail.confirmed = trail.confirmed or (not trail.missed and self._counts(trail))
        self._watch_belt()
        self._background.learn(difference, riding)

    def glimpsed(self, trail: Trail) -> bool:
        """It would have counted, had the video begun earlier or gone on for longer."""
        sure = trail.run_length >= 2 and trail.solid and not trail.turned and self._with_belt(trail)
        return sure and trail.edge_travel()[0 if not trail.from_start else 1] >= 3

    def _counts(self, trail: Trail) -> bool:
        if trail.from_start and trail.run_length >= 3 and trail.blob.whole and self.glimpsed(trail):
            return abs(trail.travel) >= _SOLID_TRAVEL * max(self._shape)
        if trail.run_length < self._settings.confirm_frames or not trail.partlike:
            return False
        side = self._shape[1 - trail.nose % 2]
        nose, tail = (edge / side for edge in trail.edge_travel())
        if trail.from_start and trail.solid and not trail.turned and max(nose, tail) >= _DOUBTFUL_TRAVEL:
            return True
        needed = _SOLID_TRAVEL if trail.solid else _FAINT_TRAVEL
        if trail.was_whole and self._with_belt(trail) and min(nose, tail) >= needed:
            return True
        if trail.turned and not trail.was_whole:
            return False
        if trail.emerging and tail >= _DOUBTFUL_TRAVEL and not (trail.turned or trail.first_cut[trail.nose]):
            # Its nose left the picture before its tail showed, and by another edge than a hand would.
            return True
        # A hand reaches in while its arm stays behind. So does an overlong beam, but that keeps on coming.
        return min(nose, tail) >= _DOUBTFUL_TRAVEL or (nose >= _ENDLESS_TRAVEL and self._with_belt(trail))

    def _with_belt(self, trail: Trail) -> bool:
        return (trail.travel * self.belt.conjugate()).real >= 0.6 * abs(trail.travel) * abs(self.belt)

    def _keeps_pace(self, trail: Trail) -> bool:
        """It moves as the belt does, which shows before a part that is still coming into view can count."""
        return trail.partlike and abs((trail.velocity or 0j) - self.belt) < 0.3 * abs(self.belt)

    def _lasts(self, trail: Trail, now_s: float) -> bool:
        if not trail.missed:
            return True
        shift = trail.shift(now_s, self.belt)
        left, top, right, bottom = trail.blob.box
        if not (-right < shift.real < self._shape[1] - left and -bottom < shift.imag < self._shape[0] - top):
            trail.confirmed = trail.confirmed or (trail.from_start and self.glimpsed(trail))
            return False
        if trail.confirmed:
            return trail.missed <= _MEMORY * self._settings.max_missed_frames
        return trail.missed <= (self._settings.max_missed_frames if trail.solid else 2)

    def _without_scenery(self, trails: list[Trail], now_s: float) -> list[Trail]:
        scenery = [trail for trail in trails if not trail.missed and self._is_scenery(trail, now_s)]
        if scenery:
            mask = np.zeros(self._shape, np.uint8)
            for trail in scenery:
                trail.blob.paint(mask)
            self._background.absorb(mask)
        return [trail for trail in trails if trail not in scenery]

    def _is_scenery(self, trail: Trail, now_s: float) -> bool:
        standing_s = now_s - trail.moved_s
        if not standing_s or trail.sightings < 3:
            return False
        if not trail.confirmed and standing_s > (_PARKED_S if _rides(trail) else _SCENERY_S):
            return True
        return (not trail.confirmed or standing_s > _SCENERY_S) and trail.blob.is_ghost()

    def _watch_belt(self) -> None:
        riders = [trail for trail in self.trails if trail.confirmed and not trail.missed and trail.velocity]
        moving = [trail.velocity for trail in riders if trail.velocity and trail.moved_s == trail.seen_s]
        if moving:
            self.belt = sorted(moving, key=abs)[len(moving) // 2]
        if any(abs(trail.place) > max(self._shape) / 2 for trail in riders):
            self._background.settled = True

    def _riding(self, now_s: float) -> Array:
        """Where parts are now, with room for their shadows."""
        mask = np.zeros(self._shape, np.uint8)
        riders = [trail for trail in self.trails if _rides(trail) or self._keeps_pace(trail)]
        for trail in riders:
            trail.blob.paint(mask, whole_pixels(trail.shift(now_s, self.belt)))
        return cv2.dilate(mask, square(9)) if riders else mask


def _rides(trail: Trail) -> bool:
    return (
        trail.confirmed
        or trail.emerging
        or (trail.partlike and trail.run_length > 2 and abs(trail.travel) > 3)
    )
