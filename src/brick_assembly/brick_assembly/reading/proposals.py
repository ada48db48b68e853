"""A Mask R-CNN's guesses at the new bricks in a drawing."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_assembly.reading.scene import Scene
from brick_core.boxes import overlap
from brick_core.tracks import Box, Pixels
from brick_perception.inference.finder import STRIDE_PX
from brick_perception.inference.instances import Instance
from brick_perception.inference.network import Network

SHIPPED_NETWORK = Path(__file__).parent / "proposer.onnx"
SCALE = 0.9
"""The network's pixels to an LDU."""
FADED = 128
LEAST_SCORE = 0.4
MOST_MASKS = 8


def novelty_picture(scene: Scene) -> Pixels:
    """What the network sees: the drawing at its scale, faded wherever the known bricks explain it."""
    zoom = SCALE / scene.camera.scale
    pixels, cost = (
        cv2.resize(layer, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        for layer in (scene.evidence.figure.pixels, scene.known.cost)
    )
    kept = (6 * cv2.blur(cost, (7, 7)) - 0.25).clip(0.25, 1)[..., None]
    return np.asarray(kept * pixels + (1 - kept) * FADED, np.uint8)


def padded(picture: Pixels, width: int, height: int) -> Pixels:
    """To at least this size, in the colour of its corner, which is bare paper."""
    below, beside = max(height - picture.shape[0], 0), max(width - picture.shape[1], 0)
    return np.asarray(
        cv2.copyMakeBorder(picture, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=picture[0, 0].tolist()),
        np.uint8,
    )


class Proposals:
    def __init__(self, path: Path | None = None) -> None:
        self._network = Network(
            (path or SHIPPED_NETWORK).read_bytes(), "proposer", ("boxes", "scores", "masks"), threads=1
        )

    def __call__(self, scene: Scene) -> list[NDArray[np.uint8]]:
        """Masks over the drawing, likeliest first."""
        picture, window = novelty_picture(scene), scene.evidence.window
        height, width = (side + -side % STRIDE_PX for side in picture.shape[:2])
        boxes, scores, small_masks = self._network(padded(picture, width, height))
        masks = []
        for index in np.flatnonzero(scores >= LEAST_SCORE)[:MOST_MASKS]:
            x, y, x_end, y_end = np.rint(boxes[index] * scene.camera.scale / SCALE).astype(int).tolist()
            instance = Instance(Box(x, y, x_end - x, y_end - y), scores[index], small_masks[index])
            x, y, width, height = shown = overlap(instance.box, window)
            if width and height:
                masks.append(np.zeros((window.height, window.width), np.uint8))
                masks[-1][y : y + height, x : x + width] = instance.mask_within(shown)
        return masks
