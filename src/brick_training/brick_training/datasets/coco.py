"""Reads COCO sets: our own shards, and files as CVAT, Label Studio and others export them."""

import json
import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pycocotools import mask as coco_mask
from pydantic import BaseModel, ConfigDict, ValidationError

from brick_core.colours import find_colour
from brick_core.documents import describe_problems
from brick_core.errors import InputError
from brick_training.datasets.masks import Coordinate, Rle, Runs, Segmentation, Side, mask_from
from brick_training.datasets.shards import MANIFEST, shard_folders
from brick_training.datasets.writer import ANNOTATIONS

MAX_FILE_BYTES = 1 << 30

Box = tuple[float, float, float, float]
Model = TypeVar("Model", bound=BaseModel)


class Category(NamedTuple):
    name: str
    parts: tuple[str, ...]
    """Any of these numbers is right. With none, any part of `group` is."""
    colour: str | None = None
    group: str = ""


@dataclass(frozen=True, slots=True)
class Annotation:
    category: Category
    box: Box
    """x, y, width, height."""
    mask: Rle | None = None
    score: float = 1.0
    crowd: bool = False
    """A region that is neither scored nor learned from."""


@dataclass(frozen=True)
class Picture:
    source: Path
    """The COCO file that lists it."""
    id: int | str
    file_name: str
    width: int
    height: int
    """Both are 0 where the file gives none, as Label Studio does for a picture with no annotation."""
    annotations: list[Annotation] = field(default_factory=list)


class CocoFile(NamedTuple):
    pictures: list[Picture]
    categories: dict[int | str, Category]


class _Entry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class _Image(_Entry):
    id: int | str
    file_name: str = ""
    width: Side | None = None
    height: Side | None = None


class _Category(_Entry):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    id: int | str
    name: str
    supercategory: str | None = None
    part: str | None = None
    colour: str | None = None
    part_numbers: tuple[str, ...] | None = None


class AnnotationEntry(_Entry):
    image_id: int | str
    category_id: int | str
    bbox: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | tuple[()] | None = None
    segmentation: Segmentation = None
    score: float = 1.0
    iscrowd: bool = False
    colour: str | None = None
    attributes: dict[str, Any] | None = None


class _Document(_Entry):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[AnnotationEntry] = []


def read_pictures(path: Path) -> list[Picture]:
    """From a rendered data set, a COCO file, or the folder that an annotation tool exported."""
    if (path / MANIFEST).is_file():
        files = [folder / ANNOTATIONS for folder in shard_folders(path)]
    else:
        files = [coco_file_in(path)]
    return [picture for file in files for picture in read_coco(file).pictures]


def coco_file_in(path: Path) -> Path:
    if not path.is_dir():
        return path
    files = sorted([*path.glob("[!.]*.json"), *path.glob("annotations/instances*.json")])
    if len(files) != 1:
        found = ", ".join(str(file.relative_to(path)) for file in files) or "none"
        raise InputError(f"{path} must hold one COCO file, or name the one that you mean. It has {found}.")
    return files[0]


def read_json(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 30} GiB.")
        return json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        hint = "Unpack it first." if path.suffix.lower() == ".zip" else f"{error}."
        raise InputError(f"{path} is not a JSON file. {hint}") from None


def validated(model: type[Model], values: Any, path: Path) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise InputError(f"{path} is not in COCO's format: {describe_problems(error)}") from None


def read_coco(path: Path) -> CocoFile:
    document = validated(_Document, read_json(path), path)
    categories = {entry.id: _category(entry) for entry in document.categories}
    pictures = [
        Picture(path, image.id, image.file_name, image.width or 0, image.height or 0)
        for image in document.images
    ]
    if len({picture.id for picture in pictures}) < len(pictures) or len(categories) < len(
        document.categories
    ):
        raise InputError(f"{path} gives the same id to two images or two categories.")
    file = CocoFile(pictures, categories)
    for picture, found in zip(pictures, annotations_on(file, document.annotations, path), strict=True):
        picture.annotations.extend(found)
    return file


def annotations_on(file: CocoFile, entries: list[AnnotationEntry], path: Path) -> list[list[Annotation]]:
    """Entries from `path` that use the ids of `file`, for each of its pictures."""
    places = {picture.id: place for place, picture in enumerate(file.pictures)}
    found: list[list[Annotation]] = [[] for _ in file.pictures]
    for number, entry in enumerate(entries, 1):
        try:
            if entry.image_id not in places:
                raise ValueError(f"no image has the id {entry.image_id!r}")
            if entry.category_id not in file.categories:
                raise ValueError(f"no category has the id {entry.category_id!r}")
            place = places[entry.image_id]
            found[place].append(_annotation(entry, file.pictures[place], file.categories[entry.category_id]))
        except ValueError as error:
            raise InputError(f"{path}, annotation {number}: {error}.") from None
    return found


def _category(entry: _Category) -> Category:
    """Without our own fields, the name is a part's number or label, or `<part>_<colour>`."""
    part, colour = entry.part, find_colour(entry.colour or "")
    named = re.fullmatch(r"(\d{3,}[a-z0-9]*)[_ ](.+)", entry.name, re.I)
    if not part and named and (colour := find_colour(named[2])):
        part = named[1]
    parts = (part or entry.name,) if entry.part_numbers is None else entry.part_numbers
    return Category(entry.name, parts, colour.name if colour else None, entry.supercategory or "")


def _annotation(entry: AnnotationEntry, picture: Picture, category: Category) -> Annotation:
    shape = picture.height, picture.width
    if 0 in shape and isinstance(entry.segmentation, Runs):
        shape = entry.segmentation.size
    if entry.segmentation and 0 in shape:
        raise ValueError("its image has no width and height")
    mask = mask_from(entry.segmentation, *shape)
    if entry.bbox:
        x, y, width, height = entry.bbox
    elif mask:
        x, y, width, height = coco_mask.toBbox(mask).tolist()
    else:
        raise ValueError("it has neither a box nor a mask")
    if width < 0 or height < 0:
        raise ValueError("its box has a negative size")
    # CVAT writes a rotated box upright with its angle beside it, and marks each painted mask as a crowd.
    from_cvat = entry.attributes is not None and "occluded" in entry.attributes
    degrees = (entry.attributes or {}).get("rotation")
    if not mask and isinstance(degrees, int | float) and 0 < degrees < 360:
        cos, sin = abs(math.cos(math.radians(degrees))), abs(math.sin(math.radians(degrees)))
        across, down = width * cos + height * sin, width * sin + height * cos
        x, y, width, height = x + (width - across) / 2, y + (height - down) / 2, across, down
    if colour := find_colour(entry.colour or ""):  # As `brick detect --coco` writes it.
        category = category._replace(colour=colour.name)
    return Annotation(category, (x, y, width, height), mask, entry.score, entry.iscrowd and not from_cvat)
