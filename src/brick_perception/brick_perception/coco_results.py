"""Detections as a COCO file, which evaluation reads and annotation tools import."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from brick_core.atomic import atomic_file
from brick_core.catalogue import Part
from brick_core.detections import Detection
from brick_core.errors import InputError
from brick_core.tracks import Pixels


class CocoResults:
    def __init__(self, path: Path, parts: Sequence[Part]) -> None:
        if path.is_dir() or (path.exists() and not _is_ours(path)):
            raise InputError(f"{path} exists and is not an earlier result of --coco. Choose another name.")
        self._path, self._parts = path, parts
        self._ids = {part.number: index for index, part in enumerate(parts, 1)}
        self._images: list[dict[str, Any]] = []
        self._annotations: list[dict[str, Any]] = []

    def add(self, file_name: str, image: Pixels, detections: Iterable[Detection]) -> None:
        height, width = image.shape[:2]
        image_id = len(self._images) + 1
        self._images.append({"id": image_id, "file_name": file_name, "width": width, "height": height})
        for detection in detections:
            counts = run_lengths(detection, height, width)
            self._annotations.append(
                {
                    "id": len(self._annotations) + 1,
                    "image_id": image_id,
                    "category_id": self._ids[detection.part],
                    "bbox": list(detection.box),
                    "segmentation": {"size": [height, width], "counts": counts},
                    "area": sum(counts[1::2]),
                    "iscrowd": 0,
                    "score": round(detection.score, 4),
                    "colour": detection.colour,
                    "unknown": detection.unknown,
                }
            )

    def write(self) -> None:
        categories = [
            {"id": self._ids[part.number], "name": part.number, "supercategory": part.category}
            for part in self._parts
        ]
        document = {"info": _INFO, "images": self._images, "categories": categories}
        with atomic_file(self._path) as partial:
            partial.write_text(json.dumps(document | {"annotations": self._annotations}), "utf-8")


_INFO = {"description": "Model-labelled by brick detect", "version": "1"}


def _is_ours(path: Path) -> bool:
    """A slip of the shell must not replace a photo, or annotations that someone made."""
    opening = json.dumps({"info": _INFO})[:-1].encode()
    with path.open("rb") as file:
        return file.read(len(opening)) in (opening, b"")


def run_lengths(detection: Detection, height: int, width: int) -> list[int]:
    """COCO's runs of background and mask in turn, down each column of the picture."""
    x, y, box_width, box_height = detection.box
    mask = np.ones((box_height, box_width), bool) if detection.mask is None else detection.mask
    columns, rows = np.nonzero(np.diff(mask.T, prepend=False, append=False))
    changes, counts = np.unique((columns + x) * height + rows + y, return_counts=True)
    inner = changes[(counts == 1) & (changes < height * width)]
    return [int(run) for run in np.diff([0, *inner, height * width])]
