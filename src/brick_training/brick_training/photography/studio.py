"""Lays views on floors and photographs them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from brick_core.colours import COMMON, get_colour
from brick_training.opengl.strangers import FINGER, METAL
from brick_training.opengl.views import SHADOW_FIELD, SIZE
from brick_training.photography.bank import Indices, ViewBank
from brick_training.photography.dice import Dice
from brick_training.photography.floors import floor_colours, floors, grid
from brick_training.photography.plastic import Floats, Materials, light_shares, shade
from brick_training.photography.sensor import expose

PALETTE = tuple(get_colour(code) for code in COMMON)
NO_COLOUR = -100
"""The colour target that cross entropy ignores."""


@dataclass(frozen=True)
class Layout:
    """Objects in square pictures, one row each. A picture has one in a layer; higher layers lie on top."""

    picture: Indices
    layer: Indices
    label: Indices
    view: Indices
    turn: Floats
    half_width_px: Floats
    centre_px: Floats


@dataclass(frozen=True)
class Photos:
    images: Tensor
    """[N, 3, H, W] sRGB from 0 to 1."""
    layers: Tensor
    """[N, H, W]: the layer that each pixel shows, or -1."""
    colours: Indices
    """For each object, an index into PALETTE or NO_COLOUR."""


def turned_outlines(bank: ViewBank, views: Indices, turn: Floats) -> Floats:
    """[N, points, 2]: each view's outline after turning, in half widths from its centre."""
    outline = bank.facts["outline"][views]
    points = (outline[..., 0] + 1j * outline[..., 1]) * np.exp(1j * turn)[:, None]
    return np.stack([points.real, points.imag], axis=-1)


def random_turns(count: int, dice: Dice) -> Floats:
    """Hand-held cameras are upright; a rig's may be mounted any way round."""
    return np.where(
        dice.chance(0.35, count), dice.rng.normal(0, 0.12, count), dice.rng.uniform(0, 2 * np.pi, count)
    )


def beside(outlines: Floats, others: Floats, nearest: Floats, dice: Dice) -> Floats:
    """The shift that sets each of `others` against its outline: overlapping, touching or just clear.

    `nearest` [N] is how close their middles may come, as a share of the distance at which they touch.
    """
    turn = dice.rng.uniform(0, 2 * np.pi, (len(outlines), 1))
    way = np.stack([np.cos(turn), np.sin(turn)], axis=-1)
    reach, back = (outlines * way).sum(axis=-1), (others * way).sum(axis=-1)
    rows = np.arange(len(outlines))
    own, other = outlines.mean(axis=1), others.mean(axis=1)
    contact = outlines[rows, reach.argmax(axis=1)] - others[rows, back.argmin(axis=1)]
    return np.asarray(own - other + (contact - own + other) * dice.rng.uniform(nearest, 1.15)[:, None])


def _materials(labels: Sequence[str], twin: Indices, dice: Dice) -> tuple[Materials, Indices]:
    count, rng = len(labels), dice.rng
    weights = np.array(list(COMMON.values())) ** 0.85
    colours = rng.choice(len(COMMON), count, p=weights / weights.sum())[twin]
    srgb = np.array([colour.rgb for colour in PALETTE])[colours] / 255
    clear = np.array([colour.alpha < 255 for colour in PALETTE])[colours]
    black = np.array([colour.name == "Black" for colour in PALETTE])[colours]
    # LDraw's black is a dark blue, so that its edges show on a screen.
    srgb[black] = rng.uniform(0.06, 0.2, (black.sum(), 1))
    srgb = srgb + rng.normal(0, 0.012, (count, 3))
    odd, metal, skin = dice.chance(0.08, count), np.isin(labels, METAL), np.isin(labels, [FINGER])
    srgb[odd] = rng.random((odd.sum(), 3))
    srgb[metal] = rng.uniform(0.4, 0.9, (metal.sum(), 1)) * [1, 0.85, 0.55] ** rng.choice(
        [0, 0, 1], (metal.sum(), 1)
    )
    srgb[skin] = rng.uniform(0.35, 0.95, (skin.sum(), 1)) * [1, 0.72, 0.6] ** rng.uniform(
        0.7, 1.4, (skin.sum(), 1)
    )
    other = odd | metal | skin
    return Materials(srgb.clip(0.02, 1) ** 2.2, clear & ~other, metal), np.where(other, NO_COLOUR, colours)


