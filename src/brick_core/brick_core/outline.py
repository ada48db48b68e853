"""Measures of a flat outline, the same for a CAD model and for a mask."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Outline(NamedTuple):
    """The smallest rectangle around a shape, in the unit of its points."""

    x: float
    y: float
    yaw_rad: float
    """The direction of the long side, from -pi/2 to pi/2."""
    length: float
    width: float
    span: float
    """The largest distance across. Unlike the rectangle of an L, it does not jump when the shape is noisy."""
    waist: float
    """The narrowest slot that the shape passes through."""


def measure_outline(hull: NDArray[np.floating]) -> Outline:
    """Measure a convex polygon, given as [N,2] corners in order."""
    edges = np.roll(hull, -1, axis=0) - hull
    angles = np.arctan2(edges[:, 1], edges[:, 0])
    axes = np.stack([angles, angles + np.pi / 2], axis=1)
    directions = np.stack([np.cos(axes), np.sin(axes)], axis=-1)
    reach = directions @ hull.T
    low, high = reach.min(axis=-1), reach.max(axis=-1)
    sides = high - low
    best = int(sides.prod(axis=1).argmin())
    x, y = (low[best] + high[best]) / 2 @ directions[best]
    yaw = (axes[best, sides[best].argmax()] + np.pi / 2) % np.pi - np.pi / 2
    span = np.linalg.norm(hull[:, None] - hull[None], axis=-1).max()
    return Outline(*map(float, (x, y, yaw, sides[best].max(), sides[best].min(), span, sides.min())))
