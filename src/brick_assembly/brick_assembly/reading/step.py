"""One step: from a drawing and the bricks before it to the bricks that it adds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick, at_origin, bounds
from brick_assembly.camera import Camera
from brick_assembly.reading.aligning import align
from brick_assembly.reading.evidence import Evidence
from brick_assembly.reading.figures import find_figures
from brick_assembly.reading.locating import locate
from brick_assembly.reading.opening import openings
from brick_assembly.reading.scene import Canvas, Scene
from brick_assembly.reading.search import Added, Rounds, Search
from brick_assembly.shapes import CELL_LDU
from brick_core.tracks import Pixels

Proposer = Callable[[Scene], Sequence[NDArray[np.uint8]]]

RIVAL = 0.85
"""A camera that fits the known bricks this well, next to the best, is searched too."""
OUTSIDER = 0.3
"""While nothing explains the drawing, so is one that fits this well."""
MOST_CAMERAS = 5
HOPELESS_COST, HOPELESS_LOSS = 0.3, 1.5
"""A first answer is not improved if it has this mean cost, or this many times the best loss."""
REFIT_SPECKS = 3
TURN_SHARE, TURN_LDU2 = 0.06, 60
"""A view from another corner than the last must lower the loss by this share, and by this much more."""
SEVERE_COST = 0.85
UNEXPLAINED_LDU2 = 60
"""A wrong colour over more than this, a third of a plate's smallest side, leaves a step unexplained."""
MOST_FAULTS = 0.25
"""So do faults over this share of any square a stud wide."""


@dataclass(frozen=True, eq=False)
class Reading:
    search: Search
    chosen: Added

    @property
    def scene(self) -> Scene:
        return self.search.scene

    @property
    def canvas(self) -> Canvas:
        return self.search.canvas(self.chosen)

    @property
    def loss(self) -> float:
        return self.search.loss(self.chosen)

    @property
    def added(self) -> list[Brick]:
        return sorted(self.chosen, key=lambda brick: (brick.cell[1], brick.cell))

    @cached_property
    def lookalikes(self) -> dict[Brick, list[Brick]]:
        found = {brick: self.search.lookalikes(self.chosen, brick) for brick in self.added}
        return {brick: others for brick, others in found.items() if others}

    @cached_property
    def explained(self) -> bool:
        return explains(self.scene, self.canvas)


def explains(scene: Scene, canvas: Canvas) -> bool:
    faults = canvas.faults * (canvas.cost > SEVERE_COST)
    # Opening removes lines, which differ from one drawing program to the next.
    areas = cv2.morphologyEx(faults, cv2.MORPH_OPEN, np.ones((4, 4), np.uint8))
    largest = cv2.connectedComponentsWithStats(areas)[2][1:, cv2.CC_STAT_AREA].max(initial=0)
    side_px = round(CELL_LDU[0] * scene.camera.scale)
    densest = cv2.blur(faults.astype(np.float32), (side_px, side_px)).max()
    return bool(largest < UNEXPLAINED_LDU2 * scene.camera.scale**2 and densest < MOST_FAULTS)


def read_pair(
    before: Pixels, after: Pixels, known: Sequence[Brick], propose: Proposer, *, compare: bool = True
) -> Reading | None:
    """The picture before shows the known bricks alone, and so tells from which side they were last seen."""
    shown, drawn = find_figures(before) if known else [], find_figures(after)
    scenes = locate(Evidence(shown[0]), known, None) if shown else []
    alike = (scene.camera for scene in scenes if scene.fit >= (1 - TURN_SHARE) * scenes[0].fit)
    last = min(alike, key=lambda camera: camera.quadrant, default=None)
    return read_step(Evidence(drawn[0]), known, last, propose, compare=compare) if drawn else None


def read_step(
    evidence: Evidence,
    known: Sequence[Brick],
    last: Camera | None,
    propose: Proposer,
    *,
    compare: bool = True,
) -> Reading | None:
    """The best explanation, which may still be a poor one. None if the known bricks are nowhere to be seen.

    Without `compare`, the proposed masks alone choose the placements.
    """

    def priced(reading: Reading) -> float:
        turned = reading.scene.camera.quadrant != (last.quadrant if last else 0)
        return reading.loss + turned * (TURN_SHARE * reading.loss + TURN_LDU2 * reading.scene.camera.scale**2)

    readings: list[Reading] = []
    rounds = Rounds()
    for scene in islice(locate(evidence, known, last) if known else openings(evidence), MOST_CAMERAS):
        best = min(readings, key=priced, default=None)
        if best and scene.fit < (RIVAL if best.explained else OUTSIDER) * readings[0].scene.fit:
            break
        search = Search(scene, known, scene.known, propose(scene), rounds)
        if compare:
            reading = _refitted(Reading(search, search.grow()))
            poor = reading.loss > HOPELESS_COST * np.count_nonzero(scene.evidence.figure.inside)
            if not poor and not (best and priced(reading) > HOPELESS_LOSS * priced(best)):
                reading = _improved(reading)
        else:
            reading = Reading(search, search.follow_masks())
        readings.append(_at_origin(reading) if reading.chosen and not known else reading)
        if not rounds.left or (not known and reading.explained):
            break
    return min(readings, key=priced, default=None)


def _improved(reading: Reading) -> Reading:
    for _ in range(2):
        better = Reading(reading.search, reading.search.improve(reading.chosen))
        reading = _refitted(better) if better.chosen != reading.chosen else better
        if reading is better:
            break
    return reading


def _refitted(reading: Reading) -> Reading:
    """With the added bricks, the camera has more to go by, and the shading has less to be misled by."""
    known, evidence, added = reading.search.known, reading.scene.evidence, reading.added
    if not added or np.count_nonzero(reading.canvas.faults) < REFIT_SPECKS * reading.canvas.speck_px:
        return reading
    scene = Scene(
        evidence, align(evidence, [*known, *added], reading.scene.camera, (4.0, 3.5, 2.5, 2.0)), known, added
    )
    search = Search(scene, known, scene.known, reading.search.masks, reading.search.rounds)
    recoloured = (scene.attempt(search.canvas(reading.chosen - {brick}), brick).brick for brick in added)
    return Reading(search, frozenset(recoloured))


def _at_origin(reading: Reading) -> Reading:
    """A first step has its own lowest corner at the origin."""
    camera, (low, _) = reading.scene.camera, bounds(reading.added)
    scene = Scene(reading.scene.evidence, replace(camera, pivot=tuple(camera.pivot - low * CELL_LDU)), [])
    return Reading(Search(scene, [], scene.known), frozenset(at_origin(reading.added)))


def no_proposals(_: Scene) -> list[NDArray[np.uint8]]:
    return []
