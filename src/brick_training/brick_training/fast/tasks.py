"""What the finder and the recogniser learn, and at what rate."""

import math
import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn
from torch.nn import functional
from torchvision.models.detection import MaskRCNN

from brick_core.catalogue import Catalogue
from brick_perception.gallery import Gallery
from brick_training.fast.close_ups import BARE_FLOOR, FLOOR, close_ups
from brick_training.fast.finder_losses import finder_losses
from brick_training.fast.optimisers import Muon, Together
from brick_training.fast.scenes import Scenes, scenes
from brick_training.loop import Task
from brick_training.networks.recogniser import BACKBONE, EMBEDDING, PATCH_PX, Recogniser
from brick_training.opengl.strangers import STRANGERS
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice
from brick_training.photography.plastic import Floats
from brick_training.ranks import has_bfloat16

COSINE_SCALE = 24.0
DISTRACTOR_WEIGHT = 0.05
"""How often a distractor is drawn, beside a common part."""
LAYER_DECAY = 0.85
"""Each transformer block learns more slowly than the next, so early ones keep what photos taught them."""
CPU_BLOCKS = 8
"""A CPU trains only so many of the last blocks, which saves a third of its time."""
PATCH_SHARE = 0.56
"""In most steps on a CPU the transformer sees only this share of a view, that which shows the part best."""
WHOLE_EVERY = 4
"""Steps, from one in which it sees all of each view to the next."""
MUON_PACE = 2.5
"""Muon moves a block's matrices less noisily than Adam would, so it can go faster."""
SPLITS = 3
"""Steps' worth of pictures made at once."""


def label_shares(bank: ViewBank, catalogue: Catalogue) -> Floats:
    """How often each of the bank's labels is drawn: mostly the catalogue's parts, and its common ones."""
    parts = {part.number: part.commonness**0.5 for part in catalogue.parts}
    kinds = np.isin(bank.labels, STRANGERS).astype(int)
    weights = np.array([parts.get(label, DISTRACTOR_WEIGHT) for label in bank.labels])
    shares = np.array([0.97, 0.03])[kinds] * weights / np.bincount(kinds, weights)[kinds]
    return np.asarray(shares / shares.sum())


class _OnViews(Task):
    max_gradient_norm = 3.0
    uses: int
    """Of each picture, a quarter turn apart, since making one can take longer than learning from it."""

    def __init__(
        self, bank: ViewBank, catalogue: Catalogue, size: int, learning_rate: float, seed: int
    ) -> None:
        super().__init__()
        self.bank, self.size, self.learning_rate, self.seed = bank, size, learning_rate, seed
        self.shares = label_shares(bank, catalogue)
        self._stock: tuple[int, Sequence[Tensor]] = (-1, ())

    @abstractmethod
    def fresh(self, count: int, dice: Dice) -> Sequence[Tensor]:
        """New pictures, and what is known of each. Whatever has rows and columns is turned with them."""

    def batch(self, step: int, rank: int) -> list[Tensor]:
        stock, place = divmod(step, self.uses * SPLITS)
        if stock != self._stock[0]:
            dice = Dice(self.bank.device, self.seed, stock, rank)
            self._stock = stock, self.fresh(SPLITS * self.size, dice)
        turns, split = divmod(place, SPLITS)
        columns = [column[split::SPLITS] for column in self._stock[1]]
        return [(one.rot90(turns, (-2, -1)) if one.ndim > 1 else one).contiguous() for one in columns]

    def schedule(self, progress: float) -> float:
        return min(0.02 + progress / 0.06, 1.0) * (0.01 + 0.99 * (1 + math.cos(math.pi * progress)) / 2)

    def pace(self, name: str) -> float:
        """The factor on a parameter's learning rate."""
        return 1.0

    def optimiser(self) -> torch.optim.Optimizer:
        return self.adam(dict(self.named_parameters()))

    def adam(self, parameters: Mapping[str, nn.Parameter]) -> torch.optim.Optimizer:
        groups: dict[tuple[float, float], list[nn.Parameter]] = {}
        for name, parameter in parameters.items():
            decay = 0.05 if parameter.ndim > 1 and "embed" not in name and "token" not in name else 0.0
            groups.setdefault((self.learning_rate * self.pace(name), decay), []).append(parameter)
        settings = [
            {"params": members, "lr": rate, "weight_decay": decay}
            for (rate, decay), members in groups.items()
        ]
        return torch.optim.AdamW(settings, betas=(0.9, 0.98), fused=True)


