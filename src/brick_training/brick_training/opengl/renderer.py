"""Data sets of single parts. Beside its COCO pictures, each shard keeps the layers that training lights."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from pydantic import Field
from scipy.spatial.transform import Rotation

from brick_core.catalogue import Catalogue
from brick_training.datasets.shards import Renderer
from brick_training.datasets.writer import Instance, write_shard
from brick_training.ldraw import Mesh, resting_poses
from brick_training.ldraw.cores import cored
from brick_training.opengl.rasteriser import Rasteriser, Views
from brick_training.opengl.strangers import STRANGERS, stranger

LABELS, PIXELS, FACTS = "labels.json", "layers.npy", "views.npy"
LABELS_PER_SHARD = 4
VIEWS_PER_SPECIMEN = 8
MOULDS = 4
"""A part's views are shared among so many: the mesh as it is, and others with hollows."""
POSE_EVENING = 0.6
"""The power on each resting pose's probability, so that rare poses are learned too."""
PROPPED = 0.08
"""The share of views in which the part leans on something, or is held."""


@cache
def _rasteriser() -> Rasteriser:
    return Rasteriser()


def render_views(mesh: Mesh, count: int, rng: np.random.Generator) -> Views:
    rotations, probabilities = resting_poses(mesh)
    shares = probabilities**POSE_EVENING
    # Evenly spaced draws give each pose its share even of a few views.
    chosen = np.searchsorted(np.cumsum(shares) / shares.sum(), (np.arange(count) + rng.random()) / count)
    leaning = rng.normal(0, 0.5, (count, 3)) * (rng.random((count, 1)) < PROPPED)
    poses = Rotation.from_rotvec(leaning).as_matrix() @ rotations[chosen]
    moulds = [mesh, *(cored(mesh, rng) for _ in range(MOULDS - 1))]
    if all(mould is mesh for mould in moulds):
        del moulds[1:]
    groups = [
        _rasteriser().render(mould, poses[index :: len(moulds)], rng)
        for index, mould in enumerate(moulds[:count])
    ]
    return Views(
        np.concatenate([one.pixels for one in groups]), np.concatenate([one.facts for one in groups])
    )


class OpenGL(Renderer):
    catalogue: Catalogue = Field(description="The parts to name.")
    distractors: tuple[str, ...] = Field(
        (), description="Other parts, which the model learns to call unknown."
    )
    variants: Mapping[str, tuple[str, ...]] = Field({}, description="A part's other moulds.")
    views: int = Field(128, ge=4, le=4096, description="For each part; a distractor gets an eighth as many.")
    meshes: Mapping[str, Mesh] = Field(exclude=True)

    @property
    def labels(self) -> list[str]:
        return [*(part.number for part in self.catalogue.parts), *STRANGERS, *self.distractors]

    @property
    def shard_count(self) -> int:
        return -(-len(self.labels) // LABELS_PER_SHARD)

    def render_shard(self, index: int, folder: Path) -> None:
        rng, groups = self.rng(index), []
        for label in self.labels[index * LABELS_PER_SHARD :][:LABELS_PER_SHARD]:
            if label in STRANGERS:
                specimens = range(-(-self.views // VIEWS_PER_SPECIMEN))
                groups += [
                    (label, render_views(stranger(label, rng), VIEWS_PER_SPECIMEN, rng)) for _ in specimens
                ]
            else:
                count = -(-self.views // 8) if label in self.distractors else self.views
                # The current mould is drawn twice as often as each other one.
                moulds = [label, label, *self.variants.get(label, ())]
                shares = Counter(islice(cycle(moulds), count)).items()
                groups += [(label, render_views(self.meshes[mould], share, rng)) for mould, share in shares]
        np.save(folder / PIXELS, np.concatenate([views.pixels for _, views in groups]))
        np.save(folder / FACTS, np.concatenate([views.facts for _, views in groups]))
        (folder / LABELS).write_text(
            json.dumps([(label, len(views.facts)) for label, views in groups]), "utf-8"
        )
        write_shard(folder, _plain_pictures(groups))


def _plain_pictures(groups: list[tuple[str, Views]]) -> Iterator[tuple[np.ndarray, list[Instance]]]:
    """Each view in grey under an even sky."""
    for label, views in groups:
        for shape, light in views.pixels["layers"]:
            grey = 255 - shape[..., 3] + light[..., 0] // 2 + light[..., 1] // 4
            part = Instance(label, "Light Bluish Grey", shape[..., 3] > 127)
            yield grey, [] if label in STRANGERS else [part]


def read_views(shard: Path) -> Iterator[tuple[str, Views]]:
    pixels, facts, start = np.load(shard / PIXELS, mmap_mode="r"), np.load(shard / FACTS), 0
    for label, count in json.loads((shard / LABELS).read_bytes()):
        yield label, Views(pixels[start : start + count], facts[start : start + count])
        start += count
