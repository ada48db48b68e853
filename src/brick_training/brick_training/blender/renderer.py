"""Data sets of Cycles scenes."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from brick_core.calibration import Calibration
from brick_core.catalogue import Catalogue
from brick_core.colours import Colour
from brick_training.blender.floors import Floor, generate_floor
from brick_training.blender.layouts import Chosen, belt_scene, room_scene
from brick_training.blender.process import SAMPLES, Views, render_scenes
from brick_training.blender.scene import Scene
from brick_training.datasets.shards import Renderer
from brick_training.datasets.writer import Instance, write_shard
from brick_training.ldraw import Mesh

ROOM_PARTS = 55
"""The paper has 1.1 million annotations in 20,000 pictures."""
BELT_PARTS = 6


class Cycles(Renderer):
    """A shard is one room from each of its cameras or, with a calibration, as many drops on one belt."""

    catalogue: Catalogue = Field(description="The parts to name.")
    pairs: tuple[tuple[str, Colour], ...] = Field(
        min_length=1, description="Part numbers with their colours."
    )
    scenes: int = Field(1000, ge=1, le=99_999, description="Shards.")
    views: int = Field(20, ge=1, le=200, description="Pictures in a shard.")
    parts_per_scene: int = Field(ROOM_PARTS, ge=1, le=300, description="Dropped at once.")
    size: int = Field(512, ge=64, le=2048, description="A room picture's side, in pixels.")
    samples: int | None = Field(
        SAMPLES, ge=1, le=4096, description="Per pixel; none for BlenderProc's settings."
    )
    calibration: Calibration | None = Field(None, description="The camera of the belt layout.")
    floors: tuple[Floor, ...] = Field((), description="With none, each shard generates its own.")
    meshes: Mapping[str, Mesh] = Field(exclude=True)

    @property
    def shard_count(self) -> int:
        return self.scenes

    def render_shard(self, index: int, folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=folder) as work:
            drops, scenes = zip(*self.draw(index, Path(work).absolute()), strict=True)
            rendered = render_scenes(scenes, self.meshes, Path(work), self.samples)
            write_shard(
                folder,
                (p for drop, views in zip(drops, rendered, strict=True) for p in _pictures(drop, views)),
            )

    def draw(self, index: int, work: Path) -> Iterator[tuple[Chosen, Scene]]:
        """A shard's scenes, each with its parts. A generated floor is written to `work`."""
        rng = self.rng(index)
        if self.floors:
            floor = self.floors[rng.integers(len(self.floors))]
        else:
            floor = generate_floor(rng, work / "floor", belt=self.calibration is not None)
        for _ in range(self.views if self.calibration else 1):
            # No pair comes twice until each has come once.
            rounds = [
                rng.permutation(len(self.pairs)) for _ in range(0, self.parts_per_scene, len(self.pairs))
            ]
            chosen = [self.pairs[number] for number in np.concatenate(rounds)[: self.parts_per_scene]]
            if self.calibration:
                yield chosen, belt_scene(rng, chosen, self.meshes, floor, self.calibration)
            else:
                yield chosen, room_scene(rng, chosen, self.meshes, floor, self.views, self.size)


def _pictures(chosen: Chosen, views: Views) -> Iterator[tuple[NDArray[np.uint8], Iterator[Instance]]]:
    for rgb, pieces in zip(views.colours, views.pieces, strict=True):
        instances = (
            Instance(part, colour.name, pieces == number) for number, (part, colour) in enumerate(chosen, 1)
        )
        yield np.ascontiguousarray(rgb[..., ::-1]), instances
