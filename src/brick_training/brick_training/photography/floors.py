"""What parts lie on: belts, paper, wood and cloth, with the seams, rails, cables and glare around them."""

from functools import cache

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from brick_training.photography.dice import Dice

PATTERN_PX = 256
Plane = NDArray[np.float32]


def _clouds(rng: np.random.Generator, across: float, down: float) -> Plane:
    cells = rng.standard_normal((max(2, int(down)), max(2, int(across))), dtype=np.float32)
    return np.asarray(cv2.resize(cells, (PATTERN_PX, PATTERN_PX), interpolation=cv2.INTER_CUBIC), np.float32)


def _grain(rng: np.random.Generator) -> Plane:
    stretch = rng.choice([1, 1, 5, 20])
    grain = sum(rng.random() ** 2 * _clouds(rng, cells / stretch, cells) for cells in (4, 12, 32, 90, 256))
    x, y = np.meshgrid(*[np.arange(PATTERN_PX, dtype=np.float32) * 2 * np.pi / rng.uniform(3, 40)] * 2)
    match rng.integers(10):
        case 0:
            grain += 2 * np.sin(y + 3 * _clouds(rng, 3, 6))
        case 1:
            grain += 3 * np.sin(x) * np.sin(y)
        case 2:
            grain += 3 * np.maximum(np.sin(x), np.sin(y)) ** 9
        case 3:
            grain += 2 * np.sign(_clouds(rng, *[rng.uniform(8, 70)] * 2) - rng.uniform(0, 1.5))
    return np.asarray((grain - np.mean(grain)) / (np.std(grain) + 1e-6), np.float32)


def _strokes(rng: np.random.Generator, count: int, longest: int, widest: int) -> NDArray[np.uint8]:
    canvas = np.zeros((PATTERN_PX, PATTERN_PX), np.uint8)
    along = np.linspace(-1, 1, 16)[:, None]
    for _ in range(count):
        way, bend = rng.normal(0, longest, (2, 2)) * [[1], [rng.choice([0, 0.5])]]
        points = rng.uniform(0, PATTERN_PX, 2) + along * way + along**2 * bend
        width = int(rng.integers(1, widest + 1))
        cv2.polylines(
            canvas, [points.astype(np.int32)], False, int(rng.integers(90, 256)), width, cv2.LINE_AA
        )
    return canvas


def _surroundings(rng: np.random.Generator) -> Plane:
    canvas = _strokes(rng, int(rng.integers(3)), 400, int(rng.choice([1, 2, 7])))
    # A tunnel or a tray has walls on opposite sides, or all round.
    walls = rng.permutation(4)[: rng.integers(2, 5)] * 90.0 + rng.normal(0, 3)
    for wall in walls if rng.random() < 0.35 else rng.uniform(0, 360, rng.integers(4)):
        # Rails and housings always run out of the picture, which is what sets them apart from parts.
        turn, near = rng.choice([wall, round(wall / 90) * 90.0]), rng.uniform(40, 120)
        outwards = np.array([np.cos(np.radians(turn)), np.sin(np.radians(turn))])
        centre = PATTERN_PX / 2 + (near + 200) * outwards + rng.normal(0, 50) * outwards[::-1] * [1, -1]
        corners = cv2.boxPoints((tuple(centre), (400, rng.choice([rng.uniform(10, 150), 900, 900])), turn))
        cv2.fillConvexPoly(canvas, corners.astype(np.int32), int(rng.integers(120, 256)), cv2.LINE_AA)
    return np.asarray(cv2.GaussianBlur(canvas, (0, 0), rng.choice([0.4, 0.8, 2, 5])) / 255, np.float32)


def _machinery(rng: np.random.Generator) -> Plane:
    """The logarithm of the brightness of brackets, bolts and rollers."""
    canvas = np.full((PATTERN_PX, PATTERN_PX), 128, np.uint8)
    for _ in range(rng.integers(50)):
        centre, shade = rng.uniform(0, PATTERN_PX, 2), int(rng.integers(256))
        if rng.random() < 0.15:
            cv2.circle(canvas, centre.astype(int).tolist(), int(rng.integers(2, 12)), shade, -1, cv2.LINE_AA)
        else:
            sides = np.exp(rng.uniform([1, 2.5], [4, 5.5]))
            corners = cv2.boxPoints((tuple(centre), tuple(sides), rng.normal(90 * rng.integers(2), 5)))
            cv2.fillConvexPoly(canvas, corners.astype(np.int32), shade, cv2.LINE_AA)
    return np.asarray(cv2.GaussianBlur(canvas, (0, 0), rng.choice([0.5, 1, 2.5])) / 80 - 1.6, np.float32)


def _glare(rng: np.random.Generator) -> Plane:
    scratches = _strokes(rng, int(rng.integers(30)), int(rng.choice([2, 8, 30])), 2) / 255
    patches = np.clip(_clouds(rng, 4, 4) - 0.6, 0, 1) * (1 + rng.random() * _clouds(rng, 12, 80))
    return np.asarray(scratches * rng.random() + patches * rng.random(), np.float32)


