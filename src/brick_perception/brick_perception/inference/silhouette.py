"""A track's object as one shape. On a plain belt, its contrast outlines it better than a 28-pixel mask."""

from collections.abc import Sequence
from functools import reduce

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_core.boxes import box_iou
from brick_core.tracks import Box, Pixels
from brick_perception.inference.instances import Instance

EDGE_SHARE = 0.45
"""An edge lies where the contrast is this much of the strongest nearby, which leaves soft shadows out."""
NEARBY_PX = 13
DEEPEST_SHADE = 0.55
SHADE_TINT = 0.12
"""A shadow keeps over the first share of the belt's brightness, in every channel to within the second."""
UNSHADED = 0.55
FOUND, FOUND_BOX = 0.6, 0.7
"""The finder has all of a part if its masks cover this share of part and shadow, and their boxes this IoU."""
SHARP = 0.75
"""Of the fine detail that a tenth of an object's pixels reach."""
SHARP_BOX = 0.6
"""Sharp edges whose box has a lower IoU with the object's are a print or a highlight, and not its outline."""
HARD = 0.99
"""If sharp edges enclose this share of part and shadow, the shadow is hard or absent."""
SLACK_PX = 12
"""By how much a track's box may fall short of its object."""
AGREEMENT = 0.55
"""The IoU with the track's box below which the belt is too uneven, or the object too faint, for this."""
SLIVER = 0.4


def whole(image: Pixels, box: Box, found: Sequence[Instance]) -> Instance:
    """All that the track holds. The score is 0 if the finder found next to nothing of it."""
    score = max((one.score for one in found), default=0.0)
    union = np.zeros(image.shape[:2], np.uint8)
    for one in found:
        x, y, width, height = one.box
        union[y : y + height, x : x + width] |= one.mask
    shaded, plain = _against_belt(image, box)
    grey = plain.sum() < UNSHADED * shaded.sum()
    outlined = _instance(shaded if grey else plain | (shaded & union), score)
    joined = _instance(union, score)
    if outlined and box_iou(outlined.box, box) >= AGREEMENT:
        if not grey:
            return outlined
        # A grey part looks like shade. Its edges tell it from a soft shadow; the finder, from a hard one.
        focused = _in_focus(image, shaded | union)
        sharp, soft = _instance(focused, score), (focused & shaded).sum() < HARD * shaded.sum()
        if sharp and soft and box_iou(sharp.box, outlined.box) > SHARP_BOX:
            return sharp
        if joined and (union & shaded).sum() > FOUND * shaded.sum():
            return joined if box_iou(joined.box, outlined.box) > FOUND_BOX else outlined
        return outlined
    # A sliver of a faint part would pass for glare, so the track's box is the better guess then.
    if joined and joined.box.width * joined.box.height >= SLIVER * box.width * box.height:
        return joined
    return Instance(box, 0.0)


def _against_belt(image: Pixels, box: Box) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """What differs from the belt, with and without what looks like shade."""
    rim = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
    belt, smooth = np.median(rim, axis=0), cv2.blur(image, (3, 3))
    contrast = reduce(cv2.max, cv2.split(cv2.absdiff(smooth, np.append(belt, 0))))
    least = 4 + 2 * float(np.median(np.abs(rim - belt).max(axis=1)))
    nearby = cv2.dilate(contrast, np.ones((NEARBY_PX, NEARBY_PX), np.uint8))
    strong = (contrast > least) & (contrast > cv2.convertScaleAbs(nearby, alpha=EDGE_SHARE))
    ratios = [plane / np.float32(level + 1) for plane, level in zip(cv2.split(smooth), belt, strict=True)]
    low, high = reduce(np.minimum, ratios), reduce(np.maximum, ratios)
    shade = (low > DEEPEST_SHADE) & (high < 1) & (high - low < SHADE_TINT)
    return _within(strong, box), _within(strong & ~shade, box)


def _within(pixels: NDArray[np.bool_], box: Box) -> NDArray[np.uint8]:
    mask = cv2.morphologyEx(pixels.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    _, shapes, stats, _ = cv2.connectedComponentsWithStats(mask)
    low, high, area = stats[:, :2], stats[:, :2] + stats[:, 2:4], stats[:, 4]
    start, end = np.array(box[:2]), np.add(box[:2], box[2:])
    # Neighbours reach out of the box, and a rail that the crop cuts short lies beside it.
    own = ((low >= start - SLACK_PX) & (high <= end + SLACK_PX) & (low < end) & (high > start)).all(axis=1)
    own[0] = False
    own &= area >= 0.01 * area[own].sum()
    return np.asarray(
        cv2.morphologyEx(own.view(np.uint8)[shapes], cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)), np.uint8
    )


def _in_focus(image: Pixels, mask: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """What of the mask lies between sharp edges, as a part's are and a shadow's are not."""
    near = cv2.dilate(mask, np.ones((5, 5), np.uint8))
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
    detail = cv2.absdiff(cv2.GaussianBlur(grey, (0, 0), 0.7), cv2.GaussianBlur(grey, (0, 0), 1.2)) * near
    edges = detail >= SHARP * np.quantile(detail[near > 0], 0.9)
    hull = cv2.fillConvexPoly(np.zeros_like(mask), cv2.convexHull(cv2.findNonZero(edges & near)), (1,))
    return np.asarray(cv2.erode(hull & near, np.ones((3, 3), np.uint8)), np.uint8)


def _instance(mask: NDArray[np.uint8], score: float) -> Instance | None:
    x, y, width, height = box = Box(*cv2.boundingRect(mask))
    return Instance(box, score, mask[y : y + height, x : x + width].astype(np.float32)) if width else None
