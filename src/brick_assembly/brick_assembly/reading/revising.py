"""Corrects an earlier step where a later drawing contradicts it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from brick_assembly.bricks import Brick, collisions, flat, pieces
from brick_assembly.camera import Camera
from brick_assembly.reading.evidence import SQUARE, Evidence
from brick_assembly.reading.figures import Figure
from brick_assembly.reading.scene import Canvas, Scene
from brick_assembly.reading.search import Added, Rounds, Search
from brick_assembly.reading.step import Reading

MOST_SUSPECTS = 3
RETRIAL_ROUNDS = 20
MOST_RETRIALS = 2
"""Of one brick, in drawings that are explained with it."""
SUSPECT_SPECKS = 8
"""A brick is suspect with this many specks' worth of faults on or beside it."""
MARGIN_LDU2 = 4
"""By which a revision must lower the loss in both drawings together."""


@dataclass(eq=False)
class ReadStep:
    number: int
    page: int
    figure: Figure
    camera: Camera
    added: list[Brick]
    lookalikes: dict[Brick, list[Brick]]
    """For each added brick that has any, the other placements that no drawing has ruled out."""
    revised_by: list[int] = field(default_factory=list)


class Reviser:
    def __init__(self, steps: list[ReadStep]) -> None:
        self.steps = steps
        self._retrials: Counter[Brick] = Counter()

    def revise(self, reading: Reading, number: int) -> Reading:
        """Change earlier steps wherever that explains step `number` better, and return its new reading."""
        for brick in self._suspects(reading):
            self._retrials[brick] += 1
            step = next((step for step in self.steps if brick in step.added), None)
            if step and (better := self._retry(reading, step, brick)):
                step.revised_by.append(number)
                reading = better
        self._rule_out(reading)
        return reading

    def _suspects(self, reading: Reading) -> list[Brick]:
        canvas, known = reading.canvas, reading.search.known
        near = cv2.dilate(canvas.faults, SQUARE, iterations=2) > 0
        # A wrong brick may lie behind one that was added to cover for it.
        counts = np.bincount(reading.scene.known.raster.slots[near], minlength=len(known) + 1)[1:]
        # A brick that is added where an earlier one might have reached may be that one's hidden end.
        reached = [
            brick
            for step in self.steps
            for brick, rivals in step.lookalikes.items()
            if any(collisions([rival, *reading.chosen])[0].any() for rival in rivals)
        ]
        faults = {
            brick: count
            for brick, count in zip(known, counts, strict=True)
            if self._retrials[brick] < MOST_RETRIALS or not reading.explained
        }
        ranked = sorted(faults, key=lambda brick: -faults[brick])[:MOST_SUSPECTS]
        faulty = [brick for brick in ranked if faults[brick] > SUSPECT_SPECKS * canvas.speck_px]
        return list(dict.fromkeys(reached + faulty))

    def _retry(self, reading: Reading, step: ReadStep, brick: Brick) -> Reading | None:
        scene, known = reading.scene, reading.search.known
        others = [other for other in known if other != brick]
        search = Search(scene, others, scene.canvas(others), Rounds(RETRIAL_ROUNDS), reading.search.masks)
        grown = [search.grow(start) for start in _starts(reading, others, step.lookalikes.get(brick, []))]
        gains = {
            chosen: (reading.loss + search.price(brick) - search.loss(chosen)) / scene.camera.scale**2
            for chosen in [*grown, search.improve(min(grown, key=search.loss))]
            if brick not in chosen and pieces([*others, *chosen]) <= pieces(known)
        }
        if max(gains.values(), default=0) <= 0:
            return None
        then = flat(each.added for each in self.steps[: self.steps.index(step) + 1])
        earlier = Scene(Evidence(step.figure), step.camera, then)
        without = earlier.canvas([other for other in then if other != brick])
        looking_back = {chosen: _shown_earlier(earlier, without, brick, chosen) for chosen in gains}
        chosen = max(gains, key=lambda chosen: gains[chosen] - looking_back[chosen][0])
        lost, instead = looking_back[chosen]
        if gains[chosen] - lost < MARGIN_LDU2:
            return None
        step.added = [other for other in step.added if other != brick] + instead
        step.lookalikes.pop(brick, None)
        revised = Scene(scene.evidence, scene.camera, others + instead)
        return Reading(
            Search(revised, others + instead, revised.known, Rounds(RETRIAL_ROUNDS), search.masks),
            chosen - set(instead),
        )

    def _rule_out(self, reading: Reading) -> None:
        """Drop the lookalikes that this drawing, or the bricks that it adds, tell apart."""
        model, scene = [*reading.search.known, *reading.added], reading.scene
        most = reading.canvas.total + MARGIN_LDU2 * scene.camera.scale**2
        for step in self.steps:
            for brick, rivals in list(step.lookalikes.items()):
                swapped = {rival: [rival if own == brick else own for own in model] for rival in rivals}
                step.lookalikes[brick] = [
                    rival
                    for rival, other in swapped.items()
                    if not collisions(other).any()
                    and pieces(other) <= pieces(model)
                    and scene.canvas(other).total < most
                ]
                if not step.lookalikes[brick]:
                    del step.lookalikes[brick]


def _shown_earlier(earlier: Scene, canvas: Canvas, brick: Brick, chosen: Added) -> tuple[float, list[Brick]]:
    """What the earlier drawing loses, in LDU squared, and the chosen bricks that it shows."""
    instead = []
    for new in sorted(chosen):
        painted = earlier.paint(canvas, new)
        if collisions([brick, new]).any() or painted.total < canvas.total - canvas.speck_px:
            canvas = painted
            instead.append(new)
    return (canvas.total - earlier.known.total) / earlier.camera.scale**2, instead


def _starts(reading: Reading, others: Sequence[Brick], rivals: Sequence[Brick]) -> Iterator[Added]:
    yield reading.chosen
    yield frozenset()
    yield from (frozenset([rival]) for rival in rivals if not collisions([*others, rival]).any())
