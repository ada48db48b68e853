"""Rough scales and places for a known model in a drawing, once the direction of view is given."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick
from brick_assembly.camera import Camera
from brick_assembly.raster import rasterise
from brick_assembly.reading.aligning import visible_edges
from brick_assembly.reading.evidence import Evidence
from brick_assembly.reading.shading import Shading
from brick_assembly.shapes import KINDS, Floats

MOST_GROWTH_LDU = 180
"""By how much one step may widen a model."""
SCALE_STEP = 0.96
SHIFTS = 20
"""Places are tried this many to the known model's width."""
SKETCH_PX = 96
SAMPLES, FIRST_SAMPLES, FINALISTS = 160, 16, 60
CHANCE_FIT = 0.2
"""Colours and lines count only as far as more than this share of them fit."""
LINE_REACH_PX = 3
KEPT = 2


class Located(NamedTuple):
    camera: Camera
    fit: float


class Landmarks:
    """The corners of a drawing's outline, and the pixels near lines that fall, stand and rise."""

    def __init__(self, evidence: Evidence, view: Camera) -> None:
        self.evidence = evidence
        shrunk = cv2.erode(evidence.figure.inside, np.ones((3, 3), np.uint8))
        outline = max(cv2.findContours(shrunk, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len)
        self.corners = _corners(outline[:, 0] + 0.5)
        segments = evidence.figure.segments
        runs = segments[:, 1] - segments[:, 0]
        lengths = np.linalg.norm(runs, axis=1)
        axes = view.project(np.eye(3))[:, :2] - view.project(np.zeros(3))[:2]
        sines = np.abs(runs @ (axes[:, ::-1] * (1, -1)).T) / lengths[:, None] / np.linalg.norm(axes, axis=1)
        self.lines = np.zeros((3, *shrunk.shape), np.float32)
        for axis, band in enumerate(self.lines):
            own = segments[(sines[:, axis] < 0.2) & (lengths > 7)].astype(np.int32)
            cv2.polylines(band, list(own), False, (1,), LINE_REACH_PX)
            cv2.blur(band, (LINE_REACH_PX + 2,) * 2, band)


class Sketch:
    """Points on the known model's faces and edges in one view. A try is a scale and the pivot's place."""

    def __init__(self, landmarks: Landmarks, known: Sequence[Brick], view: Camera, shading: Shading) -> None:
        self.landmarks, self.evidence, self.misfits = landmarks, landmarks.evidence, shading.misfits
        x, y, width, height = self.evidence.extent
        plain = Camera(view.yaw_rad, view.pitch_rad).about(known)
        frame = plain.frame(known)
        scale = min(width / frame.width, height / frame.height)
        self.view = replace(view, scale=scale, u=x + width / 2, v=y + height / 2, pivot=plain.pivot)
        small = self.view.cropped(0, 0, SKETCH_PX / max(frame[2:]) / scale)
        window = small.frame(known, 2)
        small = small.cropped(window.x, window.y)
        raster = rasterise(known, small, window._replace(x=0, y=0), rough=True)

        def offsets(points: NDArray[np.floating]) -> Floats:
            """Across, down and nearer from the pivot, in LDU."""
            return plain.project(points).astype(np.float32) - np.array([plain.u, plain.v, 0], np.float32)

        rows, columns = np.nonzero(raster.labels)
        self.share = len(rows) / small.scale**2 / np.count_nonzero(self.evidence.figure.inside)
        chosen = np.random.default_rng(0).permutation(len(rows))[:SAMPLES]
        pixels = rows[chosen], columns[chosen]
        self.faces = offsets(small.lift(*pixels, raster.nearness[pixels]))
        self.entries = (
            raster.kinds[pixels] * self.misfits.shape[1] + shading.columns(known)[raster.slots[pixels]]
        )
        points, tangents = visible_edges(known, small, raster, SAMPLES)
        self.edges = offsets(points)
        across, down, _ = (offsets(points + tangents) - self.edges).T
        self.bands = (
            np.where(np.abs(tangents[:, 1]) > 0.99, 1, 2 * (across * down < 0)) * self.evidence.tint.size
        )
        ends = np.concatenate([brick.shape.edges.reshape(-1, 3) + brick.corner_ldu for brick in known])
        seen = small.project(ends)[:, :2].astype(np.float32)
        outermost = np.abs(seen - _corners(seen)[:, None]).sum(axis=2).argmin(axis=1)
        self.corners = offsets(ends[outermost])
        spans = (seen - (small.u, small.v)) / small.scale
        self.low, self.high = spans.min(axis=0), spans.max(axis=0)

    def scales(self, step: float = SCALE_STEP) -> list[float]:
        """From the largest at which the known model fits within the drawing."""
        room, size = np.array(self.evidence.extent[2:]), self.high - self.low
        largest, least = 1.01 * (room / size).min(), (room / (size + MOST_GROWTH_LDU)).min()
        return [largest * step**power for power in range(1 + int(math.log(least / largest, step)))]

    def by_corners(self) -> list[Located]:
        """Most steps leave some corner of the model's outline as it was."""
        scales = np.array(self.scales(0.988), np.float32)[:, None, None, None]
        axis, w = (
            np.array([self.view.axis_u, self.view.axis_v]),
            1 - scales * self.view.spread * self.corners[:, 2:],
        )
        places = axis + (self.landmarks.corners[:, None] - axis) * w - scales * self.corners[:, :2]
        tries = np.column_stack(
            [np.broadcast_to(scales, (*places.shape[:3], 1)).ravel(), places.reshape(-1, 2)]
        ).astype(np.float32)
        corner, room = np.array(self.evidence.extent[:2]), np.array(self.evidence.extent[2:])
        off_middle = np.abs(np.stack(self._project(tries, self.corners), axis=2) - corner - room / 2)
        tries = tries[(off_middle < room / 2 + 4).all(axis=(1, 2))]
        tries = tries[np.argsort(-self._colour_fits(tries, FIRST_SAMPLES))[: 3 * FINALISTS]]
        tries = tries[np.argsort(-self._fits(tries))]
        return [self._located(one) for one in _apart(tries, np.array([0.03, 6, 6]))]

    def by_colours(self, scales: Sequence[float]) -> list[Located]:
        """Anywhere within the drawing."""
        corner, room = np.array(self.evidence.extent[:2]), np.array(self.evidence.extent[2:])
        pitch_ldu = max(float((self.high - self.low).max()) / SHIFTS, 5)
        grids = []
        for scale in scales:
            slack = room - scale * (self.high - self.low)
            counts = (slack / (pitch_ldu * scale)).astype(int).clip(0) + 2
            places = np.indices(counts).reshape(2, -1).T * (slack / (counts - 1)) + corner - scale * self.low
            grids.append(np.column_stack([np.full(len(places), scale), places]))
        tries = np.concatenate(grids).astype(np.float32)
        tries = tries[np.argsort(-self._colour_fits(tries, FIRST_SAMPLES))[:FINALISTS]]
        tries = tries[np.argsort(-self._colour_fits(tries, SAMPLES))]
        steps = np.array([(1 - SCALE_STEP) * (len(scales) > 1), pitch_ldu, pitch_ldu])
        around = (
            (one + _NEIGHBOURS * steps * one[0]).astype(np.float32) for one in _apart(tries, 1.6 * steps)
        )
        return [self._located(near[self._fits(near).argmax()]) for near in around]

    def _located(self, one: Floats) -> Located:
        scale, u, v = one.tolist()
        return Located(replace(self.view, scale=scale, u=u, v=v), float(self._fits(one[None])[0]))

    def _project(self, tries: Floats, offsets: Floats) -> tuple[Floats, Floats]:
        """[try, point]: u and v."""
        (scale, u, v), (across, down, nearness) = tries.T[..., None], offsets.T
        axis_u, axis_v, spread = map(np.float32, (self.view.axis_u, self.view.axis_v, self.view.spread))
        w = 1 - scale * spread * nearness
        return axis_u + (u - axis_u + scale * across) / w, axis_v + (v - axis_v + scale * down) / w

    def _pixels(self, tries: Floats, offsets: Floats) -> NDArray[np.int32]:
        return self.evidence.index(*self._project(tries, offsets))

    def _colour_fits(self, tries: Floats, samples: int) -> NDArray[np.float64]:
        """About the share of the drawing that has the known model's colours."""
        evidence, pixels = self.evidence, self._pixels(tries, self.faces[:samples])
        misfits = self.misfits.take(
            evidence.tint.take(pixels) * (KINDS * self.misfits.shape[1]) + self.entries[:samples]
        )
        fits = 1 - (misfits + 4 * evidence.outside.take(pixels)).mean(axis=1)
        return np.asarray((fits - CHANCE_FIT / 2) * self.share * tries[:, 0] ** 2, np.float64)

    def _fits(self, tries: Floats) -> NDArray[np.float64]:
        on_lines = self.landmarks.lines.take(self._pixels(tries, self.edges) + self.bands).mean(axis=1)
        return np.asarray(self._colour_fits(tries, SAMPLES) * (on_lines - CHANCE_FIT).clip(0.02) ** 1.5)


def _corners(points: NDArray[np.generic]) -> Floats:
    hull = cv2.convexHull(points.astype(np.float32))
    return np.asarray(cv2.approxPolyDP(hull, 1.5, closed=True)[:, 0], np.float32)


def _apart(tries: Floats, steps: NDArray[np.float64]) -> list[Floats]:
    """The first few that differ by more than `steps` times their scale."""
    kept: list[Floats] = []
    while len(tries) and len(kept) < KEPT:
        kept.append(tries[0])
        tries = tries[(np.abs(tries - tries[0]) > steps * tries[0, 0] + 1e-6).any(axis=1)]
    return kept


_NEIGHBOURS = (np.indices((3, 5, 5)).reshape(3, -1).T - (1, 2, 2)) * (0.4, 0.25, 0.25)
