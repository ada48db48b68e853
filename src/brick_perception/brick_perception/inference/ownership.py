"""Which of the objects in a crop are its track's. Neighbours show in the margin, and in the box's corners."""

from collections.abc import Sequence

import numpy as np

from brick_core.boxes import box_iou
from brick_core.tracks import Box
from brick_perception.inference.instances import Instance

INSIDE = 0.7
"""The share of an object that lies in its track's box."""
NEEDED_IOU = 0.05
"""An object apart from the others is the track's only if it explains this much more of the box."""


def owned(instances: Sequence[Instance], box: Box, touch_px: float) -> list[Instance]:
    """Largest first. Objects less than `touch_px` apart are one blob to the tracker."""
    rest = [one for one in instances if one.area_within(box) >= INSIDE * one.area]
    if not rest:
        # The tracker may have seen only the dark or the coloured end of a part.
        return sorted((one for one in instances if _holds(one, box)), key=lambda one: -one.score)[:1]
    own = [max(rest, key=lambda one: box_iou(one.box, box))]
    rest.remove(own[0])
    while joining := [one for one in rest if _joins(one, own, box, touch_px)]:
        own.append(joining[0])
        rest.remove(joining[0])
    return sorted(own, key=lambda one: -one.area)


def explained(instances: Sequence[Instance], box: Box) -> float:
    """The IoU of the box with the one around all these objects."""
    boxes = np.array([one.box for one in instances])
    low, high = boxes[:, :2].min(axis=0), (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
    return box_iou(Box(*low.tolist(), *(high - low).tolist()), box)


def _holds(instance: Instance, box: Box) -> bool:
    return instance.area_within(box) >= 0.3 * min(instance.area, box.width * box.height)


def _joins(instance: Instance, own: list[Instance], box: Box, touch_px: float) -> bool:
    if explained([*own, instance], box) > explained(own, box) + NEEDED_IOU:
        return True
    edge, others = instance.contour[::3], np.concatenate([one.contour[::3] for one in own])
    return bool(np.linalg.norm(edge[:, None] - others, axis=2).min() <= touch_px)
