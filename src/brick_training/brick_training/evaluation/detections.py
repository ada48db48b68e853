"""The detections to score: a bundle's, or those of a results file."""

import os
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np
from pydantic import RootModel

from brick_core.catalogue import shipped_catalogue
from brick_core.detections import Detection
from brick_core.errors import InputError
from brick_core.terminal import progress
from brick_perception.bundle import Bundle
from brick_perception.inference.detector import Detector
from brick_perception.inference.finder import RIVAL_SCORE
from brick_training.datasets.coco import (
    Annotation,
    AnnotationEntry,
    CocoFile,
    Picture,
    annotations_on,
    read_coco,
    read_json,
    validated,
)
from brick_training.datasets.masks import encode_mask
from brick_training.datasets.photos import find_photo, read_photo, shared_ending
from brick_training.evaluation.classes import ClassMatcher


def detect_all(bundle: Bundle, catalogue: str, pictures: list[Picture]) -> list[list[Annotation]]:
    """As `brick detect` answers. An `unknown` counts as its best guess."""
    for picture in pictures:
        find_photo(picture)
    if bundle.manifest.kind == "paper":
        # The paper's figures count every detection that torchvision keeps.
        tuning = bundle.manifest.tuning.model_copy(update={"find_score": RIVAL_SCORE})
        bundle = replace(bundle, manifest=bundle.manifest.model_copy(update={"tuning": tuning}))
    detector = Detector(bundle, catalogue, os.cpu_count() or 1)
    matcher = ClassMatcher(pictures, detector.catalogue)
    found = []
    for picture in progress(pictures, "Detecting", len(pictures)):
        image = read_photo(picture)
        found.append([_annotation(one, image.shape[:2], matcher) for one in detector.detect(image)])
    return found


def _annotation(detection: Detection, shape: tuple[int, ...], matcher: ClassMatcher) -> Annotation:
    x, y, width, height = detection.box
    mask = np.zeros(shape, bool, order="F")
    mask[y : y + height, x : x + width] = True if detection.mask is None else detection.mask
    category = matcher.category(detection.part, detection.colour)
    sure = detection.score if category.parts else detection.category_score
    sure *= detection.colour_score if category.colour else 1
    return Annotation(category, (x, y, width, height), encode_mask(mask), sure)


def read_results(path: Path, truth: CocoFile) -> list[list[Annotation]]:
    """COCO's list of results, in the truth's ids; or the whole COCO file of `brick detect --coco`."""
    values = read_json(path)
    if isinstance(values, list):
        return annotations_on(truth, validated(RootModel[list[AnnotationEntry]], values, path).root, path)
    matcher = ClassMatcher(truth.pictures, shipped_catalogue())
    by_name = {category.name: category for category in truth.categories.values()}
    places: dict[str, list[int]] = {}
    for place, picture in enumerate(truth.pictures):
        places.setdefault(PureWindowsPath(picture.file_name).name, []).append(place)
    found: list[list[Annotation]] = [[] for _ in truth.pictures]
    for picture in read_coco(path).pictures:
        namesakes = places.get(PureWindowsPath(picture.file_name).name, [])
        likeness = [shared_ending(picture.file_name, truth.pictures[place].file_name) for place in namesakes]
        if not likeness or likeness.count(max(likeness)) > 1:
            raise InputError(f"{path}: the image {picture.file_name!r} is not exactly one of the truth's.")
        place = namesakes[likeness.index(max(likeness))]
        true = truth.pictures[place]
        if true.width and picture.width and (true.width, true.height) != (picture.width, picture.height):
            raise InputError(f"{path}: the image {picture.file_name!r} has another size in the truth.")
        for entry in picture.annotations:
            name, parts, colour, _ = entry.category
            category = by_name.get(name) or matcher.category(parts[0] if parts else name, colour or "")
            found[place].append(replace(entry, category=category))
    return found
