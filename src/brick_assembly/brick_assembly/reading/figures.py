"""Finds the drawings of a model on a page, among numbers, text and callouts."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from brick_assembly.shapes import Floats
from brick_core.tracks import Box, Pixels

INK = 14
"""Grey levels from the paper's colour."""
SMALLEST_PX = 28
LARGEST_PX = 640
"""A larger drawing is reduced to this."""
MARGIN_PX = 12
FRAME_FILL = 0.93
"""A blot that fills so much of its box is a callout or a panel, since no model seen from a corner does."""
FRAME_INSET_PX = 6
MAX_NESTING = 3


@dataclass(frozen=True, eq=False)
class Figure:
    """One drawing, with a margin of bare paper."""

    box: Box
    """On the page."""
    zoom: float
    pixels: Pixels
    paper: Pixels
    inside: NDArray[np.uint8]
    """1 within its outer outline."""

    @cached_property
    def segments(self) -> Floats:
        """[N,2,2]: the ends of its straight lines."""
        found = cv2.createLineSegmentDetector().detect(brightest(self.pixels))[0]
        return (
            np.zeros((0, 2, 2), np.float32)
            if found is None
            else np.asarray(found + 0.5, np.float32).reshape(-1, 2, 2)
        )

    def reduced(self, zoom: float) -> "Figure":
        pixels, paper, inside = (
            np.asarray(cv2.resize(layer, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), np.uint8)
            for layer in (self.pixels, self.paper, self.inside)
        )
        return Figure(self.box, self.zoom * zoom, pixels, paper, inside)

    @property
    def shows_bricks(self) -> bool:
        """Letters are of one ink with no lines in it, and arrows have few lines that slant both ways."""
        inked = _inked(self.pixels, self.paper)
        lined = (
            brightest(cv2.morphologyEx(self.pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))) > 2 * INK
        )
        inner_px = np.count_nonzero(cv2.erode(inked, np.ones((9, 9), np.uint8)) * lined)
        tones = brightest(self.pixels)[(cv2.erode(inked, np.ones((5, 5), np.uint8)) > 0) & ~lined]
        shaded = tones.size and np.ptp(np.percentile(tones, (10, 90))) > INK
        if not shaded and inner_px < max(inked.shape) - 2 * MARGIN_PX:
            return False
        across, down = (self.segments[:, 1] - self.segments[:, 0]).T
        slanting = (np.abs(across) > 8) & (np.abs(down) > 0.1 * np.abs(across))
        return bool(min(np.sum(slanting & (across * down * sign > 0)) for sign in (1, -1)) >= 3)


def brightest(image: MatLike) -> NDArray[np.uint8]:
    blue, green, red = cv2.split(image)
    return np.asarray(cv2.max(cv2.max(blue, green), red), np.uint8)


def find_figures(page: Pixels, nesting: int = 0, corner: tuple[int, int] = (0, 0)) -> list[Figure]:
    """Largest first. Frames are taken for callouts where a drawing stands free, else for panels."""
    paper = _paper(page)
    contours, _ = cv2.findContours(_inked(page, paper), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    figures, frames = [], []
    for contour in sorted(contours, key=cv2.contourArea, reverse=True):
        box = Box(*cv2.boundingRect(contour))
        if min(box[2:]) < SMALLEST_PX:
            continue
        if cv2.contourArea(contour) > FRAME_FILL * (box.width - 1) * (box.height - 1):
            frames.append(box)
        elif (figure := _cut_out(page, paper, contour, corner)).shows_bricks:
            figures.append(figure)
    if figures or nesting == MAX_NESTING:
        return figures
    for x, y, width, height in frames:
        inset = FRAME_INSET_PX
        panel = page[y + inset : y + height - inset, x + inset : x + width - inset]
        figures += find_figures(panel, nesting + 1, (corner[0] + x + inset, corner[1] + y + inset))
    return figures


def _inked(page: Pixels, paper: Pixels) -> NDArray[np.uint8]:
    return (brightest(cv2.absdiff(cv2.blur(page, (3, 3)), paper)) > INK).view(np.uint8)


def _paper(page: Pixels) -> Pixels:
    """The page without its print: the even blend of colours that best fits its rim."""
    height, width = page.shape[:2]
    along, ends = np.tile(np.linspace(0, 1, 60), 2), np.repeat([0.0, 1.0], 60)
    x, y = np.r_[along, ends], np.r_[ends, along]
    rim = page[np.rint(y * (height - 1)).astype(int), np.rint(x * (width - 1)).astype(int)].astype(float)
    terms = np.column_stack([np.ones_like(x), x, y])
    blend = np.array([np.median(rim, axis=0), (0, 0, 0), (0, 0, 0)])
    for tolerance in (30, 15, 8):
        weights = 1 / (1 + (np.abs(rim - terms @ blend).max(axis=1, keepdims=True) / tolerance) ** 4)
        blend = np.linalg.lstsq(terms * weights, rim * weights, rcond=None)[0]
    y, x = (np.indices((32, 32))[..., None] + 0.5) / 32
    coarse = np.rint(blend[0] + x * blend[1] + y * blend[2]).clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.resize(coarse, (width, height)), np.uint8)


def _cut_out(page: Pixels, paper: Pixels, contour: MatLike, corner: tuple[int, int]) -> Figure:
    x, y, width, height = cv2.boundingRect(contour)
    zoom = min(1.0, LARGEST_PX / max(width, height))
    margin = round(MARGIN_PX / zoom)
    inside = np.zeros((height + 2 * margin, width + 2 * margin), np.uint8)
    cv2.drawContours(inside, [contour], 0, (1,), cv2.FILLED, offset=(margin - x, margin - y))
    pixels, bare = (
        cv2.copyMakeBorder(
            layer[y : y + height, x : x + width], margin, margin, margin, margin, cv2.BORDER_REPLICATE
        )
        for layer in (page, paper)
    )
    box = Box(corner[0] + x - margin, corner[1] + y - margin, inside.shape[1], inside.shape[0])
    figure = Figure(box, 1.0, np.where(inside[..., None], pixels, bare), np.asarray(bare, np.uint8), inside)
    return figure.reduced(zoom) if zoom < 1 else figure
