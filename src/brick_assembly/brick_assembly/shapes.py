"""The parts and colours that models are made of, and each part's geometry at each quarter turn.

The frame is right-handed with y up, in LDraw units (LDU) of 0.4 mm. It is LDraw's, turned over about x.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from brick_training.ldraw import Mesh, load_mesh
from brick_training.ldraw.poses import convex_hull

Floats = NDArray[np.float32]
Cell = tuple[int, int, int]

BRICKS = ("3005", "3004", "3622", "3010", "3009", "3003", "3002", "3001", "2456")
PLATES = (
    "3024",
    "3023",
    "3623",
    "3710",
    "3666",
    "3022",
    "3021",
    "3020",
    "3795",
    "3031",
    "3032",
    "3035",
    "3958",
)
TILES = ("3070b", "3069b", "63864", "2431", "3068b")
SLOPES = ("3040b", "3039", "3037", "4286", "3298")
PARTS = BRICKS + PLATES + TILES + SLOPES
PALETTE = (0, 1, 2, 4, 14, 15, 19, 25, 27, 28, 70, 71, 72, 84, 191, 272, 320, 322)
"""The commonest opaque colours, by LDraw code."""

CELL_LDU = np.array([20, 8, 20], np.float32)
"""One stud by one plate by one stud."""
STUD_LDU = 4
LDU_MM = 0.4

LEVEL, FACING_X, FACING_Z, SLANTED, ROUND = range(5)
"""Kinds of surface. A drawing gives each its own shade."""
KINDS = 5
SMOOTH_RAD = np.radians(24)
"""Above the angle between a stud's facets, and below that between the gentlest slope and its top."""


@dataclass(frozen=True, eq=False)
class Surface:
    triangles: Floats
    """[T,3,3], from the lowest corner of the part's cells."""
    patches: NDArray[np.int64]
    """[T]. An outline is drawn wherever two patches meet."""
    kinds: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Shape:
    """A part at one quarter turn. It fills a box of cells, and takes studs anywhere underneath."""

    part: str
    turn: int
    size: Cell
    studs: tuple[int, int, int, int]
    """The cells of its top that have a stud: x and z from, then x and z up to. All 0 for a tile."""
    origin: Floats
    """LDraw's origin of the part."""
    surface: Surface

    @cached_property
    def body(self) -> Surface:
        """Its convex hull without the studs: a dozen triangles, for rough views."""
        points = self.surface.triangles.reshape(-1, 3)
        points = points[points[:, 1] < self.size[1] * CELL_LDU[1] + 0.1]
        # A box closes a tile's groove.
        points = np.unique(np.rint(points / 2) * 2, axis=0) if self.part in SLOPES else _corners(self.size)
        hull = convex_hull(points.astype(np.float64))
        triangles = points[hull.simplices].astype(np.float32)
        inward = (Mesh(triangles).area_vectors * hull.equations[:, :3]).sum(axis=1) < 0
        triangles[inward] = triangles[inward, ::-1]
        return _surface(triangles)

    @cached_property
    def edges(self) -> Floats:
        """[E,2,3]: the ends of the body's edges."""
        sides: dict[tuple[tuple[float, ...], ...], set[int]] = {}
        for corners, patch in zip(self.body.triangles.tolist(), self.body.patches.tolist(), strict=True):
            for index in range(3):
                ends = tuple(sorted((tuple(corners[index]), tuple(corners[index - 1]))))
                sides.setdefault(ends, set()).add(patch)
        return np.array([ends for ends, patches in sides.items() if len(patches) > 1], np.float32)


def quarter_turns(count: int) -> Floats:
    """The rotation about y, anticlockwise from above."""
    cos, sin = ((1, 0), (0, 1), (-1, 0), (0, -1))[count % 4]
    return np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]], np.float32)


@cache
def distinct_turns(part: str) -> int:
    """How many quarter turns look different."""
    width, _, depth = shape(part, 0).size
    return 4 if part in SLOPES else 1 if width == depth else 2


@cache
def all_shapes() -> tuple[Shape, ...]:
    return tuple(shape(part, turn) for part in PARTS for turn in range(distinct_turns(part)))


@cache
def shape(part: str, turn: int) -> Shape:
    unturned = _unturned(part)
    points = unturned.triangles.reshape(-1, 3) @ quarter_turns(turn).T
    low = np.rint(points.min(axis=0))
    # A part's LDraw origin lies in its top face, so whatever rises above that is a stud.
    tops = (points[points[:, 1] > 1] - low)[:, ::2] // CELL_LDU[0]
    x, z, last_x, last_z = map(int, (*tops.min(axis=0), *tops.max(axis=0))) if len(tops) else (0, 0, -1, -1)
    width, height, depth = map(int, np.rint((points.max(axis=0) * (1, 0, 1) - low) / CELL_LDU))
    swapped = np.array([LEVEL, FACING_Z, FACING_X, SLANTED, ROUND])
    kinds = swapped[unturned.kinds] if turn % 2 else unturned.kinds
    surface = Surface((points - low).reshape(-1, 3, 3), unturned.patches, kinds)
    return Shape(part, turn, (width, height, depth), (x, z, last_x + 1, last_z + 1), -low, surface)


@cache
def _unturned(part: str) -> Surface:
    triangles = load_mesh(part).triangles[..., [0, 2, 1]] * np.array([1, 1, -1], np.float32) / LDU_MM
    unlettered = triangles[..., 1].max(axis=1) < STUD_LDU + 0.1
    return _surface(triangles[unlettered])


def _corners(size: Cell) -> Floats:
    return np.asarray(np.indices((2, 2, 2)).reshape(3, -1).T * size * CELL_LDU, np.float32)


def _surface(triangles: Floats) -> Surface:
    """Triangles are one patch where they lie in one plane, or meet at a corner with no crease."""
    mesh, count = Mesh(triangles), len(triangles)
    normals = mesh.area_vectors / np.linalg.norm(mesh.area_vectors, axis=1, keepdims=True)
    uses = coo_array((np.ones(3 * count), (np.arange(3 * count) // 3, mesh.welded[1].ravel())))
    pairs = (uses @ uses.T).tocoo()
    smooth = (normals[pairs.row] * normals[pairs.col]).sum(axis=1) > np.cos(SMOOTH_RAD)
    planes = np.rint(np.c_[normals * 20, (normals * triangles[:, 0]).sum(axis=1) * 2]) @ 64.0 ** np.arange(4)
    _, first, plane = np.unique(planes, return_index=True, return_inverse=True)
    links = np.r_[pairs.row[smooth], np.arange(count)], np.r_[pairs.col[smooth], first[plane]]
    _, patches = connected_components(coo_array((np.ones(len(links[0])), links)), directed=False)
    x, y, z = np.abs(normals).T
    kinds = np.select([y > 0.999, x > 0.999, z > 0.999, y > 0.1], [LEVEL, FACING_X, FACING_Z, SLANTED], ROUND)
    return Surface(triangles, patches.astype(np.int64), kinds)
