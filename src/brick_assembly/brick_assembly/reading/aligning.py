"""Moves a camera until the edges of known bricks lie on a drawing's lines."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick
from brick_assembly.camera import Camera
from brick_assembly.raster import Raster, rasterise
from brick_assembly.reading.evidence import SQUARE, Evidence, pixel_index

FIELDS = ("yaw_rad", "pitch_rad", "scale", "u", "v", "spread", "axis_u", "axis_v")
DOUBTS = np.array([0.03, 0.03, 0.2, 10, 10, 2.5e-4, 80, 80])
"""How far each field may be expected to move."""
REACHES_PX = (7.0, 5.0, 3.5, 2.5, 2.0)
"""How far from an edge its line is sought, in each round."""
SHORT_REACHES_PX = (4.0, 3.5, 2.5, 2.0)
"""For a camera that is already close."""
SURE_REACH_PX = 4.0
POINTS = 400
ACROSS = np.linspace(-1, 1, 13)
ON_LINE = 0.25


def align(
    evidence: Evidence, bricks: Sequence[Brick], camera: Camera, reaches_px: Sequence[float] = REACHES_PX
) -> Camera:
    camera = camera.about(bricks)
    points, tangents = visible_edges(
        bricks, camera, rasterise(bricks, camera, evidence.window, rough=True), POINTS
    )
    if len(points) < len(FIELDS):
        return camera
    moved = np.zeros(len(FIELDS))
    for reach_px in reaches_px:
        seen = camera.project(points)[:, :2]
        along = camera.project(points + tangents)[:, :2] - seen
        along /= np.linalg.norm(along, axis=1, keepdims=True) + 1e-9
        normals = along[:, ::-1] * (1, -1)
        offsets, found = _nearest_lines(evidence, seen, along, normals, reach_px)
        nudged = (_moved(camera, step).project(points)[:, :2] for step in 0.01 * np.diag(DOUBTS))
        slopes = np.column_stack([((each - seen) * normals).sum(axis=1) / 0.01 for each in nudged])
        step = np.zeros(len(FIELDS))
        # While lines may still be mistaken for one another, only scale and place are free.
        stiffness = np.where(np.isin(FIELDS, ("scale", "u", "v")) | (reach_px <= SURE_REACH_PX), 1, 300)
        for softness in (0.6, 0.3, 0.2):
            weights = found / (1 + ((offsets - slopes @ step) / (softness * reach_px)) ** 2) ** 2 / reach_px
            step = np.linalg.solve(
                slopes.T * weights @ slopes + np.diag(stiffness),
                slopes.T * weights @ offsets - stiffness * moved,
            )
        camera, moved = _moved(camera, step * DOUBTS), moved + step
    return camera


def _moved(camera: Camera, step: NDArray[np.float64]) -> Camera:
    return replace(
        camera, **{name: getattr(camera, name) + by for name, by in zip(FIELDS, step.tolist(), strict=True)}
    )


def visible_edges(
    bricks: Sequence[Brick], camera: Camera, raster: Raster, most: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Points spread evenly along the edges that the raster shows, and the edges' directions there."""
    edges = np.concatenate([brick.shape.edges + brick.corner_ldu for brick in bricks]).astype(np.float64)
    runs = edges[:, 1] - edges[:, 0]
    lengths = np.linalg.norm(runs, axis=1)
    ends = lengths.cumsum()
    spots = np.arange(1.3, ends[-1], max(3.1, ends[-1] / (6 * most)))
    own = np.searchsorted(ends, spots)
    tangents = (runs / lengths[:, None])[own]
    points = edges[own, 1] - tangents * (ends[own] - spots)[:, None]
    farthest = np.asarray(cv2.erode(raster.nearness, SQUARE))
    u, v, nearness = camera.project(points).T
    visible = np.flatnonzero(nearness > farthest.take(pixel_index(farthest.shape, u, v)) - 1)
    visible = visible[:: len(visible) // most + 1]
    return points[visible], tangents[visible]


def _nearest_lines(
    evidence: Evidence,
    seen: NDArray[np.float64],
    along: NDArray[np.float64],
    normals: NDArray[np.float64],
    reach_px: float,
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Pixels along each normal to a line that runs the same way, and whether there is one."""
    across = (seen - 0.5)[:, None] + normals[:, None] * (reach_px * ACROSS)[:, None]
    # A line that only crosses the edge is missing at one of the three places.
    profiles = np.min(
        [
            cv2.remap(
                evidence.ridge, (across + shift * along[:, None]).astype(np.float32), None, cv2.INTER_LINEAR
            )
            for shift in (-3, 0, 3)
        ],
        axis=0,
    )
    before, here, after = profiles[:, :-2], profiles[:, 1:-1], profiles[:, 2:]
    peaks = (here >= before) & (here > after) & (here > ON_LINE)
    best = np.arange(len(seen)), (peaks * here * (1 - 0.6 * np.abs(ACROSS[1:-1]))).argmax(axis=1)
    between = (after - before)[best] / (2 * (2 * here - before - after)[best].clip(1e-6))
    return reach_px * (ACROSS[1:-1][best[1]] + between.clip(-1, 1) * (ACROSS[1] - ACROSS[0])), peaks[best]
