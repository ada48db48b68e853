"""Pictures for the finder: tight crops, sparse belts and crowded tables, with each part's box and mask."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from brick_training.opengl.strangers import FINGER
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice
from brick_training.photography.plastic import Floats
from brick_training.photography.studio import Layout, beside, photograph, random_turns, turned_outlines

MOST_PARTS = 12
FEWEST_PIXELS = 14


class Scenes(NamedTuple):
    images: list[Tensor]
    targets: list[dict[str, Tensor]]


def scenes(bank: ViewBank, shares: Floats, count: int, size: int, side: int, dice: Dice) -> Scenes:
    """`count` mosaics of `side` x `side` scenes of `size` pixels, with labels drawn by their `shares`.

    Mask R-CNN has much work to do for each image, whatever its size, and mosaics spare a GPU that wait.
    """
    tiles = count * side * side
    layout = _arrange(bank, shares, tiles, size, dice)
    photos = photograph(bank, layout, tiles, size, dice)

    def mosaics(planes: Tensor) -> Tensor:
        tiled = planes.reshape(count, side, side, -1, size, size).permute(0, 3, 1, 4, 2, 5)
        return tiled.reshape(count, -1, side * size, side * size)

    first = torch.arange(tiles, device=dice.device)[:, None, None] * MOST_PARTS
    owners = mosaics(torch.where(photos.layers < 0, -1, photos.layers + first))
    wanted = np.array([label != FINGER for label in bank.labels])[layout.label]
    ids = np.sort((layout.picture * MOST_PARTS + layout.layer)[wanted])
    mosaic = ids // (MOST_PARTS * side * side)
    masks = owners.int()[dice.put(mosaic, torch.long), 0] == dice.put(ids, torch.int32)[:, None, None]
    columns, rows = masks.any(dim=1).byte(), masks.any(dim=2).byte()
    ends = [side * size - line.flip(1).argmax(dim=1) for line in (columns, rows)]
    boxes = torch.stack([columns.argmax(dim=1), rows.argmax(dim=1), *ends], dim=1).float()
    visible = (masks.flatten(1).sum(dim=1) >= FEWEST_PIXELS).cpu().numpy()
    targets = []
    for index in range(count):
        kept = dice.put(np.flatnonzero(visible & (mosaic == index)), torch.long)
        targets.append({"boxes": boxes[kept], "labels": torch.ones_like(kept), "masks": masks[kept].byte()})
    return Scenes(list(mosaics(photos.images)), targets)


def _arrange(bank: ViewBank, shares: Floats, count: int, size: int, dice: Dice) -> Layout:
    rng, shape = dice.rng, (count, MOST_PARTS)
    labels = rng.choice(len(shares), shape, p=shares)
    labels = np.where(rng.random(shape) < 0.06, labels[:, :1], labels)
    views = bank.choose(labels.ravel(), rng)
    turn = (random_turns(count, dice)[:, None] + rng.normal(0, 0.15, shape)).ravel()
    outlines = turned_outlines(bank, views, turn).reshape(*shape, -1, 2)
    half_width_mm = bank.facts["half_width_mm"][views].reshape(shape)
    long_side = np.ptp(outlines, axis=2).max(axis=2)

    tight = dice.chance(0.4, count)
    filling = size * rng.uniform(0.3, 1.0, count) / long_side[:, 0] / half_width_mm[:, 0]
    px_per_mm = np.where(tight, filling, dice.log_uniform(0.5, 3.5, count))
    half_width = (half_width_mm * px_per_mm[:, None]).clip(4.5, 1.15 * size / long_side)
    outlines = outlines * half_width[..., None, None]
    room = (size / px_per_mm / 32) ** 2
    parts = np.where(
        tight,
        rng.choice([1, 2, 3], count, p=[0.6, 0.3, 0.1]),
        1 + rng.random(count) * room.clip(2, MOST_PARTS),
    )
    parts = parts.astype(int) * ~dice.chance(0.1, count)

    centres = np.zeros((*shape, 2))
    slack = (size - np.ptp(outlines[:, 0], axis=1)).clip(min=0) * np.where(tight, 0.3, 0.6)[:, None]
    middle = (outlines[:, 0].min(axis=1) + outlines[:, 0].max(axis=1)) / 2
    centres[:, 0] = size / 2 - middle + rng.uniform(-1, 1, (count, 2)) * slack
    rows = np.arange(count)
    for layer in range(1, MOST_PARTS):
        host = rng.integers(layer, size=count)
        against = centres[rows, host] + beside(outlines[rows, host], outlines[:, layer], dice)
        spots = size * rng.uniform(0.08, 0.92, (count, 5, 2))
        gaps = (
            np.linalg.norm(spots[:, :, None] - centres[:, None, :layer], axis=3) - half_width[:, None, :layer]
        )
        apart = spots[rows, gaps.min(axis=2).argmax(axis=1)]
        centres[:, layer] = np.where(dice.chance(0.3, count)[:, None] | tight[:, None], against, apart)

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
