"""Renders bricks from a drawing's camera and counts the pixels in which the two disagree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick
from brick_assembly.camera import Camera
from brick_assembly.raster import SLOT, Raster, rasterise
from brick_assembly.reading.evidence import SQUARE, Evidence
from brick_assembly.reading.shading import Shading
from brick_assembly.shapes import KINDS, Floats
from brick_core.boxes import overlap
from brick_core.tracks import Box

Span = tuple[slice, slice]

RIM_PX = 2
"""How far a change of label can change the cost of other pixels."""
RIGHT_COST = 0.15
SPECK_LDU = 4
"""A patch of disagreement with fewer pixels than a line of this length is noise."""


@dataclass(frozen=True, eq=False)
class Canvas:
    """A model as the camera sees it."""

    raster: Raster
    columns: NDArray[np.int32]
    """Each slot's colour, as its column in the shading."""
    cost: Floats
    """Each pixel's disagreement with the drawing: 0 for none, about 1 for a wrong colour or line."""
    speck_px: float

    @cached_property
    def total(self) -> float:
        return float(self.cost.sum())

    @cached_property
    def faults(self) -> NDArray[np.uint8]:
        """1 where the model is plainly not what is drawn."""
        _, blots, stats, _ = cv2.connectedComponentsWithStats((self.cost > 0.55).view(np.uint8))
        large = stats[:, cv2.CC_STAT_AREA] >= self.speck_px
        large[0] = False
        return np.asarray(large.view(np.uint8).take(np.asarray(blots, np.int32)))


class Trial(NamedTuple):
    """A brick tried on a canvas."""

    brick: Brick
    gain: float
    flaws: float
    """The cost that is left on its own pixels."""


class Scene:
    def __init__(
        self, evidence: Evidence, camera: Camera, known: Sequence[Brick], covering: Sequence[Brick] = ()
    ) -> None:
        """The shading is learned from the known bricks, but not from where those `covering` hide them."""
        self.evidence, self.camera = evidence, camera
        raster = bare = rasterise(known, camera, evidence.window)
        if covering:
            uncovered = raster.nearness > rasterise(covering, camera, evidence.window).nearness
            bare = raster._replace(labels=raster.labels * uncovered)
        self.shading = Shading(evidence, known, camera.pitch_rad < 0, bare)
        self.known = self._canvas(raster, known)
        self._sprites: dict[Brick, tuple[Span, Raster]] = {}

    @cached_property
    def fit(self) -> float:
        """The share of the drawing in which the known bricks are right for half a stud around."""
        side_px = max(3, round(12 * self.camera.scale))
        right = (cv2.blur(self.known.cost, (side_px, side_px)) < RIGHT_COST) & (self.known.raster.labels > 0)
        return float(np.count_nonzero(right) / np.count_nonzero(self.evidence.figure.inside))

    def canvas(self, bricks: Sequence[Brick]) -> Canvas:
        return self._canvas(rasterise(bricks, self.camera, self.evidence.window), bricks)

    def attempt(self, canvas: Canvas, brick: Brick) -> Trial:
        """What the brick would gain, in the colour that suits it best."""
        span, raster, front = self._laid(canvas, brick)
        if not front.any():
            return Trial(brick, 0.0, 0.0)
        rows = (self.evidence.tint[span] * KINDS + raster.kinds)[front][::3]
        column = int(
            (self.evidence.flat[span][front][::3] @ self.shading.misfits.take(rows, axis=0)).argmin()
        )
        cost = self._cost(raster, np.hstack([canvas.columns, column]), span)
        gain = float((canvas.cost[span] - cost)[_INNER].sum())
        return Trial(brick._replace(colour=self.shading.palette[column]), gain, float(cost[front].sum()))

    def paint(self, canvas: Canvas, brick: Brick) -> Canvas:
        span, patch, front = self._laid(canvas, brick)
        labels, nearness, cost = (layer.copy() for layer in (*canvas.raster, canvas.cost))
        columns = np.hstack([canvas.columns, self.shading.palette.index(brick.colour)])
        if front.any():
            labels[span], nearness[span] = patch
            cost[span][_INNER] = self._cost(patch, columns, span)[_INNER]
        return Canvas(Raster(labels, nearness), columns, cost, canvas.speck_px)

    def _canvas(self, raster: Raster, bricks: Sequence[Brick]) -> Canvas:
        columns = self.shading.columns(bricks)
        cost = self._cost(raster, columns, np.s_[:, :])
        return Canvas(raster, columns, cost, 2 * SPECK_LDU * self.camera.scale)

    def _laid(self, canvas: Canvas, brick: Brick) -> tuple[Span, Raster, NDArray[np.bool_]]:
        """The canvas around the brick with the brick in it, and the pixels that show the brick."""
        key = brick._replace(colour=0)
        if key not in self._sprites:
            x, y, width, height = overlap(self.camera.frame([brick], 2 * RIM_PX), self.evidence.window)
            window = Box(x, y, width, height) if width and height else Box(0, 0, 1, 1)
            span = np.s_[window.y : window.y + window.height, window.x : window.x + window.width]
            self._sprites[key] = span, rasterise([brick], self.camera, window)
        span, sprite = self._sprites[key]
        labels, nearness = canvas.raster.labels[span], canvas.raster.nearness[span]
        front = sprite.nearness > nearness
        own = sprite.labels + np.float32(SLOT * (len(canvas.columns) - 1))
        return span, Raster(np.where(front, own, labels), np.maximum(sprite.nearness, nearness)), front

    def _cost(self, raster: Raster, columns: NDArray[np.int32], span: Span) -> Floats:
        evidence, misfits = self.evidence, self.shading.misfits
        slots, outlines = raster.slots, raster.outlines
        misfit = misfits.take(
            (evidence.tint[span] * KINDS + raster.kinds) * misfits.shape[1] + columns.take(slots)
        )
        misfit = np.where(slots > 0, misfit + evidence.outside[span], evidence.not_paper[span])
        unforeseen = evidence.line[span] * (1 - cv2.dilate(outlines, SQUARE))
        misfit = np.maximum(misfit, outlines * evidence.legible[span])
        return np.asarray(evidence.flat[span] * misfit + unforeseen, np.float32)


_INNER = np.s_[RIM_PX:-RIM_PX, RIM_PX:-RIM_PX]
