"""Settles close calls by drawing each choice in the booklet's own inks, and comparing grey levels.

The search forgives whatever lies beside a line, so that it can do with a rough camera and any style. That
leaves it nearly blind to a short seam or a tile's groove.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from brick_assembly.bricks import Brick
from brick_assembly.drawing import Ink
from brick_assembly.raster import CROSS, SLOT, Raster, rasterise
from brick_assembly.reading.scene import Scene
from brick_assembly.reading.search import Added, Search
from brick_assembly.shapes import KINDS, Floats
from brick_core.boxes import overlap
from brick_core.colours import colours
from brick_core.tracks import Box

FINE = 2
"""Samples to a pixel, each way."""
BESIDE_LINE, LINE, INKS = KINDS, 2 * KINDS, 2 * KINDS + 1
"""A colour has an ink for each kind of surface, one for each kind beside a line, and one for lines."""
BOLDNESS = np.linspace(0, 1, 5)
"""How much of a line's ink lies beside it."""
BLUR_PX, RIM_PX = 0.8, 4
LUMA = np.array([0.114, 0.587, 0.299], np.float32)
"""Of blue, green and red. JPEG keeps fine detail in this alone."""
NOISE_LEVELS, NOISE_SHARE = 3.0, 0.2
"""By how much a right redrawing may differ: anywhere, and as a share of the contrast nearby."""
LOSS_WEIGHT = 0.7
MOST_RIVALS, MOST_CHANGES = 8, 3


def settled(search: Search, chosen: Added) -> Added:
    """The choice, among this one and its rivals, whose redrawing is most like the drawing."""
    redrawing, seen = None, {chosen}
    for _ in range(MOST_CHANGES):
        rivals = [rival for rival in search.rivals(chosen) if rival not in seen][:MOST_RIVALS]
        if not rivals:
            break
        seen.update(rivals)
        redrawing = redrawing or Redrawing(search.scene, search.known, chosen)
        gains = {
            rival: redrawing.gain(chosen, rival) + LOSS_WEIGHT * (search.loss(chosen) - search.loss(rival))
            for rival in rivals
        }
        best = max(gains, key=lambda rival: gains[rival])
        if gains[best] <= 0:
            break
        chosen = best
    return chosen


