"""Trains the network that proposes new bricks, starting from the sorter's finder."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import numpy_helper
from torch import Tensor

from brick_assembly.generating.booklet import make_booklet
from brick_assembly.raster import rasterise
from brick_assembly.reading.evidence import Evidence
from brick_assembly.reading.figures import find_figures
from brick_assembly.reading.proposals import SCALE, SHIPPED_NETWORK, novelty_picture, padded
from brick_assembly.reading.scene import Scene
from brick_core.atomic import atomic_file
from brick_core.terminal import progress
from brick_core.tracks import Box, Pixels
from brick_perception.bundle import read_bundle
from brick_perception.images import decode_image
from brick_training.export.graphs import finder_graph
from brick_training.export.restoring import restored_finder
from brick_training.fast.finder_losses import finder_losses
from brick_training.fast.scenes import Scenes
from brick_training.loop import Plan, Task, train
from brick_training.networks.finder import Proposing

FIRST_SEED = 1_000_000
"""Training draws its booklets from here on."""
CROP_PX = 160
BATCH = 6
PROPOSING = Proposing(anchors=300, regions=60, score=0.0)
"""A step adds a handful of bricks, where a table holds hundreds."""


class Example(NamedTuple):
    picture: Pixels
    added: NDArray[np.uint8]
    """Each pixel's new brick from 1, else 0."""


def examples(seed: int) -> Iterator[Example]:
    booklet, rng = make_booklet(seed), np.random.default_rng(seed)
    for panel in booklet.panels:
        for figure in find_figures(decode_image(booklet.picture(panel)))[:1]:
            known = panel.bricks[: -len(panel.added)]
            camera = panel.camera.cropped(figure.box.x, figure.box.y, figure.zoom)
            # A recovered camera is a little off.
            picture = novelty_picture(Scene(Evidence(figure), camera.cropped(*rng.normal(0, 0.4, 2)), known))
            window = Box(0, 0, picture.shape[1], picture.shape[0])
            slots = rasterise(panel.bricks, camera.cropped(0, 0, SCALE / camera.scale), window).slots
            yield Example(picture, (slots - len(known)).clip(0).astype(np.uint8))


class ProposerTask(Task):
    max_gradient_norm = 3.0

    def __init__(self, shown: list[Example]) -> None:
        super().__init__()
        self.examples = shown
        self.network = restored_finder(read_bundle(None), PROPOSING).to(memory_format=torch.channels_last)

    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(self.parameters(), 1e-3, weight_decay=0.02, fused=True)

    def schedule(self, progress: float) -> float:
        return min(0.05 + progress / 0.04, math.cos(math.pi / 2 * progress) ** 2)

    def batch(self, step: int, rank: int) -> Scenes:
        rng = np.random.default_rng([step, rank])
        crops = [_crop(self.examples[index], rng) for index in rng.integers(len(self.examples), size=BATCH)]
        return Scenes(*map(torch.stack, zip(*crops, strict=True)))

    def forward(self, batch: Sequence[Tensor]) -> dict[str, Tensor]:
        return finder_losses(self.network, Scenes(*batch))


def _crop(example: Example, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Around the new bricks, perhaps mirrored, with the colour channels in any order."""
    picture = padded(example.picture, CROP_PX, CROP_PX)
    added = padded(example.added[..., None], CROP_PX, CROP_PX).reshape(picture.shape[:2])
    x, y, width, height = cv2.boundingRect(added)
    corner = np.array([y + height // 2, x + width // 2]) - CROP_PX // 2 + rng.integers(-24, 25, 2)
    top, left = corner.clip(0, np.array(added.shape) - CROP_PX)
    way = rng.choice([1, -1])
    picture, added = (
        layer[top : top + CROP_PX, left : left + CROP_PX][:, ::way] for layer in (picture, added)
    )
    image = torch.from_numpy(picture[..., rng.permutation(3)]).permute(2, 0, 1) / 255
    return image, torch.from_numpy(added.astype(np.int8) - 1)


def train_proposer(out: Path, booklets: int, steps: int) -> Path:
    """Train in the folder `out`, or resume there, and return the network's file."""
    seeds = progress(range(FIRST_SEED, FIRST_SEED + booklets), "Drawing")
    task = ProposerTask([example for seed in seeds for example in examples(seed)])
    train(task, Plan(steps=steps), out, torch.device("cpu"))
    traced = padded(task.examples[0].picture, CROP_PX, CROP_PX)[:CROP_PX, :CROP_PX].copy()
    with atomic_file(out / SHIPPED_NETWORK.name) as path:
        path.write_bytes(_halved(finder_graph(task.network, torch.from_numpy(traced))))
    return out / SHIPPED_NETWORK.name


def _halved(graph: bytes) -> bytes:
    """Large weights are stored in 16 bits, and widened when the graph is loaded."""
    model = onnx.load_from_string(graph)
    for weight in model.graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT and len(weight.dims) > 1:
            name = weight.name
            weight.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), f"{name}.half")
            )
            model.graph.node.insert(
                0, onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            )
    return bytes(model.SerializeToString())
