"""One part's picture and what the line made of it, as the page shows and keeps it."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from pydantic import BaseModel

from brick_core.detections import Candidate, Detection
from brick_core.sorting import REJECT, SortEvent
from brick_core.tracks import Box, Crop
from brick_perception.coco_results import run_lengths

DOUBTFUL_BELOW = 0.9
MARGIN = 0.3
"""Belt that is kept around a part, as a share of its long side."""


class Look(NamedTuple):
    """What stays the same as a part turns: its outline in pixels, and its colour in CIELAB."""

    length: float
    width: float
    area_root: float
    lightness: float
    red_green: float
    yellow_blue: float


class Sample(BaseModel):
    """A part that was never named has an empty `part`. Boxes are in the sample's own picture."""

    id: str
    part: str = ""
    name: str = ""
    colour: str = ""
    score: float = 0.0
    unknown: bool = True
    candidates: tuple[Candidate, ...] = ()
    bin: str = ""
    reason: str = ""
    size: tuple[int, int] | None = None
    """The picture's width and height, if there is one."""
    box: Box | None = None
    """None unless the picture shows the whole part, so that it can be learned from."""
    runs: tuple[int, ...] = ()
    """The mask, as COCO's run lengths."""
    neighbours: tuple[Box, ...] = ()
    look: Look | None = None

    @property
    def doubtful(self) -> bool:
        return self.unknown or self.score < DOUBTFUL_BELOW

    @property
    def wants_review(self) -> bool:
        return self.box is not None and (self.doubtful or self.bin == REJECT)

    def shown(self) -> dict[str, object]:
        fields = self.model_dump(exclude={"size", "box", "runs", "neighbours", "look"})
        return fields | {"pictured": bool(self.size), "teachable": bool(self.box)}


def take_sample(
    detection: Detection | None, event: SortEvent | None, crop: Crop | None, others: Sequence[Detection]
) -> tuple[Sample, bytes]:
    """The sample and its picture as a PNG. `others` are the parts that shared its track."""
    sample = Sample(id=uuid.uuid4().hex)
    if event:
        sample.bin, sample.reason = event.bin, event.reason.value
    if detection:
        for name in ("part", "name", "colour", "score", "unknown", "candidates"):
            setattr(sample, name, getattr(detection, name))
    if not crop:
        return sample, b""
    box = detection.box if detection else crop.box
    margin = round(MARGIN * max(box.width, box.height))
    x, y = box.x - crop.origin[0], box.y - crop.origin[1]
    left, top = max(x - margin, 0), max(y - margin, 0)
    image = crop.image[top : y + box.height + margin, left : x + box.width + margin]
    height, width = image.shape[:2]
    sample.size = width, height

    def in_picture(other: Box) -> Box:
        return other._replace(x=other.x - crop.origin[0] - left, y=other.y - crop.origin[1] - top)

    if not (detection.cut_off if detection else crop.cut_off):
        sample.box = own = in_picture(box)
        sample.neighbours = tuple(in_picture(other.box) for other in others)
        patch = image[own.y : own.y + own.height, own.x : own.x + own.width]
        mask = np.ones(patch.shape[:2], bool)
        if detection and detection.mask is not None and detection.mask.any():
            mask = detection.mask
            sample.runs = tuple(run_lengths(replace(detection, box=own), height, width))
        sides = cv2.minAreaRect(np.argwhere(mask).astype(np.int32))[1]
        colour = np.median(patch[mask], axis=0).astype(np.float32) / 255
        lab = cv2.cvtColor(colour[None, None], cv2.COLOR_BGR2Lab).ravel().tolist()
        sample.look = Look(max(sides) + 1, min(sides) + 1, float(mask.sum() ** 0.5), *lab)
    return sample, cv2.imencode(".png", image)[1].tobytes()
