"""Finds the camera of a drawing of which nothing is known."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick
from brick_assembly.camera import Camera
from brick_assembly.placements import first_placements
from brick_assembly.reading.aligning import align
from brick_assembly.reading.directions import directions, views
from brick_assembly.reading.evidence import SQUARE, Evidence
from brick_assembly.reading.probes import probes
from brick_assembly.reading.scene import Scene
from brick_assembly.shapes import FACING_X, FACING_Z, Floats, all_shapes

SCALES = 1 / np.geomspace(25, 320, 140)
"""One over the width of a first step in LDU."""
SHIFTS_PX = np.array([-2.5, 0, 2.5])
"""A blunt corner lies beside the middle of the drawing's lowest row."""
ROOM = 1.2
"""A brick may be so many times the drawing's size, which allows for perspective."""
LIKELIEST, OTHER_SCALES = 3, 2
"""So many of the best guesses are tried, and then so many that differ from all before in scale."""
SAME_SCALE = 0.05


def openings(evidence: Evidence) -> Iterator[tuple[Scene, Brick]]:
    """Best first, each with the brick whose corner it takes for the drawing's lowest point and the origin."""
    likeliest, *others = directions(evidence.figure)
    guesses = _guesses(evidence, likeliest)
    # One brick fixes a camera too loosely for a large drawing's lines to be met within a pixel or two.
    reduced, zoom = evidence.reduced(guesses[0][0].scale)
    scales = np.log([camera.scale for camera, _ in guesses])
    at_new_scales = [
        guesses[index]
        for index in range(LIKELIEST, len(guesses))
        if np.abs(scales[:index] - scales[index]).min() > SAME_SCALE
    ]
    from_elsewhere = (_guesses(evidence, other)[0] for other in others)
    for rough, brick in chain(guesses[:LIKELIEST], at_new_scales[:OTHER_SCALES], from_elsewhere):
        yield Scene(reduced, align(reduced, [brick], rough.cropped(0, 0, zoom)), []), brick


def lowest_bricks(scene: Scene) -> list[Brick]:
    """Best first, the bricks that may have their corner at the origin. Colours are left open."""
    match, own = _Match(scene.evidence, scene.camera), probes(scene.camera)
    bricks = [first_placements().brick(index, 0) for index in range(len(all_shapes()))]
    fits = [
        match.fits(index, *scene.camera.project(own.points[index] + brick.corner_ldu).T[:2, None])[0]
        for index, brick in enumerate(bricks)
    ]
    return [bricks[index] for index in np.argsort(fits)[::-1] if fits[index] > 0]


class _Match:
    """How well a shape's outline lies on a drawing's lines."""

    def __init__(self, evidence: Evidence, view: Camera) -> None:
        self._evidence, self._probes = evidence, probes(view)
        # It peaks on the line itself, or else the largest scale that comes near the lines would win.
        near_line = 0.7 * cv2.dilate(evidence.line, SQUARE, iterations=2) + 0.5 * evidence.line
        self._near_line = cv2.blur(near_line, (3, 3))

    def fits(self, shape: int, u: NDArray[np.floating], v: NDArray[np.floating]) -> Floats:
        """For each try, from the places [try, probe] of that shape's probes."""
        evidence, own, pixels = self._evidence, self._probes, self._evidence.index(u, v)
        lines = (self._near_line.take(pixels) - 0.5) * own.on_outline[shape]
        lines -= evidence.line.take(pixels) * own.clear[shape]
        # Its front sides show, while its top may be built on.
        side = np.isin(own.kinds[shape], (FACING_X, FACING_Z))
        fits = lines @ side + (lines @ ~side).clip(0) - 2 * evidence.outside.take(pixels).sum(axis=1)
        return np.asarray(fits * own.area_ldu2[shape], np.float32)


def _guesses(evidence: Evidence, direction: Camera) -> list[tuple[Camera, Brick]]:
    """Best first: each shape as the lowest brick, at the scale at which it fits best."""
    view = views(direction)[0]
    plain, own, match = Camera(view.yaw_rad, view.pitch_rad), probes(view), _Match(evidence, view)
    _, y, width, height = evidence.extent
    # The blot is about two pixels larger than the drawing.
    middle, v = float(np.flatnonzero(evidence.figure.inside[y + height - 1]).mean()) + 0.5, y + height - 2.0
    grid = np.meshgrid(SCALES * max(width, height), middle + SHIFTS_PX)
    every_scale, every_u = (each.astype(np.float32).reshape(-1, 1) for each in grid)
    tries = []
    for index in range(len(all_shapes())):
        brick = first_placements().brick(index, 0)
        across, down, nearness = plain.project(own.points[index] + brick.corner_ldu).T.astype(np.float32)
        within = every_scale[:, 0] * max(np.ptp(across) / width, np.ptp(down) / height) < ROOM
        within[every_scale.argmin()] = True
        scales, u = every_scale[within], every_u[within]
        w = 1 - scales * view.spread * nearness
        fits = scales[:, 0] ** 2 * match.fits(
            index,
            view.axis_u + (u - view.axis_u + scales * across) / w,
            view.axis_v + (v - view.axis_v + scales * down) / w,
        )
        best = fits.argmax()
        tries.append(
            (float(fits[best]), replace(view, scale=float(scales[best, 0]), u=float(u[best, 0]), v=v), brick)
        )
    return [(camera, brick) for _, camera, brick in sorted(tries, key=lambda each: -each[0])]
