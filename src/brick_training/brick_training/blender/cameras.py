"""Cameras as Blender wants them: a pose that looks along its -z with y up, in centimetres."""

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_core.calibration import Calibration

Matrix = NDArray[np.float64]

FOCAL_LENGTH = 1.39
"""In picture widths: BlenderProc's default lens, with a view of 40 degrees."""
_FLIP = np.diag([1.0, -1.0, -1.0])


def intrinsics(width_px: int, height_px: int, focal_px: float) -> Matrix:
    return np.array([[focal_px, 0, (width_px - 1) / 2], [0, focal_px, (height_px - 1) / 2], [0, 0, 1]])


def pose(rotation: Matrix, position: Matrix) -> Matrix:
    return np.vstack([np.column_stack([rotation, position]), [0, 0, 0, 1]])


def on_shell(rng: np.random.Generator, radii: tuple[float, float], lowest_deg: float) -> Matrix:
    """A point spread evenly over the directions above `lowest_deg` of elevation."""
    up, azimuth = rng.uniform(np.sin(np.radians(lowest_deg)), 1), rng.uniform(0, 2 * np.pi)
    level = np.sqrt(1 - up**2)
    direction = [level * np.cos(azimuth), level * np.sin(azimuth), up]
    return np.asarray(rng.uniform(*radii) * np.array(direction), np.float64)


def looking_at(position: Matrix, target: Matrix, roll_rad: float) -> Matrix:
    back = (position - target) / np.linalg.norm(position - target)
    right = np.cross([0, 0, 1], back)
    right /= np.linalg.norm(right)
    right = right * np.cos(roll_rad) + np.cross(back, right) * np.sin(roll_rad)
    return pose(np.column_stack([right, np.cross(back, right), back]), position)


def belt_camera(calibration: Calibration) -> tuple[Matrix, Matrix]:
    """Intrinsics and a pose that see the floor as the calibrated camera sees the belt.

    A homography and the lens's place fix a camera. The place comes from the centred pinhole that fits best.
    Straight from above all focal lengths fit alike, and the calibration's height or the default lens decides.
    The floor's origin lies under the picture's middle.
    """
    width, height = calibration.frame_size
    pixels = np.array([[1, 1], [1, 3], [3, 3], [3, 1]], float) * [width / 4, height / 4]
    floor = (calibration.to_metres(pixels) - calibration.to_metres([width / 2, height / 2])) * 100
    if np.linalg.det(floor[1:3] - floor[0]) < 0:
        floor[:, 1] *= -1  # A mirrored picture would put the camera under the belt.
    pixels -= 0.5
    points = np.column_stack([floor, np.zeros(4)])

    def fit(focal_length: float) -> tuple[float, Matrix]:
        lens = intrinsics(width, height, focal_length * width)
        _, turn, shift = cv2.solvePnP(points, pixels, lens, np.zeros(4))
        error_px = np.abs(cv2.projectPoints(points, turn, shift, lens, np.zeros(4))[0][:, 0] - pixels).max()
        place = np.asarray(-cv2.Rodrigues(turn)[0].T @ shift.ravel(), np.float64)
        known_m = calibration.camera_height_m
        oddness = abs(place[2]) / 100 / known_m if known_m else focal_length / FOCAL_LENGTH
        return float(error_px + abs(np.log(oddness)) * (10 if known_m else 0.5)), place

    place = min(map(fit, np.geomspace(0.3, 12, 400)), key=lambda fitted: fitted[0])[1]
    plane = np.asarray(cv2.findHomography(floor, pixels)[0], np.float64)
    upward = -plane @ [place[0], place[1], 1] / place[2]
    lens, rotation = cv2.decomposeProjectionMatrix(np.insert(plane, 2, upward, axis=1))[:2]
    unskewed = np.asarray(lens / lens[2, 2], np.float64)
    unskewed[0, 1] = 0  # Blender has no skew.
    return unskewed, pose(np.asarray(rotation, np.float64).T @ _FLIP, place)
