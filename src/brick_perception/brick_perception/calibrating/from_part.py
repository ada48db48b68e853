"""A calibration from one known part riding past a camera that looks straight down."""

import math
from collections import defaultdict
from collections.abc import Iterable

import cv2
import numpy as np

from brick_core.calibration import Calibration
from brick_core.catalogue import Part
from brick_core.errors import InputError
from brick_core.outline import Outline, measure_outline
from brick_core.tracks import Crop, Frame
from brick_perception.calibrating.result import MAX_ERROR_M, Result, travel_direction
from brick_perception.motion import MotionSettings, Tracker

MIN_EXCESS_MM = 35
_MAX_SHAPE_ERROR = 0.08
"""By how much width over length may differ from the part's, as a share of it, besides a pixel of blur."""


def calibrate_from_part(frames: Iterable[Frame], part: Part, camera_height_m: float | None = None) -> Result:
    """Reads until the first part has passed, which must be `part`."""
    poses = [pose for pose in part.poses if pose.length_mm - pose.waist_mm >= MIN_EXCESS_MM]
    if not poses:
        raise InputError(
            f"{part.name} is too short to calibrate from. Use a part that is at least {MIN_EXCESS_MM} mm "
            "longer than it is wide, such as the axle 3708."
        )
    crops, size = _first_part(frames)
    outlines = [_outline(crop) for crop in crops if not crop.cut_off]
    if len(outlines) < 2:
        raise InputError("The part was not seen whole in two places. Use a shorter part, or a slower belt.")
    length_px = float(np.median([outline.length for outline in outlines]))
    shape = float(np.median([outline.waist for outline in outlines])) / length_px
    pose = min(poses, key=lambda each: abs(each.waist_mm / each.length_mm - shape) - 0.01 * each.probability)
    expected = pose.waist_mm / pose.length_mm
    if abs(shape - expected) > _MAX_SHAPE_ERROR * expected + 1.5 / length_px:
        raise InputError(
            f"The first thing that passed is {1 / shape:.1f} times as long as wide, but {part.name} is "
            f"{1 / expected:.1f} times. Send that part alone, in a colour that stands out, in soft light."
        )
    # The top of a part is nearer to the lens than the belt is, and so looks larger.
    enlarged = 1 / (1 - pose.height_mm / 1000 / camera_height_m) if camera_height_m else 1
    # Blur and shadow add as much to the width as to the length, so the difference is free of both.
    pixel_m = (pose.length_mm - pose.waist_mm) / 1000 * enlarged / (length_px * (1 - shape))
    error_m = float(np.std([outline.length for outline in outlines])) * pixel_m
    if error_m > MAX_ERROR_M / 2:
        raise InputError("The part's size changes across the picture. A slanted camera needs the board.")
    right, down = travel_direction(np.array([(each.x, each.y) for each in outlines]) * pixel_m, "The part")
    calibration = Calibration.overhead(size, pixel_m, math.atan2(-down, right), camera_height_m)
    return Result(calibration, len(outlines), error_m, "the part's travel")


def _first_part(frames: Iterable[Frame]) -> tuple[list[Crop], tuple[int, int]]:
    tracker = Tracker(MotionSettings(max_crops=10))
    views: dict[int, dict[int, Crop]] = defaultdict(dict)
    for frame in frames:
        for crop in tracker.update(frame).crops:
            views[crop.track_id][crop.stamp_ns] = crop
            if crop.last:
                return list(views[crop.track_id].values()), (frame.image.shape[1], frame.image.shape[0])
    raise InputError("No part rode all the way past the camera.")


def _outline(crop: Crop) -> Outline:
    """In frame pixels, cut where the picture is halfway between the belt and the part."""
    x, y, width, height = crop.box
    slack = 4 + max(width, height) // 50
    left, top = max(x - slack - crop.origin[0], 0), max(y - slack - crop.origin[1], 0)
    close = crop.image[top : top + height + 2 * slack, left : left + width + 2 * slack]
    image = cv2.GaussianBlur(close.astype(np.float32), (3, 3), 0)
    belt = np.median(np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]]), axis=0)
    contrast = np.linalg.norm(image - belt, axis=2)
    split, _ = cv2.threshold(cv2.convertScaleAbs(contrast, alpha=0.5), 0, 255, cv2.THRESH_OTSU)
    level = np.median(contrast[contrast >= 2 * split]) / 2
    zoom = max(1, min(4, 2000 // max(contrast.shape)))
    mask = (cv2.resize(contrast, None, fx=zoom, fy=zoom) >= level).astype(np.uint8)
    shapes, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    # Highlights cut a part into strips, while the scenery reaches in from the border.
    inner = [shape for shape in shapes if shape.min() > 0 and (shape + 1 < mask.shape[::-1]).all()]
    if not inner:
        raise InputError("The part cannot be told from what is beside it. Lay it in the middle of the belt.")
    least = max(map(cv2.contourArea, inner)) / 20
    hull = cv2.convexHull(np.concatenate([shape for shape in inner if cv2.contourArea(shape) >= least]))[:, 0]
    return measure_outline((hull + 0.5) / zoom + crop.origin + (left, top))
