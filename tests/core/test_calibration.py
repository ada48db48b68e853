import math

import numpy as np
import pytest

from brick_core.calibration import Calibration, load_calibration
from brick_core.errors import InputError

GOOD = "version: 1\nframe_size: [640, 480]\nto_belt: [[1e-3, 0, -0.32], [0, -1e-3, 0.24], [0, 0, 1]]\n"


@pytest.mark.parametrize(
    ("travel_deg", "ahead_px", "left_px"),
    [(0, (330, 240), (320, 230)), (90, (320, 230), (310, 240)), (180, (310, 240), (320, 250))],
)
def test_x_is_the_travel_and_y_its_left(travel_deg, ahead_px, left_px):
    calibration = Calibration.overhead((640, 480), 0.001, math.radians(travel_deg))
    pixels = [(320, 240), ahead_px, left_px]
    metres = np.array([(0, 0), (0.01, 0), (0, 0.01)])
    assert calibration.to_metres(pixels) == pytest.approx(metres)
    assert calibration.to_pixels(metres) == pytest.approx(np.array(pixels))
    assert calibration.metres_per_pixel == pytest.approx(0.001)


def test_a_saved_calibration_reads_back_exactly(tmp_path):
    calibration = Calibration.overhead((1280, 720), 0.00025, math.pi / 2, camera_height_m=0.4)
    calibration.save(tmp_path / "c.yaml")
    assert load_calibration(tmp_path / "c.yaml") == calibration


def test_a_file_saved_on_windows(tmp_path):
    (tmp_path / "c.yaml").write_bytes(GOOD.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_calibration(tmp_path / "c.yaml").to_metres((320, 240)) == pytest.approx((0, 0))


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("version: 1", "version: 2", "version"),
        ("frame_size", "framesize", "framesize"),
        ("640", "0", "frame_size"),
        ("-0.32", "nan", "to_belt"),
        ("[0, 0, 1]", "[0, 0, 0]", "to_belt"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, old, new, named):
    (tmp_path / "c.yaml").write_text(GOOD.replace(old, new))
    with pytest.raises(InputError, match=named):
        load_calibration(tmp_path / "c.yaml")
