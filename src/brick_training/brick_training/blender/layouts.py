"""Random scenes: the paper's room, and a belt seen through a calibrated camera."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from brick_core.calibration import Calibration
from brick_core.colours import Colour
from brick_training.blender import cameras
from brick_training.blender.cameras import Matrix
from brick_training.blender.floors import Floor
from brick_training.blender.scene import Lamp, Piece, Scene, moulded
from brick_training.ldraw import Mesh

Chosen = Sequence[tuple[str, Colour]]


def room_scene(
    rng: np.random.Generator,
    chosen: Chosen,
    meshes: Mapping[str, Mesh],
    floor: Floor,
    views: int,
    size_px: int,
) -> Scene:
    """Parts fall on a square that grows with their number and size, and the cameras stand back to match."""
    radii = np.array([_radius_cm(meshes[part]) for part, _ in chosen])
    spread_cm = float(np.sqrt((radii**2).sum())) * rng.uniform(0.7, 0.95) + 1
    shell = (2.7 * spread_cm, 3.9 * spread_cm)
    poses = [
        cameras.looking_at(
            cameras.on_shell(rng, shell, lowest_deg=35),
            np.append(rng.normal(0, 0.08 * spread_cm, 2), 0),
            rng.uniform(-np.pi / 4, np.pi / 4),
        )
        for _ in range(views)
    ]
    places = rng.uniform(-1, 1, (len(chosen), 2)) * (spread_cm - radii[:, None] / 2 - 0.5)
    pieces = _above(rng, chosen, meshes, places)
    lens = cameras.intrinsics(size_px, size_px, cameras.FOCAL_LENGTH * size_px)
    return _lit(rng, pieces, floor, (size_px, size_px), lens, poses)


def belt_scene(
    rng: np.random.Generator,
    chosen: Chosen,
    meshes: Mapping[str, Mesh],
    floor: Floor,
    calibration: Calibration,
) -> Scene:
    """Parts fall anywhere in the view."""
    lens, camera = cameras.belt_camera(calibration)
    pixels = rng.uniform(0.05, 0.95, (len(chosen), 2)) * calibration.frame_size
    rays = (
        np.column_stack([pixels, np.ones(len(chosen))])
        @ np.linalg.inv(lens).T
        * [1, -1, -1]
        @ camera[:3, :3].T
    )
    # A ray near or above the horizon would meet the belt too far off, or never.
    places = camera[:2, 3] + rays[:, :2] * camera[2, 3] / np.maximum(-rays[:, 2:], 0.2)
    return _lit(rng, _above(rng, chosen, meshes, places), floor, calibration.frame_size, lens, [camera])


def _radius_cm(mesh: Mesh) -> float:
    return float(np.linalg.norm(mesh.vertices - mesh.centre_of_mass, axis=1).max()) / 10


def _above(
    rng: np.random.Generator, chosen: Chosen, meshes: Mapping[str, Mesh], places: Matrix
) -> list[Piece]:
    """Each piece starts at any attitude over its place, as low as it can without touching another."""
    spheres = np.empty((0, 4))
    pieces = []
    for (part, colour), place in zip(chosen, places, strict=True):
        radius = _radius_cm(meshes[part])
        centre = np.append(place, radius + rng.uniform(0.2, 2))
        while (np.linalg.norm(spheres[:, :3] - centre, axis=1) < spheres[:, 3] + radius).any():
            centre[2] += 0.5
        spheres = np.vstack([spheres, [*centre, radius]])
        attitude = Rotation.from_quat(rng.normal(size=4)).as_matrix()
        pieces.append(moulded(part, colour, cameras.pose(attitude, centre), rng))
    return pieces


def _lit(
    rng: np.random.Generator,
    pieces: list[Piece],
    floor: Floor,
    size_px: tuple[int, int],
    lens: Matrix,
    poses: list[Matrix],
) -> Scene:
    reach_cm = max(
        float(np.linalg.norm(pose[:3, 3])) for pose in [*poses, *(np.array(p.pose) for p in pieces)]
    )
    exposure, lamp_share = rng.uniform(0.7, 1.25), rng.uniform(0.35, 0.8)
    lamp = Lamp(
        position_cm=cameras.on_shell(rng, (0.7 * reach_cm, 1.1 * reach_cm), lowest_deg=35),
        rgb=_tint(rng, 0.14),
        radius_cm=reach_cm * rng.uniform(0.03, 0.2),
        strength=exposure * lamp_share,
    )
    return Scene(
        pieces=pieces,
        drop=True,
        room_cm=3 * reach_cm,
        floor=floor.model_copy(update={"tile_cm": rng.uniform(20, 60), "yaw_rad": rng.uniform(0, 2 * np.pi)}),
        ceiling_strength=1.4 * exposure * (1 - lamp_share),
        ceiling_rgb=_tint(rng, 0.06),
        lamp=lamp,
        size_px=size_px,
        intrinsics=lens,
        cameras=poses,
    )


def _tint(rng: np.random.Generator, spread: float) -> Matrix:
    """Mostly warm or cool, as real lamps are."""
    warmth = rng.normal(0, spread) * np.array([1, 0, -1.4])
    return np.asarray(np.exp(warmth + rng.normal(0, spread / 4, 3)))
