"""A label's rows in the gallery, from fresh pictures of its views."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from brick_perception.gallery import Gallery
from brick_training.fast.close_ups import BARE_FLOOR, FLOOR, close_ups
from brick_training.photography.bank import Indices, ViewBank
from brick_training.photography.dice import Dice

PICTURES = 96
ROWS = 1

Embed = Callable[[Tensor], Tensor]


@torch.no_grad()
def embeddings_of(
    embed: Embed, view_px: int, bank: ViewBank, labels: Indices, pictures: int, dice: Dice
) -> Tensor:
    """[labels, pictures, width]."""
    order = dice.rng.permutation(len(labels) * pictures)
    batches = np.array_split(order, -(-len(order) // (1024 if bank.device.type == "cuda" else 48)))
    found = [embed(close_ups(bank, labels[rows // pictures], view_px, dice).views) for rows in batches]
    return torch.cat(found)[dice.put(order.argsort(), torch.long)].view(len(labels), pictures, -1)


def prototypes(embeddings: Tensor, rows: int) -> Tensor:
    """[labels, rows, width]: the centres of each label's clusters, by spherical k-means."""
    mean = embeddings.mean(dim=1, keepdim=True)
    centres = functional.normalize(mean + 0.3 * embeddings[:, :rows], dim=2)
    for _ in range(10):
        members = functional.one_hot((embeddings @ centres.mT).argmax(dim=2), rows).float()
        centres = functional.normalize(members.mT @ embeddings + mean, dim=2)
    return centres


def gallery_of(embed: Embed, view_px: int, bank: ViewBank, labels: Sequence[str], dice: Dice) -> Gallery:
    places = np.array([BARE_FLOOR if label == FLOOR else bank.labels.index(label) for label in labels])
    rows = prototypes(embeddings_of(embed, view_px, bank, places, PICTURES, dice), ROWS)
    return Gallery.of(rows.flatten(0, 1).cpu().numpy(), np.repeat(labels, ROWS).tolist())
