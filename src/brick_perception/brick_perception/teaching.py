"""Adds labels to a bundle from a few photos of each. No network changes, so nothing is forgotten."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from brick_core.catalogue import Catalogue, Part, plain_number, shipped_catalogue
from brick_core.errors import InputError
from brick_core.tracks import Box, Pixels
from brick_perception.bundle import Bundle
from brick_perception.gallery import STRANGER, Gallery
from brick_perception.images import list_images, natural_order
from brick_perception.inference.detector import Detector
from brick_perception.inference.recogniser import GalleryRecogniser

MAX_LABEL_LENGTH = 80
SHARED = 0.5
"""So much of a label's mean is added to each of its rows, which dulls what is chance in one photo."""


def labelled_photos(folder: Path) -> list[tuple[str, Path]]:
    """The photos in each subfolder, with its name as their label."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    labels = [path for path in folder.iterdir() if path.is_dir() and not path.name.startswith((".", "__"))]
    if not labels:
        raise InputError(
            f"{folder} has no subfolders. Put the photos of each part in a folder named after it."
        )
    photos = []
    for label in sorted(labels, key=natural_order):
        paths = list_images(label)
        if not paths:
            raise InputError(f"{label} holds no photos.")
        photos += [(unquote(label.name), path) for path in paths]
    return photos


def folder_name(label: str) -> str:
    """The subfolder that `labelled_photos` reads as this label. What a path could misread is %-escaped."""
    return re.sub(r'^[._]|[/\\:*?"<>|%]|[. ]$', lambda found: f"%{ord(found[0]):02X}", label)


def teach(bundle: Bundle, photos: Iterable[tuple[str, Pixels]]) -> Bundle:
    """A bundle that also knows these photos, each of one part, by their labels: part numbers or any names."""
    return teach_boxes(bundle, ((label, image, None) for label, image in photos))


def teach_boxes(bundle: Bundle, photos: Iterable[tuple[str, Pixels, Box | None]]) -> Bundle:
    """As `teach`, with the part's box in each photo where that is known."""
    detector = Detector(bundle)
    recogniser = detector.recogniser
    if bundle.gallery is None or not isinstance(recogniser, GalleryRecogniser):
        raise InputError("A paper bundle has no gallery to teach. Use `brick-train finetune`.")
    catalogue, labels, embeddings = bundle.catalogue, [], []
    for label, image, box in photos:
        if label not in labels:
            catalogue = _with_label(catalogue, label.strip())
        labels.append(label)
        embeddings.append(recogniser.embed(image, box or detector.identify(image).box)[0])
    if not labels:
        raise InputError("There are no photos to learn from.")
    rows, names = np.array(embeddings), np.array(labels)
    for label in set(labels):
        rows[names == label] += SHARED * rows[names == label].mean(axis=0)
    return replace(bundle, catalogue=catalogue, gallery=bundle.gallery + Gallery.of(rows, labels, True))


def check_label(label: str) -> None:
    if (
        not 0 < len(plain_number(label)) <= MAX_LABEL_LENGTH
        or label[0] == STRANGER
        or not label.isprintable()
    ):
        raise InputError(
            f"{label[:MAX_LABEL_LENGTH]!r} cannot be a label, which has 1 to {MAX_LABEL_LENGTH} printable "
            f"characters and does not begin with {STRANGER}."
        )


def _with_label(catalogue: Catalogue, label: str) -> Catalogue:
    check_label(label)
    known = catalogue.find(label)
    part = known or shipped_catalogue().find(label) or Part(number=label, name=label, category=label)
    # What has been photographed on a line is no rarity there.
    taught = part.called(label).model_copy(update={"commonness": 1.0})
    parts = tuple(taught if each is known else each for each in catalogue.parts)
    return Catalogue(parts=parts).with_parts([taught])
