"""PBR floors: generated from a seed, or taken from a folder of textures."""

import re
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from brick_core.errors import InputError

SIZE_PX = 1024
Map = NDArray[np.floating]
Pattern = Callable[[np.random.Generator], Map]

# The words that ambientCG and Poly Haven put in their file names.
_MAP_WORDS = {
    "colour": "color|colour|basecolor|albedo|diff|diffuse|col",
    "roughness": "roughness|rough",
    "normal": "normalgl|nor_gl|normal|nor(?!_dx)",
    "metalness": "metalness|metallic|metal",
    "unused": "normaldx|nor_dx|displacement|disp|height|ambientocclusion|ao|arm|opacity|preview|spec|bump",
}
_MAP_NAME = re.compile(
    "(?P<stem>.+)[_-](?:{})(?:[_-]\\d+k)?".format("|".join(f"(?P<{k}>{v})" for k, v in _MAP_WORDS.items()))
)


class Floor(BaseModel):
    colour: Path
    roughness: Path | None = None
    normal: Path | None = None
    metalness: Path | None = None
    tile_cm: float = 40
    yaw_rad: float = 0


def find_floors(folder: Path) -> tuple[Floor, ...]:
    """Each set of maps under `folder`. A folder with no named maps gives each of its pictures as a floor."""
    pictures = sorted(
        path.absolute()
        for path in folder.rglob("[!.]*")
        if path.suffix.lower() in (".jpg", ".jpeg", ".png") and path.is_file()
    )
    sets: dict[tuple[Path, str], dict[str, Path]] = {}
    for path in pictures:
        if match := _MAP_NAME.fullmatch(path.stem.lower()):
            sets.setdefault((path.parent, match["stem"]), {})[str(match.lastgroup)] = path
    floors = [Floor.model_validate(maps) for maps in sets.values() if "colour" in maps]
    floors = floors or [Floor(colour=path) for path in pictures]
    if not floors:
        raise InputError(f"{folder} holds no JPEG or PNG textures.")
    for floor in floors:
        for texture in filter(None, (floor.colour, floor.roughness, floor.normal, floor.metalness)):
            if not cv2.haveImageReader(str(texture)):
                raise InputError(f"{texture} is not a readable picture.")
    return tuple(floors)


def generate_floor(rng: np.random.Generator, stem: Path, belt: bool = False) -> Floor:
    """Write the maps of a seamless material, with names that begin with `stem`."""
    patterns = (_fabric, _plaster) if belt else (_wood, _wood, _tiles, _fabric, _plaster, _marble, _gravel)
    pattern = patterns[rng.integers(len(patterns))]
    height = np.clip(pattern(rng), 0, 1)
    if pattern is _wood:
        hue, saturation, value = rng.uniform((20, 0.25, 0.35), (38, 0.65, 0.85))
    else:
        hue, saturation, value = rng.uniform(0, 360), rng.beta(1, 8 if belt else 3), rng.uniform(0.2, 0.92)
    darker = value * rng.uniform(*((0.8, 0.95) if belt else (0.4, 0.8)))
    ends = [[[hue + rng.normal(0, 6), min(1, saturation * 1.3), darker], [hue, saturation, value]]]
    dark, light = cv2.cvtColor(np.array(ends, np.float32) % 360, cv2.COLOR_HSV2BGR)[0]
    relief = rng.uniform(0.2, 1.5)
    down, right = ((np.roll(height, -1, axis) - np.roll(height, 1, axis)) * relief for axis in (0, 1))
    normal = np.dstack([np.ones_like(height), down, -right])
    maps = {
        "colour": (dark + (light - dark) * height[..., None]) * (1 + 0.03 * _noise(rng, 2.5))[..., None],
        "roughness": rng.uniform(0.6 if pattern is _fabric else 0.3, 0.85) + 0.15 * (1 - height),
        "normal": normal / np.linalg.norm(normal, axis=2, keepdims=True) / 2 + 0.5,
    }
    paths = {name: stem.with_name(f"{stem.name}-{name}.bmp") for name in maps}
    for name, values in maps.items():
        cv2.imwrite(str(paths[name]), (np.clip(values, 0, 1) * 255).astype(np.uint8))
    return Floor.model_validate(paths)


def _noise(rng: np.random.Generator, falloff: float, stretch: float = 1.0) -> Map:
    """Seamless, with unit variance. A higher falloff is smoother; `stretch` draws it out along x."""
    frequency = np.hypot(np.fft.fftfreq(SIZE_PX)[:, None], np.fft.rfftfreq(SIZE_PX) * stretch) + 2 / SIZE_PX
    field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal((SIZE_PX, SIZE_PX))) * frequency ** (-falloff / 2))
    return np.asarray((field - field.mean()) / field.std())


def _ramp(repeats: int) -> Map:
    return np.arange(SIZE_PX) * repeats / SIZE_PX


def _wood(rng: np.random.Generator) -> Map:
    planks = _ramp(int(rng.integers(2, 7)))[:, None]
    offsets = rng.random(7)[planks.astype(int)]
    rings = (_noise(rng, 4.5, 8) * rng.uniform(2, 5) + 9 * offsets) % 1
    return np.asarray((0.3 + 0.3 * rings + 0.3 * offsets + 0.1 * _noise(rng, 1.2, 25)) * (planks % 1 > 0.01))


def _tiles(rng: np.random.Generator) -> Map:
    across = _ramp(int(rng.integers(2, 12)))
    shades = rng.uniform(0.55, 0.95, (12, 12))[np.ix_(across.astype(int), across.astype(int))]
    inside = across % 1 > rng.uniform(0.02, 0.06)
    return np.asarray((shades + 0.06 * _noise(rng, 2)) * np.outer(inside, inside))


def _fabric(rng: np.random.Generator) -> Map:
    thread = np.sin(2 * np.pi * _ramp(int(rng.integers(80, 240))))
    weave = 0.55 + 0.25 * np.outer(thread, thread)
    return np.asarray(weave + 0.1 * _noise(rng, 0.8, 12) + 0.1 * _noise(rng, 0.8, 12).T)


def _plaster(rng: np.random.Generator) -> Map:
    return 0.6 + rng.uniform(0.05, 0.22) * _noise(rng, rng.uniform(0.8, 2.2))


def _marble(rng: np.random.Generator) -> Map:
    return np.asarray(np.abs(np.sin(_noise(rng, 3.2) * rng.uniform(1, 3))) ** 0.35)


def _gravel(rng: np.random.Generator) -> Map:
    seeds = np.pad(rng.random((SIZE_PX, SIZE_PX)) > rng.uniform(0.001, 0.006), 64, "wrap").astype(np.uint8)
    distance = cv2.distanceTransform(seeds, cv2.DIST_L2, 5)[64:-64, 64:-64]
    return np.asarray(1 - (distance / (2.2 * distance.mean())) ** 2 + 0.12 * _noise(rng, 1.5))
