"""Poses and lengths on the reference line, with a calibration that was measured as `brick calibrate` does."""

import argparse
import math
import sys

import numpy as np

from brick_core.catalogue import shipped_catalogue
from brick_core.terminal import print_table
from brick_perception.bundle import read_bundle
from brick_perception.calibrating.from_board import calibrate_from_board
from brick_perception.calibrating.from_part import calibrate_from_part
from brick_perception.fusion import Fuser
from brick_perception.inference.detector import Detector
from brick_perception.motion import Tracker
from brick_sorter.sim.belt import Belt, sim_line
from brick_sorter.sim.calibration_run import calibration_frames
from brick_sorter.sim.camera import Camera
from brick_sorter.sim.score import Scorer
from brick_sorter.sim.settings import FRAME_SIZE, TRUE_CALIBRATION, SimSettings, frame_stamp_ns

AXLE = "3708"
GOAL = 0.95
MIN_ELONGATION = 1.2
"""A rounder part, such as a gear, has no long side whose direction could be wrong."""


def errors(calibration, settings):
    """For each separable part's detection: millimetres of place, degrees of yaw, millimetres of length."""
    line = sim_line(settings)
    belt = Belt(settings, line)
    belt.run_free()
    camera, scorer = Camera(belt), Scorer(belt, line)
    tracker, fuser = (
        Tracker(None, calibration, line.decision_line_m),
        Fuser(Detector(read_bundle(None), "all")),
    )
    index = 0
    while not belt.done:
        belt.advance_to(frame_stamp_ns(index))
        index += 1
        for answer in filter(None, map(fuser.add, tracker.update(camera.capture()).crops)):
            for detection in answer.detections:
                part = scorer.match(detection.box, detection.stamp_ns)
                if part and part.separable:
                    yield error_of(detection, part, belt.travel_at(detection.stamp_ns))


def error_of(detection, part, travel_m):
    if not (detection.pose and detection.size):
        return math.inf, math.inf, math.inf
    x_m, y_m, yaw_rad = detection.pose
    length_mm, width_mm = np.ptp(part.sprite.outline_mm, axis=0)
    turn_deg = abs((math.degrees(yaw_rad - part.yaw_rad) + 90) % 180 - 90)
    return (
        1000 * math.hypot(x_m - part.x_m - travel_m, y_m - part.y_m),
        turn_deg if length_mm > MIN_ELONGATION * width_mm else 0,
        abs(1000 * detection.size.length_m - length_mm),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=500)
    settings = SimSettings(parts=parser.parse_args().parts, seed=100)
    results = {
        "board": calibrate_from_board(calibration_frames(settings, None), 0.18),
        f"part {AXLE}": calibrate_from_part(
            calibration_frames(settings, AXLE), shipped_catalogue().get(AXLE)
        ),
    }
    corners = [(x, y) for x in (0, FRAME_SIZE[0]) for y in (0, FRAME_SIZE[1])]
    rows = []
    for name, result in results.items():
        off_m = result.calibration.to_metres(corners) - TRUE_CALIBRATION.to_metres(corners)
        place, yaw, length = np.array(list(errors(result.calibration, settings))).T
        shares = (float(np.mean((place <= 1) & (yaw <= 3))), float(np.mean(length <= 1)))
        rows.append(
            (
                name,
                1000 * float(np.linalg.norm(off_m, axis=1).max()),
                len(place),
                *(100 * each for each in shares),
            )
        )
    columns = (
        "from",
        "worst corner, mm",
        "detections",
        "poses within 1 mm and 3 deg, %",
        "lengths within 1 mm, %",
    )
    print_table(columns, rows, "After calibrating, simulated")
    return any(min(row[-2:]) < 100 * GOAL for row in rows)


if __name__ == "__main__":
    sys.exit(main())
