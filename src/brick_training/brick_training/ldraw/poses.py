"""How a dropped part comes to rest."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, QhullError

from brick_core.errors import InputError
from brick_core.outline import Outline, measure_outline
from brick_training.ldraw.mesh import Mesh

Doubles = NDArray[np.float64]

MAX_POSES = 24
RAREST_POSE = 0.004
SAME_POSE_RAD = np.radians(4)


def resting_poses(mesh: Mesh) -> tuple[Doubles, Doubles]:
    """Rotations [P,3,3] and their probabilities [P], likeliest first.

    `points @ rotation.T` lies on a level floor with its long side along x. The part lands on any side of its
    hull and topples until it is stable. Bouncing then empties the poses that hold its weight high.
    """
    points = mesh.vertices - mesh.centre_of_mass
    hull = convex_hull(points)
    down, heights = hull.equations[:, :3], np.maximum(-hull.equations[:, 3], 1e-3)
    corners = points[hull.simplices]
    weights = np.bincount(_settle(hull, corners), _solid_angles(corners), len(corners))
    weights *= (heights[weights > 0].min() / heights) ** 2
    poses = []
    while weights.any():
        likeliest = int(weights.argmax())
        alike = down @ down[likeliest] > np.cos(SAME_POSE_RAD)
        poses.append((weights[alike].sum(), likeliest))
        weights[alike] = 0
    total = sum(weight for weight, _ in poses)
    poses.sort(reverse=True)
    poses = poses[:1] + [pose for pose in poses[1:MAX_POSES] if pose[0] > RAREST_POSE * total]
    probabilities = np.array([weight for weight, _ in poses])
    rotations = np.array([_lay(points[hull.vertices], down[face]) for _, face in poses])
    return rotations, probabilities / probabilities.sum()


def convex_hull(points: Doubles) -> ConvexHull:
    try:
        return ConvexHull(points)
    except QhullError:
        raise InputError("The part has no thickness.") from None


def outline_from_above(points: Doubles) -> Outline:
    return measure_outline(points[convex_hull(points[:, :2]).vertices, :2])


def _solid_angles(corners: Doubles) -> Doubles:
    a, b, c = (corners / np.linalg.norm(corners, axis=2, keepdims=True)).transpose(1, 0, 2)
    volume = np.abs((a * np.cross(b, c)).sum(axis=1))
    return np.asarray(2 * np.arctan2(volume, 1 + (a * b + b * c + c * a).sum(axis=1)))


def _settle(hull: ConvexHull, corners: Doubles) -> NDArray[np.intp]:
    """For each face of the hull, the face on which the part ends after landing on it."""
    down = hull.equations[:, None, :3]
    start, end = np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1)
    inward = np.cross(down, end - start)
    inward /= np.linalg.norm(inward, axis=2, keepdims=True).clip(1e-12)
    inward *= np.where((inward * (corners - start)).sum(axis=2, keepdims=True) < 0, -1, 1)
    overhang = (inward * start).sum(axis=2)
    faces = np.arange(len(corners))
    following = np.where(overhang.max(axis=1) > 1e-6, hull.neighbors[faces, overhang.argmax(axis=1)], faces)
    for _ in range(len(faces).bit_length()):
        following = following[following]
    return np.asarray(following, np.intp)


def _lay(points: Doubles, down: Doubles) -> Doubles:
    across = np.cross(down, np.eye(3)[np.abs(down).argmin()])
    across /= np.linalg.norm(across)
    level = np.array([across, np.cross(-down, across), -down])
    yaw = outline_from_above(points @ level.T).yaw_rad
    turn = np.array([[np.cos(yaw), np.sin(yaw), 0], [-np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]])
    return np.asarray(turn @ level)