@cache
def _patterns(device: torch.device) -> Tensor:
    rng = np.random.default_rng(0)
    count = 768 if device.type == "cuda" else 96
    planes = [
        [_grain(rng), _clouds(rng, 3, 3), _surroundings(rng), _glare(rng), _machinery(rng)]
        for _ in range(count)
    ]
    return torch.from_numpy(np.array(planes, np.float32)).to(device)


def patterns(count: int, size: int, dice: Dice) -> tuple[Tensor, ...]:
    """Random cuts of grain, slow clouds, surroundings, glare and machinery."""
    stock = _patterns(dice.device)
    turn = np.where(
        dice.chance(0.5, count), dice.rng.integers(4, size=count) * np.pi / 2, dice.rng.uniform(0, 7, count)
    )
    zoom = dice.log_uniform(0.35, 1.0, count)
    cos, sin, shift = (
        zoom * np.cos(turn),
        zoom * np.sin(turn),
        dice.rng.uniform(-1, 1, (2, count)) * (1 - zoom),
    )
    warps = dice.put(np.stack([cos, -sin, shift[0], sin, cos, shift[1]], axis=1).reshape(count, 2, 3))
    chosen = stock[dice.put(dice.rng.integers(len(stock), size=count), torch.long)]
    cuts = functional.grid_sample(chosen, grid(warps, size), padding_mode="border", align_corners=False)
    return cuts.chunk(5, dim=1)


def grid(warps: Tensor, size: int) -> Tensor:
    """`affine_grid` without a matrix product, which mixed precision would round."""
    steps = (torch.arange(size, device=warps.device) * 2 + 1) / size - 1
    x, y, shift = warps[:, None, None].unbind(dim=-1)
    return x * steps[:, None] + (y * steps[:, None, None] + shift)


def floor_colours(count: int, dice: Dice) -> NDArray[np.float64]:
    """Linear RGB; most real belts and tables are white, grey or black."""
    level = np.where(
        dice.chance(0.55, count), dice.rng.uniform(0.4, 0.9, count), dice.log_uniform(0.015, 0.6, count)
    )
    tint = np.exp(
        dice.rng.normal(0, 1, (count, 3)) * dice.rng.choice([0.02, 0.1, 0.8], (count, 1), p=[0.45, 0.25, 0.3])
    )
    return np.asarray(level[:, None] * tint / tint.max(axis=1, keepdims=True))


def _beyond_window(count: int, size: int, dice: Dice) -> Tensor:
    """How far each pixel is outside a belt or tray that nearly fills the picture; negative within it."""
    rng, turn = dice.rng, dice.rng.normal(0, 0.05, count)
    rows = np.stack([np.ones(count), -turn, turn, np.ones(count)], axis=1).reshape(count, 2, 2)
    warps = np.concatenate([rows, rng.normal(0, 0.12, (count, 2, 1))], axis=2)
    places = grid(dice.put(warps), size).permute(0, 3, 1, 2)
    # A wide lens bows the walls, and a slanted one makes them meet.
    across = places.flip(1)
    bow, taper = rng.uniform(-0.05, 0.25, count), rng.normal(0, 0.1, (count, 2))
    reach = places.abs() * (1 + across**2 * dice.each(bow) + across * dice.each(taper))
    return (reach - dice.each(rng.uniform(0.55, 1.2, (count, 2)))).amax(dim=1, keepdim=True)


def floors(colours: NDArray[np.float64], cluttered: NDArray[np.bool_], size: int, dice: Dice) -> Tensor:
    count = len(colours)
    grain, clouds, surroundings, glare, machinery = patterns(count, size, dice)
    contrast = np.where(
        dice.chance(0.7, count), dice.log_uniform(0.005, 0.1, count), dice.rng.uniform(0.1, 0.6, count)
    )
    texture = grain * dice.each(contrast[:, None] * dice.rng.normal(1, 0.2, (count, 3)))
    floor = dice.each(colours) * torch.exp(texture + clouds * dice.each(dice.log_uniform(0.01, 0.35, count)))
    beyond = floor_colours(count, dice) * dice.rng.choice([0.03, 0.3, 1], (count, 1))
    built = machinery * dice.each(dice.chance(0.6, count))
    other = dice.each(beyond) * torch.exp(0.3 * grain.transpose(2, 3) + 0.5 * clouds + built)
    walled = cluttered & dice.chance(0.4, count)
    outside = _beyond_window(count, size, dice)
    walls = torch.sigmoid(outside * dice.each(dice.log_uniform(25, 250, count))) * dice.each(walled)
    floor = floor * (1 - torch.sigmoid(8 * outside + 1) * dice.each(walled * dice.rng.uniform(0, 0.8, count)))
    shown = np.where(walled, dice.chance(0.4, count), cluttered)
    floor = torch.lerp(floor, other, (surroundings * dice.each(1.3 * shown) + walls).clamp(max=1))
    return floor + glare.clamp(min=0) * dice.each(dice.chance(0.25, count) * dice.rng.uniform(0, 0.6, count))
