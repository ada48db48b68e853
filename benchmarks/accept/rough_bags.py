"""Real videos as bags in six encodings, with padded rows, flicker and lost frames, through the whole line."""

import os
import sys
import tempfile
from pathlib import Path

from tests.perception.motion.test_real_videos import ENCODINGS, VIDEOS
from tests.perception.recordings import rough_messages, write_bag

from brick_core.terminal import print_table
from brick_perception.bundle import read_bundle
from brick_perception.fusion import Fuser
from brick_perception.inference.detector import Detector
from brick_perception.sources import open_source
from brick_sorter.pipeline import Pipeline
from brick_sorter.rig import open_rig

FIRST_SEED = 100
"""The tests use lower ones."""


def count(video, encoding, seed, detector):
    with tempfile.TemporaryDirectory() as folder:
        with open_source(video) as source:
            bag = write_bag(Path(folder, "run"), rough_messages(source, encoding, seed))
        with open_rig(str(bag)) as rig:
            return sum(1 for _ in Pipeline(rig, Fuser(detector)).run())


def main():
    if "BRICK_DATA" not in os.environ:
        print("Skipped: BRICK_DATA does not name the folder of real recordings.")
        return False
    detector, rows = Detector(read_bundle(None)), []
    for name, parts in VIDEOS.items():
        video = Path(os.environ["BRICK_DATA"], "videos", name)
        counts = [count(video, each, seed, detector) for seed, each in enumerate(ENCODINGS, FIRST_SEED)]
        rows.append((name, parts, *counts))
    print_table(("video", "parts", *ENCODINGS), rows)
    return any(len(set(row[1:])) > 1 for row in rows)


if __name__ == "__main__":
    sys.exit(main())
