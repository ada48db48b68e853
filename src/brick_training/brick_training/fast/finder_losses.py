"""Mask R-CNN's five losses for a whole batch at once.

torchvision samples anchors and regions picture by picture, and waits for the device many times for each.
On hundreds of small scenes a GPU would do little else, so here every step has the same shapes.
"""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.rpn import concat_box_prediction_layers
from torchvision.ops import box_iou

from brick_training.fast.scenes import Scenes
from brick_training.networks.finder import STRIDES

CANDIDATES = 160
"""Anchors of a scene from which its regions are drawn."""
REGIONS = 28
"""For each scene, beside one near each true box."""
MASKS = 5
"""For each scene, on average."""
BACKGROUND_WEIGHT = 0.06
"""Of an anchor on no part, which outnumber the others by hundreds."""
MASK_PX = 28


def finder_losses(network: MaskRCNN, scenes: Scenes) -> dict[str, Tensor]:
    images, (truths, present) = scenes.images, scenes.boxes()
    count, _, size, _ = images.shape
    pixels = network.transform.normalize(images).contiguous(memory_format=torch.channels_last)
    features = network.backbone(pixels)
    coarse = [features[stride] for stride in STRIDES[1:]]
    objectness, shifts = concat_box_prediction_layers(*network.rpn.head(coarse))
    objectness, shifts = objectness.float().view(count, -1), shifts.float().view(count, -1, 4)
    # Anchors take the features' type, and bfloat16 would round them.
    levels = [level[:1].detach().float() for level in coarse]
    (anchors,) = network.rpn.anchor_generator(ImageList(pixels[:1], [(size, size)]), levels)
    anchors = anchors.expand(count, -1, -1)

    losses = _anchor_losses(network, anchors, objectness, shifts, truths, present)
    regions = _regions(network, anchors, objectness.detach(), shifts.detach(), truths, present, size)
    overlaps, owners = (box_iou(regions, truths) * present[:, None]).max(dim=2)
    scene = torch.arange(count, device=images.device).repeat_interleave(regions.shape[1])
    owners, hits = owners.flatten(), overlaps.flatten() >= 0.5
    finest, heads = features[STRIDES[0]], network.roi_heads

    logits, moves = heads.box_predictor(heads.box_head(pooled(finest, regions, 7)))
    regions = regions.flatten(0, 1)
    wanted = heads.box_coder.encode_single(truths[scene, owners], regions)
    losses["class"] = functional.cross_entropy(logits.float(), hits.long())
    losses["box"] = _box_loss(moves.float()[:, 4:], wanted, hits) / len(hits)

    # Masks are asked of refined boxes, so close fits are drawn first.
    chosen = (hits + overlaps.flatten() + torch.rand_like(overlaps.flatten()) * 0.6).topk(MASKS * count)[1]
    scene, regions = scene[chosen], regions[chosen]
    own_features = finest.permute(0, 2, 3, 1).index_select(0, scene).permute(0, 3, 1, 2)
    masks = heads.mask_predictor(heads.mask_head(pooled(own_features, regions[:, None], MASK_PX // 2)))
    errors = functional.binary_cross_entropy_with_logits(
        masks.float()[:, 1], _true_masks(scenes.owners, scene, regions, owners[chosen]), reduction="none"
    )
    losses["mask"] = (errors.mean(dim=(1, 2)) * hits[chosen]).sum() / hits[chosen].sum().clamp(min=1)
    return losses


def _anchor_losses(
    network: MaskRCNN, anchors: Tensor, objectness: Tensor, shifts: Tensor, truths: Tensor, present: Tensor
) -> dict[str, Tensor]:
    overlaps = box_iou(truths, anchors) * present[..., None]
    # However thin or small a part is, its best anchors are its own.
    claimed = (overlaps >= 0.97 * overlaps.amax(dim=2, keepdim=True)) & (overlaps > 0)
    best, owners = (overlaps + claimed).max(dim=1)
    hits = best >= network.rpn.proposal_matcher.high_threshold
    weights = hits + BACKGROUND_WEIGHT * (best < network.rpn.proposal_matcher.low_threshold)
    own = truths.gather(1, owners[..., None].expand(-1, -1, 4))
    wanted = network.rpn.box_coder.encode_single(own.flatten(0, 1), anchors.flatten(0, 1))
    usual = 48 * len(anchors)
    errors = functional.binary_cross_entropy_with_logits(objectness, hits.float(), weights, reduction="sum")
    return {
        "objectness": errors / usual,
        "proposal": _box_loss(shifts.flatten(0, 1), wanted, hits.flatten()) / usual,
    }


def _regions(
    network: MaskRCNN,
    anchors: Tensor,
    objectness: Tensor,
    shifts: Tensor,
    truths: Tensor,
    present: Tensor,
    size: int,
) -> Tensor:
    """[scenes, regions, 4]: likely proposals that repeat no likelier one, and the true boxes, shaken."""
    drawn = (objectness.sigmoid() / torch.empty_like(objectness).exponential_()).topk(CANDIDATES)[1]
    rows = drawn[..., None].expand(-1, -1, 4)
    boxes = network.rpn.box_coder.decode_single(
        shifts.gather(1, rows).flatten(0, 1), anchors.gather(1, rows).flatten(0, 1)
    ).view(-1, CANDIDATES, 4)
    repeats = box_iou(boxes, boxes).nan_to_num().triu(1).amax(dim=1) > network.rpn.nms_thresh
    order = repeats.byte().argsort(dim=1, stable=True)[:, : REGIONS + truths.shape[1]]
    boxes = boxes.gather(1, order[..., None].expand(-1, -1, 4))
    shaken = truths + 0.04 * torch.randn_like(truths) * (truths[..., 2:] - truths[..., :2]).repeat(1, 1, 2)
    boxes = torch.cat(
        [boxes[:, :REGIONS], torch.where(present[..., None], shaken, boxes[:, REGIONS:])], dim=1
    )
    corners = boxes[..., :2].clamp(0, size - 1)
    return torch.cat([corners, torch.maximum(boxes[..., 2:].clamp(max=size), corners + 1)], dim=2)


def pooled(features: Tensor, boxes: Tensor, side: int) -> Tensor:
    """torchvision's `roi_align` of square features [N,C,H,W] in boxes [N,R,4], as [N*R,C,side,side].

    Written as a product over rows and one over columns, its gradient is several times as quick on a CPU.
    """
    count, channels, size, _ = features.shape
    low, high = (boxes / int(STRIDES[0]))[..., None].chunk(2, dim=2)
    steps = (torch.arange(2 * side, device=boxes.device) + 0.5) / (2 * side)
    places = (low + steps * (high - low).clamp(min=1)).clamp(0, size - 1)
    nearness = (1 - (places[..., None] - torch.arange(size, device=boxes.device)).abs()).clamp(min=0)
    columns, rows = torch.unflatten(nearness, 3, (side, 2)).mean(dim=4).unbind(dim=2)
    strips = rows.flatten(1, 2) @ features.permute(0, 2, 3, 1).flatten(2)
    cells = columns[:, :, None] @ strips.view(count, -1, side, size, channels)
    return cells.flatten(0, 1).permute(0, 3, 1, 2)


def _box_loss(moves: Tensor, wanted: Tensor, hits: Tensor) -> Tensor:
    errors = functional.smooth_l1_loss(moves, wanted, beta=1 / 9, reduction="none")
    return (errors.sum(dim=1) * hits).sum()


def _true_masks(owners: Tensor, scene: Tensor, regions: Tensor, parts: Tensor) -> Tensor:
    """The share of each cell of each region that its part covers."""
    steps = (torch.arange(3 * MASK_PX, device=owners.device) + 0.5) / (3 * MASK_PX)
    x, y = torch.lerp(regions[:, :2, None], regions[:, 2:, None], steps).long().unbind(dim=1)
    covered = owners[scene[:, None, None], y[:, :, None], x[:, None]] == parts[:, None, None]
    return functional.avg_pool2d(covered.float(), 3)
