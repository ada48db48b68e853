"""Fills a base shape with bricks that hold together."""

import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick
from brick_assembly.placements import Placements, Windows, legal_placements, shape_sizes
from brick_assembly.shapes import PALETTE, PLATES, SLOPES, TILES, all_shapes

CELLS_EACH = 9.0
"""About how much of a base shape there is for each brick."""
COURSE_PLATES = 3


def fill(inside: NDArray[np.bool_], rng: np.random.Generator) -> list[Brick]:
    """Bricks within the cells `inside`, course by course, until no other can join them."""
    odds = _odds(inside, rng)
    if not odds.any():
        return []
    scheme = rng.choice(PALETTE, rng.integers(3, 8), replace=False)
    by_course = rng.choice(scheme, inside.shape[1])
    shapes, *cells = np.nonzero(odds)
    offered = Placements(shapes, np.column_stack(cells))
    model: list[Brick] = []
    while len(offered.shapes):
        weights = odds[(offered.shapes, *offered.cells.T)] * 0.3 ** (
            offered.cells[:, 1] - offered.cells[:, 1].min()
        )
        if not model:
            weights *= shape_sizes()[offered.shapes, ::2].prod(axis=1) ** 3
        index = int(rng.choice(len(weights), p=weights / weights.sum()))
        # Neighbours often share a colour, as in real models, so that only an outline parts them.
        colour = by_course[offered.cells[index, 1]] if rng.random() < 0.4 else rng.choice(scheme)
        model.append(offered.brick(index, int(colour)))
        offered = legal_placements(model)
        offered = offered.where(
            np.flatnonzero(((offered.cells >= 0) & (offered.cells < inside.shape)).all(axis=1))
        )
        offered = offered.where(odds[(offered.shapes, *offered.cells.T)] > 0)
    return model


def _odds(inside: NDArray[np.bool_], rng: np.random.Generator) -> NDArray[np.float64]:
    """[shape,x,y,z]: how gladly each shape is put at each cell."""
    counts = np.array(inside.shape)
    margins = [(0, reach + 1) for reach in shape_sizes().max(axis=0)]
    padded = np.pad(inside, margins)
    outside, filled = Windows(~padded, counts), Windows(padded, counts)
    starts_course, left_to_bricks = np.zeros(counts[1], bool), np.zeros(inside.shape, bool)
    level = int(rng.random() < 0.8)
    while level < counts[1]:
        starts_course[level] = rng.random() < 0.65
        if starts_course[level]:
            course = np.s_[:, level : level + COURSE_PLATES]
            left_to_bricks[course] = ~outside.any((1, COURSE_PLATES, 1))[:, level, None]
        level += COURSE_PLATES if starts_course[level] else 1
    reserved = Windows(np.pad(left_to_bricks, margins), counts)
    odds = []
    for shape in all_shapes():
        width, height, depth = shape.size
        fits = ~outside.any(shape.size)
        if shape.part in TILES:
            fits &= ~filled.any((width, 1, depth), (0, 1, 0))
        elif shape.part in SLOPES:
            x0, z0, x1, z1 = shape.studs
            # The shape must hold its foot and its tall end, and be open above its toe.
            fits = ~outside.any((width, 1, depth)) & ~outside.any((x1 - x0, height, z1 - z0), (x0, 0, z0))
            toe = (0 if x0 else width - (x1 - x0), height, 0 if z0 else depth - (z1 - z0))
            fits &= ~filled.any((x1 - x0, 1, z1 - z0), toe)
        fits &= starts_course[:, None] if height > 1 else ~reserved.any(shape.size)
        odds.append(fits * (width * depth) ** 1.5 * (1 if shape.part in PLATES else 4))
    return np.array(odds)
