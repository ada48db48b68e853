"""A simulated part as it really lies, and where it really ends."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from brick_core.detections import Grasp
from brick_core.tracks import Box, Extent
from brick_sorter.sim.settings import FRAME_SIZE
from brick_sorter.sim.sprites import PIXEL_M, Sprite

SPILLED = "(spilled)"
"""Knocked off the belt or out of the chute, into no bin that anyone chose."""
PICKED = "(picked)"


@dataclass(eq=False)
class TruePart:
    """The place is the middle of its outline, and x is the one it had when the belt's travel was zero."""

    id: int
    sprite: Sprite
    x_m: float
    y_m: float
    yaw_rad: float
    separable: bool = True
    touches: int | None = None
    """The id of the part ahead, if they touch."""
    end: str | None = None
    """Its bin, `SPILLED` or `PICKED`, once it has left the machine."""

    @cached_property
    def shape_m(self) -> NDArray[np.float64]:
        """The outline about the part's middle, as it is turned."""
        return _turned(np.array(self.sprite.outline_mm) / 1000, self.yaw_rad)

    @cached_property
    def reach_m(self) -> Extent:
        """The bounds of `shape_m`."""
        (x_min, y_min), (x_max, y_max) = self.shape_m.min(axis=0).tolist(), self.shape_m.max(axis=0).tolist()
        return Extent(x_min, x_max, y_min, y_max)

    def extent(self, travel_m: float) -> Extent:
        x_m, reach = self.x_m + travel_m, self.reach_m
        return Extent(x_m + reach.x_min, x_m + reach.x_max, self.y_m + reach.y_min, self.y_m + reach.y_max)

    def box(self, travel_m: float) -> Box | None:
        """Its pixels in the camera's picture, if it has any."""
        return box_in_view(self.extent(travel_m))

    def free_run_m(self, ahead: "TruePart") -> float:
        """How far it can slide downstream before it touches `ahead`; infinite if it would pass by."""
        own, other = (part.shape_m + np.array([part.x_m, part.y_m]) for part in (self, ahead))
        # Two polygons first meet at a corner of one of them.
        y_m = np.concatenate([own, other])[:, 1]
        front, back = _crossings(own, y_m), _crossings(other, y_m)
        runs = np.where(np.isnan(back), np.inf, back).min(axis=1)
        return float((runs - np.where(np.isnan(front), -np.inf, front).max(axis=1)).min())

    def edges_along(self, grasp: Grasp, travel_m: float) -> NDArray[np.float64]:
        """Where the outline crosses the line on which the fingers close, measured from the grasp's middle."""
        offset = np.array([self.x_m + travel_m - grasp.x_m, self.y_m - grasp.y_m])
        edges = _crossings(_turned(self.shape_m + offset, -grasp.yaw_rad), np.zeros(1))[0]
        return np.asarray(edges[~np.isnan(edges)])


def box_in_view(extent: Extent) -> Box | None:
    width, height = FRAME_SIZE
    left, right = (min(max(round(width / 2 + x_m / PIXEL_M), 0), width) for x_m in extent[:2])
    bottom, top = (round(height / 2 - y_m / PIXEL_M) for y_m in extent[2:])
    return Box(left, top, right - left, bottom - top) if right > left else None


def _turned(points: NDArray[np.float64], angle_rad: float) -> NDArray[np.float64]:
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]))


def _crossings(outline: NDArray[np.float64], y_m: NDArray[np.float64]) -> NDArray[np.float64]:
    """The x at which each edge crosses each y, or NaN."""
    step = np.roll(outline, -1, axis=0) - outline
    with np.errstate(divide="ignore", invalid="ignore"):
        share = (y_m[:, None] - outline[:, 1]) / step[:, 1]
        return np.where((share >= 0) & (share <= 1), outline[:, 0] + share * step[:, 0], np.nan)
