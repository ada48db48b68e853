"""Finding and naming, beside the `paper` preset in torch and YOLO11n-seg in ONNX Runtime. One thread each."""

import itertools
import sys

import cv2
import numpy as np
import onnxruntime
import torch
from benchmarks.speed import yolo
from benchmarks.speed.measuring import Row, cpu_s
from benchmarks.speed.tabletop import table_photo

from brick_core.catalogue import PAPER_PAIRS
from brick_perception.bundle import read_bundle
from brick_perception.fusion import Fuser
from brick_perception.inference.detector import Detector
from brick_perception.inference.views import CANVAS_GREY, resize
from brick_perception.motion import Tracker
from brick_sorter.sim.belt import sim_line
from brick_sorter.sim.settings import FRAME_RATE_HZ, TRUE_CALIBRATION, SimSettings
from brick_sorter.sim.source import SimSource
from brick_training.paper.network import SIZE_PX, build_network

CROPS = 3
REPEATS = 5
"""Of each crop on our side, which is too quick to time once."""
VIDEO_S = 15
YOLO_EVERY = 30
"""Its cost does not depend on the picture, so one frame in so many is run and stands for the rest."""
TABLE_PARTS = 60


class Paper:
    """Untrained, and made to report as many objects as the picture has, so that its mask head runs too."""

    def __init__(self, objects):
        torch.set_num_threads(1)
        torch.manual_seed(0)
        self._objects, self._network = objects, build_network(len(PAPER_PAIRS)).eval()
        self._network.roi_heads.detections_per_img = objects
        self._network.roi_heads.box_predictor.cls_score.bias.data[1] = 20

    def __call__(self, image):
        pixels = torch.from_numpy(resize(image, SIZE_PX / max(image.shape[:2]))).permute(2, 0, 1)
        with torch.inference_mode():
            (found,) = self._network([pixels.flip(0) / 255])
        assert len(found["masks"]) == self._objects


class Yolo:
    """Letterboxing and the network. Untrained, it finds nothing, so boxes and masks cost it nothing."""

    def __init__(self):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(yolo.yolo_graph(), options, ["CPUExecutionProvider"])

    def __call__(self, image):
        small = resize(image, yolo.SIZE_PX / max(image.shape[:2]))
        square = np.full((yolo.SIZE_PX, yolo.SIZE_PX, 3), CANVAS_GREY, np.uint8)
        square[: small.shape[0], : small.shape[1]] = small
        self._session.run(None, {"images": cv2.dnn.blobFromImage(square, 1 / 255, swapRB=True)})


def reference_line(seed):
    """Endless frames, and a tracker for them."""
    settings = SimSettings(parts=0, seed=seed)
    line = sim_line(settings)
    source = SimSource(settings, line)
    source.belt.run_free()
    return iter(source), Tracker(None, TRUE_CALIBRATION, line.decision_line_m)


def crop(runs):
    detector, paper = Detector(read_bundle()), Paper(1)
    frames, tracker = reference_line(800)
    crops = (each for frame in frames for each in tracker.update(frame).crops if each.last)

    def name(crop):
        for _ in range(REPEATS):
            assert Fuser(detector).add(crop)

    warm_up = next(crops)
    name(warm_up)
    paper(warm_up.image)
    ours, theirs = [], []
    for _ in range(runs):
        pairs = [(cpu_s(name, each), cpu_s(paper, each.image)) for each in itertools.islice(crops, CROPS)]
        ours_s, theirs_s = np.mean(pairs, axis=0)
        ours.append(1000 * ours_s / REPEATS)
        theirs.append(1000 * theirs_s)
    yield Row("Finding and naming one crop", "ms", ours, 100, theirs)


def line(runs):
    fuser, baseline = Fuser(Detector(read_bundle())), Yolo()
    frames, tracker = reference_line(801)

    def see(frame):
        for each in tracker.update(frame).crops:
            fuser.add(each)

    # The first parts have yet to reach the view.
    for frame in itertools.islice(frames, 2 * FRAME_RATE_HZ):
        see(frame)
    baseline(frame.image)
    ours, theirs = [0.0] * runs, [0.0] * runs
    for run in range(runs):
        for index, frame in enumerate(itertools.islice(frames, VIDEO_S * FRAME_RATE_HZ)):
            ours[run] += 1000 * cpu_s(see, frame) / VIDEO_S
            if index % YOLO_EVERY == 0:
                theirs[run] += 1000 * cpu_s(baseline, frame.image) * YOLO_EVERY / VIDEO_S
    yield Row("Motion and detection, a second of video", "ms", ours, 10, theirs)


def table(runs):
    detector, paper = Detector(read_bundle()), Paper(TABLE_PARTS)
    ours, theirs, found = [], [], []
    for seed in range(runs):
        photo = table_photo(TABLE_PARTS, 4000, 800 + seed)
        ours.append(cpu_s(lambda image: found.append(len(detector.detect(image))), photo))
        theirs.append(cpu_s(paper, photo))
    print(f"Detections in each table photo of {TABLE_PARTS} parts: {found}", file=sys.stderr)
    yield Row(f"A 12-megapixel photo of {TABLE_PARTS} parts", "s", ours, 4, theirs)
