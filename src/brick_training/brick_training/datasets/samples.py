"""COCO pictures as Mask R-CNN's input."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torchvision.models.detection import MaskRCNN

from brick_core.tracks import Pixels
from brick_training.datasets.coco import Category, Picture
from brick_training.datasets.masks import decode_mask
from brick_training.datasets.photos import read_photo


class Sample(NamedTuple):
    image: Tensor
    """[3, H, W] RGB from 0 to 1."""
    target: dict[str, Tensor]
    """It has no `masks` where the picture has only boxes."""


def image_tensor(pixels: Pixels, device: torch.device) -> Tensor:
    return torch.from_numpy(pixels).to(device).permute(2, 0, 1).flip(0) / 255


def load_sample(picture: Picture, label_of: Callable[[Category], int | None], device: torch.device) -> Sample:
    """Annotations with no label, and those thinner than a pixel, are left out."""
    pixels = read_photo(picture)
    kept = [a for a in picture.annotations if not a.crowd and min(a.box[2:]) >= 1 and label_of(a.category)]
    boxes = torch.tensor([annotation.box for annotation in kept], dtype=torch.float32).reshape(-1, 4)
    target = {
        "boxes": torch.cat([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]], dim=1),
        "labels": torch.tensor([label_of(annotation.category) for annotation in kept], dtype=torch.long),
    }
    if all(annotation.mask for annotation in kept):
        masks = np.array([decode_mask(a.mask) for a in kept if a.mask], np.uint8)
        target["masks"] = torch.from_numpy(masks.reshape(-1, *pixels.shape[:2]))
    return Sample(image_tensor(pixels, device), {name: value.to(device) for name, value in target.items()})


def detection_losses(network: MaskRCNN, samples: Sequence[Sample]) -> dict[str, Tensor]:
    """Unless every sample has masks, the mask head sits out."""
    pool = network.roi_heads.mask_roi_pool
    if not all("masks" in sample.target for sample in samples):
        network.roi_heads.mask_roi_pool = None
    try:
        return dict(network([sample.image for sample in samples], [sample.target for sample in samples]))
    finally:
        network.roi_heads.mask_roi_pool = pool
