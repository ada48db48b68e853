"""Turns a view of one part into an embedding of its shape, and a guess at its colour."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from brick_training.networks.transformer import Attend, attention, class_token

BACKBONE = "vit_small_patch14_dinov2.lvd142m"
PATCH_PX = 14
VIEW_PX = 112
EMBEDDING = 256


class Recogniser(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, backbone: str, view_px: int, colours: int, pretrained: bool) -> None:
        super().__init__()
        self.backbone_name, self.view_px = backbone, view_px
        self.attend: Attend = attention
        sized = {"img_size": view_px} if backbone.startswith("vit") else {}
        self.backbone = timm.create_model(backbone, pretrained, num_classes=0, **sized)  # type: ignore[arg-type]
        width = int(self.backbone.head_hidden_size)  # type: ignore[arg-type]
        self.shape, self.colour = nn.Linear(width, EMBEDDING), nn.Linear(width, colours)
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1))
        self.register_buffer("spread", torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1))

    def forward(self, views: Tensor, patches: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """From [N, 3, H, W] RGB between 0 and 1, unit embeddings and colour logits.

        The default backbone can be told which `patches` to look at.
        """
        pixels = (views - self.mean) / self.spread
        if self.backbone_name == BACKBONE:
            features = class_token(self.backbone, pixels, patches, self.attend)
        else:
            features = self.backbone(pixels)
        return functional.normalize(self.shape(features).float(), dim=1), self.colour(features)
