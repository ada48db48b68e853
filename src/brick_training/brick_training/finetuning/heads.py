"""Fits the recogniser's last layers to the photos, against a gallery that stays as it is.

Renders are held to the embeddings that they had, so every row of the gallery stays valid, taught ones too.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from brick_core.colours import get_colour
from brick_perception.bundle import Bundle
from brick_training.datasets.coco import Category
from brick_training.evaluation.classes import ClassMatcher
from brick_training.finetuning.job import unknown_class
from brick_training.finetuning.mixing import Tuning
from brick_training.networks.recogniser import Recogniser

STEPS = 300
LEARNING_RATE = 3e-4
BATCH = 128
HOLD = 20.0
"""The weight on keeping each render's embedding."""


class Targets(NamedTuple):
    """For each class of the photos, the gallery rows and the colours that are right."""

    rows: Tensor
    colours: Tensor

    @classmethod
    def of(cls, categories: list[Category], bundle: Bundle) -> "Targets":
        matcher = ClassMatcher([], bundle.catalogue)
        known = {label for label in set(bundle.labels) if bundle.catalogue.find(label)}
        palette = [get_colour(code).name for code in bundle.manifest.colours]
        rows, colours = [], []
        for category in categories:
            right = {label for label in known if matcher.accepts(category, label)}
            if not right:
                raise unknown_class(category)
            rows.append([label in right for label in bundle.labels])
            colours.append([name == category.colour or category.colour not in palette for name in palette])
        return cls(torch.tensor(rows), torch.tensor(colours))


@torch.no_grad()
def backbone_features(network: Recogniser, batches: Iterable[Tensor]) -> Tensor:
    return torch.cat([network.eval().backbone((views - network.mean) / network.spread) for views in batches])


class HeadTuning(Tuning):
    """`photos` and `renders` are backbone features; `targets` has a row for each of `photos`."""

    def __init__(
        self,
        network: Recogniser,
        bundle: Bundle,
        photos: Tensor,
        targets: Targets,
        renders: Tensor,
        seed: int,
    ) -> None:
        super().__init__(LEARNING_RATE, seed)
        assert bundle.gallery is not None
        self.shape, self.colour = network.shape, network.colour
        self.photos, self.renders, self.tuning = photos, renders, bundle.manifest.tuning
        self.targets = Targets(*(wanted.to(photos.device) for wanted in targets))
        self.gallery = torch.from_numpy(bundle.gallery.embeddings.astype(np.float32)).to(photos.device)
        with torch.no_grad():
            self.former = self.shape(renders), self.colour(renders).softmax(dim=1)

    def batch(self, step: int, rank: int) -> Tensor:
        return torch.randint(len(self.photos), (BATCH,), device=self.photos.device)

    def forward(self, batch: Tensor) -> dict[str, Tensor]:
        photos = self.photos[batch]
        cosines = functional.normalize(self.shape(photos), dim=1) @ self.gallery.T
        logits = functional.pad(cosines, (0, 1), value=self.tuning.unknown_cosine) / self.tuning.temperature
        shapes, colours = self.former
        return {
            "shape": _surprise(logits, functional.pad(self.targets.rows[batch], (0, 1))),
            "colour": _surprise(self.colour(photos), self.targets.colours[batch]),
            "held_shape": HOLD * (1 - functional.cosine_similarity(self.shape(self.renders), shapes)).mean(),
            "held_colour": HOLD
            * functional.kl_div(self.colour(self.renders).log_softmax(dim=1), colours, reduction="batchmean"),
        }


def _surprise(logits: Tensor, right: Tensor) -> Tensor:
    """Cross entropy where any of several answers is right."""
    return (logits.logsumexp(dim=1) - logits.masked_fill(~right, -torch.inf).logsumexp(dim=1)).mean()
