"""What the empty belt looks like, and where a picture differs from it."""

from dataclasses import dataclass

import cv2
import numpy as np

from brick_core.tracks import Pixels
from brick_perception.motion.lighting import Bytes, Floats, lighting_gain

_LEARN_EVERY = 3
_LEARN_RATE = 0.12
_SURVEY_EVERY = 30
_NOISE_FACTOR = 3.5
"""A difference counts from this many times the usual one at its place."""
_MAX_NOISE = np.uint8(60)
_EDGE_SLACK = 0.25
"""Share of the scenery's own edges that shaking and compression may shift."""
_RIM_LEVEL = 0.4
"""Share of the contrast nearby at which a blurred edge is cut, so that size does not depend on colour."""


def square(side: int) -> Bytes:
    return np.ones((side, side), np.uint8)


@dataclass(frozen=True, eq=False)
class Difference:
    mask: Bytes
    contrast: Bytes
    """Grey levels, in the colour that differs most."""
    threshold: Bytes
    seen: Bytes
    expected: Bytes
    """The picture and the background in this light, each as 3 x height x width."""


class Background:
    """Images here are uint8 with their three colour planes one below the other, which is fastest to compare."""

    def __init__(self, view: Pixels, min_contrast: float) -> None:
        self.settled = False
        """The belt has run for long enough that whatever never moved is scenery."""
        self._shape = (3, *view.shape[:2])
        self._min_contrast = min_contrast
        self._seen = _planes(view)
        self._mean: Floats = self._seen.astype(np.float32)
        self._gain = np.ones_like(self._mean)
        self._noise = np.zeros(view.shape[:2], np.float32)
        self._frames = 0
        self._survey()

    def compare(self, view: Pixels, covered: Bytes) -> Difference:
        """`covered` marks where parts are expected."""
        self._frames += 1
        self._seen = _planes(view)
        self._gain = lighting_gain(self._seen, self._mean, covered)
        difference = self._difference(covered)
        if not self.settled and self._lift_parts(difference, covered):
            return self._difference(covered)
        return difference

    def learn(self, difference: Difference, riding: Bytes) -> None:
        """Follow slow change, except under what differs and under the tracks marked in `riding`."""
        young = self._frames < 1 / _LEARN_RATE
        if not young and self._frames % _LEARN_EVERY:
            return
        rate = 1 / (self._frames + 1) if young else _LEARN_RATE
        usual = cv2.min(difference.contrast, difference.threshold)
        cv2.accumulateWeighted(usual, self._noise, rate * 0.7, cv2.bitwise_not(riding))
        hidden = cv2.bitwise_or(cv2.dilate(difference.mask, square(5)), riding)
        free = cv2.bitwise_not(hidden)
        for seen, mean in zip(difference.seen, self._mean.reshape(self._shape), strict=True):
            # What is hidden follows the light by exactly as much as the rest, so it never drifts away.
            change = (cv2.mean(seen, free)[0] + 1) / (cv2.mean(mean, free)[0] + 1)
            cv2.accumulateWeighted(mean * np.float32(change), mean, rate, hidden)
            cv2.accumulateWeighted(seen, mean, rate, free)
        if self._frames % _SURVEY_EVERY == 0:
            self._survey()
        self._set_threshold()

    def absorb(self, mask: Bytes) -> None:
        """From now on, what is seen under `mask` is scenery."""
        where = np.tile(cv2.dilate(mask, square(5)) > 0, (3, 1))
        self._mean[where] = self._seen[where] / self._gain[where]

    def _difference(self, covered: Bytes) -> Difference:
        expected = cv2.multiply(self._mean, self._gain, dtype=cv2.CV_8U)
        signed = cv2.GaussianBlur(cv2.subtract(self._seen, expected, dtype=cv2.CV_16S), (3, 3), 0)
        contrast = self._strongest(cv2.convertScaleAbs(signed))
        # A belt that starts to move shows its texture all at once, before the noise map has learnt it.
        sample = contrast[::6, ::6][covered[::6, ::6] == 0]
        usual = float(np.sort(sample)[: sample.size * 3 // 4].mean()) if sample.size > 1 else 0.0
        threshold = np.maximum(self._threshold, np.uint8(min(1.4 * _NOISE_FACTOR * usual, 255)))
        rim = cv2.convertScaleAbs(cv2.dilate(contrast, square(3)), alpha=_RIM_LEVEL)
        mask = cv2.compare(contrast, cv2.max(threshold, rim), cv2.CMP_GT)
        return Difference(
            mask, contrast, threshold, self._seen.reshape(self._shape), expected.reshape(self._shape)
        )

    def _lift_parts(self, difference: Difference, covered: Bytes) -> bool:
        """Take parts that were learnt as scenery out of the background, as soon as they uncover plain belt."""
        suspect = cv2.bitwise_and(difference.mask, self._features)
        if cv2.countNonZero(suspect) < 4:
            return False
        rows, columns = np.nonzero(suspect & ~covered)
        at = (slice(None), rows, columns)
        plain = self._plain.reshape(self._shape)[at] * self._gain.reshape(self._shape)[at]
        now, before = (
            np.abs(each[at] - plain).max(axis=0) for each in (difference.seen, difference.expected)
        )
        bare = now < 0.4 * before
        if np.count_nonzero(bare) < 6:
            return False
        rows, columns = rows[bare], columns[bare]
        level = max(0.4 * float(np.median(before[bare])), self._min_contrast)
        islands = cv2.compare(self._standing_out, level, cv2.CMP_GT)
        count, labels, stats, _ = cv2.connectedComponentsWithStats(islands)
        areas = stats[:, cv2.CC_STAT_AREA]
        uncovered = np.bincount(labels[rows, columns], minlength=count)
        moved = (uncovered >= np.maximum(6, 0.05 * areas)) & (areas < labels.size / 8)
        for island in np.flatnonzero(moved):
            # Where the belt meets its surroundings, nobody can say what plain belt would look like.
            around = self._plain.reshape(self._shape)[:, labels == island]
            moved[island] = np.ptp(around, axis=1).max() < level
        lifted = np.tile(cv2.dilate(moved[labels].astype(np.uint8), square(5)) > 0, (3, 1))
        self._mean[lifted] = self._plain[lifted]
        # A part that touches the scenery is no island, and is cleared bit by bit as it leaves.
        at = (slice(None), rows, columns)
        self._mean.reshape(self._shape)[at] = difference.seen[at] / self._gain.reshape(self._shape)[at]
        self._survey()
        return True

    def _survey(self) -> None:
        """Find the background's own features, and what it would look like without them."""
        _, height, width = self._shape
        mean = cv2.convertScaleAbs(self._mean)
        coarse = cv2.resize(cv2.merge(list(mean.reshape(self._shape))), (32, max(32 * height // width, 1)))
        mirrored = cv2.copyMakeBorder(coarse, 6, 6, 6, 6, cv2.BORDER_REFLECT)
        self._plain = _planes(cv2.resize(cv2.medianBlur(mirrored, 13)[6:-6, 6:-6], (width, height)))
        smooth = cv2.blur(mean, (3, 3))
        self._standing_out = self._strongest(cv2.absdiff(smooth, self._plain))
        self._features = cv2.compare(self._standing_out, 1.5 * self._min_contrast, cv2.CMP_GT)
        edges = self._strongest(cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, square(3)))
        self._floor = np.maximum(
            cv2.convertScaleAbs(edges, alpha=_EDGE_SLACK), np.uint8(round(self._min_contrast))
        )
        self._set_threshold()

    def _set_threshold(self) -> None:
        noise = cv2.convertScaleAbs(cv2.blur(self._noise, (5, 5)), alpha=_NOISE_FACTOR)
        self._threshold = cv2.max(np.minimum(noise, _MAX_NOISE), self._floor)

    def _strongest(self, planes: Bytes) -> Bytes:
        blue, green, red = planes.reshape(self._shape)
        return cv2.max(cv2.max(blue, green), red)


def _planes(view: Pixels) -> Bytes:
    return np.concatenate(cv2.split(view))
