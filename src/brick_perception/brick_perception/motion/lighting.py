"""How much brighter each place is than the background remembers: exposure, white balance and flicker."""

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]

_COLUMNS = 40
_PATCHES = (20, 12)
_MAX_LOCAL_CHANGE = 0.25
_DARK = 3.0
"""Grey levels added to both sides of a ratio, which would be mere noise near black."""


def lighting_gain(planes: Bytes, background: Floats, covered: Bytes) -> Floats:
    """The gain that turns `background` into `planes` wherever nothing lies on the belt.

    Both hold their three colour planes one below the other. The gain is one factor for each row, as a rolling
    shutter gives under mains light, times a smooth field. Medians keep parts out of both, and so does `covered`.
    """
    height, width = covered.shape
    rows = height // 2
    now = cv2.resize(planes, (_COLUMNS, 3 * rows), interpolation=cv2.INTER_LINEAR).astype(np.float32)
    before = cv2.resize(background, (_COLUMNS, 3 * rows), interpolation=cv2.INTER_LINEAR)
    ratio = ((now + _DARK) / (before + _DARK)).reshape(3, rows, _COLUMNS)
    before = before.reshape(ratio.shape)
    usable = cv2.resize(covered, (_COLUMNS, rows), interpolation=cv2.INTER_LINEAR) == 0
    # Clipped pixels do not follow the light.
    lit = usable & (before[1] > 8) & (before[1] < 250)
    if np.count_nonzero(lit) > lit.size // 10:
        usable = lit
    elif not usable.any():
        usable = ~usable

    counts = usable.sum(axis=1)
    by_row = np.sort(np.where(usable, ratio, np.inf))[:, np.arange(rows), counts // 2]
    known = np.flatnonzero(counts >= min(_COLUMNS // 5, counts.max()))
    if len(known) < rows:
        by_row = np.array([np.interp(np.arange(rows), known, each[known]) for each in by_row], np.float32)

    rest = ratio / by_row[..., None]
    usable &= np.abs(rest - 1).max(axis=0) < _MAX_LOCAL_CHANGE
    rest = cv2.merge(list(np.where(usable, rest, np.float32(1))))
    patches = cv2.medianBlur(cv2.resize(cv2.blur(rest, (1, 5)), _PATCHES), 5)
    field = cv2.resize(patches, (_COLUMNS, rows)).transpose(2, 0, 1) * by_row[..., None]
    gain = np.empty((3, height, width), np.float32)
    for plane, coarse in zip(gain, field, strict=True):
        cv2.resize(np.ascontiguousarray(coarse), (width, height), dst=plane)
    return gain.reshape(3 * height, width)
