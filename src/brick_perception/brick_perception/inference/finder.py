"""Runs the Mask R-CNN at the scales at which a picture's parts have the sizes that it was trained on."""

import math
from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from brick_core.errors import InputError
from brick_core.tracks import Box, Pixels
from brick_perception.inference.instances import Instance, distinct
from brick_perception.inference.network import Network
from brick_perception.inference.views import resize
from brick_perception.manifest import Manifest

STRIDE_PX = 32
SMALL_PX = 40
"""An object shorter than this is left to the next finer scale, where there is one."""
LARGE_PX = 300
"""An object longer than this is left to the next coarser scale, at which a long beam may be too thin."""
SHARED_PX = 208
"""Tiles overlap by so much. An object that they sever is large enough for the next coarser scale."""
TILE_PX = 928
"""Few enough parts fit on a tile to stay within the graph's limit on proposals."""
FINEST_PX = 1600
MAX_ENLARGEMENT = 1.5
MAX_STEP = 3.3
RIVAL_SCORE = 0.05
"""A weaker guess at an object that is found anyway still counts as doubt about its class."""


class Finder:
    def __init__(self, graph: bytes, manifest: Manifest, threads: int) -> None:
        self.network = Network(graph, "finder", ("boxes", "scores", "labels", "masks"), threads)
        self._manifest = manifest

    def glance(self, image: Pixels, long_px: int = 0) -> list[Instance]:
        """Look once, at the bundle's size or, if it is larger, at `long_px`."""
        return self._best(list(self._scan(image, max(long_px, self._manifest.finder_px), tiled=False)))

    def search(self, image: Pixels) -> list[Instance]:
        """Look for objects of every size."""
        *_, (found, _) = self.close_in(image)
        return found

    def close_in(self, image: Pixels) -> Iterator[tuple[list[Instance], float]]:
        """`search`, a scale at a time: what is seen so far, and the size below which that is only a hint."""
        long_px, coarsest_px = max(image.shape[:2]), self._manifest.finder_px
        sides = [coarsest_px] if self._manifest.kind == "paper" else scales(long_px, coarsest_px)
        found: list[Instance] = []
        for side in sides:
            least = 0 if side == sides[-1] else SMALL_PX * long_px / side
            most = math.inf if side == sides[0] else LARGE_PX * long_px / side
            scanned = self._scan(image, side, tiled=len(sides) > 1)
            seen = [one for one in scanned if max(one.box[2:]) <= most]
            yield self._best(found + seen), least
            found += [one for one in seen if max(one.box[2:]) >= least]

    def _best(self, found: list[Instance]) -> list[Instance]:
        least = self._manifest.tuning.find_score
        rivals = RIVAL_SCORE if self._manifest.kind == "paper" else least
        ranked = sorted((one for one in found if one.score >= min(least, rivals)), key=lambda one: -one.score)
        return [one for one in distinct(ranked) if one.score >= least]

    def _scan(self, image: Pixels, long_px: int, tiled: bool) -> Iterator[Instance]:
        scaled = resize(image, long_px / max(image.shape[:2]))
        height, width = scaled.shape[:2]
        whole = np.array([0, 0, width, height])
        to_source = np.tile([image.shape[1] / width, image.shape[0] / height], 2)
        spans = [_tiles(side) if tiled else [(0, side)] for side in (width, height)]
        for (left, right), (top, bottom) in product(*spans):
            boxes, scores, labels, masks = self.network(_padded(scaled[top:bottom, left:right]))
            if boxes.shape != (len(scores), 4) or masks.ndim != 3 or not np.isfinite(boxes).all():
                raise InputError("The model's finder does not give a box and a mask for each score.")
            tile = np.array([left, top, right, bottom])
            boxes = boxes + np.tile(tile[:2], 2)
            severed = ((np.abs(boxes - tile) < 2) | ((boxes - tile) * (-1, -1, 1, 1) > 0)) & (tile != whole)
            corners = np.rint(boxes.clip(0, np.tile(whole[2:], 2)) * to_source).astype(int).tolist()
            for index in np.flatnonzero(~severed.any(axis=1)):
                (x, y, x_end, y_end), score = corners[index], float(scores[index])
                if x_end > x and y_end > y:
                    yield Instance(
                        Box(x, y, x_end - x, y_end - y), score, masks[index], {labels[index]: score}
                    )


def scales(long_px: int, coarsest_px: int) -> list[int]:
    """The long sides at which to see a picture, from the one at which a part may fill it."""
    finest = min(MAX_ENLARGEMENT * long_px, FINEST_PX)
    if finest < MAX_ENLARGEMENT * coarsest_px:
        return [coarsest_px]
    steps = math.ceil(math.log(finest / coarsest_px, MAX_STEP))
    return [round(side) for side in np.geomspace(coarsest_px, finest, steps + 1)]


def _tiles(side: int) -> list[tuple[int, int]]:
    count = max(1, math.ceil((side - SHARED_PX) / (TILE_PX - SHARED_PX)))
    step = (side - SHARED_PX) / count
    return [(round(index * step), round((index + 1) * step + SHARED_PX)) for index in range(count)]


def _padded(image: Pixels) -> Pixels:
    """Padded in the colour of its rim, which draws no edge that could pass for a part's."""
    rim = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
    below, beside = (-side % STRIDE_PX for side in image.shape[:2])
    colour = np.sort(rim, axis=0)[len(rim) // 2].tolist()
    return np.asarray(
        cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=colour), np.uint8
    )
