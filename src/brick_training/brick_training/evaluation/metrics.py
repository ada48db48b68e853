"""COCO's AP50, and the application metric of the Brickognize paper's section 5.1.2."""

import io
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from brick_core.errors import InputError
from brick_training.datasets.coco import Annotation, Picture

OVERLAP = 0.1
"""Of the smaller detection, above which one is suppressed; and of the true region, from which one matches."""

Found = Sequence[Sequence[Annotation]]
"""The detections in each picture."""


class Match(NamedTuple):
    truth: Annotation
    detection: Annotation | None

    @property
    def right(self) -> bool:
        return self.detection is not None and self.detection.category.name == self.truth.category.name


class Tally(NamedTuple):
    parts: int
    not_detected: float
    misclassified: float
    score: float

    @classmethod
    def of(cls, matches: Sequence[Match]) -> "Tally":
        count, right = len(matches), sum(match.right for match in matches)
        missed = sum(match.detection is None for match in matches)
        return cls(count, missed / count, (count - right - missed) / count, right / count)


@dataclass(frozen=True)
class Scores:
    on_masks: bool
    pictures: Sequence[Picture]
    matches: list[list[Match]]
    """For each picture."""
    class_ap50: dict[str, float]
    box_ap50: float

    @property
    def ap50(self) -> float:
        return float(np.mean(list(self.class_ap50.values())))

    @property
    def every_match(self) -> list[Match]:
        return [match for matches in self.matches for match in matches]

    def by_class(self) -> dict[str, Tally]:
        every = self.every_match
        return {
            name: Tally.of([m for m in every if m.truth.category.name == name]) for name in self.class_ap50
        }

    def confusions(self) -> Counter[tuple[str, str]]:
        """How often each true class was taken for each other."""
        wrong = (match for match in self.every_match if not match.right)
        return Counter((truth.category.name, found.category.name) for truth, found in wrong if found)

    def record(self) -> dict[str, Any]:
        return {
            "measured_on": "masks" if self.on_masks else "boxes",
            "segm_ap50": self.ap50 if self.on_masks else None,
            "bbox_ap50": self.box_ap50,
            **Tally.of(self.every_match)._asdict(),
            "images": len(self.pictures),
        }


def score(pictures: Sequence[Picture], found: Found) -> Scores:
    """On masks if every annotation and detection has one, else on boxes. No threshold is applied."""
    truths = [picture.annotations for picture in pictures]
    if all(truth.crowd for annotations in truths for truth in annotations):
        raise InputError("The set has no annotated part to score.")
    on_masks = all(entry.mask for entries in (*truths, *found) for entry in entries)
    matches = [
        match_truths([truth for truth in annotations if not truth.crowd], detections, on_masks)
        for annotations, detections in zip(truths, found, strict=True)
    ]
    box_ap50 = average_precisions(pictures, found, on_masks=False)
    class_ap50 = average_precisions(pictures, found, on_masks=True) if on_masks else box_ap50
    return Scores(on_masks, pictures, matches, class_ap50, float(np.mean(list(box_ap50.values()))))


def suppress(detections: Sequence[Annotation], on_masks: bool) -> list[Annotation]:
    """From the best down, keep each detection that no kept one overlaps by over a tenth of the smaller."""
    ranked = sorted(detections, key=lambda detection: -detection.score)
    covered = _covered(ranked, ranked, on_masks)
    kept: list[int] = []
    for index in range(len(ranked)):
        if not (np.maximum(covered[index, kept], covered[kept, index]) > OVERLAP).any():
            kept.append(index)
    return [ranked[index] for index in kept]


def match_truths(
    truths: Sequence[Annotation], detections: Sequence[Annotation], on_masks: bool
) -> list[Match]:
    """Each true part takes the surviving detection that covers most of it; of equals, the surer."""
    kept = suppress(detections, on_masks)
    return [
        Match(truth, kept[shares.argmax()] if shares.max(initial=0) >= OVERLAP else None)
        for truth, shares in zip(truths, _covered(truths, kept, on_masks), strict=True)
    ]


def _covered(
    these: Sequence[Annotation], others: Sequence[Annotation], on_masks: bool
) -> NDArray[np.float64]:
    """The share of each of `these` that each of `others` covers, which is pycocotools' IoU with a crowd."""
    if not these or not others:
        return np.zeros((len(these), len(others)))
    regions = (
        [e.mask for e in side] if on_masks else np.array([e.box for e in side], float)
        for side in (these, others)
    )
    return np.asarray(coco_mask.iou(*regions, [1] * len(others)))


def average_precisions(pictures: Sequence[Picture], found: Found, on_masks: bool) -> dict[str, float]:
    """AP at an IoU of 0.5 for each class that has a true part."""
    truths = [picture.annotations for picture in pictures]
    names = sorted(
        {truth.category.name for annotations in truths for truth in annotations if not truth.crowd}
    )
    with redirect_stdout(io.StringIO()):
        evaluation = COCOeval(
            _coco(pictures, truths, names), _coco(pictures, found, names), "segm" if on_masks else "bbox"
        )
        settings = evaluation.params
        settings.iouThrs, settings.areaRng, settings.maxDets = np.array([0.5]), settings.areaRng[:1], [100]
        evaluation.evaluate()
        evaluation.accumulate()
    return dict(zip(names, evaluation.eval["precision"][0, :, :, 0, 0].mean(axis=0).tolist(), strict=True))


def _coco(pictures: Sequence[Picture], entries: Found, names: list[str]) -> COCO:
    """Numbered afresh from 1, since pycocotools takes an annotation's id of 0 for no match."""
    ids = {name: number for number, name in enumerate(names, 1)}
    placed = [
        (image, entry) for image, some in enumerate(entries) for entry in some if entry.category.name in ids
    ]
    coco = COCO()
    coco.dataset = {
        "images": [
            {"id": n, "width": picture.width, "height": picture.height} for n, picture in enumerate(pictures)
        ],
        "categories": [{"id": number} for number in ids.values()],
        "annotations": [
            {
                "id": number,
                "image_id": image,
                "category_id": ids[entry.category.name],
                "bbox": list(entry.box),
                "area": entry.box[2] * entry.box[3],
                "segmentation": entry.mask,
                "score": entry.score,
                "iscrowd": int(entry.crowd),
            }
            for number, (image, entry) in enumerate(placed, 1)
        ],
    }
    coco.createIndex()
    return coco
