"""Flat painted shapes, and stand-ins for the networks that read them, so that each rule is tested alone."""

import cv2
import numpy as np
import pytest

from brick_core.catalogue import Catalogue, shipped_catalogue
from brick_perception.bundle import Bundle
from brick_perception.gallery import Gallery
from brick_perception.inference import finder, recogniser
from brick_perception.inference.detector import Detector
from brick_perception.manifest import Manifest, Tuning

PARTS = ("3001", "3023b", "32073", "3706", "32526")
LABELS = (*PARTS, "30000", "~screw", "~finger", "~floor")
PAINTS = {
    "brick": {"3001": 1},
    "plate": {"3023b": 1},
    "axle": {"32073": 1, "3706": 1},
    "elbow": {"32526": 1},
    "distractor": {"30000": 1},
    "screw": {"~screw": 1},
    "finger": {"~finger": 1},
    "novelty": {"new": 1},
    "brick or plate": {"3001": 1, "3023b": 0.98},
    "belt": {"~floor": 1},
}
AXES = (*LABELS, "new")


def blue_of(paint):
    return 20 * list(PAINTS).index(paint) + 10


class PaintReader:
    score = 0.95

    def __init__(self, graph, title, outputs, threads):
        self.provider, self.runs, self._read = "CPU", 0, getattr(self, title)

    def __call__(self, pixels):
        self.runs += 1
        return self._read(pixels)

    def finder(self, image):
        assert image.shape[0] % 32 == image.shape[1] % 32 == 0
        boxes, masks, labels = [], [], []
        for label, paint in enumerate(list(PAINTS)[:-1], 1):
            painted = (image[..., 0] == blue_of(paint)) & (image[..., 1] > 250)
            _, regions, stats, _ = cv2.connectedComponentsWithStats(painted.astype(np.uint8))
            for region, (x, y, width, height, _) in enumerate(stats[1:], 1):
                if 8 <= max(width, height) <= 220:
                    boxes.append((x, y, x + width, y + height))
                    mask = (regions[y : y + height, x : x + width] == region).astype(np.float32)
                    masks.append(cv2.resize(mask, (28, 28), interpolation=cv2.INTER_AREA))
                    labels.append(label)
        scores = np.full(len(boxes), self.score)
        return np.reshape(boxes, (-1, 4)), scores, np.array(labels), np.reshape(masks, (-1, 28, 28))

    def recogniser(self, views):
        inner = views[0, 16:-16, 16:-16]
        blues = inner[..., 0][inner[..., 1] > 250]
        paint = list(PAINTS)[np.bincount(blues).argmax() // 20] if len(blues) else "belt"
        embedding = np.array([[PAINTS[paint].get(axis, 0) for axis in AXES]], np.float32)
        return embedding / np.linalg.norm(embedding), np.array([[0.0, 2.0, 0.0]])


@pytest.fixture
def bundle(monkeypatch):
    monkeypatch.setattr(finder, "Network", PaintReader)
    monkeypatch.setattr(recogniser, "Network", PaintReader)
    catalogue = Catalogue(parts=tuple(map(shipped_catalogue().get, PARTS)))
    gallery = Gallery.of(np.eye(len(LABELS), len(AXES)), LABELS)
    # The stand-in's embeddings lie further apart than a trained recogniser's.
    tuning = Tuning(temperature=1 / 24, unknown_cosine=0.4, known_score=0.7, size_error_mm=0.9)
    manifest = Manifest(kind="fast", colours=(1, 14, 71), tuning=tuning)
    return Bundle(manifest, catalogue, b"finder", b"recogniser", gallery)


@pytest.fixture
def detector(bundle):
    return Detector(bundle)


@pytest.fixture
def paint():
    def painted(size, *shapes):
        """Each shape is a paint, and a box or a list of corners."""
        image = np.zeros((size[1], size[0], 3), np.uint8)
        for name, place in shapes:
            if np.ndim(place) == 1:
                x, y, width, height = place
                image[y : y + height, x : x + width] = (blue_of(name), 255, 0)
            else:
                cv2.fillPoly(image, [np.rint(place).astype(np.int32)], (blue_of(name), 255, 0))
        return image

    return painted
