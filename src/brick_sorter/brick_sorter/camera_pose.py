"""Where the camera is, from how its pixels lie on the belt."""

import numpy as np
from numpy.typing import NDArray

from brick_core.calibration import Calibration

_ROUNDS = 20


def camera_pose(calibration: Calibration, height_m: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The optical frame's rotation matrix and position in the belt frame.

    A view of a plane from straight above fits any focal length, so the one that gives this height is sought.
    """
    middle_x, middle_y = np.divide(calibration.frame_size, 2)
    to_pixels = np.linalg.inv(calibration.matrix)
    focal_px = height_m / calibration.metres_per_pixel
    for _ in range(_ROUNDS):
        lens = np.array([[focal_px, 0, middle_x], [0, focal_px, middle_y], [0, 0, 1]])
        columns = np.linalg.solve(lens, to_pixels / to_pixels[2, 2])
        x_axis, y_axis, origin = (columns / np.linalg.norm(columns[:, :2], ord=2)).T
        left, _, right = np.linalg.svd(np.array([x_axis, y_axis, np.cross(x_axis, y_axis)]))
        rotation = left @ right
        position = -rotation @ origin
        focal_px *= height_m / abs(position[2])
    return rotation, position
