"""The live view: the picture, and what the browser draws over it."""

import base64
from collections.abc import Mapping

import cv2
import numpy as np

from brick_core.detections import Detection
from brick_core.tracks import Box, Track
from brick_sorter.dashboard.journal import Passage
from brick_sorter.dashboard.link import Sight


def live_view(sight: Sight, passages: Mapping[int, Passage]) -> dict[str, object]:
    return {
        "picture": "data:image/jpeg;base64," + base64.b64encode(sight.jpeg).decode(),
        "size": sight.frame_size,
        "tracks": [_track(track, passages.get(track.id)) for track in sight.tracks if track.confirmed],
    }


def _track(track: Track, passage: Passage | None) -> dict[str, object]:
    parts = []
    for detection in passage.answer.detections if passage and passage.answer else ():
        crop = passage.crop_of(detection) if passage else None
        outlines = _outlines(detection, crop.box, track.box) if crop else []
        parts.append({"name": detection.name, "unknown": detection.unknown, "outlines": outlines})
    return {"box": [int(value) for value in track.box], "parts": parts}


def _outlines(detection: Detection, then: Box, now: Box) -> list[object]:
    """The mask's edges, carried along with the track since the view in which it was found."""
    if detection.mask is None:
        return []
    # A box that leaves by the left or the top keeps only its far edge.
    shift = [
        now[axis] - then[axis] + (0 if now[axis] > 0 else now[axis + 2] - then[axis + 2]) for axis in (0, 1)
    ]
    corner = np.add(detection.box[:2], shift)
    contours = cv2.findContours(detection.mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [(cv2.approxPolyDP(contour, 1.0, True)[:, 0] + corner).tolist() for contour in contours]
