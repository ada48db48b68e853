"""Turns the views of each track into exactly one answer."""

import itertools
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from brick_core.detections import Answer, Detection
from brick_core.tracks import Box, Crop
from brick_perception.inference.detector import EMPTY, Detector, touches_edge
from brick_perception.inference.geometry import Camera
from brick_perception.inference.instances import Instance
from brick_perception.inference.joints import jointed
from brick_perception.inference.judge import Verdict
from brick_perception.inference.ownership import explained, owned
from brick_perception.inference.recogniser import Evidence, pooled
from brick_perception.inference.silhouette import whole

MAX_OPEN_TRACKS = 256
"""Beyond this the oldest is forgotten: its last crop was lost, or tracking restarted."""
MAX_ANSWERED_TRACKS = 4096
MAX_VIEWS = 6
TOUCH_PX = 24
LARGEST_GLANCE_PX = 256
GLANCE_SCALE = 0.4
"""A large crop is shrunk no further than this, so that a pin against a long beam is still found."""
EXPLAINED = 0.5
"""With less of the track's box accounted for, an object may have been missed, so no answer comes early."""
LEAST_CREDENCE = 0.5
CLEAR_LEAD = 0.05
"""By how much a piece must pass better for a part than the whole track does."""
PLAIN = 0.98
"""A piece that is found and named this surely is a part, whatever the whole looks like."""
ONE_KIND = 0.9
"""Jointed pieces of one colour are one part if the whole has a category this surely."""
MISFIT = 0.25
"""The factor on the credence of an object whose outline is not that of the part it is taken for."""
UNFOUND_EMPTY = 0.05
"""Where the finder saw nothing, the recogniser must be this sure that something is there."""


@dataclass(frozen=True, eq=False)
class _View:
    crop: Crop
    instances: list[Instance]
    evidence: list[Evidence]

    @property
    def places(self) -> NDArray[np.float64]:
        """The objects' middles, from the middle of the track."""
        boxes = np.array([one.box for one in self.instances], float) - _box_in_crop(self.crop)
        return np.asarray(boxes[:, :2] + boxes[:, 2:] / 2)


@dataclass(eq=False)
class _OpenTrack:
    detector: Detector
    views: list[_View] = field(default_factory=list)


class Fuser:
    """`detector` may be replaced between crops: a track is finished by the one that began it."""

    def __init__(self, detector: Detector, first_id: int = 1) -> None:
        self.detector = detector
        self._ids = itertools.count(first_id)
        self._open: dict[int, _OpenTrack] = {}
        self._answered: dict[int, None] = {}

    def add(self, crop: Crop) -> Answer | None:
        """The track's answer, as soon as it is sure and at the latest on its last crop."""
        if crop.track_id in self._answered:
            return None
        track = self._open.setdefault(crop.track_id, _OpenTrack(self.detector))
        if len(self._open) > MAX_OPEN_TRACKS:
            del self._open[next(iter(self._open))]
        if all(view.crop.stamp_ns != crop.stamp_ns for view in track.views):
            views = [*track.views, _look(track.detector, crop)]
            track.views = sorted(views, key=lambda view: (view.crop.cut_off, -view.crop.quality))[:MAX_VIEWS]
        best, verdicts = _fuse(track)
        if crop.last or _is_sure(best, verdicts, track.detector.manifest.tuning.sure_score):
            return self._answer(crop, best, verdicts)
        return None

    def skip(self, crop: Crop) -> Answer | None:
        """Pass over a crop for lack of time. A last one is answered from the views so far, if any."""
        track = self._open.get(crop.track_id)
        return self._answer(crop, *_fuse(track)) if crop.last and track and track.views else None

    def _answer(self, crop: Crop, best: _View, verdicts: list[Verdict]) -> Answer:
        self._open.pop(crop.track_id, None)
        self._answered[crop.track_id] = None
        if len(self._answered) > MAX_ANSWERED_TRACKS:
            del self._answered[next(iter(self._answered))]
        detections = tuple(self._in_frame(verdict.detection, best.crop) for verdict in verdicts)
        return Answer(crop.track_id, crop.stamp_ns, detections)

    def _in_frame(self, detection: Detection, crop: Crop) -> Detection:
        x, y, width, height = detection.box
        return replace(
            detection,
            id=next(self._ids),
            track_id=crop.track_id,
            stamp_ns=crop.stamp_ns,
            box=Box(x + crop.origin[0], y + crop.origin[1], width, height),
            velocity_mps=crop.velocity_mps,
            # The unseen end could make it any longer part of its kind.
            unknown=detection.unknown or detection.cut_off,
        )


