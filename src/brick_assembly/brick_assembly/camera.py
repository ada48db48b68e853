"""An upright camera, orthographic or with perspective."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick, bounds, boxes
from brick_assembly.shapes import CELL_LDU, STUD_LDU, Floats
from brick_core.tracks import Box


@dataclass(frozen=True)
class Camera:
    yaw_rad: float
    """From +z towards +x. The usual view, of the front and the right side, is from 0 to a quarter turn."""
    pitch_rad: float
    """Above the horizon."""
    scale: float = 1.0
    """Pixels to an LDU, at the pivot."""
    u: float = 0.0
    v: float = 0.0
    """The pivot's place in the picture, in pixels from its top left corner."""
    spread: float = 0.0
    """One over the focal length in pixels; 0 is orthographic."""
    axis_u: float = 0.0
    axis_v: float = 0.0
    """Where the optical axis meets the picture."""
    pivot: tuple[float, ...] = (0.0, 0.0, 0.0)

    @property
    def quadrant(self) -> int:
        return math.floor(self.yaw_rad / (math.pi / 2)) % 4

    @cached_property
    def matrix(self) -> NDArray[np.float64]:
        """Takes (x, y, z, 1) to (u w, v w, nearness in LDU, w)."""
        cos, sin = math.cos(self.yaw_rad), math.sin(self.yaw_rad)
        level, rise = math.cos(self.pitch_rad), math.sin(self.pitch_rad)
        turn = np.array([[cos, 0, -sin], [sin * rise, -level, cos * rise], [sin * level, rise, cos * level]])
        shrink = -self.scale * self.spread
        lens = np.array(
            [
                [self.scale, 0, self.axis_u * shrink, self.u],
                [0, self.scale, self.axis_v * shrink, self.v],
                [0, 0, 1, 0],
                [0, 0, shrink, 1],
            ]
        )
        matrix = lens[:, :3] @ turn
        return np.column_stack([matrix, lens[:, 3] - matrix @ self.pivot])

    def project(self, points: NDArray[np.floating]) -> NDArray[np.float64]:
        """[...,3] in LDU to [...,3]: u, v and nearness."""
        seen = points @ self.matrix[:, :3].T + self.matrix[:, 3]
        seen[..., :2] /= seen[..., 3:]
        return np.asarray(seen[..., :3], np.float64)

    def lift(self, rows: NDArray[np.intp], columns: NDArray[np.intp], nearness: Floats) -> Floats:
        """The points [N,3] that these pixels show."""
        w = 1 - self.scale * self.spread * nearness
        seen = np.column_stack([(columns + 0.5) * w, (rows + 0.5) * w, nearness])
        return np.asarray((seen - self.matrix[:3, 3]) @ np.linalg.inv(self.matrix[:3, :3]).T, np.float32)

    def about(self, bricks: Sequence[Brick]) -> "Camera":
        """The same view, with the pivot in the middle of the bricks."""
        pivot = np.add(*bounds(bricks)) * CELL_LDU / 2
        u, v, nearness = self.project(pivot)
        scale = self.scale / (1 - self.scale * self.spread * nearness)
        return replace(self, scale=scale, u=u, v=v, pivot=tuple(pivot))

    def cropped(self, left: float, top: float, zoom: float = 1.0) -> "Camera":
        """For the picture from that corner on, enlarged by `zoom`."""
        return replace(
            self,
            scale=self.scale * zoom,
            u=(self.u - left) * zoom,
            v=(self.v - top) * zoom,
            spread=self.spread / zoom,
            axis_u=(self.axis_u - left) * zoom,
            axis_v=(self.axis_v - top) * zoom,
        )

    def frame(self, bricks: Sequence[Brick], margin_px: int = 0) -> Box:
        """A box in the picture that holds the bricks."""
        low, high = boxes(bricks)
        corners = np.where(_CORNERS, (high * CELL_LDU + (0, STUD_LDU, 0))[:, None], (low * CELL_LDU)[:, None])
        seen = self.project(corners.reshape(-1, 3))[:, :2]
        left, top = map(math.floor, seen.min(axis=0) - margin_px)
        right, bottom = map(math.ceil, seen.max(axis=0) + margin_px)
        return Box(left, top, right - left, bottom - top)


_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T.astype(bool)
