"""What the empty belt looks like, and where a picture differs from it."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from brick_perception.motion.lighting import Array, Lighting

_LEARN_EVERY = 3
_LEARN_RATE = 0.12
_YOUNG_FRAMES = 1 / _LEARN_RATE
_SURVEY_EVERY = 60
_NOISE_FACTOR = 3.5
"""A difference counts from this many times the usual one at its place."""
_MAX_NOISE = 60.0
_EDGE_SLACK = 0.25
"""Share of the scenery's own edges that shaking and compression may shift."""
_RIM_LEVEL = 0.4
"""Share of the contrast nearby at which a blurred edge is cut, so that size does not depend on colour."""
_NEW_SCENE = 0.4
"""Share of the view that must change at once for the background to be learnt anew."""
_MIN_UNCOVERED = 6


@cache
def square(side: int) -> Array:
    return np.ones((side, side), np.uint8)


@dataclass(frozen=True, eq=False)
class Difference:
    mask: Array
    contrast: Array
    """Grey levels, in the colour that differs most."""
    threshold: Array
    seen: Array
    expected: Array
    """The background in this light."""


class Background:
    def __init__(self, view: Array, min_contrast: float) -> None:
        self.settled = False
        """The belt has run for long enough that whatever never moved is scenery."""
        self._min_contrast = min_contrast
        self._view = view
        self._mean = view.astype(np.float32)
        self._noise = np.zeros(view.shape[:2], np.float32)
        self._frames = 0
        self._survey()

    def passes_over(self, view: Array) -> bool:
        """Whether, at a third of the cost of `compare`, one gain for the whole view leaves nothing to see.

        A view that is due to be learnt from is never passed over.
        """
        if self._is_lesson(self._frames + 1):
            return False
        gain = np.add(cv2.mean(view)[:3], 0.1) / np.add(cv2.mean(self._picture)[:3], 0.1)
        contrast = _contrast(view, cv2.transform(self._picture, np.diag(gain)))
        bare = cv2.countNonZero(cv2.compare(contrast, self._threshold, cv2.CMP_GT)) < _MIN_UNCOVERED
        self._frames += bare
        return bare

    def compare(self, view: Array, covered: Array) -> Difference:
        """`covered` marks where parts are expected."""
        self._frames += 1
        self._view = view
        self._lighting = Lighting(view, self._picture, covered)
        difference = self._difference(covered)
        if cv2.countNonZero(cv2.subtract(difference.mask, covered)) > _NEW_SCENE * covered.size:
            # The camera has woken up or been knocked.
            self.absorb(~covered)
            self._survey()
        elif self.settled or not self._lift_parts(difference, covered):
            return difference
        return self._difference(covered)

    def learn(self, difference: Difference, covered: Array) -> None:
        """Follow slow change, except under what differs and what is `covered`."""
        if not self._is_lesson(self._frames):
            return
        rate = 1 / (self._frames + 1) if self._frames < _YOUNG_FRAMES else _LEARN_RATE
        usual = cv2.min(difference.contrast, difference.threshold)
        cv2.accumulateWeighted(usual, self._noise, rate * 0.7, ~covered)
        free = cv2.bitwise_not(cv2.bitwise_or(cv2.dilate(difference.mask, square(5)), covered))
        # What is hidden follows the light by exactly as much as the rest, so it never drifts away.
        change = np.add(cv2.mean(self._view, free)[:3], 0.1) / np.add(cv2.mean(self._picture, free)[:3], 0.1)
        target = cv2.copyTo(self._view, free, cv2.transform(self._picture, np.diag(change)))
        cv2.accumulateWeighted(target, self._mean, rate)
        if self._frames % _SURVEY_EVERY == 0:
            self._survey()
        else:
            self._refresh()

    def absorb(self, mask: Array) -> None:
        """From now on, what is seen under `mask` is scenery."""
        cv2.copyTo(self._lighting.remove(self._view), cv2.dilate(mask, square(5)), self._mean)
        self._refresh()

    @staticmethod
    def _is_lesson(frame: int) -> bool:
        return frame < _YOUNG_FRAMES or frame % _LEARN_EVERY == 0

    def _difference(self, covered: Array) -> Difference:
        expected = self._lighting.apply(self._picture)
        contrast = _contrast(self._view, expected)
        # A belt that starts to move shows its texture all at once, before the noise map has learnt it.
        sample = np.sort(contrast[::8, ::8][covered[::8, ::8] == 0], kind="stable")
        quiet = sample[: len(sample) * 3 // 4]
        threshold = cv2.max(self._threshold, 1.4 * _NOISE_FACTOR * int(quiet.sum()) / max(len(quiet), 1))
        rim = cv2.convertScaleAbs(cv2.dilate(contrast, square(3)), alpha=_RIM_LEVEL)
        mask = cv2.compare(contrast, cv2.max(threshold, rim), cv2.CMP_GT)
        return Difference(mask, contrast, threshold, self._view, expected)

    def _lift_parts(self, difference: Difference, covered: Array) -> bool:
        """Take parts that were learnt as scenery out of the background, once they uncover plain belt."""
        suspect = difference.mask & self._features & ~covered
        if cv2.countNonZero(suspect) < _MIN_UNCOVERED:
            return False
        plain = self._lighting.apply(self._plain)
        now, before = (_strongest(cv2.absdiff(each, plain)) for each in (self._view, difference.expected))
        bare = (suspect > 0) & (now < 0.4 * before)
        if np.count_nonzero(bare) < _MIN_UNCOVERED:
            return False
        level = max(0.4 * float(np.median(before[bare])), self._min_contrast)
        count, islands, stats, _ = cv2.connectedComponentsWithStats(
            (self._standing_out > level).view(np.uint8)
        )
        labels, areas = np.asarray(islands, np.int32), stats[:, cv2.CC_STAT_AREA]
        uncovered = np.bincount(labels[bare], minlength=count)
        moved = (uncovered >= np.maximum(_MIN_UNCOVERED, 0.02 * areas)) & (areas < labels.size / 5)
        for island in np.flatnonzero(moved):
            # Where the belt meets its surroundings, nobody can say what plain belt would look like.
            moved[island] = np.ptp(self._plain[labels == island], axis=0).max() < level
        lifted = cv2.dilate(moved[labels].view(np.uint8), square(5)) > 0
        self._mean[lifted] = self._plain[lifted]
        # A part that touches the scenery is no island, and is cleared bit by bit as it leaves.
        self._mean[bare] = self._lighting.remove(self._view)[bare]
        self._survey()
        return True

    def _survey(self) -> None:
        """Find the background's own features, and what it would look like without them."""
        height, width = self._view.shape[:2]
        smooth = cv2.blur(cv2.convertScaleAbs(self._mean), (3, 3))
        edges = _strongest(cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, square(3)))
        self._floor = cv2.max(cv2.convertScaleAbs(edges, alpha=_EDGE_SLACK), self._min_contrast)
        if not self.settled:
            coarse = cv2.resize(smooth, (width // 10 + 1, height // 10 + 1))
            mirrored = cv2.copyMakeBorder(coarse, 6, 6, 6, 6, cv2.BORDER_REFLECT)
            self._plain = cv2.resize(cv2.medianBlur(mirrored, 13)[6:-6, 6:-6], (width, height))
            self._standing_out = _strongest(cv2.absdiff(smooth, self._plain))
            self._features = cv2.inRange(self._standing_out, 1.5 * self._min_contrast, 255.0)
        self._refresh()

    def _refresh(self) -> None:
        self._picture = cv2.convertScaleAbs(self._mean)
        noise = cv2.blur(cv2.convertScaleAbs(self._noise, alpha=_NOISE_FACTOR), (5, 5))
        self._threshold = cv2.max(cv2.min(noise, _MAX_NOISE), self._floor)


def _contrast(view: Array, expected: Array) -> Array:
    signed = cv2.GaussianBlur(cv2.subtract(view, expected, dtype=cv2.CV_16S), (3, 3), 0)
    return _strongest(cv2.convertScaleAbs(signed))


def _strongest(image: Array) -> Array:
    blue, green, red = cv2.split(image)
    return cv2.max(cv2.max(blue, green), red)
