"""The hollows that a mould leaves and LDraw does not draw: one under each solid stud, and one in each pin.

They are most of what a camera sees of a part that lies on its studs.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from brick_training.ldraw.mesh import GRID_MM, Floats, Mesh

STUD_MM, PIN_MM = 2.4, 1.6
"""Their radii."""
CEILING_MM = 3.2
"""From a stud's top to the ceiling under it."""
STUD_CORE_MM, PIN_CORE_MM = (1.15, 1.45), (0.7, 0.95)
"""The least and greatest radius of each hollow."""
DEPTH_MM = 2.0
SOLID_PINS = 0.25
"""The share of moulds that leave the pins solid."""
SIDES = 16
"""Of LDraw's discs, and of a hollow."""


def cored(mesh: Mesh, rng: np.random.Generator) -> Mesh:
    """As one of the part's moulds might make it. A part with nothing to hollow out is returned itself."""
    stud_core_mm, pin_core_mm = rng.uniform(*STUD_CORE_MM), rng.uniform(*PIN_CORE_MM)
    hollows = [(top - (0, 0, CEILING_MM), stud_core_mm) for top in _discs(mesh, STUD_MM, 1)]
    if rng.random() > SOLID_PINS:
        for end in _discs(mesh, PIN_MM, -1):
            # A pin ends level with the walls around it, and a bar does not.
            level = mesh.triangles[_facing_down_at(mesh.triangles, end[2])]
            if np.abs(level - end).max() > 2 * PIN_MM:
                hollows.append((end, pin_core_mm))
    triangles = mesh.triangles
    for centre, radius_mm in hollows:
        triangles = _drilled(triangles, centre, radius_mm)
    return mesh if triangles is mesh.triangles else Mesh(triangles)


def _discs(mesh: Mesh, radius_mm: float, up: int) -> Floats:
    """The centres of whole, level discs: vertices around which a full fan of wedges lies."""
    wedge_mm2 = radius_mm**2 * np.sin(2 * np.pi / SIDES) / 2
    wedges = np.linalg.norm(mesh.area_vectors - (0, 0, up * wedge_mm2), axis=1) < 0.02 * wedge_mm2
    return mesh.vertices[np.flatnonzero(np.bincount(mesh.welded[1][wedges].ravel()) == SIDES)].astype("f4")


def _facing_down_at(triangles: Floats, z_mm: float) -> NDArray[np.intp]:
    level = np.flatnonzero(np.abs(triangles[..., 2] - z_mm).max(axis=1) < GRID_MM)
    return level[Mesh(triangles[level]).area_vectors[:, 2] < 0]


def _drilled(triangles: Floats, centre: Floats, radius_mm: float) -> Floats:
    """With a blind hole from `centre` upwards, if a surface faces down over all its width."""
    turns = 2 * np.pi * np.arange(SIDES) / SIDES
    rim = centre + radius_mm * np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    ahead, rise = np.roll(rim, -1, axis=0), (0, 0, DEPTH_MM)
    outwards = (rim + ahead) / 2 - centre
    kept: list[Floats] = []
    mouth: list[Floats] = []
    removed = []
    for index in _facing_down_at(triangles, centre[2]):
        if (triangles[index] @ outwards.T > (rim * outwards).sum(axis=1)).all(axis=0).any():
            continue
        rest = triangles[index]
        pieces: list[Floats] = []
        for point, way in zip(rim, outwards, strict=True):
            pieces += _fan(_clipped(rest, (rest - point) @ way))
            rest = _clipped(rest, (point - rest) @ way)
        if len(rest) > 2:
            kept += pieces
            mouth += _fan(rest)
            removed.append(index)
    end = list(_fan((rim[::-1] + rise).astype(np.float32)))
    if _area_mm2(mouth) < 0.999 * _area_mm2(end):
        return triangles
    wall = np.concatenate(
        [np.stack([ahead, rim, rim + rise], 1), np.stack([ahead, rim + rise, ahead + rise], 1)]
    )
    added = np.array([*kept, *wall, *end], np.float32)
    return np.concatenate([np.delete(triangles, removed, axis=0), added])


def _area_mm2(triangles: Sequence[Floats]) -> float:
    return -float(Mesh(np.reshape(triangles, (-1, 3, 3))).area_vectors[:, 2].sum())


def _clipped(polygon: Floats, heights: Floats) -> Floats:
    """The piece of a convex polygon in which `heights`, one for each corner, are positive."""
    corners = []
    for index, (corner, height) in enumerate(zip(polygon, heights, strict=True)):
        if (height > 0) != (heights[index - 1] > 0):
            corners.append(corner + (polygon[index - 1] - corner) * height / (height - heights[index - 1]))
        if height > 0:
            corners.append(corner)
    return np.array(corners, np.float32).reshape(-1, 3)


def _fan(polygon: Floats) -> Iterator[Floats]:
    return (polygon[[0, index, index + 1]] for index in range(1, len(polygon) - 1))
