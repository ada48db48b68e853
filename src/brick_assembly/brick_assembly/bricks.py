"""Bricks on the stud grid, and how they hold together."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from brick_assembly.shapes import CELL_LDU, Cell, Floats, Shape, distinct_turns, shape

MAX_BRICKS = 1000
MAX_SIDE_STUDS = 64
"""A model fits in a cube of this side."""


class Brick(NamedTuple):
    """Two bricks that look the same in the same place are equal."""

    part: str
    colour: int
    cell: Cell
    """Its lowest x and z in studs, and its lowest y in plates."""
    turn: int
    """The fewest quarter turns, anticlockwise from above, that give its orientation."""

    @property
    def shape(self) -> Shape:
        return shape(self.part, self.turn)

    @property
    def corner_ldu(self) -> Floats:
        return np.array(self.cell, np.float32) * CELL_LDU

    def moved(self, cells: Iterable[int]) -> "Brick":
        x, y, z = (own + int(by) for own, by in zip(self.cell, cells, strict=True))
        return self._replace(cell=(x, y, z))

    def turned(self, count: int) -> "Brick":
        """After the whole model's quarter turns about the origin."""
        brick = self
        for _ in range(count % 4):
            x, y, z = brick.cell
            turn = (brick.turn + 1) % distinct_turns(brick.part)
            brick = brick._replace(cell=(z, y, -x - brick.shape.size[0]), turn=turn)
        return brick


Steps = list[list[Brick]]
"""The bricks that each step adds."""


def flat(steps: Iterable[Iterable[Brick]]) -> list[Brick]:
    return [brick for step in steps for brick in step]


def boxes(bricks: Sequence[Brick]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each brick's first cell [N,3], and the one past its last."""
    low = np.array([brick.cell for brick in bricks], np.int64).reshape(-1, 3)
    return low, low + np.array([brick.shape.size for brick in bricks], np.int64).reshape(-1, 3)


def bounds(bricks: Sequence[Brick]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    low, high = boxes(bricks)
    return low.min(axis=0), high.max(axis=0)


def at_origin(bricks: Sequence[Brick]) -> list[Brick]:
    low, _ = bounds(bricks)
    return [brick.moved(-low) for brick in bricks]


def collisions(bricks: Sequence[Brick]) -> NDArray[np.bool_]:
    """[N,N]: whether two different bricks share a cell."""
    low, high = boxes(bricks)
    return np.asarray(
        ((low[:, None] < high) & (low < high[:, None])).all(axis=2) & ~np.eye(len(low), dtype=bool)
    )


def joints(bricks: Sequence[Brick]) -> NDArray[np.bool_]:
    """[N,N]: whether a stud of one is in the other."""
    low, high = boxes(bricks)
    studs = np.array([brick.shape.studs for brick in bricks]).reshape(-1, 2, 2) + low[:, None, ::2]
    shared = np.minimum(studs[:, None, 1], high[:, ::2]) > np.maximum(studs[:, None, 0], low[:, ::2])
    carries = shared.all(axis=2) & (high[:, None, 1] == low[:, 1])
    return np.asarray(carries | carries.T)


def pieces(bricks: Sequence[Brick]) -> int:
    """How many pieces the bricks would fall into if lifted."""
    return int(connected_components(joints(bricks), directed=False)[0]) if bricks else 0


def distinct_views(bricks: Sequence[Brick]) -> int:
    """After how many quarter turns the model is the same again."""
    own = set(at_origin(bricks))
    return next(
        count for count in (1, 2, 4) if own == set(at_origin([brick.turned(count) for brick in bricks]))
    )
