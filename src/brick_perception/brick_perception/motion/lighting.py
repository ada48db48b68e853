"""How much brighter each place is than the background remembers: exposure, white balance and flicker."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
"""An image or a mask. OpenCV does not type what it returns any closer."""

_COLUMNS = 32
_PATCHES = (20, 12)
_MAX_LOCAL_CHANGE = 0.25
_MAX_SPREAD = 0.06
_DARK = 3.0
"""Grey levels added to both sides of a ratio, which would be mere noise near black."""


class Lighting:
    """One factor for each row, as a rolling shutter gives under mains light, times a smooth field.

    Medians keep parts out of both, and so does `covered`, which marks where parts are expected.
    """

    def __init__(self, view: Array, background: Array, covered: Array) -> None:
        self._size = (view.shape[1], view.shape[0])
        grid = (_COLUMNS, view.shape[0] // 2)
        now, before = cv2.resize(view, grid), cv2.resize(background, grid)
        free: Array = cv2.inRange(cv2.resize(covered, grid), 0.0, 0.0)
        # Clipped pixels do not follow the light.
        lit: Array = cv2.bitwise_and(cv2.inRange(cv2.extractChannel(before, 1), 9.0, 249.0), free)
        usable = next((each for each in (lit, free) if cv2.countNonZero(each) > each.size // 10), free | 255)
        ratio = np.add(now, _DARK, dtype=np.float32) / np.add(before, _DARK, dtype=np.float32)
        by_row = cv2.repeat(_row_medians(ratio, usable), 1, _COLUMNS)
        rest: Array = ratio / by_row
        mild = cv2.inRange(rest, (1 - _MAX_LOCAL_CHANGE,) * 3, (1 + _MAX_LOCAL_CHANGE,) * 3)
        rest = cv2.copyTo(rest, cv2.bitwise_and(mild, usable), np.ones_like(rest))
        patches = cv2.medianBlur(cv2.resize(cv2.blur(rest, (1, 5)), _PATCHES), 5)
        self._gain = cv2.resize(patches, grid) * by_row

    def apply(self, image: Array) -> Array:
        """An 8-bit image of the background's time, in this light."""
        step = float(self._gain.max()) / 255
        gain = cv2.resize(cv2.convertScaleAbs(self._gain, alpha=1 / step), self._size)
        return cv2.multiply(image, gain, scale=step)

    def remove(self, image: Array) -> Array:
        """An image in this light, as it would have looked at the background's time."""
        return cv2.divide(image, cv2.resize(self._gain, self._size), dtype=cv2.CV_32F)


def _row_medians(ratio: Array, usable: Array) -> Array:
    """Rows x 1 x 3. A row with too little to go by takes after the rows around it."""
    rows = np.arange(len(ratio))
    counts: Array = cv2.reduce(usable, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0] // 255
    ordered = np.ascontiguousarray(cv2.copyTo(ratio, usable, np.full_like(ratio, np.inf)).transpose(0, 2, 1))
    ordered.sort()
    medians = ordered[rows, :, np.minimum(counts // 2, _COLUMNS - 1)]
    # In a crowded row, a part that is just coming into view can outvote the little belt that shows.
    spread = ordered[rows, 1, np.maximum(counts * 7 // 8 - 1, 0)] / ordered[rows, 1, counts // 8].clip(
        max=1e3
    )
    plain = (counts >= _COLUMNS * 2 // 3) | (spread < 1 + _MAX_SPREAD)
    known = (plain & (counts >= _COLUMNS // 5)) | (counts == counts.max())
    if not known.all():
        medians = np.stack([np.interp(rows, rows[known], each[known]) for each in medians.T], axis=1)
    return medians.astype(np.float32)[:, None]
