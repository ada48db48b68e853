"""The corrections as ZIP files, for `brick teach` and for `brick-train finetune`."""

import json
import zipfile
from typing import IO, Any

from brick_core.errors import InputError
from brick_perception.teaching import folder_name
from brick_sorter.dashboard.store import Correction, Store


def write_folders(store: Store, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for label, sample in _corrections(store):
            archive.writestr(f"{folder_name(label)}/{sample.id}.png", store.png(sample.id))


def write_coco(store: Store, file: IO[bytes]) -> None:
    """Labels are the operator's; boxes and masks are the model's. A neighbour is a region to ignore."""
    categories: dict[str, int] = {}
    images, annotations = [], list[dict[str, Any]]()
    with zipfile.ZipFile(file, "w") as archive:
        for image_id, (label, sample) in enumerate(_corrections(store), 1):
            assert sample.size
            assert sample.box
            (width, height), name = sample.size, f"images/{sample.id}.png"
            archive.writestr(name, store.png(sample.id))
            images.append({"id": image_id, "file_name": name, "width": width, "height": height})
            links = {"image_id": image_id, "category_id": categories.setdefault(label, len(categories) + 1)}
            own = {"bbox": sample.box, "area": sample.box.width * sample.box.height, "iscrowd": 0}
            if sample.runs:
                mask = {"size": [height, width], "counts": sample.runs}
                own |= {"segmentation": mask, "area": sum(sample.runs[1::2])}
            crowds = [
                {"bbox": box, "area": box.width * box.height, "iscrowd": 1} for box in sample.neighbours
            ]
            annotations += [links | each for each in (own, *crowds)]
        document = {
            "info": {"description": "Corrected labels, with model-labelled boxes and masks", "version": "1"},
            "images": images,
            "categories": [
                {"id": place, "name": label, "part": label} for label, place in categories.items()
            ],
            "annotations": [{"id": place} | each for place, each in enumerate(annotations, 1)],
        }
        archive.writestr("annotations.json", json.dumps(document))


def _corrections(store: Store) -> list[Correction]:
    if corrections := store.corrections():
        return corrections
    raise InputError("There are no corrections to export yet.")
