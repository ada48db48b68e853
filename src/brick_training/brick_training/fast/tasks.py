"""What the finder and the recogniser learn, and at what rate."""

import math
import re
from collections.abc import Collection

import numpy as np
import torch
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.detection import MaskRCNN

from brick_perception.gallery import Gallery
from brick_training.fast.close_ups import BARE_FLOOR, FLOOR, CloseUps, close_ups
from brick_training.fast.scenes import Scenes, scenes
from brick_training.loop import Task
from brick_training.networks.recogniser import EMBEDDING, Recogniser
from brick_training.opengl.strangers import STRANGERS
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice
from brick_training.photography.plastic import Floats

COSINE_SCALE = 24.0
LAYER_DECAY = 0.82
"""Each transformer block learns more slowly than the next, so early ones keep what photos taught them."""


def label_shares(bank: ViewBank, parts: Collection[str]) -> Floats:
    """How often each of the bank's labels is drawn: mostly the catalogue's parts."""
    kinds = np.array([0 if label in parts else 2 if label in STRANGERS else 1 for label in bank.labels])
    shares = np.array([0.68, 0.29, 0.03])[kinds] / np.bincount(kinds)[kinds]
    return np.asarray(shares / shares.sum())


class _OnViews(Task):
    max_gradient_norm = 3.0

    def __init__(
        self, bank: ViewBank, parts: Collection[str], size: int, learning_rate: float, seed: int
    ) -> None:
        super().__init__()
        self.bank, self.size, self.learning_rate, self.seed = bank, size, learning_rate, seed
        self.shares = label_shares(bank, parts)

    def schedule(self, progress: float) -> float:
        return min(0.02 + progress / 0.06, 1.0) * (0.01 + 0.99 * (1 + math.cos(math.pi * progress)) / 2)

    def pace(self, name: str) -> float:
        """The factor on a parameter's learning rate."""
        return 1.0

    def optimiser(self) -> torch.optim.Optimizer:
        groups: dict[tuple[float, float], list[nn.Parameter]] = {}
        for name, parameter in self.named_parameters():
            decay = 0.05 if parameter.ndim > 1 and "embed" not in name and "token" not in name else 0.0
            groups.setdefault((self.learning_rate * self.pace(name), decay), []).append(parameter)
        settings = [
            {"params": members, "lr": rate, "weight_decay": decay}
            for (rate, decay), members in groups.items()
        ]
        return torch.optim.AdamW(settings, betas=(0.9, 0.98), fused=True)


class FinderTask(_OnViews):
    """`size` counts scenes in a step."""

    def __init__(
        self,
        network: MaskRCNN,
        bank: ViewBank,
        parts: Collection[str],
        size: int,
        learning_rate: float,
        seed: int,
    ) -> None:
        super().__init__(bank, parts, size, learning_rate, seed)
        self.network = network.to(memory_format=torch.channels_last)

    def pace(self, name: str) -> float:
        return 0.5 if ".body." in name else 1.0

    def batch(self, step: int, rank: int) -> Scenes:
        dice = Dice(self.bank.device, self.seed, step, rank)
        scene_px = int(dice.rng.choice([128, 160, 192, 256], p=[0.2, 0.4, 0.2, 0.2]))
        side = int(dice.rng.choice([1, 2, 4], p=[0.15, 0.2, 0.65])) if self.size >= 64 else 1
        count = max(2, round(self.size * 160 / scene_px / side**2))
        return scenes(
            self.bank, self.shares, min(count, 16) if self.size >= 64 else count, scene_px, side, dice
        )

    def forward(self, batch: Scenes) -> dict[str, Tensor]:
        scenes_each = max(1, batch.images[0].shape[-1] ** 2 // 200**2)
        self.network.rpn._pre_nms_top_n["training"] = 150 * scenes_each
        self.network.rpn.fg_bg_sampler.batch_size_per_image = 96 * scenes_each
        self.network.roi_heads.fg_bg_sampler.batch_size_per_image = 48 * scenes_each
        # Weak proposals are the negatives that the box head learns from.
        kept, self.network.rpn.score_thresh = self.network.rpn.score_thresh, 0.0
        losses: dict[str, Tensor] = self.network(*batch)
        self.network.rpn.score_thresh = kept
        return losses


class RecogniserTask(_OnViews):
    """A cosine classifier over every label and, last, the bare floor. `size` counts views in a step."""

    autocast = True
    log_prior: Tensor

    def __init__(
        self,
        network: Recogniser,
        bank: ViewBank,
        parts: Collection[str],
        size: int,
        learning_rate: float,
        seed: int,
    ) -> None:
        super().__init__(bank, parts, size, learning_rate, seed)
        self.network = network
        if bank.device.type == "cuda":
            for block in self._blocks:
                block.compile(dynamic=False)
        self.shares = np.append(self.shares * 0.98, 0.02)
        self.directions = nn.Parameter(functional.normalize(torch.randn(len(self.shares), EMBEDDING), dim=1))
        # With the shares in the logits, the cosines are free of them, and any prior can be applied later.
        self.register_buffer("log_prior", torch.from_numpy(np.log(self.shares)).float())

    @property
    def _blocks(self) -> list[nn.Module]:
        backbone = self.network.backbone
        return list(backbone.blocks) if isinstance(backbone, VisionTransformer) else []

    @torch.no_grad()
    def imprint(self, gallery: Gallery) -> None:
        """Start each label that the network's gallery knows from its rows there."""
        for row, label in enumerate([*self.bank.labels, FLOOR]):
            if (known := gallery.embeddings[np.equal(gallery.labels, label)]).size:
                self.directions[row] = torch.from_numpy(known.mean(axis=0))

    def pace(self, name: str) -> float:
        if ".backbone." not in name:
            return 10.0
        blocks = len(self._blocks)
        block = re.search(r"blocks\.(\d+)", name)
        depth = blocks - int(block[1]) - 1 if block else 0 if "norm" in name else blocks
        return LAYER_DECAY ** max(depth, 0)

    def batch(self, step: int, rank: int) -> tuple[CloseUps, Tensor]:
        dice = Dice(self.bank.device, self.seed, step, rank)
        rows = dice.rng.choice(len(self.shares), self.size, p=self.shares)
        labels = np.where(rows == len(self.bank.labels), BARE_FLOOR, rows)
        return close_ups(self.bank, labels, self.network.view_px, dice), dice.put(rows, torch.long)

    def forward(self, batch: tuple[CloseUps, Tensor]) -> dict[str, Tensor]:
        (views, colours), rows = batch
        embeddings, colour_logits = self.network(views)
        with torch.autocast(views.device.type, enabled=False):
            cosines = embeddings @ functional.normalize(self.directions, dim=1).T
            logits = COSINE_SCALE * cosines + self.log_prior
            return {
                "shape": functional.cross_entropy(logits, rows),
                # Cross entropy lets go once a view is named; a gallery needs a part's views close together.
                "spread": 0.5 * (1 - cosines.gather(1, rows[:, None])).mean(),
                "colour": 0.3
                * functional.cross_entropy(colour_logits.float(), colours, reduction="none").mean(),
                "right": (logits.argmax(dim=1) == rows).float().mean(),
            }