def _laid(sprites: Tensor, warps: Floats, size: int, dice: Dice) -> Tensor:
    return functional.grid_sample(sprites, grid(dice.put(warps), size), align_corners=False)


def photograph(bank: ViewBank, layout: Layout, count: int, size: int, dice: Dice) -> Photos:
    floor, shares = floor_colours(count, dice), light_shares(count, dice)
    # Parts of one colour that touch, and parts as pale or dark as their floor, are the hard cases.
    first = np.zeros(count, np.int64)
    first[layout.picture] = np.arange(len(layout.picture))
    twin = np.where(
        dice.chance(0.25, len(layout.picture)), first[layout.picture], np.arange(len(layout.picture))
    )
    materials, colours = _materials([bank.labels[label] for label in layout.label], twin, dice)
    occupied = np.isin(np.arange(count), layout.picture)
    alike = dice.chance(0.05, count) & occupied
    shades = dice.log_uniform(0.7, 1.4, int(alike.sum()))[:, None]
    floor[alike] = (materials.albedo[first[alike]] * shades).clip(0.01, 0.9)

    light = floors(floor, dice.rng.random(count) < np.where(occupied, 0.3, 0.8), size, dice)
    shown = torch.full((count, size, size), -1, device=dice.device)
    if len(layout.picture):
        layers, shadows = bank.take(layout.view)
        sprites = shade(
            layers, bank.facts[layout.view], materials, shares[layout.picture], floor[layout.picture], dice
        )
        # Against a belt that glows or glares, parts are dim, and their colour cannot be told.
        dim = dice.chance(0.12, count)
        sprites[:, :3] *= dice.each(np.where(dim, dice.rng.uniform(0.3, 0.9, count), 1)[layout.picture])
        colours = np.where(dim[layout.picture], NO_COLOUR, colours)
        # A lens would average the pixels of a shrunken view, where sampling skips them.
        halvings = np.floor(np.log2(SIZE / 2 / layout.half_width_px) + 0.3).clip(0, 3)
        smaller = sprites
        for level in range(1, int(halvings.max()) + 1):
            smaller = functional.avg_pool2d(smaller, 2)
            rows = dice.put(np.flatnonzero(halvings == level), torch.long)
            sprites[rows] = functional.interpolate(smaller[rows], size=SIZE, mode="bilinear")

        cos, sin = np.cos(layout.turn), np.sin(layout.turn)
        back = np.stack([cos, sin, -sin, cos], axis=1).reshape(-1, 2, 2) / layout.half_width_px[:, None, None]
        # A wide lens stretches what lies off its axis.
        stretch = dice.rng.normal(0, 0.03, len(cos)) * dice.chance(0.25, len(cos))
        back *= np.exp(stretch[:, None, None] * [1, -1])
        warps = np.concatenate([back * size / 2, back @ (size / 2 - layout.centre_px)[..., None]], axis=2)
        strength = dice.log_uniform(0.65, 1.4, len(cos)) * np.where(materials.clear, 0.4, 1)
        hidden = torch.einsum(
            "nlhw,nlc->nchw", shadows, dice.put(shares[layout.picture] * strength[:, None, None])
        )
        sprites, hidden = _laid(sprites, warps, size, dice), _laid(hidden, warps / SHADOW_FIELD, size, dice)
        for layer in np.unique(layout.layer).tolist():
            here = np.flatnonzero(layout.layer == layer)
            rows, pictures = dice.put(here, torch.long), dice.put(layout.picture[here], torch.long)
            # Parts that lie already stand out of the shadow, so they take less of it than the floor does.
            shadow = hidden[rows].clamp(max=0.95) * torch.where(shown[pictures, None] < 0, 1, 0.6)
            sprite = sprites[rows]
            light[pictures] = light[pictures] * (1 - shadow) * (1 - sprite[:, 3:]) + sprite[:, :3]
            shown[pictures] = torch.where(sprite[:, 3] > 0.45, layer, shown[pictures])

    images, coloured = expose(light, floor, dice)
    return Photos(images, shown, np.where(coloured[layout.picture], colours, NO_COLOUR))
