"""Chooses the bricks that, added to the known ones, best explain a drawing."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick, boxes, collisions, pieces
from brick_assembly.placements import legal_placements, lengthenings, splits
from brick_assembly.reading.evidence import SQUARE
from brick_assembly.reading.scene import Canvas, Scene, Trial
from brick_assembly.reading.shortlist import Shortlist
from brick_assembly.shapes import TILES

Added = frozenset[Brick]

MAX_ADDED = 12
KEPT_CANVASES = 20
ROUNDS_EACH = 50
"""The most that one search may take."""
# Prices are areas of disagreement, in LDU squared.
BRICK_PRICE, CELL_PRICE, TILE_PRICE = 5.0, 0.5, 0.2
LARGE_SCALE = 2.6
ALIKE = 3.0
"""Two placements whose gains are this close look the same."""
LEAST_OVERLAP = 0.5
RESTARTS = 2
CAUTION = 0.5
"""A brick with flaws may be wrong, or only hidden by one that is yet to be found, so it waits."""
OTHER_CAUTIONS = (0.0, 5.0)


@dataclass
class Rounds:
    """Rankings of all legal placements that a step's searches may still make, which bounds its time."""

    left: int = 100


class Search:
    def __init__(
        self,
        scene: Scene,
        known: Sequence[Brick],
        canvas: Canvas,
        masks: Sequence[NDArray[np.uint8]] = (),
        rounds: Rounds | None = None,
    ) -> None:
        """`canvas` shows the known bricks, and `masks` are the network's proposals."""
        self.scene, self.known, self.masks = scene, list(known), masks
        self._shortlist, self._pieces = Shortlist(scene), max(pieces(known), 1)
        self._bare, self.rounds = canvas, rounds or Rounds()
        self._canvases: OrderedDict[Added, Canvas] = OrderedDict()
        self._losses: dict[Added, float] = {}
        self._rankings: dict[tuple[Added, bool], list[Trial]] = {}

    def grow(self, added: Added = frozenset(), caution: float = CAUTION, *, loose: bool = False) -> Added:
        """Add the best brick until none gains. `caution` is the weight of its flaws against its gain."""
        while len(added) < MAX_ADDED and (ranking := self._ranking(added, loose)):
            added |= {max(ranking, key=lambda trial: self._worth(trial) - caution * trial.flaws).brick}
        return added

    def follow_masks(self) -> Added:
        """With no rendering to compare: for each mask, the placement whose outline is most like it."""
        added: Added = frozenset()
        masks = dict(enumerate(self.masks))
        while masks:
            canvas, legal = self.canvas(added), legal_placements([*self.known, *added])
            fits = (
                (fit, index)
                for index, mask in masks.items()
                for fit in self._shortlist.by_mask(canvas, legal, mask)
            )
            (overlap, brick), index = max(fits, default=((0, None), 0))
            if brick is None or overlap < LEAST_OVERLAP:
                break
            added |= {self.scene.attempt(canvas, brick).brick}
            del masks[index]
        return added

    def improve(self, best: Added) -> Added:
        """Take some bricks out and try others, for as long as that helps."""
        while (
            better := next((one for one in self._variations(best) if self._beats(one, best)), None)
        ) is not None:
            best = better
        return best

    def canvas(self, added: Added) -> Canvas:
        if not added:
            return self._bare
        if added not in self._canvases:
            last = next((brick for brick in sorted(added) if added - {brick} in self._canvases), max(added))
            self._canvases[added] = self.scene.paint(self.canvas(added - {last}), last)
        self._canvases.move_to_end(added)
        if len(self._canvases) > KEPT_CANVASES:
            self._canvases.popitem(last=False)
        return self._canvases[added]

    def loss(self, added: Added) -> float:
        if added not in self._losses:
            self._losses[added] = self.canvas(added).total + sum(map(self.price, sorted(added)))
        return self._losses[added]

    def lookalikes(self, added: Added, brick: Brick) -> list[Brick]:
        """Other placements that would explain the drawing as well as this one of `added` does."""
        rest = added - {brick}
        least = self.canvas(rest).total - self.canvas(added).total - ALIKE * self.scene.camera.scale**2
        longer = (
            each for each in lengthenings(brick) if not collisions([*self.known, *rest, each])[-1].any()
        )
        trials = [
            *self._rankings.get((rest, False), ()),
            *(self.scene.attempt(self.canvas(rest), each) for each in longer),
        ]
        others = dict.fromkeys(trial.brick for trial in trials if trial.gain >= least)
        return [other for other in others if other != brick and self._holds(rest | {other})]

    def price(self, brick: Brick) -> float:
        """Where the drawing leaves a choice, fewer and smaller bricks win."""
        width, height, depth = brick.shape.size
        price = BRICK_PRICE + CELL_PRICE * width * height * depth + TILE_PRICE * (brick.part in TILES)
        # Lines are no wider in a large drawing, so there a seam's gain grows only with its length.
        return price * self.scene.camera.scale * min(self.scene.camera.scale, LARGE_SCALE)

    def _worth(self, trial: Trial) -> float:
        return trial.gain - self.price(trial.brick)

    def _holds(self, added: Added) -> bool:
        return pieces([*self.known, *added]) <= self._pieces

    def _beats(self, one: Added, other: Added) -> bool:
        return self.loss(one) < self.loss(other) - 1e-3 and self._holds(one)

    def _ranking(self, added: Added, loose: bool = False) -> list[Trial]:
        """Placements that gain more than their price, best first."""
        if (added, loose) not in self._rankings:
            canvas, model = self.canvas(added), [*self.known, *added]
            if len(self._rankings) >= ROUNDS_EACH or not self.rounds.left or not canvas.faults.any():
                return []
            self.rounds.left -= 1
            legal = legal_placements(model, loose=loose)
            bricks = self._shortlist.by_comparing(canvas, legal)
            for mask in self.masks:
                if np.count_nonzero(mask & canvas.faults) > 0.05 * np.count_nonzero(mask):
                    bricks += [brick for _, brick in self._shortlist.by_mask(canvas, legal, mask)]
            trials = (self.scene.attempt(canvas, brick) for brick in dict.fromkeys(bricks))
            gainful = (trial for trial in trials if self._worth(trial) > 0)
            self._rankings[added, loose] = sorted(gainful, key=self._worth, reverse=True)
        return self._rankings[added, loose]

    def _variations(self, added: Added) -> Iterator[Added]:
        for brick in sorted(added):
            rest = added - {brick}
            yield rest
            worth = self.loss(rest) - self.loss(added)
            yield from (rest | {trial.brick} for trial in self._ranking(rest) if self._worth(trial) > worth)
            yield from (rest | set(halves) for halves in splits(brick))
        yield self.grow(added)
        pairs = [pair for pair in combinations(sorted(added), 2) if _touching(*pair)]
        for pair in combinations(sorted(added), 2):
            if pair[0].colour == pair[1].colour and (pair in pairs or pair[0].cell[1] == pair[1].cell[1]):
                yield self.grow(added - set(pair), 0)
        if not (suspects := self._suspects(added)):
            return
        around = [pair for pair in pairs if set(pair) & set(suspects)]
        yield self.grow(added - set(suspects), loose=True)
        for caution in OTHER_CAUTIONS:
            yield self.grow(added - set(suspects), caution)
            yield self.grow(frozenset(), caution, loose=True)
        for out in [*combinations(suspects, 1), suspects, tuple(added), *around, *combinations(suspects, 2)]:
            rest = added - set(out)
            others = [trial for trial in self._ranking(rest) if trial.brick not in out]
            cleanest = sorted(others, key=lambda trial: trial.flaws / trial.gain)
            for trial in [*others[:1], *cleanest[:RESTARTS]]:
                yield self.grow(rest | {trial.brick})

    def _suspects(self, added: Added) -> tuple[Brick, ...]:
        """Those with faults on or beside them, worst first."""
        canvas = self.canvas(added)
        near = cv2.dilate(canvas.faults, SQUARE, iterations=2) > 0
        counts = {
            brick: np.count_nonzero(
                near & (self.canvas(added - {brick}).raster.nearness != canvas.raster.nearness)
            )
            for brick in sorted(added)
        }
        return tuple(
            sorted(
                (brick for brick in counts if counts[brick] > canvas.speck_px),
                key=lambda brick: -counts[brick],
            )
        )


def _touching(first: Brick, second: Brick) -> bool:
    low, high = boxes([first, second])
    shared = high.min(axis=0) - low.max(axis=0)
    return bool(shared.min() == 0 and np.count_nonzero(shared) == 2)
