"""Peak memory of `brick sort` on a long bag of 320x240 JPEG frames, and on one a tenth as long."""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from brick_core.terminal import print_table

MOST_GROWTH = 0.05


def write_bag(folder, minutes):
    """Ten simulated parts ride past again and again, with the line file inside."""
    import cv2

    from brick_core.calibration import Calibration
    from brick_core.line_file import reference_line
    from brick_core.tracks import Frame
    from brick_sorter.recording import Recorder
    from brick_sorter.sim.settings import FRAME_RATE_HZ, SimSettings, frame_stamp_ns
    from brick_sorter.sim.source import SimSource

    line = reference_line()
    source = SimSource(SimSettings(parts=10), line)
    source.belt.run_free()
    lap = []
    for frame in source:
        lap.append(cv2.resize(frame.image[:, 160:1120], (320, 240), interpolation=cv2.INTER_AREA))
        if source.belt.feeder.empty and source.belt.parts[-1].extent(source.belt.travel_m).x_min > 0.2:
            break
    line = line.model_copy(update={"calibration": Calibration.overhead((320, 240), 0.00075)})
    with Recorder(folder, line) as recorder:
        for index, image in zip(range(round(minutes * 60 * FRAME_RATE_HZ)), itertools.cycle(lap)):
            recorder.add_frame(Frame(image, frame_stamp_ns(index)))


def replay(minutes):
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak starts from its parent's size, so this process stays small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_bag, Path(folder), minutes).result()
        command = [Path(sys.executable).with_name("brick"), "sort", folder, "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            parts = sum(1 for _ in process.stdout)
            _, status, usage = os.wait4(process.pid, 0)
    if status or not parts:
        sys.exit("The replay failed.")
    return minutes, parts, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    minutes = parser.parse_args().minutes
    short, long = replay(minutes / 10), replay(minutes)
    print_table(("minutes", "parts", "CPU s", "peak MiB"), (short, long))
    sys.exit(long[-1] > short[-1] * (1 + MOST_GROWTH))


if __name__ == "__main__":
    main()
