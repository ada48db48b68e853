"""Masks in COCO's run-length code, from any of the forms that a COCO file may hold."""

import warnings
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco_mask
from pydantic import BaseModel, Field

MAX_SIDE_PX = 30_000

Rle = dict[str, Any]
Side = Annotated[int, Field(ge=0, le=MAX_SIDE_PX)]
Coordinate = Annotated[float, Field(ge=-MAX_SIDE_PX, le=2 * MAX_SIDE_PX)]


class Runs(BaseModel):
    size: tuple[Side, Side]
    counts: str | list[int]


Segmentation = Runs | list[list[Coordinate]] | None


def encode_mask(mask: NDArray[np.bool_]) -> Rle:
    """Compressed, and ready for JSON."""
    code = coco_mask.encode(np.asfortranarray(mask, dtype=np.uint8))
    return {"size": code["size"], "counts": code["counts"].decode()}


def decode_mask(code: Rle) -> NDArray[np.bool_]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # From pycocotools, under NumPy 2.
        return np.ascontiguousarray(coco_mask.decode(code), dtype=np.bool_)


def mask_from(segmentation: Segmentation, height: int, width: int) -> Rle | None:
    """None where there is only a box. Raises ValueError, since pycocotools itself checks nothing."""
    if isinstance(segmentation, Runs):
        counts = segmentation.counts
        runs = _runs(counts) if isinstance(counts, str) else counts
        if segmentation.size != (height, width) or sum(runs) != height * width or min(runs) < 0:
            raise ValueError(f"its mask does not cover a picture of {width}x{height} pixels")
        return dict(coco_mask.frPyObjects({"size": [height, width], "counts": runs}, height, width))
    polygons = [polygon for polygon in segmentation or () if len(polygon) >= 6]
    return dict(coco_mask.merge(coco_mask.frPyObjects(polygons, height, width))) if polygons else None


def _runs(text: str) -> list[int]:
    """Five bits to a character; from the fourth run on, each is a difference from the last of its kind."""
    runs: list[int] = []
    value = shift = 0
    for character in text:
        bits = ord(character) - 48
        value |= (bits & 31) << shift
        shift += 5
        if not bits & 32 or shift > 60:
            value -= (1 << shift) * bool(bits & 16)
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs
