"""A small class-agnostic torchvision Mask R-CNN."""

from collections import OrderedDict
from typing import Any, NamedTuple

import timm
from torch import Tensor, nn
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor, TwoMLPHead
from torchvision.models.detection.mask_rcnn import MaskRCNNHeads, MaskRCNNPredictor
from torchvision.ops import FeaturePyramidNetwork, MultiScaleRoIAlign

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
CHANNELS = 64
STRIDES = ("4", "8", "16", "32")
ANCHORS_PX = ((12, 22), (38, 64), (105, 170))
ASPECTS = (0.2, 0.5, 1.0, 2.0, 5.0)


class _Pyramid(nn.Module):
    out_channels = CHANNELS

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        body: Any = timm.create_model(BACKBONE, pretrained, features_only=True, out_indices=(1, 2, 3, 4))
        self.body = body
        self.fpn = FeaturePyramidNetwork(body.feature_info.channels(), CHANNELS, norm_layer=nn.BatchNorm2d)

    def forward(self, images: Tensor) -> Any:
        return self.fpn(OrderedDict(zip(STRIDES, self.body(images), strict=True)))


def _without_finest(_: nn.Module, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """Proposals at stride 4 would cost three times all the others; that level serves the later heads."""
    images, features, *rest = arguments
    return images, {stride: features[stride] for stride in STRIDES[1:]}, *rest


class Proposing(NamedTuple):
    """In use, so many anchors of each level are weighed, and so many regions kept that reach the score."""

    anchors: int
    regions: int
    score: float


CROWDED = Proposing(2000, 1000, 0.3)


def build_finder(pretrained: bool, proposing: Proposing = CROWDED) -> MaskRCNN:
    """Takes RGB from 0 to 1, with sides that are multiples of 32, and never resizes it."""
    model = MaskRCNN(
        _Pyramid(pretrained),
        rpn_anchor_generator=AnchorGenerator(ANCHORS_PX, (ASPECTS,) * len(ANCHORS_PX)),
        rpn_post_nms_top_n_train=1000,
        rpn_pre_nms_top_n_test=proposing.anchors,
        rpn_post_nms_top_n_test=proposing.regions,
        rpn_fg_iou_thresh=0.55,
        box_roi_pool=MultiScaleRoIAlign([STRIDES[0]], 7, 2),
        box_head=TwoMLPHead(CHANNELS * 7 * 7, 256),
        box_predictor=FastRCNNPredictor(256, 2),
        box_score_thresh=0.2,
        box_nms_thresh=0.55,
        box_detections_per_img=300,
        box_positive_fraction=0.4,
        mask_roi_pool=MultiScaleRoIAlign([STRIDES[0]], 14, 2),
        mask_head=MaskRCNNHeads(CHANNELS, (CHANNELS,) * 4, 1),
        mask_predictor=MaskRCNNPredictor(CHANNELS, 32, 2),
        rpn_score_thresh=proposing.score,
    )
    model.transform.resize = lambda image, target=None: (image, target)
    model.rpn.register_forward_pre_hook(_without_finest)
    return model
