"""The one writer of a shard's images and COCO annotations."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco_mask

from brick_training.datasets.masks import encode_mask

ANNOTATIONS = "annotations.json"
JPEG_QUALITY = 95


class Instance(NamedTuple):
    """One part in a picture. The mask has the picture's size and marks the visible pixels."""

    part: str
    colour: str
    mask: NDArray[np.bool_]


def write_shard(folder: Path, pictures: Iterable[tuple[NDArray[np.uint8], Iterable[Instance]]]) -> None:
    """Write BGR pictures and their instances. Wholly hidden instances are left out."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    category_ids: dict[tuple[str, str], int] = {}
    for image_id, (pixels, instances) in enumerate(pictures, 1):
        name = f"{image_id:05d}.jpg"
        (folder / name).write_bytes(
            cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].data
        )
        images.append(
            {"id": image_id, "file_name": name, "height": pixels.shape[0], "width": pixels.shape[1]}
        )
        for part, colour, mask in instances:
            if not mask.any():
                continue
            code = encode_mask(mask)
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": image_id,
                    "category_id": category_ids.setdefault((part, colour), len(category_ids) + 1),
                    "segmentation": code,
                    "bbox": coco_mask.toBbox(code).tolist(),
                    "area": int(coco_mask.area(code)),
                    "iscrowd": 0,
                }
            )
    categories = [
        {"id": number, "name": f"{part}_{colour}", "part": part, "colour": colour}
        for (part, colour), number in category_ids.items()
    ]
    document = {"info": {}, "images": images, "annotations": annotations, "categories": categories}
    (folder / ANNOTATIONS).write_text(json.dumps(document), encoding="utf-8")
