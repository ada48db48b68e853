"""Training as in the paper's sections 2 and 5."""

from collections.abc import Sequence

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor
from torchvision.models.detection import MaskRCNN

from brick_core.catalogue import Catalogue
from brick_training.datasets.coco import Annotation, Category, Picture
from brick_training.datasets.masks import encode_mask
from brick_training.datasets.photos import read_photo
from brick_training.datasets.samples import Sample, detection_losses, image_tensor, load_sample
from brick_training.evaluation.classes import ClassMatcher
from brick_training.evaluation.metrics import score
from brick_training.loop import Task
from brick_training.paper.network import REGIONS, SIZE_PX
from brick_training.ranks import Ranks

MOMENTUM = 0.9


class PaperSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    weights: str = Field("coco", description="coco, imagenet, none or a file.")
    learning_rate: float = Field(0.001, gt=0, le=1, description="Of SGD; constant.")
    batch: int = Field(2, ge=1, le=1024, description="Images in a step, on each rank.")
    size: int = Field(SIZE_PX, ge=64, le=2048, description="Pictures are scaled to this long side.")
    regions: int = Field(
        REGIONS, ge=8, le=4096, description="Proposals that the heads learn from, per image."
    )
    seed: int = Field(0, ge=0, description="Of the new weights and of the images' order.")


class Classes(BaseModel):
    """What the network's labels mean, from 1."""

    pairs: tuple[tuple[str, str], ...]
    """Part number and colour name."""
    catalogue: Catalogue


class PaperTask(Task):
    max_gradient_norm = 10.0
    """Reached only in the first steps, where it does the job of a warm-up."""

    def __init__(
        self,
        network: MaskRCNN,
        settings: PaperSettings,
        classes: Classes,
        pictures: Sequence[Picture],
        validation: Sequence[Picture] = (),
    ) -> None:
        super().__init__()
        self.network, self.settings, self.classes = network, settings, classes
        self.pictures, self.validation = pictures, validation
        self._labels = {pair: label for label, pair in enumerate(classes.pairs, 1)}
        self._ranks = Ranks.from_environment().count

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def batch(self, step: int, rank: int) -> list[Sample]:
        """The ranks take turns through one shuffle of the pictures for each epoch."""
        first = (step * self._ranks + rank) * self.settings.batch
        samples = []
        for position in range(first, first + self.settings.batch):
            epoch, place = divmod(position, len(self.pictures))
            order = np.random.default_rng([self.settings.seed, epoch]).permutation(len(self.pictures))
            samples.append(load_sample(self.pictures[int(order[place])], self._label, self.device))
        return samples

    def forward(self, batch: list[Sample]) -> dict[str, Tensor]:
        return detection_losses(self.network, batch)

    def optimiser(self) -> torch.optim.Optimizer:
        learning = [parameter for parameter in self.parameters() if parameter.requires_grad]
        return torch.optim.SGD(learning, self.settings.learning_rate, MOMENTUM, fused=True)

    def validate(self) -> float:
        matcher = ClassMatcher(self.validation, self.classes.catalogue)
        return score(self.validation, [self._detect(picture, matcher) for picture in self.validation]).ap50

    def _label(self, category: Category) -> int | None:
        return self._labels.get((category.parts[0], category.colour or ""))

    def _detect(self, picture: Picture, matcher: ClassMatcher) -> list[Annotation]:
        (found,) = self.network([image_tensor(read_photo(picture), self.device)])
        columns = (found["boxes"].tolist(), found["labels"].tolist(), found["scores"].tolist())
        masks = (found["masks"][:, 0] > 0.5).cpu().numpy()
        return [
            Annotation(
                matcher.category(*self.classes.pairs[label - 1]),
                (x, y, right - x, low - y),
                encode_mask(mask),
                sure,
            )
            for (x, y, right, low), label, sure, mask in zip(*columns, masks, strict=True)
        ]
