"""Draws bricks as booklets do: flat colours and outlines."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from brick_assembly.bricks import Brick
from brick_assembly.camera import Camera
from brick_assembly.raster import CROSS, rasterise
from brick_core.boxes import overlap
from brick_core.colours import colours
from brick_core.tracks import Box, Pixels

SUPERSAMPLING = 2
DARK = 99
"""A colour with no channel above this gets pale outlines."""


class Ink(NamedTuple):
    gains: tuple[float, ...] = (1.0, 0.72, 0.86, 0.93, 0.65)
    lifts: tuple[float, ...] = (0, 0, 0, 0, 0)
    """Each kind of surface has the brick's colour times its gain, plus its lift."""
    line: int = 20
    pale_line: int = 170
    bold: bool = False


def draw(image: Pixels, bricks: Sequence[Brick], camera: Camera, ink: Ink) -> None:
    """Draw onto a BGR picture."""
    x, y, width, height = overlap(camera.frame(bricks, 2), Box(0, 0, image.shape[1], image.shape[0]))
    fine = Box(0, 0, width * SUPERSAMPLING, height * SUPERSAMPLING)
    raster = rasterise(bricks, camera.cropped(x, y, SUPERSAMPLING), fine)
    slots, outlines = raster.slots, raster.outlines
    own = np.array([(0, 0, 0), *(colours()[brick.colour].rgb[::-1] for brick in bricks)])
    shades = own[:, None] * np.array(ink.gains)[:, None] + np.array(ink.lifts)[:, None]
    lines = np.where(own.max(axis=1) > DARK, ink.line, ink.pale_line)
    lines[0] = ink.line
    # For each slot, in BGRA: its shades, then its line.
    table = np.full((len(own), len(ink.gains) + 1, 4), 255, np.uint8)
    table[:, :-1, :3], table[:, -1, :3], table[0, :-1] = shades.clip(0, 255), lines[:, None], 0
    entries = np.where(cv2.dilate(outlines, CROSS) if ink.bold else outlines, len(ink.gains), raster.kinds)
    drawn = table.view(np.uint32).take(slots * table.shape[1] + entries)[..., None].view(np.uint8)
    layer = cv2.resize(drawn, (width, height), interpolation=cv2.INTER_AREA)
    behind = image[y : y + height, x : x + width]
    behind[:] = (layer[..., :3] + behind * (1 - layer[..., 3:] / np.float32(255))).clip(0, 255)


def fitted(view: Camera, bricks: Sequence[Brick], room: Box, largest_scale: float) -> Camera:
    """A camera from the direction of `view` that puts the bricks in the middle of `room`."""
    camera = Camera(view.yaw_rad, view.pitch_rad).about(bricks)
    camera = Camera(view.yaw_rad, view.pitch_rad, spread=view.spread, pivot=camera.pivot)
    for _ in range(3):
        frame = camera.frame(bricks)
        scale = min(camera.scale * min(room.width / frame.width, room.height / frame.height), largest_scale)
        camera = Camera(view.yaw_rad, view.pitch_rad, scale, spread=view.spread, pivot=camera.pivot)
    frame = camera.frame(bricks)
    return camera.cropped(
        frame.x - room.x - (room.width - frame.width) / 2, frame.y - room.y - (room.height - frame.height) / 2
    )
