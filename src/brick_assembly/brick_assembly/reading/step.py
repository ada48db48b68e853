"""One step: from a drawing and the bricks before it to the bricks that it adds."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick, at_origin, bounds, distinct_views
from brick_assembly.camera import Camera
from brick_assembly.reading.aligning import SHORT_REACHES_PX, align
from brick_assembly.reading.evidence import Evidence
from brick_assembly.reading.figures import find_figures
from brick_assembly.reading.locating import locate, reduced
from brick_assembly.reading.opening import LIKELIEST, lowest_bricks, openings
from brick_assembly.reading.redrawing import settled
from brick_assembly.reading.scene import Canvas, Scene
from brick_assembly.reading.search import Added, Rounds, Search
from brick_assembly.shapes import CELL_LDU
from brick_core.tracks import Pixels

Proposer = Callable[[Scene], Sequence[NDArray[np.uint8]]]

RIVAL = 0.75
"""A camera that fits the known bricks this well, next to the best, is searched too."""
OUTSIDER = 0.3
"""While nothing explains the drawing, so is one that fits this well."""
MOST_CAMERAS, MOST_FINISHED = 5, 2
ROUNDS, FIRST_ROUNDS = 45, 75
LOWEST_TRIED = 10
PLAIN_BRICKS = 3
"""A first step that so few bricks explain cleanly needs no other camera."""
DRAFT_BRICKS = 5
"""Cameras are compared by how well so many added bricks explain the drawing."""
HOPELESS_COST, HOPELESS_LOSS = 0.3, 2.0
"""A first answer is not improved if it has this mean cost, or this many times the best loss."""
CLEAN_SPECKS = 3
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

    @property
    def clean(self) -> bool:
        return bool(np.count_nonzero(self.canvas.faults) < CLEAN_SPECKS * self.canvas.speck_px)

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

    sides, rounds = distinct_views(known) if known else 1, Rounds(ROUNDS if known else FIRST_ROUNDS)

    def priced(reading: Reading) -> float:
        turned = (reading.scene.camera.quadrant - (last.quadrant if last else 0)) % sides > 0
        return reading.loss + turned * (TURN_SHARE * reading.loss + TURN_LDU2 * reading.scene.camera.scale**2)

    def draft(scene: Scene) -> Reading:
        search = Search(scene, known, scene.known, rounds, propose(scene))
        return Reading(search, search.grow(most=DRAFT_BRICKS) if compare else search.follow_masks())

    groups: Iterable[Iterable[Reading]]
    if known:
        rivals = _rivals_then_outsiders(locate(evidence, known, last))
        groups = (map(draft, reduced(scenes, known)) for scenes in rivals)
    elif compare:
        groups = _first_drafts(evidence, rounds)
    else:
        groups = ([draft(scene)] for scene, _ in openings(evidence))
    readings: list[Reading] = []
    for group in groups:
        # All are drafted before any is improved, so that a wrong camera cannot use up the rounds.
        for reading in sorted(group, key=priced)[:MOST_FINISHED]:
            best = min(readings, key=priced, default=None)
            if not best or priced(reading) < (1 if best.clean else HOPELESS_LOSS) * priced(best):
                rounds.kept = 0 if readings else rounds.left // 3
                readings.append(_finished(reading) if compare else reading)
        rounds.kept = 0
        if not rounds.left or (readings and min(readings, key=priced).explained):
            break
    best = min(readings, key=priced, default=None)
    if best and compare and best.explained:
        best = Reading(best.search, settled(best.search, best.chosen))
    return _at_origin(best) if best and best.chosen and not known else best


def _rivals_then_outsiders(scenes: Sequence[Scene]) -> Iterator[list[Scene]]:
    for least, most in ((RIVAL, math.inf), (OUTSIDER, RIVAL)):
        yield [scene for scene in scenes[:MOST_CAMERAS] if least <= scene.fit / scenes[0].fit < most]


def _first_drafts(evidence: Evidence, rounds: Rounds) -> Iterator[list[Reading]]:
    """A wrong lowest brick may still lead to the right camera, from which other ones are then tried."""

    def draft(scene: Scene, lowest: Brick) -> Reading:
        search = Search(scene, [], scene.known, rounds)
        start = frozenset([scene.attempt(scene.known, lowest).brick])
        return Reading(search, search.grow(start, most=DRAFT_BRICKS))

    cameras = openings(evidence)
    while True:
        drafts = []
        for scene, lowest in islice(cameras, LIKELIEST):
            drafts.append(_refitted(draft(scene, lowest)))
            if len(drafts[-1].chosen) <= PLAIN_BRICKS and drafts[-1].clean:
                yield drafts[-1:]
        if not drafts:
            return
        scene = min(drafts, key=lambda each: each.loss).scene
        others = {lowest: draft(scene, lowest) for lowest in lowest_bricks(scene)[:LOWEST_TRIED]}
        drafts += others.values()
        for lowest in sorted(others, key=lambda brick: others[brick].loss)[:1]:
            camera = align(scene.evidence, [lowest], scene.camera)
            drafts.append(_refitted(draft(Scene(scene.evidence, camera, []), lowest)))
        # Of drafts with the same bricks, the one with the best camera stays.
        yield list({each.chosen: each for each in sorted(drafts, key=lambda each: -each.loss)}.values())


def _finished(draft: Reading) -> Reading:
    reading = _refitted(Reading(draft.search, draft.search.grow(draft.chosen)))
    poor = reading.loss > HOPELESS_COST * np.count_nonzero(reading.scene.evidence.figure.inside)
    return reading if poor else _improved(reading)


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
    if not added or reading.clean:
        return reading
    scene = Scene(
        evidence, align(evidence, [*known, *added], reading.scene.camera, SHORT_REACHES_PX), known, added
    )
    search = Search(scene, known, scene.known, reading.search.rounds, reading.search.masks)
    recoloured = (scene.attempt(search.canvas(reading.chosen - {brick}), brick).brick for brick in added)
    return Reading(search, frozenset(recoloured))


def _at_origin(reading: Reading) -> Reading:
    """A first step has its own lowest corner at the origin."""
    camera, (low, _) = reading.scene.camera, bounds(reading.added)
    scene = Scene(reading.scene.evidence, replace(camera, pivot=tuple(camera.pivot - low * CELL_LDU)), [])
    return Reading(Search(scene, [], scene.known, reading.search.rounds), frozenset(at_origin(reading.added)))


def no_proposals(_: Scene) -> list[NDArray[np.uint8]]:
    return []
