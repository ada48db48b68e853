"""From a mask in the picture to a place, a size and a grasp on the belt."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_core.calibration import project
from brick_core.detections import Grasp, Pose, Size
from brick_core.outline import Outline, measure_outline
from brick_perception.inference.instances import Instance
from brick_perception.inference.sizes import Measurement

Points = NDArray[np.float64]

LOW_CAMERA_M = 0.25
"""Stands in for a height that is not known, in allowing for parallax. It corrects no reported figure."""
CLEARANCE_M = 0.008
"""By how much a gripper opens wider than the part."""
SOLID = 0.8
"""A shape that fills this much of its hull is gripped across its middle."""
RAGGED = 1.2
"""So is one whose edge is this much longer than its hull's: its notches may be faults of the mask."""
_GRID = 64


class Camera(NamedTuple):
    to_belt: NDArray[np.float64]
    """From the picture's pixels to metres."""
    height_m: float | None = None

    def of_crop(self, origin: tuple[int, int]) -> "Camera":
        shift = np.array([[1, 0, origin[0]], [0, 1, origin[1]], [0, 0, 1]])
        return Camera(self.to_belt @ shift, self.height_m)


def outline_of(instance: Instance, camera: Camera | None = None) -> Outline:
    """In metres, or in pixels where there is no camera."""
    return measure_outline(project(camera.to_belt, instance.hull) if camera else instance.hull)


def measurement(instance: Instance, camera: Camera) -> Measurement:
    outline = outline_of(instance, camera)
    middle, *steps = project(camera.to_belt, instance.contour[0] + np.array([(0, 0), (1, 0), (0, 1)]))
    # A camera that looks along the belt stretches pixels by the cosine of its slant.
    longest, shortest = np.linalg.svd(np.array(steps) - middle, compute_uv=False)
    slant = math.sqrt(max(0.0, (longest / shortest) ** 2 - 1))
    aside = (math.hypot(outline.x, outline.y) + outline.span) / (camera.height_m or LOW_CAMERA_M)
    return Measurement(1000 * outline.span, 1000 * outline.waist, slant + aside)


def place(instance: Instance, camera: Camera, height_m: float | None) -> tuple[Pose, Size, Grasp]:
    """A part of unknown height is taken to be as tall as it is wide, up to a brick's height."""
    seen = outline_of(instance, camera)
    height_m = height_m or min(seen.width, 0.0096)
    shrink = max(0.5, 1 - height_m / camera.height_m) if camera.height_m else 1.0
    cos, sin = math.cos(seen.yaw_rad), math.sin(seen.yaw_rad)
    axes = np.array([(cos, sin), (-sin, cos)])
    middle, half = axes @ (seen.x, seen.y), np.array([seen.length, seen.width]) / 2
    # An edge that faces away from the camera is the part's top, which looks larger; the others are its base.
    low, high = middle - half, middle + half
    low, high = np.maximum(low, low * shrink), np.minimum(high, high * shrink)
    x, y = (low + high) / 2 @ axes
    length, width = np.maximum(high - low, half)
    pose = Pose(float(x), float(y), seen.yaw_rad)
    contour = project(camera.to_belt, instance.contour) + np.array([x - seen.x, y - seen.y])
    grip = _narrow_grip(contour) or (pose.x_m, pose.y_m, seen.yaw_rad % math.pi - math.pi / 2, float(width))
    grasp = Grasp(grip[0], grip[1], height_m / 2, grip[2], grip[3] + CLEARANCE_M)
    return pose, Size(float(length), float(width), height_m), grasp


def _narrow_grip(contour: Points) -> tuple[float, float, float, float] | None:
    """For an L or a T, whose middle is off the part: x, y, direction and width of a narrow place near it."""
    origin, cell = contour.min(axis=0), max(np.ptp(contour, axis=0).max(), 1e-9) / (_GRID - 3)
    polygon = np.rint((contour - origin) / cell + 1).astype(np.int32)
    hull, corners = cv2.convexHull(polygon), cv2.approxPolyDP(polygon, 1.0, closed=True)
    ragged = cv2.arcLength(corners, closed=True) > RAGGED * cv2.arcLength(hull, closed=True)
    if ragged or cv2.contourArea(polygon) >= SOLID * cv2.contourArea(hull):
        return None
    filled = np.zeros((_GRID, _GRID), np.uint8)
    cv2.fillPoly(filled, [polygon], (1,))
    depth = cv2.distanceTransform(filled, cv2.DIST_L2, 3)
    spots = np.argwhere(depth >= depth.max() / 2)[:, ::-1]
    spots = spots[:: len(spots) // 32 + 1]
    angles = np.radians(np.arange(-90, 270, 10))
    rays = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    steps = np.rint(rays[:, None] * np.arange(_GRID // 2)[:, None]).astype(np.int16)
    cells = (spots.astype(np.int16)[:, None, None] + steps).clip(0, _GRID - 1)
    reach = filled[cells[..., 1], cells[..., 0]].cumprod(axis=2, dtype=np.uint8).sum(axis=2, dtype=int)
    ahead, behind = np.split(reach, 2, axis=1)
    widths = ahead + behind - 1
    # Whole cells make several directions equally narrow; the middle one of them is square to the arm.
    smooth = sum(np.roll(widths, shift, axis=1) for shift in range(-2, 3)) / 5
    off_centre = np.linalg.norm(spots - np.argwhere(filled).mean(axis=0)[::-1], axis=1)
    spot, turn = np.unravel_index((smooth + 0.3 * off_centre[:, None]).argmin(), widths.shape)
    x, y = origin + cell * (spots[spot] - 1 + rays[turn] * (ahead - behind)[spot, turn] / 2)
    return float(x), float(y), float(angles[turn]), float(cell * widths[spot, turn])
