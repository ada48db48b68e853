"""Pictures for the finder: tight crops, sparse belts, crowded tables and heaps, with boxes and masks."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from brick_training.opengl.strangers import FINGER
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice
from brick_training.photography.plastic import Floats
from brick_training.photography.studio import Layout, beside, photograph, random_turns, turned_outlines

MOST_PARTS = 20
FEWEST_PIXELS = 14


class Scenes(NamedTuple):
    images: Tensor
    owners: Tensor
    """[N, H, W]: the part that each pixel shows, below MOST_PARTS, or -1."""

    def masks(self) -> Tensor:
        parts = torch.arange(MOST_PARTS, dtype=torch.int8, device=self.owners.device)
        return self.owners[:, None] == parts[:, None, None]

    def boxes(self) -> tuple[Tensor, Tensor]:
        """[N, MOST_PARTS, 4] corners, and which are of a part that shows."""
        masks, size = self.masks(), self.owners.shape[-1]
        lines = masks.any(dim=2).byte(), masks.any(dim=3).byte()
        ends = [size - line.flip(2).argmax(dim=2) for line in lines]
        boxes = torch.stack([*(line.argmax(dim=2) for line in lines), *ends], dim=2).float()
        return boxes, masks.flatten(2).sum(dim=2, dtype=torch.int32) >= FEWEST_PIXELS

    def targets(self) -> list[dict[str, Tensor]]:
        """As torchvision takes them."""
        return [
            {"boxes": boxes[shown], "labels": shown[shown].long(), "masks": masks[shown].byte()}
            for boxes, shown, masks in zip(*self.boxes(), self.masks(), strict=True)
        ]


def scenes(bank: ViewBank, shares: Floats, count: int, size: int, dice: Dice) -> Scenes:
    """`count` scenes of `size` pixels, with labels drawn by their `shares`."""
    layout = _arrange(bank, shares, count, size, dice)
    photos = photograph(bank, layout, count, size, dice)
    owners = np.full((count, MOST_PARTS + 1), -1)
    wanted = np.not_equal(bank.labels, FINGER)[layout.label]
    owners[layout.picture[wanted], layout.layer[wanted] + 1] = layout.layer[wanted]
    shown = dice.put(owners, torch.int8).gather(1, photos.layers.flatten(1) + 1)
    return Scenes(photos.images, shown.view_as(photos.layers))


def _arrange(bank: ViewBank, shares: Floats, count: int, size: int, dice: Dice) -> Layout:
    rng, shape = dice.rng, (count, MOST_PARTS)
    labels = rng.choice(len(shares), shape, p=shares)
    labels = np.where(rng.random(shape) < 0.06, labels[:, :1], labels)
    # Long parts are the hardest to see as one, and in a heap they cross the others.
    lengths_mm = bank.facts["half_width_mm"][bank.choose(np.arange(len(shares)), rng)]
    by_length = shares * lengths_mm.clip(max=50) ** 2
    labels = np.where(
        rng.random(shape) < 0.3, rng.choice(len(shares), shape, p=by_length / by_length.sum()), labels
    )
    views = bank.choose(labels.ravel(), rng)
    turn = (random_turns(count, dice)[:, None] + rng.normal(0, 0.15, shape)).ravel()
    outlines = turned_outlines(bank, views, turn).reshape(*shape, -1, 2)
    half_width_mm = bank.facts["half_width_mm"][views].reshape(shape)
    long_side = np.ptp(outlines, axis=2).max(axis=2)

    tight = dice.chance(0.35, count)
    filling = size * rng.uniform(0.3, 1.0, count) / long_side[:, 0] / half_width_mm[:, 0]
    heaped = ~tight & dice.chance(0.35, count)
    px_per_mm = np.where(tight, filling, dice.log_uniform(0.5, 5, count) ** np.where(heaped, 0.7, 1))
    half_width = (half_width_mm * px_per_mm[:, None]).clip(4.5, 1.15 * size / long_side)
    outlines = outlines * half_width[..., None, None]
    room = (size / px_per_mm / 32) ** 2
    parts = np.where(
        tight,
        rng.choice([1, 2, 3], count, p=[0.6, 0.3, 0.1]),
        1 + rng.random(count) * np.where(heaped, (4 * room).clip(6, MOST_PARTS), room.clip(2, 12)),
    )
    parts = parts.astype(int) * ~dice.chance(0.1, count)

    centres = np.zeros((*shape, 2))
    slack = (size - np.ptp(outlines[:, 0], axis=1)).clip(min=0) * np.where(tight | heaped, 0.3, 0.6)[:, None]
    middle = (outlines[:, 0].min(axis=1) + outlines[:, 0].max(axis=1)) / 2
    centres[:, 0] = size / 2 - middle + rng.uniform(-1, 1, (count, 2)) * slack
    rows, crowding = (
        np.arange(count),
        np.select([tight, heaped], [1, 0.75], rng.choice([0.1, 0.3, 0.7], count)),
    )
    nearest = np.where(heaped, 0.2, 0.6)
    for layer in range(1, MOST_PARTS):
        host = rng.integers(layer, size=count)
        against = centres[rows, host] + beside(outlines[rows, host], outlines[:, layer], nearest, dice)
        spots = size * rng.uniform(0.08, 0.92, (count, 5, 2))
        gaps = (
            np.linalg.norm(spots[:, :, None] - centres[:, None, :layer], axis=3) - half_width[:, None, :layer]
        )
        apart = spots[rows, gaps.min(axis=2).argmax(axis=1)]
        centres[:, layer] = np.where((rng.random(count) < crowding)[:, None], against, apart)

    picture, layers = np.nonzero(np.arange(MOST_PARTS) < parts[:, None])
    used = picture * MOST_PARTS + layers
    return Layout(
        picture,
        layers,
        labels.ravel()[used],
        views[used],
        turn[used],
        half_width.ravel()[used],
        centres[picture, layers],
    )