class Redrawing:
    """Learns the inks, the width of lines and the camera's last fraction of a pixel from one choice."""

    def __init__(self, scene: Scene, known: Sequence[Brick], added: Added) -> None:
        self._scene, self._known = scene, list(known)
        window, grey = scene.evidence.window, scene.evidence.figure.pixels @ LUMA
        self._camera = scene.camera.cropped(0, 0, FINE)
        self._bare = rasterise(known, self._camera, Box(*(FINE * side for side in window)))
        entries = self._entries(added, window)
        fit = _InkFit(entries, scene.shading.palette)
        grey = _registered(grey, _drawn(fit.inks(grey), entries))
        self._inks, self._grey = fit.inks(grey), _blurred(grey)
        contrast = cv2.morphologyEx(self._grey, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
        self._variances = NOISE_LEVELS**2 + np.square(NOISE_SHARE * contrast)

    def gain(self, chosen: Added, rival: Added) -> float:
        """About the number of pixels that only the rival gets right."""
        frame = self._scene.camera.frame(sorted(chosen ^ rival), RIM_PX)
        window = overlap(frame, self._scene.evidence.window)
        return self._error(chosen, window) - self._error(rival, window) if min(window[2:]) else 0.0

    def _error(self, added: Added, window: Box) -> float:
        span = np.s_[window.y : window.y + window.height, window.x : window.x + window.width]
        errors = _drawn(self._inks, self._entries(added, window)) - self._grey[span]
        return float(np.log1p(np.square(errors) / self._variances[span]).sum())

    def _entries(self, added: Added, window: Box) -> NDArray[np.int32]:
        """Each sample's ink. The paper's come first, then those of each colour in the palette."""
        x, y, width, height = fine = Box(*(FINE * side for side in window))
        labels, nearness = (layer[y : y + height, x : x + width] for layer in self._bare)
        new = rasterise(sorted(added), self._camera, fine)
        labels = np.where(new.nearness > nearness, new.labels + np.float32(SLOT * len(self._known)), labels)
        raster = Raster(labels, nearness)
        firsts = (self._scene.shading.columns([*self._known, *sorted(added)]) + 1) * INKS
        firsts[0] = 0
        outlines = raster.outlines
        own = np.where(outlines, LINE, raster.kinds + cv2.dilate(outlines, CROSS) * np.uint8(BESIDE_LINE))
        return np.asarray(firsts.take(raster.slots) + own, np.int32)


class _InkFit:
    """A pixel is the mean of its samples' inks, which least squares then gives."""

    def __init__(self, entries: NDArray[np.int32], palette: Sequence[int]) -> None:
        height, width = (side // FINE for side in entries.shape)
        samples = entries.reshape(height, FINE, width, FINE).swapaxes(1, 2)[::2, ::2].ravel()
        self._shares = csr_array(
            (np.full(len(samples), FINE**-2.0), samples, np.arange(0, len(samples) + 1, FINE**2)),
            shape=(len(samples) // FINE**2, (len(palette) + 1) * INKS),
        )
        self._products = (self._shares.T @ self._shares).toarray()
        own = np.array([(255, 255, 255), *(colours()[code].rgb[::-1] for code in palette)]) @ LUMA
        self._usual = np.column_stack([np.outer(own, Ink().gains), np.full(len(own), Ink().line)]).ravel()

    def inks(self, grey: Floats) -> Floats:
        """One that the drawing does not show keeps its usual level."""
        sums, fits = self._shares.T @ grey[::2, ::2].ravel(), []
        surfaces, line = np.split(np.eye(KINDS + 1), [KINDS])
        for boldness in BOLDNESS:
            blend = np.vstack([surfaces, (1 - boldness) * surfaces + boldness * line, line])
            blends = np.kron(np.eye(len(sums) // INKS), blend)
            products = blends.T @ self._products @ blends + np.eye(len(self._usual))
            inks = blends @ np.linalg.solve(products, blends.T @ sums + self._usual)
            fits.append((inks @ self._products @ inks - 2 * inks @ sums, inks))
        return np.asarray(min(fits, key=lambda fit: fit[0])[1], np.float32)


def _drawn(inks: Floats, entries: NDArray[np.int32]) -> Floats:
    return _blurred(
        cv2.resize(inks.take(entries), None, fx=1 / FINE, fy=1 / FINE, interpolation=cv2.INTER_AREA)
    )


def _blurred(grey: cv2.typing.MatLike) -> Floats:
    return np.asarray(cv2.GaussianBlur(grey, (0, 0), BLUR_PX), np.float32)


def _registered(grey: Floats, redrawn: Floats) -> Floats:
    """The drawing, stretched and moved by the fraction of a pixel that lays it on the redrawing."""
    slopes = np.stack([np.gradient(redrawn, axis=axis) for axis in (1, 0)], axis=2)
    rows, columns = np.nonzero(np.abs(slopes[..., 0]) + np.abs(slopes[..., 1]) > 2 * NOISE_LEVELS)
    places = np.column_stack([columns, rows, np.ones(len(rows))])
    terms = (slopes[rows, columns, :, None] * places[:, None]).reshape(-1, 6)
    warp, moved = np.eye(2, 3), grey
    for _ in range(2):
        errors = (redrawn - _blurred(moved))[rows, columns]
        warp += np.linalg.solve(terms.T @ terms + np.eye(6), terms.T @ errors).reshape(2, 3).astype(float)
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        moved = np.asarray(
            cv2.warpAffine(grey, warp, grey.shape[::-1], None, flags, cv2.BORDER_REPLICATE), np.float32
        )
    return moved
