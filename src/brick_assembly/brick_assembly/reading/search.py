"""Chooses the bricks that, added to the known ones, best explain a drawing."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, takewhile

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick, boxes, collisions, pieces
from brick_assembly.placements import fillings, legal_placements, lengthenings, splits
from brick_assembly.reading.evidence import SQUARE
from brick_assembly.reading.scene import Canvas, Scene, Trial
from brick_assembly.reading.shortlist import Shortlist
from brick_assembly.shapes import TILES

Added = frozenset[Brick]

MAX_ADDED = 12
KEPT_CANVASES = 20
MOST_PAINTINGS = 400
# Prices are areas of disagreement, in LDU squared.
BRICK_PRICE, CELL_PRICE, TILE_PRICE = 5.0, 0.5, 0.2
LARGE_SCALE = 2.6
ALIKE = 3.0
"""Two placements whose gains are this close look the same."""
CLOSE, RIVALS_EACH = 20.0, 4
"""A choice whose loss is within `CLOSE` of the best is its rival."""
LEAST_OVERLAP = 0.5
RESTARTS = 2
MOST_NOISE = 0.2
"""The largest share of a brick that faults may cover and still be put down to noise."""
MASKED_ROUNDS = 8
"""Proposals help a search to begin, and later only repeat themselves."""
CAUTION = 0.5
"""A brick with flaws may be wrong, or only hidden by one that is yet to be found, so it waits."""
OTHER_CAUTIONS = (0.0, 5.0)


@dataclass
class Rounds:
    """Rankings of all legal placements that a step's searches may still make, which bounds its time."""

    left: int
    kept: int = 0
    """So many are not for the present search, but for those after it."""
    paintings: int = MOST_PAINTINGS
    """Bricks that may still be painted in the hope of an improvement, most of which need no ranking."""


class Search:
    def __init__(
        self,
        scene: Scene,
        known: Sequence[Brick],
        canvas: Canvas,
        rounds: Rounds,
        masks: Sequence[NDArray[np.uint8]] = (),
    ) -> None:
        """`canvas` shows the known bricks, and `masks` are the network's proposals."""
        self.scene, self.known, self.masks = scene, list(known), masks
        self._shortlist, self._pieces = Shortlist(scene), max(pieces(known), 1)
        self._bare, self.rounds = canvas, rounds
        self._canvases: OrderedDict[Added, Canvas] = OrderedDict()
        self._losses: dict[Added, float] = {}
        self._rankings: dict[tuple[Added, bool], list[Trial]] = {}

    def grow(
        self,
        added: Added = frozenset(),
        caution: float = CAUTION,
        *,
        loose: bool = False,
        most: int = MAX_ADDED,
    ) -> Added:
        """Add the best brick until none gains. `caution` is the weight of its flaws against its gain."""
        while len(added) < most and (ranking := self._ranking(added, loose)):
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
        while True:
            affordable = takewhile(lambda _: self.rounds.paintings > 0, self._variations(best))
            better = next((one for one in affordable if self._beats(one, best)), None)
            if better is None:
                return best
            best = better

    def canvas(self, added: Added) -> Canvas:
        if not added:
            return self._bare
        if added not in self._canvases:
            last = next((brick for brick in sorted(added) if added - {brick} in self._canvases), max(added))
            self._canvases[added] = self.scene.paint(self.canvas(added - {last}), last)
            self.rounds.paintings -= 1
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
        longer = (each for each in lengthenings(brick) if self._is_free(rest, each))
        trials = [
            *self._rankings.get((rest, False), ()),
            *(self.scene.attempt(self.canvas(rest), each) for each in longer),
        ]
        others = dict.fromkeys(trial.brick for trial in trials if trial.gain >= least)
        return [other for other in others if other != brick and self._holds(rest | {other})]

    def rivals(self, added: Added) -> list[Added]:
        """Choices that differ by one brick or one seam and explain the drawing about as well, best first."""
        near = list(self._edits(added))
        for rest in (added - {brick} for brick in sorted(added)):
            near += [rest | {trial.brick} for trial in self._rankings.get((rest, False), ())[:RIVALS_EACH]]
        most = self.loss(added) + CLOSE * self.scene.camera.scale**2
        close = (
            one for one in dict.fromkeys([*near, *self._losses]) if one != added and self.loss(one) < most
        )
        return sorted(filter(self._holds, close), key=self.loss)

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
            if self.rounds.left <= self.rounds.kept or not canvas.faults.any():
                return []
            self.rounds.left -= 1
            legal = legal_placements(model, loose=loose)
            bricks = self._shortlist.by_comparing(canvas, legal)
            for mask in self.masks if len(self._rankings) < MASKED_ROUNDS else ():
                if np.count_nonzero(mask & canvas.faults) > 0.05 * np.count_nonzero(mask):
                    bricks += [brick for _, brick in self._shortlist.by_mask(canvas, legal, mask)]
            trials = (self.scene.attempt(canvas, brick) for brick in dict.fromkeys(bricks))
            gainful = (trial for trial in trials if self._worth(trial) > 0)
            self._rankings[added, loose] = sorted(gainful, key=self._worth, reverse=True)
        return self._rankings[added, loose]

    def _edits(self, added: Added) -> Iterator[Added]:
        """What needs no ranking: a brick left out or split, and one or two exchanged for another as large."""
        for brick in sorted(added):
            rest = added - {brick}
            yield rest
            yield from (rest | set(halves) for halves in splits(brick))
        for out in (*combinations(sorted(added), 1), *combinations(sorted(added), 2)):
            rest = added - set(out)
            if out[0].colour == out[-1].colour:
                yield from (rest | {whole} for whole in fillings(out) if self._is_free(rest, whole))

    def _is_free(self, added: Added, brick: Brick) -> bool:
        return not collisions([*self.known, *added, brick])[-1].any()

    def _variations(self, added: Added) -> Iterator[Added]:
        yield from self._edits(added)
        for brick in sorted(added):
            rest = added - {brick}
            worth = self.loss(rest) - self.loss(added)
            yield from (rest | {trial.brick} for trial in self._ranking(rest) if self._worth(trial) > worth)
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
        """Those with more faults on or beside them than noise leaves on the known bricks, worst first."""
        canvas = self.canvas(added)
        near = cv2.dilate(canvas.faults, SQUARE, iterations=2) > 0
        old = (canvas.raster.labels > 0) & (canvas.raster.nearness == self._bare.raster.nearness)
        noise = np.count_nonzero(near & old) / max(int(np.count_nonzero(old)), 1)
        counts = {}
        for brick in sorted(added):
            own = self.canvas(added - {brick}).raster.nearness != canvas.raster.nearness
            counts[brick] = np.count_nonzero(near & own) - min(noise, MOST_NOISE) * np.count_nonzero(own)
        ranked = sorted(counts, key=lambda brick: -counts[brick])
        return tuple(brick for brick in ranked if counts[brick] > canvas.speck_px)


def _touching(first: Brick, second: Brick) -> bool:
    low, high = boxes([first, second])
    shared = high.min(axis=0) - low.max(axis=0)
    return bool(shared.min() == 0 and np.count_nonzero(shared) == 2)
