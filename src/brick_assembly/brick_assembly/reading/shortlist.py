"""Narrows the legal placements to the few that are worth rendering, by the cost at sample points."""

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick
from brick_assembly.placements import Placements, shape_sizes
from brick_assembly.reading.probes import PROBES, probes
from brick_assembly.reading.scene import Canvas, Scene
from brick_assembly.shapes import CELL_LDU, KINDS, Floats

HEATS = ((20, 250, 200), (64, 30, 20), (PROBES, 4, 3))
"""Probes, then how many go on for their gain and how many for their lack of flaws."""
MASK_HEATS = ((20, 30), (PROBES, 1))
LEAST_FAULTS = 0.012
"""The share of its box in which the canvas must be at fault, for a placement to be tried."""
HIDDEN_COST = 0.03
"""Of two placements that show the same, the one that hides less goes first."""


class Shortlist:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.probes = scene, probes(scene.camera)
        self.matrix = scene.camera.matrix.astype(np.float32)
        self.offsets = np.ascontiguousarray((self.probes.points @ self.matrix[:, :3].T).transpose(2, 0, 1))
        self.areas_px = self.probes.area_ldu2 * np.float32(scene.camera.scale**2)

    def by_comparing(self, canvas: Canvas, legal: Placements) -> list[Brick]:
        """Those that gain most, and those that gain with the fewest flaws. Colours are left open."""
        some = legal.where(self._touching(legal, canvas.faults))
        for count, gainful, clean in HEATS:
            gains, flaws = self._gains(canvas, some, count)
            orders = ((gains, gainful // 2), (gains - flaws, gainful), (gains / (flaws + 30), clean))
            some = some.where(np.unique(np.concatenate([_top(*order) for order in orders])))
        return [some.brick(index, 0) for index in range(len(some.shapes))]

    def by_mask(
        self, canvas: Canvas, legal: Placements, mask: NDArray[np.uint8]
    ) -> list[tuple[float, Brick]]:
        """Those whose visible part best overlaps the mask, with their intersection over union."""
        some, overlaps = legal.where(self._touching(legal, mask, 0.2)), np.zeros(0)
        for count, kept in MASK_HEATS:
            pixels, visible = self._seen(canvas, some, count)
            areas = self.areas_px[some.shapes]
            shown, shared = visible.mean(axis=1), areas * (visible * mask.take(pixels)).mean(axis=1)
            overlaps = shared / (np.count_nonzero(mask) + areas * shown - shared) - HIDDEN_COST * (1 - shown)
            best = _top(overlaps, kept)
            some, overlaps = some.where(best), overlaps[best]
        return [(float(overlap), some.brick(index, 0)) for index, overlap in enumerate(overlaps)]

    def _touching(
        self, some: Placements, marked: NDArray[np.uint8], share: float = LEAST_FAULTS
    ) -> NDArray[np.intp]:
        """Those whose box lies within the drawing's, and holds that share of marked pixels."""
        evidence, sizes = self.scene.evidence, (shape_sizes() * CELL_LDU).astype(np.float32)
        middles = (some.cells.astype(np.float32) * CELL_LDU + sizes[some.shapes] / 2) @ self.matrix[:, :3].T
        u, v, _, w = (middles + self.matrix[:, 3]).T
        u, v = u / w, v / w
        across, down = (
            np.abs(self.matrix[:2, :3] - np.outer((u.mean(), v.mean()), self.matrix[3, :3])) @ sizes.T / 2
        )[:, some.shapes] / w
        _, _, width, height = evidence.window
        within = np.flatnonzero(
            (np.abs(u - width / 2) + 0.8 * across < width / 2)
            & (np.abs(v - height / 2) + 0.4 * down < height / 2)
        )
        u, v, across, down = u[within], v[within], across[within], down[within]
        sums = np.ascontiguousarray(cv2.integral(marked)[1:, 1:])
        counts = sum(
            x * y * sums.take(evidence.index(u + x * across, v + y * down)) for x in (1, -1) for y in (1, -1)
        )
        return np.asarray(within[counts > share * 4 * across * down])

    def _seen(self, canvas: Canvas, some: Placements, count: int) -> tuple[NDArray[np.int32], Floats]:
        """[placement, probe]: its pixel, and 1 where the canvas does not hide it."""
        corners = self.matrix[:, :3] @ (some.cells.astype(np.float32) * CELL_LDU).T + self.matrix[:, 3:]
        u, v, nearness, w = self.offsets[:, :, :count].take(some.shapes, axis=1) + corners[..., None]
        pixels = self.scene.evidence.index(u / w, v / w)
        return pixels, (nearness > canvas.raster.nearness.take(pixels) - 0.5).astype(np.float32)

    def _gains(self, canvas: Canvas, some: Placements, count: int) -> tuple[Floats, Floats]:
        """Estimates of `Trial.gain` and `Trial.flaws`."""
        evidence, own = self.scene.evidence, self.probes
        pixels, visible = self._seen(canvas, some, count)
        flat, on_outline = evidence.flat.take(pixels) * visible, own.on_outline[some.shapes, :count]
        lines = evidence.line.take(pixels) * own.clear[some.shapes, :count] + 4 * evidence.outside.take(
            pixels
        )
        flaws = (flat * on_outline + visible * lines).sum(axis=1)
        if count > HEATS[0][0]:  # Colours cost too much for the first heat.
            rows = evidence.tint.take(pixels) * KINDS + own.kinds[some.shapes, :count]
            misfits = (flat * (1 - on_outline))[:, None] @ self.scene.shading.misfits.take(rows, axis=0)
            flaws += misfits[:, 0].min(axis=1)
        gains = (canvas.cost.take(pixels) * visible - HIDDEN_COST * (1 - visible)).sum(axis=1) - flaws
        weights = self.areas_px[some.shapes] / count
        return gains * weights, flaws * weights


def _top(values: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    return np.argsort(-values)[:count]
