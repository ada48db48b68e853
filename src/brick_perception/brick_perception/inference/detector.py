"""Finds and names the parts in a picture."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from brick_core.calibration import Calibration
from brick_core.detections import Detection, Size
from brick_core.errors import InputError
from brick_core.selection import select
from brick_core.tracks import Box, Pixels
from brick_perception.bundle import Bundle
from brick_perception.inference.finder import Finder
from brick_perception.inference.geometry import Camera, measurement, outline_of, place
from brick_perception.inference.instances import Instance
from brick_perception.inference.judge import Judge, Verdict
from brick_perception.inference.recogniser import Evidence, build_recogniser
from brick_perception.inference.sizes import FEWEST_RULERS, Measurement, infer_scale

EMPTY = 0.5
"""An object is dropped from this probability of being bare belt or a hand."""
EDGE_SHARE = 0.01
"""Of a picture's long side: by so much a box may stop short of the edge that its object runs over."""
CLEAR_SCORE = 0.9
MAX_SUBJECTS = 3
RULER_SCORE = 0.85
SLANT_LEAN = 0.7
"""The lean allowed in a photo from an unknown angle."""


class Detector:
    """`catalogue` is a named set or a part list's path."""

    def __init__(self, bundle: Bundle, catalogue: str | Path = "all", threads: int = 1) -> None:
        self.manifest, self.catalogue = bundle.manifest, bundle.catalogue
        self.expected = select(catalogue, bundle.catalogue)
        self.finder = Finder(bundle.finder, bundle.manifest, threads)
        self.recogniser = build_recogniser(bundle, threads)
        self._judge = Judge(self.recogniser.labels, bundle.catalogue, self.expected, bundle.manifest)

    @property
    def provider(self) -> str:
        """The ONNX Runtime provider in use, such as `CPU` or `CUDA`."""
        return self.finder.network.provider

    def detect(self, image: Pixels, calibration: Calibration | None = None) -> list[Detection]:
        """Every part in a picture, surest first."""
        camera = _camera(image, calibration)
        instances = self.finder.search(image)
        seen = list(zip(instances, self.recogniser.weigh(image, instances), strict=True))
        verdicts = [self.judge(*one, camera, touches_edge(one[0].box, image)) for one in seen]
        if camera is None:
            verdicts = self._with_inferred_scale(seen, verdicts)
        kept = (
            verdict.detection
            for instance, verdict in zip(instances, verdicts, strict=True)
            if verdict.emptiness < EMPTY and not self._is_rig(instance, verdict, image)
        )
        return sorted(kept, key=lambda found: -found.score)

    def identify(self, image: Pixels) -> Detection:
        """The one part that a picture shows: a clear, large, central one, or else the whole picture."""

        def named(instance: Instance) -> Verdict:
            return self.judge(instance, self.recogniser.weigh(image, [instance])[0])

        passed_over = []
        for instance in self._subjects(image):
            if (verdict := named(instance)).emptiness < EMPTY:
                if not self._is_rig(instance, verdict, image):
                    return verdict.detection
                passed_over.append(verdict.detection)
        return (
            passed_over[0] if passed_over else named(Instance(Box(0, 0, *image.shape[1::-1]), 0.0)).detection
        )

    def _is_rig(self, instance: Instance, verdict: Verdict, image: Pixels) -> bool:
        """A rail or wall reaches the edge, and is like no part, or neither clearly seen nor named."""
        # A paper finder's score is that of one name, and says little of whether an object is there.
        faint = self.manifest.kind == "fast" and instance.score < CLEAR_SCORE and verdict.detection.unknown
        at_edge = touches_edge(instance.box, image, EDGE_SHARE * max(image.shape[:2]))
        return at_edge and (faint or verdict.strangeness >= EMPTY)

    def _subjects(self, image: Pixels) -> Iterator[Instance]:
        """What the picture may be of, likeliest first. A finer scale is searched only if none is clear."""
        height, width = image.shape[:2]

        def prominence(instance: Instance) -> float:
            x, y, w, h = instance.box
            aside = math.hypot((x + w / 2) / width - 0.5, (y + h / 2) / height - 0.5)
            return float(instance.score**4 * instance.area**0.5 * (1 - aside))

        tried: list[Instance] = []
        for found, least_px in self.finder.close_in(image):
            best = max(found, key=prominence, default=None)
            if best and best.score >= CLEAR_SCORE and max(best.box[2:]) >= least_px and best not in tried:
                tried.append(best)
                yield best
        yield from (
            one for one in sorted(found, key=prominence, reverse=True)[:MAX_SUBJECTS] if one not in tried
        )

    def judge(
        self,
        instance: Instance,
        evidence: Evidence,
        camera: Camera | None = None,
        cut_off: bool = False,
        measured: Measurement | None = None,
    ) -> Verdict:
        """Name one object, and place it on the belt if there is a camera."""
        outlined = instance.small_mask is not None
        if camera and outlined and not cut_off:
            measured = measurement(instance, camera)
        verdict = self._judge.verdict(evidence, instance.box, measured)
        detection = replace(verdict.detection, mask=instance.mask, cut_off=cut_off)
        if camera:
            rest = None
            if measured and verdict.part.poses:
                fitting = self._judge.sizes.best_pose(verdict.part, measured)
                verdict, rest = verdict._replace(misfit=not fitting), None if detection.unknown else fitting
            pose, size, grasp = place(instance, camera, rest.height_mm / 1000 if rest else None)
            if rest:  # CAD knows a named part's size better than a mask does.
                size = Size(rest.length_mm / 1000, rest.width_mm / 1000, size.height_m)
            detection = replace(detection, pose=pose, size=size if measured else None, grasp=grasp)
        return verdict._replace(detection=detection)

    def _with_inferred_scale(
        self, seen: Sequence[tuple[Instance, Evidence]], verdicts: list[Verdict]
    ) -> list[Verdict]:
        sure = [
            (verdict.part, instance)
            for (instance, _), verdict in zip(seen, verdicts, strict=True)
            if verdict.detection.score >= RULER_SCORE and not verdict.detection.cut_off
        ]
        scale = len(sure) >= FEWEST_RULERS and infer_scale([(part, outline_of(one)) for part, one in sure])
        if not scale:
            return verdicts
        mm_per_px, error = scale
        for index, (instance, evidence) in enumerate(seen):
            if not verdicts[index].detection.cut_off:
                outline = outline_of(instance)
                measured = Measurement(outline.span * mm_per_px, outline.waist * mm_per_px, SLANT_LEAN, error)
                verdicts[index] = self.judge(instance, evidence, measured=measured)
        return verdicts


def touches_edge(box: Box, image: Pixels, slack_px: float = 0) -> bool:
    return bool(min(*box[:2], *np.subtract(image.shape[1::-1], np.add(box[:2], box[2:]))) <= slack_px)


def _camera(image: Pixels, calibration: Calibration | None) -> Camera | None:
    if calibration is None:
        return None
    (width, height), size = calibration.frame_size, image.shape[1::-1]
    if (width, height) != size:
        raise InputError(f"The picture is {size[0]}x{size[1]}, but the calibration is for {width}x{height}.")
    return Camera(calibration.matrix, calibration.camera_height_m)
