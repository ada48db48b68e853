"""Trains a Mask R-CNN on renders and photos in every step."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torchvision.models.detection import MaskRCNN

from brick_training.datasets.samples import Sample, detection_losses
from brick_training.loop import Task

Mixture = dict[str, list[Sample]]


class Tuning(Task):
    """A short warm-up, then a decay to rest, since no photo can be spared to choose when to stop."""

    max_gradient_norm = 3.0

    def __init__(self, learning_rate: float, seed: int) -> None:
        super().__init__()
        self.learning_rate, self.seed = learning_rate, seed

    def optimiser(self) -> torch.optim.Optimizer:
        learning = [parameter for parameter in self.parameters() if parameter.requires_grad]
        return torch.optim.Adam(learning, self.learning_rate, fused=True)

    def schedule(self, progress: float) -> float:
        return min(0.1 + progress / 0.1, 1.0) * (1 + math.cos(math.pi * progress)) / 2


class MixedTuning(Tuning):
    """`draw` gives a step's samples by kind. Where photos have only boxes, renders train the mask head."""

    def __init__(
        self,
        network: MaskRCNN,
        draw: Callable[[np.random.Generator], Mixture],
        learning_rate: float,
        seed: int,
    ) -> None:
        super().__init__(learning_rate, seed)
        self.network, self.draw = network, draw

    def batch(self, step: int, rank: int) -> Mixture:
        return self.draw(np.random.default_rng([self.seed, step, rank]))

    def forward(self, batch: Mixture) -> dict[str, Tensor]:
        # A few photos must not shift the statistics that every other scene relies on.
        for module in self.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.eval()
        kept, self.network.rpn.score_thresh = self.network.rpn.score_thresh, 0.0
        losses = {
            kind: torch.stack([*detection_losses(self.network, some).values()]).sum()
            for kind, some in batch.items()
        }
        self.network.rpn.score_thresh = kept
        return losses
