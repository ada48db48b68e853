"""Where the camera and the lamps stand for each view of a part."""

import numpy as np
from numpy.typing import NDArray

SIZE = 128
"""Pixels across a view's layers."""
SHADOW_SIZE = 64
SHADOW_FIELD = 2.5
"""How many times wider the shadow layers see than the part's layers."""
DIRECTIONS = 64
OUTLINE_POINTS = 24

CAMERA = np.dtype(
    [("to_camera", "f4", (3, 3)), ("lens", "f4", 4), ("ground", "f4", 4), ("lamps", "f4", 4), ("bevel", "f4")]
)
"""The shaders' inputs for one view; matrices are stored by column."""

FACTS = np.dtype(
    [
        ("up", "f4", 3),
        ("lamps", "f4", (2, 3)),
        ("outline", "f4", (OUTLINE_POINTS, 2)),
        ("half_width_mm", "f4"),
        ("half_angle", "f4"),
    ]
)
"""What lighting and framing a view needs. Directions are in the camera's frame (x right, y down, z forward);
the convex outline runs from -1 to 1 across the layers."""

Floats = NDArray[np.float64]


def _frames(forward: Floats, right: Floats) -> Floats:
    return np.stack([right, np.cross(forward, right), forward], axis=1)


def dome() -> Floats:
    """Rotations into the frames of evenly spread light directions, z towards the light."""
    index = np.arange(DIRECTIONS)
    z, turn = 1 - (2 * index + 1) / DIRECTIONS, index * np.pi * (3 - np.sqrt(5))
    towards = np.stack([np.sqrt(1 - z * z) * np.cos(turn), np.sqrt(1 - z * z) * np.sin(turn), z], axis=1)
    return _frames(towards, np.stack([-np.sin(turn), np.cos(turn), 0 * z], axis=1))


def choose_views(
    hull: Floats, radius_mm: float, poses: Floats, rng: np.random.Generator
) -> tuple[NDArray[np.void], NDArray[np.void]]:
    """A CAMERA and its FACTS for each resting pose. `hull` holds the part's corners, in the unit sphere."""
    count = len(poses)
    overhead = rng.random(count) < 0.35
    tilt = np.radians(np.where(overhead, np.abs(rng.normal(0, 7, count)), rng.uniform(12, 70, count)))
    turn = rng.uniform(0, 2 * np.pi, count)
    forward = -np.stack([np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)], axis=1)
    to_camera = _frames(forward, np.stack([-np.sin(turn), np.cos(turn), 0 * turn], axis=1)) @ poses
    distance = np.maximum(np.exp(rng.uniform(np.log(45), np.log(700), count)) / radius_mm, 3.0)

    corners = hull @ to_camera.transpose(0, 2, 1)
    tangents = corners[..., :2] / (corners[..., 2:] + distance[:, None, None])
    low, high = tangents.min(axis=1), tangents.max(axis=1)
    centre, half = (low + high) / 2, (high - low).max(axis=1) / 2 * SIZE / (SIZE - 6)
    points = (tangents - centre[:, None]) / half[:, None, None]
    angles = np.linspace(0, 2 * np.pi, OUTLINE_POINTS, endpoint=False)
    furthest = (points @ np.stack([np.cos(angles), np.sin(angles)])).argmax(axis=1)

    up, towards = poses[:, 2], dome()[:, 2]
    rise = up @ towards.T
    lamps = np.argsort(-rng.random(rise.shape) * (rise > 0.25), axis=1)[:, :2]
    # Many rigs have their lamp beside the camera.
    beside = (-to_camera[:, 2] @ towards.T + 0.15 * rng.random(rise.shape) + (rise > 0.2)).argmax(axis=1)
    lamps[:, 1] = np.where(rng.random(count) < 0.5, beside, lamps[:, 1])
    half_width_mm = half * distance * radius_mm

    cameras, facts = np.zeros(count, CAMERA), np.zeros(count, FACTS)
    cameras["to_camera"] = to_camera.transpose(0, 2, 1)
    cameras["lens"] = np.column_stack([centre, half, distance])
    cameras["ground"] = np.column_stack([up, (up @ hull.T).min(axis=1)])
    cameras["lamps"] = np.column_stack([lamps, np.exp(rng.uniform(np.log(0.02), np.log(0.5), (count, 2)))])
    cameras["bevel"] = np.clip(np.round(rng.uniform(0.05, 0.22, count) * SIZE / half_width_mm), 1, 4)
    facts["up"] = np.einsum("nij,nj->ni", to_camera, up)
    facts["lamps"] = towards[lamps] @ to_camera.transpose(0, 2, 1)
    facts["outline"] = np.take_along_axis(points, furthest[..., None], axis=1)
    facts["half_width_mm"], facts["half_angle"] = half_width_mm, half
    return cameras, facts
