"""Pictures of one part each, framed as perception frames them for the recogniser."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from brick_perception.inference.views import CANVAS_GREY, MARGIN
from brick_training.photography.bank import Indices, ViewBank
from brick_training.photography.dice import Dice
from brick_training.photography.studio import (
    NO_COLOUR,
    Layout,
    beside,
    photograph,
    random_turns,
    turned_outlines,
)

BARE_FLOOR = -1
"""In place of a label: a picture with no part."""
FLOOR = "~floor"
"""Its label in a gallery."""
SUBJECT = 4
"""The layer of the part that is to be named."""
NEIGHBOURS = {0: (0, 0.7), 1: (0, 0.7), 2: (0.1, 0.7), 3: (0.05, 0.7), 5: (0.03, 0.6), 6: (0, 0.4)}
"""For each other layer, the chance that it holds a part: on open floor, and in a heap."""
HEAPED = 0.15
RESOLUTIONS = {16: 0.02, 24: 0.06, 32: 0.07, 48: 0.1, 64: 0.11, 88: 0.17, 128: 0.47}
"""How many pixels the camera had across the picture, and how often."""


class CloseUps(NamedTuple):
    views: Tensor
    colours: Tensor
    masks: Tensor
    """[N, H, W]: how much of each pixel shows the part that is to be named."""


def close_ups(bank: ViewBank, labels: Indices, view_px: int, dice: Dice) -> CloseUps:
    """One picture for each of `labels`, which index `bank.labels` and come in random order."""
    shares = np.array(list(RESOLUTIONS.values()))
    groups = np.split(labels, np.cumsum(dice.rng.multinomial(len(labels), shares))[:-1])
    made = [
        _group(bank, group, size, view_px, dice)
        for group, size in zip(groups, RESOLUTIONS, strict=True)
        if len(group)
    ]
    return CloseUps(*(torch.cat(column) for column in zip(*made, strict=True)))


def _margins(count: int, dice: Dice) -> np.ndarray:
    """[N, low and high, x and y], as shares of the long side. Boxes are imperfect, and pictures end."""
    loose = dice.chance(0.25, count)[:, None, None]
    margins = np.where(loose, dice.rng.uniform(0, 0.22, (count, 1, 1)), MARGIN) + dice.rng.normal(
        0, 0.025, (count, 2, 2)
    )
    return np.where(
        dice.rng.random((count, 2, 2)) < 0.04, dice.rng.uniform(-0.06, 0.04, (count, 2, 2)), margins
    )


def _group(bank: ViewBank, labels: Indices, size: int, view_px: int, dice: Dice) -> CloseUps:
    count, rng = len(labels), dice.rng
    views, turn = bank.choose(labels.clip(min=0), rng), random_turns(count, dice)
    outlines = turned_outlines(bank, views, turn)
    low, high = outlines.min(axis=1), outlines.max(axis=1)
    margins = _margins(count, dice) * (high - low).max(axis=1)[:, None, None]
    low, high = low - margins[:, 0], high + margins[:, 1]
    half_width = size / (high - low).max(axis=1)
    centre = size / 2 - (low + high) / 2 * half_width[:, None]

    # Neighbours lie under or over the part, at its scale.
    present = np.flatnonzero(labels != BARE_FLOOR)
    heaped = dice.chance(HEAPED, count)
    chances = np.array(list(NEIGHBOURS.values())).T[heaped[present].astype(int)]
    rows, columns = np.nonzero(rng.random(chances.shape) < chances)
    hosts, layers = present[rows], np.array(list(NEIGHBOURS))[columns]
    others = rng.choice(labels[present], len(hosts))
    other_views, other_turn = bank.choose(others, rng), turn[hosts] + rng.normal(0, 0.2, len(hosts))
    ratio = (bank.facts["half_width_mm"][other_views] / bank.facts["half_width_mm"][views[hosts]]).clip(
        0.25, 2
    )
    other_outlines = turned_outlines(bank, other_views, other_turn) * ratio[:, None, None]
    shift = beside(
        outlines[hosts], other_outlines, np.where(heaped[hosts] & (layers < SUBJECT), 0.1, 0.6), dice
    )
    layout = Layout(
        picture=np.concatenate([present, hosts]),
        layer=np.concatenate([np.full(len(present), SUBJECT), layers]),
        label=np.concatenate([labels[present], others]),
        view=np.concatenate([views[present], other_views]),
        turn=np.concatenate([turn[present], other_turn]),
        half_width_px=np.concatenate([half_width[present], half_width[hosts] * ratio]),
        centre_px=np.concatenate([centre[present], centre[hosts] + shift * half_width[hosts, None]]),
    )
    photos = photograph(bank, layout, count, size, dice)

    pictures = functional.interpolate(photos.images, size=view_px, mode="bilinear")
    steps = ((torch.arange(view_px, device=dice.device) * 2 + 1) / view_px - 1).abs()
    reach = dice.each((high - low) * half_width[:, None] / size)
    inside = (steps <= reach[:, :1]) & (steps[:, None] <= reach[:, 1:])
    colours = np.full(count, NO_COLOUR)
    colours[present] = photos.colours[: len(present)]
    masks = functional.interpolate((photos.layers == SUBJECT)[:, None].float(), size=view_px, mode="bilinear")
    return CloseUps(
        torch.where(inside, pictures, CANVAS_GREY / 255), dice.put(colours, torch.long), masks[:, 0]
    )
