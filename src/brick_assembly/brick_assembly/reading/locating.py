"""Recovers the camera of a drawing from the bricks that are known to be in it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from brick_assembly.bricks import Brick, distinct_views
from brick_assembly.camera import Camera
from brick_assembly.reading.aligning import align
from brick_assembly.reading.directions import directions, views
from brick_assembly.reading.evidence import Evidence
from brick_assembly.reading.scene import Scene
from brick_assembly.reading.shading import Shading
from brick_assembly.reading.sketch import Landmarks, Located, Sketch

CONTENDER = 0.75
"""Rough cameras that fit this well, next to the best, are always aligned."""
MOST_ALIGNED = 10
CONVINCING = 0.5
"""The rest are aligned until one gets this share of the known bricks' pixels right."""
PLAUSIBLE = 0.25
"""Other directions of view are tried until one gets this share right."""
UNMISTAKABLE, DISTINCTIVE_BRICKS = 0.7, 10
"""With this share of so many bricks right from the last side, no other side is tried."""
LEAST_SCALE = 0.4


def locate(evidence: Evidence, known: Sequence[Brick], last: Camera | None) -> list[Scene]:
    """Best first. `last` is the camera of the picture before, whose view this one may share."""
    shading = cache(lambda from_below: Shading(evidence, known, from_below))
    sides = distinct_views(known)
    scenes: list[Scene] = []
    for direction in directions(evidence.figure):
        landmarks = Landmarks(evidence, direction)
        # The drawing cannot tell the sides of a symmetric model apart, so it is seen from the front.
        possible = [view for view in views(direction) if view.quadrant < sides]
        possible.sort(key=lambda view: not _same_side(view, last or direction))
        sketches = (Sketch(landmarks, known, view, shading(view.pitch_rad < 0)) for view in possible)
        likeliest = next(sketches)
        if len(known) >= DISTINCTIVE_BRICKS:
            scenes = _aligned(evidence, known, likeliest.by_corners()[:1], scenes)
            if any(_share_right(scene) > UNMISTAKABLE for scene in scenes):
                break
        rough = [
            place
            for each in (likeliest, *sketches)
            for place in each.by_corners() + each.by_colours(each.scales())
        ]
        if last and last.quadrant < sides:
            view = replace(last, axis_u=direction.axis_u, axis_v=direction.axis_v)
            rough += Sketch(landmarks, known, view, shading(view.pitch_rad < 0)).by_colours(
                [last.about(known).scale]
            )
        scenes = _aligned(evidence, known, sorted(rough, key=lambda place: -place.fit), scenes)
        if any(_share_right(scene) > PLAUSIBLE for scene in scenes):
            break
    return sorted((scene for scene in scenes if scene.fit), key=lambda scene: -scene.fit)


def reduced(scenes: Sequence[Scene], known: Sequence[Brick]) -> Sequence[Scene]:
    """Scenes of one drawing, best first, with no more pixels than a search needs."""
    if not scenes:
        return scenes
    evidence, zoom = scenes[0].evidence.reduced(scenes[0].camera.scale)
    if zoom == 1:
        return scenes
    return [Scene(evidence, scene.camera.cropped(0, 0, zoom), known) for scene in scenes]


def _aligned(
    evidence: Evidence, known: Sequence[Brick], rough: Sequence[Located], found: Sequence[Scene]
) -> list[Scene]:
    """Those found so far, and those that the rough cameras lead to."""
    scenes = list(found)
    tried: list[Camera] = []
    for camera, fit in rough:
        convinced = any(_share_right(scene) > CONVINCING for scene in scenes)
        if len(tried) == MOST_ALIGNED or (convinced and fit < CONTENDER * rough[0].fit):
            break
        if not any(
            same_view(camera, other, known) for other in [*tried, *(scene.camera for scene in scenes)]
        ):
            tried.append(camera)
            aligned = align(evidence, known, camera)
            if aligned.scale > LEAST_SCALE and not any(
                same_view(aligned, scene.camera, known, 1.5) for scene in scenes
            ):
                scenes.append(Scene(evidence, aligned, known))
    return scenes


def same_view(first: Camera, second: Camera, bricks: Sequence[Brick], within_px: float = 5.0) -> bool:
    corners = np.array([brick.corner_ldu + shift for brick in bricks for shift in (0, 20)])
    return bool(np.abs(first.project(corners) - second.project(corners))[:, :2].max() < within_px)


def _same_side(first: Camera, second: Camera) -> bool:
    return first.quadrant == second.quadrant and first.pitch_rad * second.pitch_rad > 0


def _share_right(scene: Scene) -> float:
    right = scene.fit * np.count_nonzero(scene.evidence.figure.inside)
    return float(right / (np.count_nonzero(scene.known.raster.labels) + 1))
