"""Annotated photos, and the many varied cuts that make a few of them go far."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from brick_core.tracks import Pixels
from brick_perception.inference.finder import FINEST_PX
from brick_perception.inference.views import CANVAS_GREY, cut_view, resize
from brick_training.datasets.coco import Category, Picture
from brick_training.datasets.masks import decode_mask
from brick_training.datasets.photos import read_photo
from brick_training.datasets.samples import Sample, image_tensor

LEAST_VISIBLE = 0.2
"""A part with less of its box in a window is not asked for."""


class Shot(NamedTuple):
    pixels: Pixels
    boxes: NDArray[np.float64]
    """[N, 4]: left, top, right, bottom."""
    categories: list[Category]
    owners: NDArray[np.uint16] | None
    """The box that each pixel belongs to, from 1. None where the photo has only boxes."""


def load_shot(picture: Picture) -> Shot:
    """No larger than the detector looks at it. Ignored regions are painted over, so they teach nothing."""
    photo = read_photo(picture)
    scale = min(1.0, FINEST_PX / max(photo.shape[:2]))
    pixels = resize(photo, scale).copy()
    height, width = pixels.shape[:2]
    corners = np.array([(x, y, x + w, y + h) for x, y, w, h in (a.box for a in picture.annotations)])
    boxes = (corners.reshape(-1, 4) * scale).clip(0, [width, height] * 2)
    ignored = np.array([annotation.crowd for annotation in picture.annotations], bool)
    kept = ~ignored & (boxes[:, 2:] - boxes[:, :2] >= 1).all(axis=1)
    hidden = np.zeros((height, width), bool)
    for value, rows in (True, ignored), (False, kept):
        for left, top, right, bottom in boxes[rows].round().astype(int):
            hidden[top:bottom, left:right] = value
    pixels[hidden] = np.median(pixels[::8, ::8], axis=(0, 1))
    parts = [annotation for annotation, keep in zip(picture.annotations, kept, strict=True) if keep]
    owners = np.zeros((height, width), np.uint16)
    for number, mask in enumerate(filter(None, (part.mask for part in parts)), 1):
        owners[_nearest(decode_mask(mask).view(np.uint8), pixels) > 0] = number
    masked = all(part.mask for part in parts)
    return Shot(pixels, boxes[kept], [part.category for part in parts], owners if masked else None)


def window(
    shot: Shot,
    scale: float,
    centre: NDArray[np.float64],
    side_px: int,
    label_of: Callable[[Category], int],
    rng: np.random.Generator,
    device: torch.device,
) -> Sample:
    """The square about `centre` of the scaled photo, relit and turned. Never mirrored: parts have a hand."""
    scaled = resize(shot.pixels, scale)
    extent = np.array(scaled.shape[1::-1])
    low = np.round(centre * scale - side_px / 2).clip(0, np.maximum(extent - side_px, 0)).astype(int)
    size = np.minimum(extent, side_px)
    cut = np.s_[low[1] : low[1] + size[1], low[0] : low[0] + size[0]]
    whole = shot.boxes * scale - np.tile(low, 2)
    boxes = whole.clip(0, np.tile(size, 2))
    sides, whole_sides = (some[:, 2:] - some[:, :2] for some in (boxes, whole))
    kept = np.flatnonzero(
        (sides.prod(axis=1) >= LEAST_VISIBLE * whole_sides.prod(axis=1)) & (sides >= 1).all(axis=1)
    )
    boxes, turns = boxes[kept], int(rng.integers(4))
    for turn in range(turns):
        width = size[turn % 2]
        boxes = np.column_stack([boxes[:, 1], width - boxes[:, 2], boxes[:, 3], width - boxes[:, 0]])
    target = {
        "boxes": torch.tensor(boxes, dtype=torch.float32),
        "labels": torch.tensor([label_of(shot.categories[index]) for index in kept], dtype=torch.long),
    }
    if shot.owners is not None:
        owners = np.rot90(_nearest(shot.owners, scaled)[cut], turns)
        target["masks"] = torch.from_numpy(np.ascontiguousarray(owners == kept[:, None, None] + 1, np.uint8))
    image = image_tensor(_relit(np.rot90(scaled[cut], turns), rng), device)
    return Sample(image, {name: value.to(device) for name, value in target.items()})


def part_view(shot: Shot, index: int, side_px: int, rng: np.random.Generator) -> Pixels:
    """As the recogniser sees a part, with the finder's unsteady box."""
    box = shot.boxes[index]
    left, top, right, bottom = box + rng.uniform(-0.08, 0.08, 4) * np.tile(box[2:] - box[:2], 2)
    view = np.rot90(
        cut_view(shot.pixels, (left, top, right - left, bottom - top), side_px), int(rng.integers(4))
    )
    return np.where((view == CANVAS_GREY).all(axis=2, keepdims=True), view, _relit(view, rng)).copy()


def _relit(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    gain = np.exp(rng.normal(0, 0.12) + rng.normal(0, 0.03, 3))
    return np.ascontiguousarray((pixels * gain).clip(0, 255), np.uint8)


def _nearest(plane: NDArray[np.integer], like: Pixels) -> NDArray[np.integer]:
    return np.asarray(cv2.resize(plane, like.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT))
