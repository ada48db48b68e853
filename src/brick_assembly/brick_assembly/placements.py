"""Every place on the stud grid where a part could join a model."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick, bounds
from brick_assembly.shapes import BRICKS, PLATES, SLOPES, TILES, Cell, Shape, all_shapes

Cells = NDArray[np.int64]


class Placements(NamedTuple):
    shapes: Cells
    """[K], indices into `all_shapes()`."""
    cells: Cells
    """[K,3]"""

    def where(self, chosen: NDArray[np.bool_] | Cells) -> "Placements":
        return Placements(self.shapes[chosen], self.cells[chosen])

    def brick(self, index: int, colour: int) -> Brick:
        shape, (x, y, z) = all_shapes()[self.shapes[index]], self.cells[index].tolist()
        return Brick(shape.part, colour, (x, y, z), shape.turn)


@cache
def shape_sizes() -> Cells:
    return np.array([shape.size for shape in all_shapes()])


def first_placements() -> Placements:
    """Each shape with its front right bottom corner at the origin."""
    return Placements(np.arange(len(all_shapes())), shape_sizes() * (-1, 0, -1))


def legal_placements(model: Sequence[Brick], *, loose: bool = False) -> Placements:
    """Those that collide with no brick, and that take one of the model's studs or give it one.

    A loose one need only stand beside a brick, since another that is yet to come may hold it.
    """
    if not model:
        return first_placements()
    reach = shape_sizes().max(axis=0) + 1
    low, high = bounds(model)
    low, counts = low - reach, high - low + reach + 1
    solid, held, under_brick = np.zeros((3, *(counts + reach)), bool)
    for brick in model:
        (x, y, z), (width, height, depth) = brick.cell - low, brick.shape.size
        x0, z0, x1, z1 = brick.shape.studs
        if loose:
            held[x - 1 : x + width + 1, y : y + height, z - 1 : z + depth + 1] = True
        solid[x : x + width, y : y + height, z : z + depth] = True
        held[x + x0 : x + x1, y + height, z + z0 : z + z1] = True
        under_brick[x : x + width, y - 1, z : z + depth] = True
    solids, studs, sockets = (Windows(cells, counts) for cells in (solid, held, under_brick))
    found = []
    for shape in all_shapes():
        (width, height, depth), (x0, z0, x1, z1) = shape.size, shape.studs
        joined = studs.any((width, 1, depth))
        if x1:
            joined = joined | sockets.any((x1 - x0, 1, z1 - z0), (x0, height - 1, z0))
        found.append(np.flatnonzero(joined & ~solids.any(shape.size)))
    cells = np.column_stack(np.unravel_index(np.concatenate(found), tuple(counts)))
    return Placements(np.repeat(np.arange(len(found)), [len(each) for each in found]), cells + low)


def splits(brick: Brick) -> Iterator[tuple[Brick, Brick]]:
    """Pairs of its kind that, side by side, have its shape."""
    for first, second, axis in product(_kin(brick), _kin(brick), (0, 2)):
        lengthwise = first.size[axis] + second.size[axis] == brick.shape.size[axis]
        if lengthwise and first.size[2 - axis] == second.size[2 - axis] == brick.shape.size[2 - axis]:
            beyond = np.eye(3)[axis] * first.size[axis]
            yield (
                brick._replace(part=first.part, turn=first.turn),
                brick._replace(part=second.part, turn=second.turn).moved(beyond),
            )


def fillings(bricks: Sequence[Brick]) -> Iterator[Brick]:
    """Each part that just fills the box around these, in the first one's colour."""
    low, high = bounds(bricks)
    (x, y, z), size = low.tolist(), tuple((high - low).tolist())
    return (Brick(s.part, bricks[0].colour, (x, y, z), s.turn) for s in all_shapes() if s.size == size)


def lengthenings(brick: Brick) -> Iterator[Brick]:
    """The next longer of its kind, at each of its four ends."""
    size = brick.shape.size
    for axis in (0, 2):
        longer = (s for s in _kin(brick) if s.size[axis] > size[axis] and s.size[2 - axis] == size[2 - axis])
        if shape := min(longer, key=lambda shape: shape.size[axis], default=None):
            yield (other := brick._replace(part=shape.part, turn=shape.turn))
            yield other.moved(np.subtract(size, shape.size))


def _kin(brick: Brick) -> list[Shape]:
    family = next(parts for parts in (BRICKS, PLATES, TILES, SLOPES) if brick.part in parts)
    return [s for s in all_shapes() if s.part in family and (family is not SLOPES or s.turn == brick.turn)]


class Windows:
    """Tells, for each of the first `counts` cells of a grid, if a box from there holds a marked cell."""

    def __init__(self, marked: NDArray[np.bool_], counts: Cells) -> None:
        self._grown: dict[tuple[int, ...], NDArray[np.bool_]] = {(1, 1, 1): marked}
        self._counts = counts.tolist()

    def any(self, size: Cell, offset: Cell = (0, 0, 0)) -> NDArray[np.bool_]:
        (x, y, z), (width, height, depth) = offset, self._counts
        return self._grow(size)[x : x + width, y : y + height, z : z + depth]

    def _grow(self, size: tuple[int, ...]) -> NDArray[np.bool_]:
        if size not in self._grown:
            axis = size.index(max(size))
            smaller = self._grow((*size[:axis], size[axis] - 1, *size[axis + 1 :])).swapaxes(0, axis)
            self._grown[size] = (smaller[:-1] | smaller[1:]).swapaxes(0, axis)
        return self._grown[size]
