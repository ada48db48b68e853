"""Draws detections on a picture."""

import zlib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from brick_core.atomic import atomic_file
from brick_core.detections import Detection
from brick_core.errors import InputError
from brick_core.tracks import Pixels

_UNKNOWN = (60, 60, 230)
_INKS = ((80, 200, 60), (240, 170, 40), (40, 200, 250), (220, 110, 220), (210, 210, 50), (60, 150, 255))


def draw_detections(image: Pixels, detections: Iterable[Detection]) -> Pixels:
    """A copy with each part's outline, number and score: red if unknown, else coloured by category."""
    canvas = image.copy()
    scale = max(0.35, max(image.shape[:2]) / 2400)
    weight = max(1, round(1.5 * scale))
    for detection in detections:
        x, y, width, height = detection.box
        ink = _UNKNOWN if detection.unknown else _INKS[zlib.crc32(detection.category.encode()) % len(_INKS)]
        mask = (
            np.ones((height, width), np.uint8) if detection.mask is None else detection.mask.astype(np.uint8)
        )
        contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(x, y))
        cv2.drawContours(canvas, contours, -1, ink, weight, cv2.LINE_AA)
        text = f"{detection.part}{'?' if detection.unknown else ''} {detection.score:.2f}"
        (wide, tall), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, weight)
        left, top = max(0, min(x, image.shape[1] - wide)), max(0, y - tall - below - 2)
        cv2.rectangle(canvas, (left, top), (left + wide, top + tall + below), ink, cv2.FILLED)
        cv2.putText(
            canvas, text, (left, top + tall), cv2.FONT_HERSHEY_SIMPLEX, scale, (0, 0, 0), weight, cv2.LINE_AA
        )
    return canvas


class Overlays:
    """A folder of drawn photos, each named after its source, with a number where names repeat."""

    def __init__(self, folder: Path, sources: Iterable[str]) -> None:
        if folder.resolve() in {Path(source).resolve().parent for source in sources}:
            raise InputError(f"{folder} holds the photos themselves. Choose another folder to draw in.")
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._uses: Counter[str] = Counter()

    def write(self, source: str, image: Pixels, detections: Iterable[Detection]) -> None:
        name = Path(source).stem
        while self._uses[name.casefold()]:
            self._uses[name.casefold()] += 1
            name = f"{name}-{self._uses[name.casefold()]}"
        self._uses[name.casefold()] = 1
        with atomic_file(self._folder / f"{name}.jpg") as partial:
            partial.write_bytes(cv2.imencode(".jpg", draw_detections(image, detections))[1].tobytes())
