"""CPU time for each 720p frame: the motion stage beside the loop that the Nullspace article describes."""

import time

import cv2
import numpy as np
from benchmarks.speed.measuring import Row

from brick_perception.motion import Tracker
from brick_sorter.sim.belt import Belt, sim_line
from brick_sorter.sim.camera import Camera
from brick_sorter.sim.settings import TRUE_CALIBRATION, frame_stamp_ns, sim_settings

FRAMES = 300


class NullspaceLoop:
    """Shrink to 500 pixels, blur, subtract a running average, and box what is left. It tracks nothing."""

    def __init__(self):
        self.average = None

    def update(self, frame):
        height, width = frame.image.shape[:2]
        # The article shrinks with imutils, whose default is area averaging.
        small = cv2.resize(frame.image, (500, height * 500 // width), interpolation=cv2.INTER_AREA)
        grey = cv2.GaussianBlur(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), (21, 21), 0)
        if self.average is None:
            self.average = grey.astype(np.float64)
        cv2.accumulateWeighted(grey, self.average, 0.5)
        # The article leaves this threshold and the least area to a settings file that it does not show.
        _, moved = cv2.threshold(
            cv2.absdiff(grey, cv2.convertScaleAbs(self.average)), 5, 255, cv2.THRESH_BINARY
        )
        outlines, _ = cv2.findContours(
            cv2.dilate(moved, None, iterations=2), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        return [cv2.boundingRect(outline) for outline in outlines if cv2.contourArea(outline) >= 50]


def run(belt_name, fed, seed):
    """Milliseconds a frame for the baseline and for the tracker, which take turns to go first."""
    settings = sim_settings(belt_name, seed=seed)
    line = sim_line(settings)
    belt = Belt(settings, line)
    if fed:
        belt.run_free()
    camera = Camera(belt)
    stages = (NullspaceLoop(), Tracker(None, TRUE_CALIBRATION, line.decision_line_m))
    spent_s = [0.0, 0.0]
    for index in range(FRAMES):
        belt.advance_to(frame_stamp_ns(index))
        frame = camera.capture()
        for which in (index % 2, 1 - index % 2):
            start_s = time.process_time()
            stages[which].update(frame)
            spent_s[which] += time.process_time() - start_s
    return [1000 * each / FRAMES for each in spent_s]


def measure(runs):
    for name, belt, fed, goal in (
        ("Motion, a 720p frame of the reference line", "sim", True, 2),
        ("The same on an empty belt", "sim", False, None),
        ("The same on the fast belt", "sim:fast", True, None),
    ):
        baseline, ours = zip(*(run(belt, fed, seed) for seed in range(runs)), strict=True)
        yield Row(name, "ms", ours, goal, baseline)