class FinderTask(_OnViews):
    """`size` counts scenes in a step."""

    uses = 4

    def __init__(
        self,
        network: MaskRCNN,
        bank: ViewBank,
        catalogue: Catalogue,
        size: int,
        learning_rate: float,
        seed: int,
    ) -> None:
        super().__init__(bank, catalogue, size, learning_rate, seed)
        self.network = network
        self.autocast = bank.device.type == "cuda" and has_bfloat16(bank.device)

    def pace(self, name: str) -> float:
        return 0.5 if ".body." in name else 1.0

    def fresh(self, count: int, dice: Dice) -> Scenes:
        scene_px = int(dice.rng.choice([128, 160, 192, 256, 320], p=[0.15, 0.4, 0.2, 0.15, 0.1]))
        return scenes(self.bank, self.shares, count, scene_px, dice)

    def forward(self, batch: Sequence[Tensor]) -> dict[str, Tensor]:
        return finder_losses(self.network, Scenes(*batch))


class RecogniserTask(_OnViews):
    """A cosine classifier over every label and, last, the bare floor. `size` counts views in a step."""

    uses = 2
    log_prior: Tensor

    def __init__(
        self,
        network: Recogniser,
        bank: ViewBank,
        catalogue: Catalogue,
        size: int,
        learning_rate: float,
        seed: int,
    ) -> None:
        super().__init__(bank, catalogue, size, learning_rate, seed)
        self.network, self.autocast = network, has_bfloat16(bank.device)
        if bank.device.type == "cpu" and self._blocks:
            for name, parameter in network.backbone.named_parameters():
                parameter.requires_grad = self._depth(name) < CPU_BLOCKS
        self.shares = np.append(self.shares * 0.97, 0.03)
        self.directions = nn.Parameter(functional.normalize(torch.randn(len(self.shares), EMBEDDING), dim=1))
        # With the shares in the logits, the cosines are free of them, and any prior can be applied later.
        self.register_buffer("log_prior", torch.from_numpy(np.log(self.shares)).float(), persistent=False)
        self._parts = np.flatnonzero(np.isin(bank.labels, [part.number for part in catalogue.parts]))

    @property
    def _blocks(self) -> list[nn.Module]:
        backbone = self.network.backbone
        return list(backbone.blocks) if isinstance(backbone, VisionTransformer) else []

    @torch.no_grad()
    def imprint(self, gallery: Gallery) -> None:
        """Start each label from its rows in the gallery, and draw parts that have look-alikes more often."""
        for row, label in enumerate([*self.bank.labels, FLOOR]):
            self.directions[row] = torch.from_numpy(
                gallery.embeddings[np.equal(gallery.labels, label)].mean(axis=0)
            )
        rows = functional.normalize(self.directions[self._parts.tolist()], dim=1)
        weights = (COSINE_SCALE * (rows @ rows.T - 1)).exp().sum(dim=1).sqrt().double().numpy()
        self.shares[self._parts] *= weights / np.average(weights, weights=self.shares[self._parts])
        self.log_prior.copy_(torch.from_numpy(np.log(self.shares)))

    def pace(self, name: str) -> float:
        return LAYER_DECAY ** self._depth(name) if ".backbone." in name else 8.0

    def optimiser(self) -> torch.optim.Optimizer:
        named = dict(self.named_parameters())
        matrices = [
            {"params": [named.pop(name)], "lr": MUON_PACE * self.learning_rate * self.pace(name)}
            for name, parameter in self.named_parameters()
            if self._blocks and ".blocks." in name and parameter.ndim == 2
        ]
        if not matrices:
            return self.adam(named)
        muon = Muon(matrices, 0.05, torch.bfloat16 if self.autocast else torch.float32)
        return Together(muon, self.adam(named))

    def _depth(self, name: str) -> int:
        """How many blocks follow a parameter of the backbone."""
        blocks = len(self._blocks)
        block = re.search(r"blocks\.(\d+)", name)
        return max(0, blocks - int(block[1]) - 1 if block else 0 if "norm" in name else blocks)

    def fresh(self, count: int, dice: Dice) -> tuple[Tensor, ...]:
        rows = dice.rng.choice(len(self.shares), count, p=self.shares)
        labels = np.where(rows == len(self.bank.labels), BARE_FLOOR, rows)
        return *close_ups(self.bank, labels, self.network.view_px, dice), dice.put(rows, torch.long)

    def batch(self, step: int, rank: int) -> list[Tensor]:
        views, colours, masks, rows = super().batch(step, rank)
        if views.is_cuda or self.network.backbone_name != BACKBONE or step % WHOLE_EVERY == 0:
            return [views, colours, rows]
        cover = functional.avg_pool2d(masks, PATCH_PX).flatten(1)
        worth = cover.sqrt() + 0.15 * torch.rand_like(cover)
        return [views, colours, rows, worth.topk(round(PATCH_SHARE * worth.shape[1])).indices]

    def forward(self, batch: Sequence[Tensor]) -> dict[str, Tensor]:
        views, colours, rows, *patches = batch
        embeddings, colour_logits = self.network(views, *patches)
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
