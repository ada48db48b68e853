"""What a drawing shows at each pixel, whoever drew it: a line or a flat colour."""

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_assembly.reading.figures import Figure, brightest
from brick_assembly.shapes import Floats
from brick_core.tracks import Box

SQUARE = np.ones((3, 3), np.uint8)
RINGING = 0.12
"""JPEG's ripples beside a line, as a share of its contrast."""
LINE_LEVELS = 12.0
"""The contrast, above noise and ripples, at which a pixel is surely on a line."""
MOST_NOISE_LEVELS = 6.0
PAPER_LEVELS = 14.0
LEGIBILITY = (38, 55), (0.2, 1.0)
"""Grey levels of a surface, and how surely a dark line shows on each."""
PALE_LINE_LEVELS, PALE_REACH_PX = 50, 21
LARGEST_SCALE, REDUCED_SCALE = 2.8, 2.0


class Evidence:
    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        height, width = figure.inside.shape
        self.window = Box(0, 0, width, height)
        self.extent = Box(*cv2.boundingRect(figure.inside))
        pixels = np.asarray(cv2.GaussianBlur(figure.pixels, (3, 3), 0.5), np.uint8)
        contrast = brightest(cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, SQUARE)).astype(np.float32)
        noise = min(
            float(np.percentile(contrast[::2, ::2][figure.inside[::2, ::2] > 0], 10)), MOST_NOISE_LEVELS
        )
        floor = 2 + 1.5 * noise + RINGING * cv2.dilate(contrast, SQUARE, iterations=2)
        lines = ((contrast - floor) / LINE_LEVELS).clip(0, 1).astype(np.float32)
        self.flat: Floats = 1 - lines
        """1 away from any line, and 0 on one or beside it."""
        grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
        pale_lines = cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, np.ones((5, 5), np.uint8)) > PALE_LINE_LEVELS
        near_pale = cv2.dilate(pale_lines.view(np.uint8), np.ones((PALE_REACH_PX,) * 2, np.uint8))
        self.legible: Floats = np.maximum(np.interp(grey, *LEGIBILITY), near_pale).astype(np.float32)
        """How surely a line would show here. JPEG keeps little of a dark line on a colour as dark."""
        self.line = np.asarray(cv2.erode(lines, SQUARE), np.float32)
        """1 on a line itself."""
        self.ridge = np.asarray(cv2.GaussianBlur(contrast / (contrast + 30), (0, 0), 1), np.float32)
        """Highest along the middle of a line."""
        self.outside: Floats = 1 - figure.inside.astype(np.float32)
        off_paper = brightest(cv2.absdiff(pixels, figure.paper)).astype(np.float32) ** 2
        self.not_paper = np.asarray(off_paper / (off_paper + PAPER_LEVELS**2) * figure.inside, np.float32)
        # A drawing has few colours, so each is judged once, and pixels refer to it.
        blue, green, red = (channel.astype(np.int32) >> 2 for channel in cv2.split(pixels))
        codes = blue << 12 | green << 6 | red
        used = np.flatnonzero(np.bincount(codes.ravel()))
        numbers = np.zeros(1 << 18, np.int32)
        numbers[used] = np.arange(len(used))
        self.tints: Floats = ((used[:, None] >> (0, 6, 12) & 63) * 4 + 1.5).astype(np.float32)
        """[T,3] RGB."""
        self.tint: NDArray[np.int32] = numbers[codes]

    def reduced(self, scale: float) -> tuple["Evidence", float]:
        """The drawing to search, given its pixels to an LDU, and its zoom. Most are searched as they are."""
        zoom = REDUCED_SCALE / scale
        return (Evidence(self.figure.reduced(zoom)), zoom) if scale > LARGEST_SCALE else (self, 1)

    def index(self, u: NDArray[np.floating], v: NDArray[np.floating]) -> NDArray[np.int32]:
        return pixel_index(self.tint.shape, u, v)


def pixel_index(
    shape: tuple[int, ...], u: NDArray[np.floating], v: NDArray[np.floating]
) -> NDArray[np.int32]:
    """Flat indices of pixels. A point off the picture falls on its rim, which is bare paper."""
    height, width = shape
    return np.asarray(v.clip(0, height - 1).astype(np.int32) * width + u.clip(0, width - 1).astype(np.int32))
