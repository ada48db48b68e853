"""Compares a result with the truth."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from brick_assembly.bricks import Brick


class Score(NamedTuple):
    exact: list[Brick]
    missed: list[Brick]
    extra: list[Brick]
    """All in the truth's frame."""

    @property
    def model_exact(self) -> bool:
        return not self.missed and not self.extra


def score(result: Sequence[Brick], truth: Sequence[Brick]) -> Score:
    """In one frame. A brick is exact when its part, colour, position and orientation are, up to symmetry."""
    found, true = Counter(result), Counter(truth)
    return Score(*(sorted(bricks.elements()) for bricks in (found & true, true - found, found - true)))


def aligned(result: Sequence[Brick], truth: Sequence[Brick]) -> list[Brick]:
    """The result, turned and moved as a whole to where most of it matches. Pictures give no origin."""
    cells: dict[Brick, list[Brick]] = {}
    for brick in set(truth):
        cells.setdefault(brick._replace(cell=(0, 0, 0)), []).append(brick)
    votes = Counter(
        (turns, tuple(to - at for to, at in zip(twin.cell, brick.cell, strict=True)))
        for turns in range(4)
        for brick in (each.turned(turns) for each in set(result))
        for twin in cells.get(brick._replace(cell=(0, 0, 0)), ())
    )
    turns, shift = min(
        votes, key=lambda move: (-votes[move], move[0], sum(map(abs, move[1])), move), default=(0, (0, 0, 0))
    )
    return [brick.turned(turns).moved(shift) for brick in result]
