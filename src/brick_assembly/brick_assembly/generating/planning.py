"""Splits a model into steps, and finds for each a view that shows what it adds."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import MAX_SIDE_STUDS, Brick, bounds, distinct_views, flat, joints, pieces
from brick_assembly.camera import Camera
from brick_assembly.generating.filling import CELLS_EACH, fill
from brick_assembly.generating.solids import Solid
from brick_assembly.raster import rasterise
from brick_assembly.shapes import CELL_LDU
from brick_core.errors import InputError

STEP_SIZES = (1, 2, 3, 3, 4, 4, 5)
MOST_TRIED = 4
LEAST_SEEN = 0.35
"""Of each added brick, and of the model before the step."""
LEAST_END_LDU2 = 60
"""What must show of a brick's first and last row of cells, each way, for its length to be plain."""
PUT_OFF = 0.04
"""The share of bricks that wait, and so go in between others."""
ATTEMPTS = 12


class Step(NamedTuple):
    added: list[Brick]
    view: Camera
    """Only its direction counts."""


def plan(solid: Solid, count: int, rng: np.random.Generator) -> list[Step]:
    """A model of `count` bricks. The lowest corner of its first step is the origin."""
    # At 45 degrees, a brick one cell further along the line of sight would look the same.
    home = Camera(
        math.radians(45 + rng.choice([-1, 1]) * rng.uniform(6, 20)), math.radians(rng.uniform(26, 40))
    )
    side_studs = 10 * (count * CELLS_EACH / max(int(solid(10).sum()), 1)) ** (1 / 3)
    for attempt in range(ATTEMPTS):
        model = fill(solid(min(side_studs, MAX_SIDE_STUDS)), rng)
        # Bricks past the count are left off the top, so a surplus is taken only when time runs short.
        if count <= len(model) <= count * (1.15 + 0.1 * attempt) + 2:
            steps = list(_steps(model, count, home, rng))
            if len(flat(step.added for step in steps)) == count:
                low, _ = bounds(steps[0].added)
                return [Step([brick.moved(-low) for brick in added], view) for added, view in steps]
            side_studs *= 1.03
        else:
            side_studs *= min((1.12 * count / max(len(model), 1)) ** (1 / 3), 1.5)
    raise InputError(f"{count} bricks that hold together do not fit this shape. Try another seed or count.")


def _steps(model: list[Brick], count: int, home: Camera, rng: np.random.Generator) -> Iterator[Step]:
    """From the bottom up and from the back forwards. Bricks that no view would show are left out."""
    joined = joints(model)
    cells = np.array([brick.cell for brick in model])
    levels = cells[:, 1].copy()
    for index in _put_off(model, joined, home, rng):
        levels[index] = cells[joined[index], 1].max() + 1
    rank = levels + 0.05 * (cells[:, 0] + cells[:, 2])
    built: list[int] = []
    hidden: list[int] = []
    view = home

    def following(placed: list[int]) -> list[int]:
        """The next brick that can be attached, and others at its level."""
        free = np.array(joined[placed].any(axis=0) if placed else np.arange(len(model)) == 0)
        free[placed + hidden] = False
        order = sorted(np.flatnonzero(free).tolist(), key=lambda index: rank[index])
        return [index for index in order[:MOST_TRIED] if rank[index] < rank[order[0]] + 1]

    while len(built) < count and (group := following(built)[:1]):
        before = [model[index] for index in built]
        # Turning a model that looks the same both ways round would go unnoticed.
        views = _views(home, view) if before and distinct_views(before) == 4 else [home]
        found = next((other for other in views if shows(other, before, [model[group[0]]])), None)
        if found is None:
            hidden += group
            continue
        view = found
        for _ in range(min(rng.choice(STEP_SIZES), count - len(built)) - 1):
            larger = ([*group, index] for index in following(built + group))
            group = next((g for g in larger if shows(view, before, [model[index] for index in g])), group)
        built += group
        yield Step([model[index] for index in group], view)


def _put_off(
    model: list[Brick], joined: NDArray[np.bool_], home: Camera, rng: np.random.Generator
) -> Iterator[int]:
    """A few bricks that can wait for those above them, since they still show in the finished model."""
    levels = np.array([brick.cell[1] for brick in model])
    between = np.flatnonzero(
        (joined & (levels > levels[:, None])).any(axis=1) & (joined & (levels < levels[:, None])).any(axis=1)
    )
    others = {index: model[:index] + model[index + 1 :] for index in rng.permutation(between).tolist()}
    able = (
        index for index, rest in others.items() if pieces(rest) == 1 and shows(home, rest, [model[index]])
    )
    return islice(able, math.ceil(PUT_OFF * len(model)))


def _views(home: Camera, last: Camera) -> list[Camera]:
    turns = [home.yaw_rad + quarter * math.pi / 2 for quarter in (0, 1, 3, 2)]
    return [home, last, *(Camera(yaw, sign * home.pitch_rad) for sign in (1, -1) for yaw in turns)]


def shows(view: Camera, before: Sequence[Brick], added: Sequence[Brick]) -> bool:
    """Whether enough can be seen of each added brick, from end to end, and of the bricks before them."""
    bricks = [*added, *before]
    window = view.frame(bricks)
    raster = rasterise(bricks, view, window, rough=True)
    slots = raster.slots

    def alone(some: Sequence[Brick]) -> int:
        return int(np.count_nonzero(rasterise(some, view, view.frame(some), rough=True).labels))

    for slot, brick in enumerate(added, 1):
        rows, columns = np.nonzero(slots == slot)
        if len(rows) < LEAST_SEEN * alone([brick]):
            return False
        points = view.lift(rows + window.y, columns + window.x, raster.nearness[rows, columns])
        cells = ((points - brick.corner_ldu) / CELL_LDU)[:, ::2]
        ends = np.r_[(cells < 0.8).sum(axis=0), (cells > np.array(brick.shape.size[::2]) - 0.8).sum(axis=0)]
        if ends.min() < LEAST_END_LDU2:
            return False
    return not before or int(np.count_nonzero(slots > len(added))) >= LEAST_SEEN * alone(before)
