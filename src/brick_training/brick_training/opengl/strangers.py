"""Things that turn up among LEGO parts and are none, so that the recogniser learns to say so."""

from typing import cast

import numpy as np
import trimesh
from numpy.typing import ArrayLike

from brick_training.ldraw import Mesh

FINGER = "~finger"
METAL = ("~screw", "~coin", "~nut")
STRANGERS = (*METAL, FINGER, "~scrap")


def _turned(profile: ArrayLike, sections: int = 24) -> trimesh.Trimesh:
    return trimesh.creation.revolve(np.asarray(profile, float), sections=sections)


def _screw(rng: np.random.Generator) -> trimesh.Trimesh:
    radius, head = rng.uniform(1.2, 3), rng.uniform(1.6, 2.2)
    heights = np.arange(0, radius * rng.uniform(4, 14), radius * rng.uniform(0.15, 0.35))
    taper = np.minimum(1, 0.1 + heights / (radius * rng.choice([0.01, 2.5])))
    thread = np.column_stack([radius * taper * (1 - 0.3 * (np.arange(len(heights)) % 2)), heights])
    top = heights[-1] + radius * np.array([rng.choice([0, 1]), 1.2, 1.5, 1.5, 0.5])
    return _turned(
        [(0, 0), *thread, *zip(radius * np.array([head, head, 1.2, 0.7, 0]), top, strict=True)], 12
    )


def _coin(rng: np.random.Generator) -> trimesh.Trimesh:
    radius = rng.uniform(8, 13)
    face = np.column_stack([np.linspace(0, 0.9 * radius, 12), np.full(12, 0.25)])
    half = np.vstack([face, [(0.92 * radius, 0), (radius, 0)]])
    coin = _turned(np.vstack([half, half[::-1] * [1, -1] + [0, 2]]), 48)
    inner = np.linalg.norm(coin.vertices[:, :2], axis=1) < 0.85 * radius
    coin.vertices[:, 2] += inner * 0.25 * (rng.random(len(inner)) < 0.35)
    return coin


def _nut(rng: np.random.Generator) -> trimesh.Trimesh:
    hole, washer = rng.uniform(1.5, 4), rng.random() < 0.4
    outer, height = hole * rng.uniform(1.9, 2.5), hole * (0.3 if washer else 1.6)
    return _turned([(hole, 0), (outer, 0), (outer, height), (hole, height), (hole, 0)], 32 if washer else 6)


def _finger(rng: np.random.Generator) -> trimesh.Trimesh:
    fingers = []
    for index in range(rng.integers(1, 5)):
        length, along = rng.uniform(45, 80), np.linspace(0, 1, 24)
        radius = (
            rng.uniform(7, 9)
            * np.sqrt(1 - (2 * along - 1) ** 10)
            * (1.15 - 0.25 * along + 0.05 * np.cos(19 * along))
        )
        finger = _turned(np.column_stack([radius, along * length]), 16)
        bend = rng.normal([0.1 * index, 0], [0.12, 0.3])
        finger.vertices[:, :2] += [16 * index, 0] + bend * finger.vertices[:, 2:] ** 2 / length
        fingers.append(finger)
    return cast(trimesh.Trimesh, trimesh.util.concatenate(fingers))


def _scrap(rng: np.random.Generator) -> trimesh.Trimesh:
    lump: trimesh.Trimesh = trimesh.creation.icosphere(int(rng.integers(1, 4)))
    waves = np.sin(lump.vertices @ rng.normal(0, 3, (3, 6)) + rng.uniform(0, 7, 6)).mean(
        axis=1, keepdims=True
    )
    lump.vertices = (
        lump.vertices * (1 + rng.uniform(0.1, 0.9) * waves) * rng.uniform([4, 3, 0.5], [20, 12, 8])
    )
    return lump


def stranger(label: str, rng: np.random.Generator) -> Mesh:
    """A new specimen of one of STRANGERS."""
    make = dict(zip(STRANGERS, (_screw, _coin, _nut, _finger, _scrap), strict=True))[label]
    return Mesh(np.asarray(make(rng).triangles, np.float32))
