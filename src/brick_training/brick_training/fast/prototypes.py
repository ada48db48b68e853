"""A label's row in the gallery: the mean embedding of fresh pictures of its views."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from brick_core.tracks import Pixels
from brick_perception.gallery import Gallery
from brick_perception.inference.network import Network
from brick_training.fast.close_ups import BARE_FLOOR, FLOOR, close_ups
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice

PICTURES = 48
ROUGH_PICTURES = 12

Embed = Callable[[Tensor], Tensor]


def pixels_of(images: Tensor) -> Pixels:
    """[N, 3, H, W] RGB from 0 to 1, as perception takes pictures."""
    return (images.flip(1).permute(0, 2, 3, 1) * 255).round().byte().contiguous().cpu().numpy()


def embedder(graph: bytes) -> Embed:
    """On a CPU, the int8 graph is three times as fast as torch."""
    network = Network(graph, "recogniser", ("embedding", "colour"), torch.get_num_threads())
    return lambda views: torch.from_numpy(
        np.concatenate([network(view[None])[0] for view in pixels_of(views)])
    )


@torch.no_grad()
def row_of(
    embed: Embed, view_px: int, bank: ViewBank, label: str, dice: Dice, pictures: int = PICTURES
) -> Gallery:
    places = np.full(pictures, BARE_FLOOR if label == FLOOR else bank.labels.index(label))
    embeddings = embed(close_ups(bank, places, view_px, dice).views)
    return Gallery.of(embeddings.mean(dim=0, keepdim=True).cpu().numpy(), [label])
