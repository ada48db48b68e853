"""Wall time of `brick identify` on one photo, in a new process. The files are in the page cache."""

import tempfile
import time
from pathlib import Path

import cv2
from benchmarks.speed.measuring import Row
from benchmarks.speed.tabletop import table_photo
from tests.system.launching import brick


def measure(runs):
    with tempfile.TemporaryDirectory() as folder:
        for name, width in (("a 640x480 photo", 640), ("a 12-megapixel photo", 4000)):
            photo, spent_s = Path(folder, "photo.jpg"), []
            for seed in range(runs):
                cv2.imwrite(str(photo), table_photo(1, width, 800 + seed))
                began_s = time.perf_counter()
                brick("identify", photo)
                spent_s.append(time.perf_counter() - began_s)
            yield Row(f"Cold brick identify, {name}", "s", spent_s, goal=1)
