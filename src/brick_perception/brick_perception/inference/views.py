"""How a part is framed for the recogniser, in training and in use."""

from collections.abc import Sequence

import cv2
import numpy as np

from brick_core.tracks import Pixels

MARGIN = 0.08
"""Of the box's long side, on each side."""
CANVAS_GREY = 114


def resize(image: Pixels, scale: float) -> Pixels:
    size = (max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale)))
    # Halving is ten times faster than averaging over any other area, and below that, lines do not alias.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = np.asarray(cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2)), np.uint8)
    return np.asarray(cv2.resize(image, size), np.uint8)


def cut_view(image: Pixels, box: Sequence[float], side: int) -> Pixels:
    """The box (x, y, width, height) with its margin, centred on a grey square of `side` pixels."""
    x, y, width, height = box
    margin = MARGIN * max(width, height)
    left, top = max(0, round(x - margin)), max(0, round(y - margin))
    right, bottom = max(left + 1, round(x + width + margin)), max(top + 1, round(y + height + margin))
    cut = image[top:bottom, left:right]
    cut = resize(cut, side / max(cut.shape[:2]))
    view = np.full((side, side, 3), CANVAS_GREY, np.uint8)
    top, left = (side - cut.shape[0]) // 2, (side - cut.shape[1]) // 2
    view[top : top + cut.shape[0], left : left + cut.shape[1]] = cut
    return view
