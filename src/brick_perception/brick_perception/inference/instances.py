"""Objects in a picture, before they have a name."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_core.boxes import box_iou, overlap
from brick_core.tracks import Box

SAME_OBJECT = 0.6
"""Two masks show one object when they share this much of the smaller."""


@dataclass(eq=False)
class Instance:
    box: Box
    score: float
    small_mask: NDArray[np.float32] | None = None
    """Probabilities, stretched over the box. None for a box that the finder did not draw."""
    votes: dict[int, float] = field(default_factory=dict)
    """The finder's best score for each label that it gave this object."""

    @cached_property
    def mask(self) -> NDArray[np.bool_]:
        """The size of the box, and never empty."""
        if self.small_mask is None:
            return np.ones((self.box.height, self.box.width), bool)
        pasted = cv2.resize(self.small_mask, (self.box.width, self.box.height))
        return np.asarray(pasted >= min(0.5, 0.8 * float(pasted.max())))

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def contour(self) -> NDArray[np.float64]:
        """[N,2] middles of the pixels along the mask's outer edge, in the picture."""
        contours, _ = cv2.findContours(self.mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        return np.asarray(np.concatenate(contours)[:, 0] + np.add(self.box[:2], 0.5), np.float64)

    @cached_property
    def hull(self) -> NDArray[np.float64]:
        """[N,2] corners, in the picture."""
        middles = cv2.convexHull(self.contour.astype(np.float32))
        # A mask reaches half a pixel beyond the middles of its outer pixels.
        rim = middles + np.array([(0.5, 0), (0, 0.5), (-0.5, 0), (0, -0.5)], np.float32)
        return cv2.convexHull(rim.reshape(-1, 2))[:, 0].astype(np.float64)

    def shared(self, other: "Instance") -> float:
        """The share of the smaller mask that both cover."""
        both = overlap(self.box, other.box)
        pixels = int(np.count_nonzero(self.mask_within(both) & other.mask_within(both)))
        return pixels / min(self.area, other.area)

    def area_within(self, box: Box) -> int:
        return int(np.count_nonzero(self.mask_within(overlap(self.box, box))))

    def mask_within(self, box: Box) -> NDArray[np.bool_]:
        x, y = box.x - self.box.x, box.y - self.box.y
        return self.mask[y : y + box.height, x : x + box.width]


def distinct(instances: list[Instance]) -> list[Instance]:
    """Keep the first of those that show one object, and give it the others' votes."""
    kept: list[Instance] = []
    corners = np.empty((len(instances), 4))
    for instance in instances:
        x, y, width, height = instance.box
        own = (x, y, x + width, y + height)
        known = corners[: len(kept)]
        near = np.flatnonzero(((known[:, :2] < own[2:]) & (known[:, 2:] > own[:2])).all(axis=1))
        twin = next((kept[index] for index in near if kept[index].shared(instance) > SAME_OBJECT), None)
        if twin is None:
            corners[len(kept)] = own
            kept.append(instance)
        elif box_iou(twin.box, instance.box) > 0.5:
            twin.votes = instance.votes | twin.votes
    return kept
