"""Large frames, long recordings and crowded belts."""

import itertools
from functools import cache

import cv2
import numpy as np
from benchmarks.speed.jobs.running import command, python
from benchmarks.speed.tabletop import TABLE_BGR, table_photo

from brick_core.calibration import Calibration
from brick_core.line_file import reference_line
from brick_core.tracks import Frame
from brick_perception.motion import MotionSettings, Tracker
from brick_sorter.recording import Recorder
from brick_sorter.sim.calibration_run import calibration_frames
from brick_sorter.sim.settings import FRAME_RATE_HZ, SimSettings, frame_stamp_ns
from brick_sorter.sim.source import SimSource

SIZES = {0.9: (1280, 720), 8.3: (3840, 2160)}
"""By megapixels."""
BAG_FRAME = (640, 360)
VIDEO_FRAMES = 120


@cache
def _film():
    """Five parts pass, and the view is empty at both ends."""
    source = SimSource(SimSettings(parts=5, seed=810), reference_line())
    belt = source.belt
    belt.run_free()

    def parts_to_come(_):
        return not belt.feeder.empty or any(part.x_m + belt.travel_m < 0.25 for part in belt.parts)

    return [frame.image for frame in itertools.takewhile(parts_to_come, source)]


def _video(images, megapixels, folder):
    size, path = SIZES[megapixels], folder / "belt.mp4"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), FRAME_RATE_HZ, size)
    for image in itertools.islice(images, VIDEO_FRAMES):
        writer.write(cv2.resize(image, size))
    writer.release()
    return path


def looped_bag(seconds, folder):
    line = reference_line().model_copy(update={"calibration": Calibration.overhead(BAG_FRAME, 0.0005)})
    small = [cv2.resize(image, BAG_FRAME) for image in _film()]
    with Recorder(folder / "bag", line) as recorder:
        for index, image in zip(range(seconds * FRAME_RATE_HZ), itertools.cycle(small)):
            recorder.add_frame(Frame(image, frame_stamp_ns(index)))
    return folder / "bag"


def sort_video(megapixels, folder):
    return command("brick", "sort", _video(_film(), megapixels, folder))


def record_video(megapixels, folder):
    return command("brick", "record", _video(_film(), megapixels, folder), "--out", folder / "bag")


def check_video(megapixels, folder):
    # An enlarged picture may fail the check on focus.
    return command("brick", "check", _video(_film(), megapixels, folder), statuses=(0, 1))


def calibrate_video(megapixels, folder):
    images = (frame.image for frame in calibration_frames(SimSettings(), None))
    return command("brick", "calibrate", _video(images, megapixels, folder), "--out", folder / "made.yaml")


def sort_bag(seconds, folder):
    return command("brick", "sort", looped_bag(seconds, folder), "--ledger", folder / "ledger.db")


def track_crowd(parts, _):
    return python(_track_crowd, parts)


def _track_crowd(parts):
    """A table that slides past the camera, twice over."""
    table, tracker = table_photo(parts, 1280), Tracker(MotionSettings(view_size_px=640))
    strip = np.hstack([table, table, np.full_like(table, TABLE_BGR)])
    crops = []
    for index, left in enumerate(range(2560, 0, -16)):
        crops += tracker.update(Frame(strip[:, left : left + 1280].copy(), frame_stamp_ns(index))).crops
    assert sum(crop.last for crop in crops) > parts / 2