def _box_in_crop(crop: Crop) -> Box:
    return Box(crop.box.x - crop.origin[0], crop.box.y - crop.origin[1], crop.box.width, crop.box.height)


def _look(detector: Detector, crop: Crop) -> _View:
    box = _box_in_crop(crop)
    long_px = min(LARGEST_GLANCE_PX, round(GLANCE_SCALE * max(crop.image.shape[:2])))
    pieces = owned(detector.finder.glance(crop.image, long_px), box, TOUCH_PX)

    def view_of(instances: list[Instance]) -> _View:
        return _View(crop, instances, detector.recogniser.weigh(crop.image, instances))

    if detector.manifest.kind == "paper":  # Its names come with its masks.
        return view_of(pieces or [Instance(box, 0.0)])
    single = view_of([whole(crop.image, box, pieces)])
    if len(pieces) < 2:
        return single
    # The finder may see a long or bent part as several, so the names decide between one and many.
    several = view_of(pieces)
    (joined,), split = _verdicts(detector, single), _verdicts(detector, several)
    one, each = _credence(joined), [_credence(verdict) for verdict in split]
    plain = np.minimum(each, [piece.score for piece in pieces]) >= PLAIN
    credible = np.flatnonzero(plain | (np.array(each) > max(one + CLEAR_LEAD, LEAST_CREDENCE)))
    if len(credible) < 2:
        return single
    parts, colours = [pieces[n] for n in credible], {split[n].detection.colour for n in credible}
    if len(colours) == 1 and joined.detection.category_score >= ONE_KIND and jointed(parts):
        return single
    return _View(crop, parts, [several.evidence[n] for n in credible])


def _verdicts(detector: Detector, view: _View) -> list[Verdict]:
    camera = _camera(view.crop)
    return [detector.judge(*one, camera) for one in zip(view.instances, view.evidence, strict=True)]


def _credence(verdict: Verdict) -> float:
    """How well an object passes for a whole part."""
    return (
        (verdict.detection.score + verdict.detection.category_score) / 2 * (MISFIT if verdict.misfit else 1)
    )


def _camera(crop: Crop) -> Camera | None:
    return None if crop.to_belt is None else Camera(crop.to_belt, crop.camera_height_m).of_crop(crop.origin)


def _fuse(track: _OpenTrack) -> tuple[_View, list[Verdict]]:
    """The best view, and a verdict on each of its objects from all the views that show as many."""
    groups: dict[tuple[bool, bool, int], list[_View]] = {}
    for view in track.views:
        found = view.instances[0].score > 0
        groups.setdefault((found, not view.crop.cut_off, len(view.instances)), []).append(view)
    # On a tie the larger count wins: a part too many is rejected, but one too few is missorted.
    first, *rest = sorted(groups, key=lambda key: (key[:2], len(groups[key]), key[2]), reverse=True)
    # A mask on the faint face of a part may pass for bare belt, where other whole views plainly show it.
    for key in (first, *(key for key in rest if key[1])):
        if verdicts := _pool(track.detector, groups[key]):
            return groups[key][0], verdicts
    return groups[first][0], []


def _pool(detector: Detector, views: list[_View]) -> list[Verdict]:
    best, *others = views
    crop, camera = best.crop, _camera(best.crop)
    verdicts = []
    for instance, evidence, place in zip(best.instances, best.evidence, best.places, strict=True):
        again = [view.evidence[np.linalg.norm(view.places - place, axis=1).argmin()] for view in others]
        cut_off = crop.cut_off and (len(best.instances) == 1 or touches_edge(instance.box, crop.image))
        verdict = detector.judge(instance, pooled([evidence, *again]), camera, cut_off)
        if verdict.emptiness < (EMPTY if instance.score else UNFOUND_EMPTY):
            verdicts.append(verdict)
    return verdicts


def _is_sure(best: _View, verdicts: list[Verdict], sure_score: float) -> bool:
    return (
        not best.crop.cut_off
        and best.instances[0].score > 0
        and len(verdicts) == len(best.instances) == 1  # Whether it is several is put to every view.
        and all(verdict.detection.score >= sure_score for verdict in verdicts)
        and explained(best.instances, _box_in_crop(best.crop)) >= EXPLAINED
    )
