"""A label's row in the gallery: the mean embedding of fresh pictures of its views."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from brick_perception.gallery import Gallery
from brick_training.fast.close_ups import BARE_FLOOR, FLOOR, close_ups
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice

PICTURES = 48

Embed = Callable[[Tensor], Tensor]


@torch.no_grad()
def gallery_of(embed: Embed, view_px: int, bank: ViewBank, labels: Sequence[str], dice: Dice) -> Gallery:
    places = np.array([BARE_FLOOR if label == FLOOR else bank.labels.index(label) for label in labels])
    rows = dice.rng.permutation(len(labels) * PICTURES) // PICTURES
    embeddings = embed(close_ups(bank, places[rows], view_px, dice).views).cpu().numpy()
    return Gallery.of([embeddings[rows == row].mean(axis=0) for row in range(len(labels))], labels)
