"""Shades a view's layers as ABS, polycarbonate, rubber or metal. All colours are linear RGB."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from brick_training.photography.dice import Dice
from brick_training.photography.floors import patterns

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Materials:
    albedo: Floats
    clear: NDArray[np.bool_]
    metal: NDArray[np.bool_]


def light_shares(count: int, dice: Dice) -> Floats:
    """[N, 3, RGB]: how the sky and the two lamps share the light on the floor, which sums to one."""
    shares = dice.rng.gamma([1.0, 1.0, 0.5], size=(count, 3)) + np.array([0.15, 0, 0])
    tinted = shares[..., None] * np.exp(dice.rng.normal(0, 0.12, (count, 3, 1)) * [1, 0, -1])
    return np.asarray(tinted / tinted.sum(axis=1, keepdims=True))


def _dot(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum(dim=1, keepdim=True)


def _unit(vectors: Tensor) -> Tensor:
    return vectors * _dot(vectors, vectors).rsqrt()


def _blur(planes: Tensor, width: int) -> Tensor:
    """A box mean. On a CPU, sums of shifted planes are much quicker than `avg_pool2d`."""
    planes = functional.pad(planes, [width // 2] * 4)
    for axis in (2, 3):
        length = planes.shape[axis] - width + 1
        planes = reduce(torch.add, (planes.narrow(axis, shift, length) for shift in range(width)))
    return planes / width**2


def shade(
    layers: Tensor, facts: NDArray[np.void], materials: Materials, shares: Floats, floor: Floats, dice: Dice
) -> Tensor:
    """[N, 4, H, W]: colour multiplied by coverage, and coverage."""
    count, size = len(layers), layers.shape[-1]
    rng, each = dice.rng, dice.each
    cover = layers[:, 3:4]
    plain = layers / cover.clamp(min=0.1)
    walls, sky, ground = plain[:, 2:3], plain[:, 4:5], plain[:, 5:6]
    grain, clouds, _, dust, print_ = patterns(count, size, dice)

    across = plain[:, :2] * 2 - 1
    across = across + torch.cat([clouds, clouds.transpose(2, 3)], dim=1) * each(rng.uniform(0, 0.04, count))
    across = across + dice.noise(count, 2, size, size) * each(
        dice.chance(0.15, count) * rng.uniform(0, 0.08, count)
    )
    # Lettering, ejector marks and scratches, which CAD lacks.
    marks = torch.cat([dust - dust.roll(1, 3), dust - dust.roll(1, 2)], dim=1)
    across = across + marks * each(dice.chance(0.4, count) * rng.uniform(0, 0.8, count))
    normal = torch.cat([across, -(1 - _dot(across, across)).clamp(min=1e-3).sqrt()], dim=1)
    steps = torch.linspace(-1, 1, size, device=layers.device)
    spread = torch.stack([*torch.meshgrid(steps, steps, indexing="xy"), torch.zeros_like(layers[0, 0])])
    ray = _unit(spread * each(2 * facts["half_angle"]) + each([[0, 0, 1]]))
    facing = _dot(normal, ray)
    mirror = ray - 2 * facing * normal

    # A print has two inks, and keeps to one side of the part, where little hides the sky.
    side = _unit(each(rng.normal(0, 0.4, (count, 3)) - [0, 0, 1]))
    printed = (_dot(normal, side) > 0.8) * (sky + ground > 0.75) * each(dice.chance(0.1, count))
    albedo = each(materials.albedo)
    for sign in (1, -1):
        albedo = torch.lerp(albedo, each(rng.random((count, 3)) ** 3), printed * (sign * print_ > 0.5))
    albedo = albedo * (1 + grain * each(dice.log_uniform(0.003, 0.06, count)))
    albedo = (albedo + dust.clamp(0, 1) * each(dice.chance(0.3, count) * rng.uniform(0, 0.08, count))).clamp(
        0, 0.95
    )

    # A sky that is brighter on one side stands in for windows and walls.
    slant = _dot(normal, each(rng.normal(0, 0.18, (count, 3)))).exp()
    bounce = each(floor * rng.uniform(0.5, 1.1, (count, 1)))
    light = sky * slant * each(shares[:, 0]) + ground * bounce
    sharpness = dice.log_uniform(8, 400, count)
    gleam = torch.zeros_like(light)
    for lamp in range(2):
        towards = facts["lamps"][:, lamp]
        power = shares[:, lamp + 1] / np.maximum((towards * facts["up"]).sum(axis=1, keepdims=True), 0.45)
        arriving = plain[:, 6 + lamp : 7 + lamp] * each(power)
        aim = each(towards + rng.normal(0, 0.08, (count, 3)))
        light = light + arriving * _dot(normal, aim).clamp(min=0)
        lobe = torch.exp((_dot(mirror, _unit(aim)) - 1).clamp(max=0) * each(sharpness))
        gleam = gleam + arriving * lobe * each(np.minimum(sharpness / 3, 40))

    # Light that bounces between walls, or scatters under the surface, is what fills pale parts' hollows.
    nearby = _blur(light * cover, 5) / _blur(cover, 5).clamp(min=0.02)
    light = torch.lerp(light, nearby, each(rng.uniform(0, 0.6, count) * materials.albedo.max(axis=1) ** 0.5))
    enclosed = (1 - sky - ground).clamp(0, 1) * albedo
    typical = (light * cover).mean(dim=(2, 3), keepdim=True) / cover.mean(dim=(2, 3), keepdim=True).clamp(
        min=1e-4
    )
    light = light + typical * each(rng.uniform(0.2, 0.8, count)) * enclosed / (1 - 0.5 * enclosed)

    windows = torch.sin(_dot(mirror, each(rng.normal(0, 3, (count, 3)))) + each(rng.uniform(0, 7, count)))
    room = torch.exp(windows * each(rng.uniform(0, 1.6, count))) * each(shares[:, 0])
    above = torch.sigmoid(12 * _dot(mirror, each(facts["up"])))
    reflected = torch.lerp(bounce, room, above) * (sky + ground).clamp(0, 1) ** 1.5 + gleam
    fresnel = (0.04 + 0.7 * (1 - facing.abs()).clamp(0, 1) ** 5) * each(dice.log_uniform(0.2, 1.5, count))

    depth = walls * each(rng.uniform(0.7, 2, count))
    under, body = each(floor * rng.uniform(0.6, 1, (count, 1))), albedo * light
    # Few parts are clear or metal, so only those are shaded so.
    clear, metal = (dice.put(np.flatnonzero(kind), torch.long) for kind in (materials.clear, materials.metal))
    through = under[clear] * albedo[clear].clamp(min=0.01) ** (0.35 + 2 * depth[clear])
    glass = through * torch.exp(-depth[clear]) * (0.75 + 0.25 * normal[clear, 2:] ** 2) + 0.15 * body[clear]
    body[clear] = glass + reflected[clear] * fresnel[clear]
    body[metal] = albedo[metal] * (0.25 * light[metal] + 0.5 * reflected[metal])
    return torch.cat([(body + reflected * fresnel) * cover, cover], dim=1)
