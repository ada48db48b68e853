"""Whether the pieces that the finder drew lie as the arms of one bent beam do."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from brick_perception.inference.instances import Instance

JOINT = 0.02
"""Arms share their corner: at least this much of the smaller mask. Parts that touch seldom share any."""
BENT = 0.8
"""Arms fill less than this of the hull around them, unlike two bricks that lie flush."""


def jointed(pieces: Sequence[Instance]) -> bool:
    hull = cv2.convexHull(np.concatenate([piece.hull for piece in pieces]).astype(np.float32))
    bent = sum(piece.area for piece in pieces) < BENT * cv2.contourArea(hull)
    return bent and any(one.shared(other) >= JOINT for one, other in itertools.combinations(pieces, 2))
