import cv2
import numpy as np
import pytest

from brick_core.calibration import Calibration
from brick_sorter.camera_pose import camera_pose

DOWN = np.diag([1.0, -1.0, -1.0])
TURNS = {
    "straight down": (0, 0, 0),
    "the belt runs up the picture": (0, 0, np.pi / 2),
    "tilted along the belt": (0, 0.5, 0),
    "tilted steeply and turned": (0.8, 0.2, 2.0),
}


@pytest.mark.parametrize("turn", TURNS.values(), ids=TURNS)
def test_the_pose_is_found_from_the_homography_and_the_height(turn):
    rotation = cv2.Rodrigues(np.array(turn, float))[0] @ DOWN
    position = -0.4 * rotation[:, 2]
    lens = np.array([[900, 0, 640], [0, 900, 360], [0, 0, 1]])
    to_pixels = lens @ np.column_stack([*rotation[:2], -rotation.T @ position])
    calibration = Calibration.from_matrix((1280, 720), np.linalg.inv(to_pixels))
    found_rotation, found_position = camera_pose(calibration, position[2])
    assert found_rotation == pytest.approx(rotation, abs=1e-3)
    assert found_position == pytest.approx(position, abs=1e-3)
