"""What a cheap camera does to light: exposure, colour cast, blur, noise, sharpening and compression."""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.fft import dct
from torch import Tensor
from torch.nn import functional

from brick_training.photography.dice import Dice

KERNEL_PX = 9


def _blurred(images: Tensor, along: NDArray[np.float64], across: NDArray[np.float64], dice: Dice) -> Tensor:
    """A Gaussian for each image, with the given widths along and across a random direction."""
    count = len(images)
    x, y = np.meshgrid(*[np.arange(KERNEL_PX) - KERNEL_PX // 2] * 2)
    turn = dice.rng.uniform(0, np.pi, (count, 1, 1))
    u, v = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
    kernels = np.exp(-0.5 * ((u / along[:, None, None]) ** 2 + (v / across[:, None, None]) ** 2))
    weights = dice.put(kernels / kernels.sum(axis=(1, 2), keepdims=True))[:, None]
    padded = functional.pad(images, [KERNEL_PX // 2] * 4, mode="replicate").transpose(0, 1)
    return functional.conv2d(padded.contiguous(), weights, groups=count).transpose(0, 1)


@cache
def _jpeg_tables(device: torch.device) -> tuple[Tensor, Tensor]:
    basis = dct(np.eye(8), axis=0, norm="ortho")
    steps = (10 + 7 * np.add.outer(np.arange(8), np.arange(8))).ravel() / 255
    return torch.tensor(np.kron(basis, basis), dtype=torch.float32, device=device), torch.tensor(
        steps, dtype=torch.float32, device=device
    )


def _compressed(images: Tensor, dice: Dice) -> Tensor:
    """JPEG's loss: coarse colour, and brightness rounded in 8x8 cosine blocks."""
    count = len(images)
    luma = images.mean(dim=1, keepdim=True)
    coarse = functional.interpolate(
        functional.avg_pool2d(images - luma, 2), scale_factor=2.0, mode="bilinear"
    )
    chroma = torch.lerp(images - luma, coarse, dice.each(dice.chance(0.7, count)))
    basis, steps = _jpeg_tables(images.device)
    step = steps[:, None] * dice.put(dice.log_uniform(0.03, 1.0, count))[:, None, None]
    blocks = ((basis @ functional.pixel_unshuffle(luma, 8).flatten(2)) / step).round() * step
    side = images.shape[-1] // 8
    return chroma + functional.pixel_shuffle((basis.T @ blocks).view(count, 64, side, side), 8)


def expose(light: Tensor, floor: NDArray[np.float64], dice: Dice) -> tuple[Tensor, NDArray[np.bool_]]:
    """Linear RGB squares, a multiple of 8 wide, as sRGB from 0 to 1; and which kept their colour."""
    count, size = len(light), light.shape[-1]
    rng, each = dice.rng, dice.each
    # Half the cameras are well set up, so that a picture that looks right is read at face value.
    careless = np.where(dice.chance(0.55, count), 1.0, 0.3)
    automatic = (0.4 / floor.mean(axis=1)).clip(0.6, 4) ** (rng.random(count) * (careless == 1))
    gain = np.minimum(automatic * np.exp(careless * rng.normal(-0.1, 0.5, count)), 1.5 / floor.max(axis=1))
    burnt = dice.chance(0.25, count) & (careless == 1) & (floor.min(axis=1) > 0.45)
    gain = np.where(burnt, rng.uniform(0.9, 1.9, count) / floor.max(axis=1), gain)
    cast = rng.normal(0, 0.3, (count, 1)) * [1, 0, -1] + rng.normal(0, 0.09, (count, 3))
    light = light * each(gain[:, None] * np.exp(cast * careless[:, None] ** 1.5))
    aside = (torch.linspace(-1, 1, size, device=light.device) - each(rng.normal(0, 0.3, (count, 2)))) ** 2
    vignette = dice.chance(0.3, count) * careless * rng.uniform(0, 0.7, count)
    light = light * torch.exp(-each(vignette) * (aside[:, :1] + aside[:, 1:].transpose(2, 3)))

    focus = 0.35 + rng.random(count) ** 2.5 * (0.4 + min(size, 160) / 100)
    light = _blurred(
        light.clamp(max=4),
        focus + dice.chance(0.15, count) * rng.uniform(0, min(size, 160) / 50, count),
        focus,
        dice,
    )
    veil = light.mean(dim=(2, 3), keepdim=True) * each(dice.log_uniform(0.001, 0.08, count) * careless)
    black = each(dice.chance(0.3, count) * careless * rng.uniform(0, 0.015, count))
    images = (light + veil - black).clamp(1e-5, 1.2) ** each(
        np.exp(rng.normal(0, 0.16, count) * careless) / 2.2
    )
    images = images.clamp(max=1)
    images = torch.lerp(
        images, images * images * (3 - 2 * images), each(careless * rng.uniform(-0.2, 0.7, count))
    )
    coloured = ~dice.chance(0.03, count)
    saturation = np.exp(rng.normal(0, 0.22, count) * careless) * coloured
    images = torch.lerp(images.mean(dim=1, keepdim=True), images, each(saturation))

    level = dice.log_uniform(0.002, 0.025, count)
    speckle = functional.interpolate(
        dice.noise(count, 3, size // 2, size // 2), scale_factor=2.0, mode="bilinear"
    )
    images = (
        images
        + dice.noise(count, 1, size, size) * each(level)
        + speckle * each(level * rng.random(count) * coloured)
    )
    soft = functional.avg_pool2d(images, 3, stride=1, padding=1, count_include_pad=False)
    images = torch.lerp(images, soft, each(dice.chance(0.5, count) * rng.uniform(-1.6, 0.8, count)))
    return _compressed(images, dice).clamp(0, 1), coloured
