"""A step's picture, with its number and callout, and the labels that go with it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick
from brick_assembly.camera import Camera
from brick_assembly.drawing import Ink, draw, fitted
from brick_assembly.generating.planning import Step
from brick_assembly.raster import rasterise
from brick_core.tracks import Box, Pixels

WIDTH_PX, HEIGHT_PX = 640, 600
HEADER_PX = 110
"""The strip that holds the number and the callout."""
CALLOUT_PX = 84
PAPERS = (
    (255, 255, 255),
    (250, 232, 205),
    (245, 222, 180),
    (225, 243, 252),
    (232, 232, 232),
    (222, 242, 224),
)
"""BGR: white, two blues, cream, grey and green."""
FONTS = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_TRIPLEX)


@dataclass(frozen=True)
class Style:
    """What stays the same through a booklet."""

    ink: Ink
    paper: tuple[int, ...]
    fade: float
    """Grey levels by which the paper darkens from top to bottom."""
    callout: tuple[int, ...]
    font: int
    scale: float
    spread: float
    noise: float
    quality: int

    def sheet(self, width: int, height: int) -> Pixels:
        column = np.array(self.paper) - self.fade * np.linspace(0, 1, height)[:, None, None]
        return np.repeat(np.asarray(column, np.uint8), width, axis=1)

    def grainy(self, image: Pixels, rng: np.random.Generator) -> Pixels:
        grain = rng.standard_normal((*image.shape[:2], 1), np.float32) * np.float32(self.noise)
        return np.asarray((image + grain + np.float32(0.5)).clip(0, 255), np.uint8)

    def jpeg(self, image: Pixels) -> bytes:
        return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, self.quality])[1].tobytes()


class Panel(NamedTuple):
    number: int
    bricks: list[Brick]
    """All so far, with the added ones last."""
    added: list[Brick]
    camera: Camera

    def mask(self) -> NDArray[np.uint16]:
        """Each pixel's brick, counted from 1."""
        return rasterise(self.bricks, self.camera, Box(0, 0, WIDTH_PX, HEIGHT_PX)).slots.astype(np.uint16)


def choose_style(rng: np.random.Generator) -> Style:
    sides = rng.permutation([rng.uniform(0.66, 0.8), rng.uniform(0.82, 0.95)])
    ink = Ink(
        gains=(1.0, *sides, rng.uniform(0.8, 0.97), rng.uniform(0.5, 0.85)),
        lifts=(0, *rng.uniform(0, 18, 3), 0),
        line=int(rng.integers(0, 35)),
        pale_line=int(rng.integers(130, 220)),
        bold=rng.random() < 0.3,
    )
    paper, callout = rng.choice(len(PAPERS), 2, replace=False)
    return Style(
        ink,
        paper=PAPERS[paper],
        fade=rng.choice([0, rng.uniform(5, 25)]),
        callout=PAPERS[callout],
        font=int(rng.choice(FONTS)),
        scale=rng.uniform(1.5, 2.3),
        spread=rng.choice([0, 0, 0, 1 / rng.uniform(1000, 2500)]),
        noise=rng.uniform(0.5, 3),
        quality=int(rng.integers(70, 96)),
    )


def panels(steps: Sequence[Step], style: Style, rng: np.random.Generator) -> Iterator[Panel]:
    """Each step is framed afresh, so place, scale and direction all shift a little between two pictures."""
    bricks: list[Brick] = []
    for number, (added, view) in enumerate(steps, 1):
        bricks = bricks + added
        yaw_rad, pitch_rad = np.add((view.yaw_rad, view.pitch_rad), math.radians(1.5) * rng.uniform(-1, 1, 2))
        left, right, top, bottom = rng.integers(16, 44, 4).tolist()
        room = Box(left, HEADER_PX + top, WIDTH_PX - left - right, HEIGHT_PX - HEADER_PX - top - bottom)
        view = replace(view, yaw_rad=yaw_rad, pitch_rad=pitch_rad, spread=style.spread)
        yield Panel(number, bricks, added, fitted(view, bricks, room, style.scale * rng.uniform(0.9, 1.1)))


def draw_panel(image: Pixels, panel: Panel, style: Style) -> None:
    draw(image, panel.bricks, panel.camera, style.ink)
    cv2.putText(image, str(panel.number), (16, 72), style.font, 1.7, (20, 20, 20), 3, cv2.LINE_AA)
    counts = Counter(Brick(brick.part, brick.colour, (0, 0, 0), 0) for brick in panel.added)
    corners = (160, 12), (168 + CALLOUT_PX * len(counts), HEADER_PX - 6)
    cv2.rectangle(image, *corners, style.callout, cv2.FILLED)
    cv2.rectangle(image, *corners, (60, 60, 60), 2)
    for index, (brick, count) in enumerate(counts.items()):
        room = Box(170 + CALLOUT_PX * index, 20, CALLOUT_PX - 12, 58)
        draw(image, [brick], fitted(Camera(0.7, 0.55), [brick], room, 0.8), style.ink._replace(bold=False))
        cv2.putText(image, f"{count}x", (room.x, 96), style.font, 0.5, (20, 20, 20), 1, cv2.LINE_AA)
