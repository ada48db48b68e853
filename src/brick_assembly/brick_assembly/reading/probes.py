"""Points on each shape's visible surface, with which thousands of placements are tried at once."""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick
from brick_assembly.camera import Camera
from brick_assembly.raster import rasterise
from brick_assembly.reading.evidence import SQUARE
from brick_assembly.shapes import Floats, all_shapes

PROBES = 320
SCALE = 1.7
"""Pixels to an LDU in a typical drawing, which sets how much of a surface counts as outline."""
VIEW_STEP_RAD = math.radians(15)


class Probes(NamedTuple):
    """Arrays of [shape, probe]. Any first few of a shape's probes are a fair sample."""

    points: Floats
    kinds: NDArray[np.int32]
    on_outline: Floats
    clear: Floats
    """1 where no outline is near."""
    area_ldu2: Floats


def probes(camera: Camera) -> Probes:
    """Views that differ little show the same surfaces, and share their probes."""
    return _probes(
        *(math.floor(angle % math.tau / VIEW_STEP_RAD) for angle in (camera.yaw_rad, camera.pitch_rad))
    )


@cache
def _probes(yaw_steps: int, pitch_steps: int) -> Probes:
    camera = Camera((yaw_steps + 0.5) * VIEW_STEP_RAD, (pitch_steps + 0.5) * VIEW_STEP_RAD, SCALE)
    found = []
    for shape in all_shapes():
        brick = [Brick(shape.part, 0, (0, 0, 0), shape.turn)]
        window = camera.frame(brick, 2)
        raster = rasterise(brick, camera, window)
        shown, outlines = np.flatnonzero(raster.labels), raster.outlines
        chosen = shown[(np.arange(PROBES) * _GOLDEN % 1 * len(shown)).astype(int)]
        rows, columns = np.divmod(chosen, window.width)
        points = camera.lift(rows + window.y, columns + window.x, raster.nearness.take(chosen))
        clear = 1 - np.asarray(cv2.dilate(outlines, SQUARE)).take(chosen)
        found.append((points, raster.kinds.take(chosen), outlines.take(chosen), clear, len(shown) / SCALE**2))
    points, kinds, on_outline, clear, areas = (
        np.array(column, np.float32) for column in zip(*found, strict=True)
    )
    return Probes(points, kinds.astype(np.int32), on_outline, clear, areas)


_GOLDEN = (math.sqrt(5) - 1) / 2
