"""Many photos, large photos, crowded photos and a large gallery."""

import itertools
import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from benchmarks.speed.jobs.running import command, python
from benchmarks.speed.tabletop import table_photo

from brick_core.calibration import Calibration
from brick_core.catalogue import Catalogue, shipped_catalogue
from brick_perception.bundle import read_bundle, write_bundle
from brick_perception.gallery import Gallery
from brick_perception.inference.detector import Detector

DISTINCT_PHOTOS = 100


def _close_ups(paths):
    photos = [cv2.imencode(".jpg", table_photo(1, 320, seed))[1] for seed in range(DISTINCT_PHOTOS)]
    for path, photo in zip(paths, itertools.cycle(photos)):
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_bytes(photo.tobytes())


def _model_of(parts, folder):
    """The shipped networks, with a gallery filled up with copies of real parts under new numbers."""
    bundle = read_bundle()
    moulds = itertools.islice(itertools.cycle(shipped_catalogue().parts), parts - len(bundle.catalogue.parts))
    added = [part.model_copy(update={"number": f"x{n}", "aliases": ()}) for n, part in enumerate(moulds)]
    rows = np.random.default_rng(0).normal(size=(len(added), bundle.gallery.embeddings.shape[1]))
    gallery = bundle.gallery + Gallery.of(rows, [part.number for part in added])
    write_bundle(
        replace(bundle, catalogue=bundle.catalogue.with_parts(added), gallery=gallery), folder / "model"
    )
    return folder / "model"


def identify(photos, folder):
    _close_ups(folder / f"{n}.jpg" for n in range(photos))
    return command("brick", "identify", folder)


def detect(parts, folder, megapixels=12):
    cv2.imwrite(str(folder / "table.jpg"), table_photo(parts, round(math.sqrt(megapixels * 4e6 / 3))))
    return command(
        "brick", "detect", folder / "table.jpg", "--draw", folder / "drawn", "--coco", folder / "coco.json"
    )


def detect_large(megapixels, folder):
    return detect(20, folder, megapixels)


def identify_among(parts, folder):
    model = _model_of(parts, folder)
    listed = [f"{part.number},Red,1\n" for part in read_bundle(model).catalogue.parts]
    (folder / "list.csv").write_text("".join(["Part,Color,Quantity\n", *listed]))
    _close_ups(folder / f"{n}.jpg" for n in range(20))
    return command("brick", "identify", folder, "--model", model, "--catalogue", folder / "list.csv")


def measure_among(parts, folder):
    return python(_detect_calibrated, str(_model_of(parts, folder)))


def _detect_calibrated(model):
    calibration = Calibration.overhead((2000, 1500), 0.00025)
    assert Detector(read_bundle(Path(model))).detect(table_photo(60, 2000), calibration)


def teach(photos, folder):
    """Five photos to a label, into a gallery of ten times as many parts."""
    _close_ups(folder / "photos" / f"new{n // 5}" / f"{n}.jpg" for n in range(photos))
    model = _model_of(10 * photos, folder)
    return command("brick", "teach", folder / "photos", "--model", model, "--out", folder / "taught")


def enrol(parts, folder):
    """Parts of the shipped bundle, into a copy that lacks them."""
    bundle = read_bundle()
    numbers = [part.number for part in bundle.catalogue.parts[:parts]]
    kept = [row for row, label in enumerate(bundle.labels) if label not in numbers]
    gallery = Gallery.of(bundle.gallery.embeddings[kept], [bundle.labels[row] for row in kept])
    rest = Catalogue(parts=bundle.catalogue.parts[parts:])
    write_bundle(replace(bundle, catalogue=rest, gallery=gallery), folder / "model")
    return command(
        "brick-train", "enrol", *numbers, "--model", folder / "model", "--out", folder / "enrolled"
    )
