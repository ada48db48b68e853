"""torchvision's Mask R-CNN ResNet-50 FPN, and the weights that it can start from."""

import pickle
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torchvision.models.detection import MaskRCNN, MaskRCNN_ResNet50_FPN_Weights
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone
from torchvision.ops import FrozenBatchNorm2d

from brick_core.errors import InputError

IMAGENET = "resnet50.a1_in1k"
SIZE_PX = 800
REGIONS = 512
"""Both as in torchvision; the paper gives neither."""
MOST_DETECTIONS = 300
_PER_CLASS = ("roi_heads.box_predictor.", "roi_heads.mask_predictor.mask_fcn_logits.")


def build_network(
    classes: int, size_px: int = SIZE_PX, regions: int = REGIONS, from_scratch: bool = False
) -> MaskRCNN:
    """With random weights. As in torchvision, norms and the first layers stay fixed unless `from_scratch`."""
    backbone = resnet_fpn_backbone(
        backbone_name="resnet50",
        weights=None,
        norm_layer=nn.BatchNorm2d if from_scratch else FrozenBatchNorm2d,
        trainable_layers=5 if from_scratch else 3,
    )
    for name, parameter in backbone.body.named_parameters():
        if name.endswith("bn3.weight"):
            nn.init.zeros_(parameter)  # Each block starts as the identity, which trains far sooner.
    return MaskRCNN(
        backbone,
        classes + 1,
        min_size=size_px,
        max_size=size_px,
        box_batch_size_per_image=regions,
        box_detections_per_img=MOST_DETECTIONS,
    )


def starting_network(classes: int, weights: str, size_px: int, regions: int) -> MaskRCNN:
    """`weights` is `coco`, `imagenet`, `none`, or a file of a torchvision Mask R-CNN or ResNet-50."""
    network = build_network(classes, size_px, regions, from_scratch=weights == "none")
    if weights == "none":
        return network
    state = _download(weights) if weights in ("coco", "imagenet") else _read(Path(weights))
    whole = "backbone.body.conv1.weight" in state
    target = network if whole else network.backbone.body
    own = target.state_dict()
    state |= {
        name: value
        for name, value in own.items()
        if name.startswith(_PER_CLASS) and (name not in state or state[name].shape != value.shape)
    }
    try:
        missing = target.load_state_dict(state, strict=False).missing_keys
    except RuntimeError:
        missing = ["weights of the right shape"]
    if missing:
        raise InputError(
            f"{weights} is not a torchvision Mask R-CNN ResNet-50 FPN or ResNet-50: it lacks {missing[0]}."
        )
    if weights == "coco":
        # They were trained with no epsilon in the norms. This keeps their function under ours.
        for norm in network.modules():
            if isinstance(norm, FrozenBatchNorm2d):
                norm.weight *= (1 + norm.eps / norm.running_var).sqrt()
    return network


def _download(name: str) -> dict[str, Tensor]:
    try:
        if name == "coco":
            return dict(MaskRCNN_ResNet50_FPN_Weights.COCO_V1.get_state_dict(progress=True, check_hash=True))
        import timm

        return dict(timm.create_model(IMAGENET, pretrained=True).state_dict())
    except (OSError, RuntimeError) as error:
        raise InputError(
            f"Cannot download the {name} weights ({error}). Give a file with --weights."
        ) from None


def _read(path: Path) -> dict[str, Tensor]:
    if not path.is_file():
        raise InputError(f"--weights takes coco, imagenet, none or a file, and there is no file {path}.")
    try:
        state: Any = (
            load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)
        )
        # torchvision's reference scripts save the weights under `model`, and our runs under `network.`.
        return {name.removeprefix("network."): value for name, value in state.get("model", state).items()}
    except (pickle.UnpicklingError, SafetensorError, RuntimeError, EOFError, AttributeError, LookupError):
        raise InputError(f"{path} is not a safetensors file or a PyTorch file of plain weights.") from None
