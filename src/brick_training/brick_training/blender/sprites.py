"""Parts from straight above, with their shadows and no background, for the simulated belt."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brick_core.colours import get_colour
from brick_training.blender import cameras
from brick_training.blender.cameras import Matrix
from brick_training.blender.process import render_scenes
from brick_training.blender.scene import Lamp, Piece, Scene, moulded
from brick_training.ldraw import Mesh, load_mesh, resting_poses

DISTANCE_CM = 400
"""So far off that the view is as good as orthographic."""
RAREST_POSE = 0.01
SAMPLES = 20


class Sprite(NamedTuple):
    part: str
    colour: int
    probability: float
    height_m: float
    rgba: NDArray[np.uint8]
    mask: NDArray[np.bool_]


def render_sprites(pairs: Sequence[tuple[str, int]], pixel_m: float) -> Iterator[Sprite]:
    """Each pair of part number and colour code, in each of its resting poses."""
    rng = np.random.default_rng(0)
    meshes = {part: load_mesh(part) for part, _ in pairs}
    scenes, labels = [], []
    for part, colour in pairs:
        for rotation, probability in _distinct_poses(meshes[part]):
            points = (meshes[part].vertices - meshes[part].centre_of_mass) @ rotation.T / 10
            low, high = points.min(axis=0), points.max(axis=0)
            place = np.append(-(low + high)[:2] / 2, -low[2])
            piece = moulded(part, get_colour(colour), cameras.pose(rotation, place), rng)
            scenes.append(_scene(piece, high - low, pixel_m * 100, rng))
            labels.append((part, colour, probability, float(high[2] - low[2]) / 100))
    with tempfile.TemporaryDirectory() as folder:
        for label, views in zip(labels, render_scenes(scenes, meshes, Path(folder), SAMPLES), strict=True):
            mask = views.pieces[0] > 0
            yield Sprite(*label, _faded(views.colours[0], mask), mask)


def _distinct_poses(mesh: Mesh) -> list[tuple[Matrix, float]]:
    """Poses that a symmetry makes alike spread the surface alike along each axis, and count as one."""
    centres = mesh.triangles.mean(axis=1) - mesh.centre_of_mass
    areas = np.linalg.norm(mesh.area_vectors, axis=1)
    found: list[tuple[Matrix, Matrix]] = []
    shares: list[float] = []
    for rotation, probability in zip(*resting_poses(mesh), strict=True):
        x, y, z = (centres @ rotation.T).T
        moments = np.average([x**2, y**2, z**2, z**3, x**2 * z, y**2 * z, x * y * z], axis=1, weights=areas)
        same = [n for n, (seen, _) in enumerate(found) if np.allclose(seen, moments, rtol=0.03, atol=0.3)]
        if same:
            shares[same[0]] += float(probability)
        else:
            found.append((moments, rotation))
            shares.append(float(probability))
    return [
        (rotation, share) for (_, rotation), share in zip(found, shares, strict=True) if share >= RAREST_POSE
    ]


def _scene(piece: Piece, extent_cm: Matrix, pixel_cm: float, rng: np.random.Generator) -> Scene:
    shadow_cm = 0.2 + 0.6 * extent_cm[2]
    width, height = (int(side) for side in np.ceil((extent_cm[:2] + 2 * shadow_cm) / pixel_cm))
    azimuth = rng.uniform(0, 2 * np.pi)
    position = DISTANCE_CM * np.array([0.45 * np.cos(azimuth), 0.45 * np.sin(azimuth), 0.9])
    return Scene(
        pieces=[piece],
        drop=False,
        room_cm=2.5 * DISTANCE_CM,
        floor=None,
        ceiling_strength=0.55,
        ceiling_rgb=[1, 1, 1],
        lamp=Lamp(position_cm=position, rgb=[1, 1, 1], radius_cm=0.2 * DISTANCE_CM, strength=0.68),
        size_px=(width, height),
        intrinsics=cameras.intrinsics(width, height, DISTANCE_CM / pixel_cm),
        cameras=[cameras.pose(np.eye(3), np.array([0, 0, DISTANCE_CM], float))],
    )


def _faded(rgba: NDArray[np.uint8], mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """The shadow dies away before the border, so that no rectangle shows on the belt."""
    rows, columns = np.nonzero(mask)
    down, across = (
        np.interp(np.arange(side), [0, int(used.min()) - 2, int(used.max()) + 2, side - 1], [0, 1, 1, 0])
        for used, side in zip((rows, columns), mask.shape, strict=True)
    )
    # Cycles gives the share of light that is lost, but sprites are laid over gamma-encoded pixels.
    shadow = 255 * (1 - (1 - rgba[..., 3] / 255) ** (1 / 2.2))
    rgba[..., 3] = np.where(mask, rgba[..., 3], shadow * np.sqrt(np.outer(down, across)))
    return rgba
