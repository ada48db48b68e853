"""Renders the operator's page's pictures of the catalogue's parts again, with OpenGL."""

import numpy as np

from brick_core.catalogue import TRAYS, shipped_catalogue
from brick_core.terminal import progress
from brick_sorter.dashboard.thumbnails import FULL_COLOUR, SHIPPED_THUMBNAILS, write_thumbnails
from brick_training.ldraw import load_mesh, resting_poses
from brick_training.opengl.rasteriser import Rasteriser

VIEW_SEED = 438
"""Its first view is from a corner, 55 degrees from overhead and far off, as in building instructions."""
LAMP = np.array([-0.35, -0.75, -0.56])
"""Towards it, in the camera's frame."""
GLINT = np.array([-0.2, -0.42, -0.885])


def picture(rasteriser, part):
    mesh = load_mesh(part.number)
    rotations, probabilities = resting_poses(mesh)
    pose = rotations[probabilities.argmax()] if part.category in TRAYS else np.eye(3)
    views = rasteriser.render(mesh, pose[None], np.random.default_rng(VIEW_SEED))
    shape, light = views.pixels["layers"][0] / 255
    cover = np.maximum(shape[..., 3:], 1e-3)
    across = (2 * shape[..., :2] / cover - 1).clip(-1, 1)
    normal = np.dstack([across, -np.sqrt((1 - (across**2).sum(axis=2)).clip(0))])
    openness = (light[..., :2] / cover @ [1.0, 0.8]).clip(0, 1)
    shade = (0.35 + 0.65 * openness) * (0.62 + 0.45 * (normal @ LAMP).clip(0))
    grey = FULL_COLOUR * shade + 55 * openness * (normal @ GLINT).clip(0) ** 12
    return np.dstack([grey.clip(0, 255), 255 * shape[..., 3]]).round().astype(np.uint8)


if __name__ == "__main__":
    rasteriser, parts = Rasteriser(), shipped_catalogue().parts
    write_thumbnails(
        SHIPPED_THUMBNAILS, ((part.number, picture(rasteriser, part)) for part in progress(parts, "Parts"))
    )
