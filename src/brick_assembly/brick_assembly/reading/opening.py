"""Finds the camera of a drawing of which nothing is known."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np

from brick_assembly.camera import Camera
from brick_assembly.placements import first_placements
from brick_assembly.reading.aligning import align
from brick_assembly.reading.directions import directions, views
from brick_assembly.reading.evidence import SQUARE, Evidence
from brick_assembly.reading.probes import SCALE, probes
from brick_assembly.reading.scene import Scene
from brick_assembly.shapes import FACING_X, FACING_Z, all_shapes

SCALES = 1 / np.geomspace(25, 320, 140)
"""One over the width of a first step in LDU."""
SCALES_TRIED = 3
LARGEST_SCALE = 3.2
SAME_SCALE = 0.05


def openings(evidence: Evidence) -> Iterator[Scene]:
    """Best first. The drawing's lowest point is some brick's corner, which is taken as the origin."""
    likeliest = next(_cameras(evidence, views(next(directions(evidence.figure)))[0]))
    # One brick fixes a camera too loosely for a large drawing's lines to be met within a pixel or two.
    if likeliest.scale > LARGEST_SCALE:
        evidence = Evidence(evidence.figure.reduced(SCALE / likeliest.scale))
    for direction in directions(evidence.figure):
        for camera in islice(_cameras(evidence, views(direction)[0]), SCALES_TRIED):
            yield Scene(evidence, camera, [])


def _cameras(evidence: Evidence, view: Camera) -> Iterator[Camera]:
    plain, own = Camera(view.yaw_rad, view.pitch_rad), probes(view)
    scales = (SCALES * max(evidence.extent[2:])).astype(np.float32)[:, None]
    near_line = cv2.blur(cv2.dilate(evidence.line, SQUARE, iterations=2), (3, 3))
    _, y, _, height = evidence.extent
    # The blot is about two pixels larger than the drawing.
    u, v = float(np.flatnonzero(evidence.figure.inside[y + height - 1]).mean()) + 0.5, y + height - 2.0
    tries = []
    for index in range(len(all_shapes())):
        brick = first_placements().brick(index, 0)
        across, down, nearness = plain.project(own.points[index] + brick.corner_ldu).T.astype(np.float32)
        w = 1 - scales * view.spread * nearness
        pixels = evidence.index(
            view.axis_u + (u - view.axis_u + scales * across) / w,
            view.axis_v + (v - view.axis_v + scales * down) / w,
        )
        lines = (near_line.take(pixels) - 0.5) * own.on_outline[index] - evidence.line.take(
            pixels
        ) * own.clear[index]
        # Its front sides show, while its top may be built on.
        side = np.isin(own.kinds[index], (FACING_X, FACING_Z))
        fits = lines @ side + (lines @ ~side).clip(0) - 2 * evidence.outside.take(pixels).sum(axis=1)
        fits *= own.area_ldu2[index] * scales[:, 0] ** 2
        camera = replace(view, scale=float(scales[fits.argmax(), 0]), u=u, v=v)
        tries.append((float(fits.max()), camera, brick))
    tried: list[float] = []
    for _, rough, brick in sorted(tries, key=lambda each: -each[0]):
        if all(abs(rough.scale / scale - 1) > SAME_SCALE for scale in tried):
            tried.append(rough.scale)
            yield align(evidence, [brick], rough)
