"""Each feature on a small input and on a large one. Neither time nor memory may grow faster than the job."""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from pkgutil import resolve_name

from brick_core.terminal import print_table, progress
from brick_core.threads import ONE_THREAD

# Interface, work, what is counted, and the two sizes.
JOBS = {
    "photos:identify": ("command", "identify", "photos", 100, 10_000),
    "photos:identify_among": ("command", "identify, 20 photos", "parts in gallery and list", 500, 5000),
    "photos:measure_among": ("Python", "Detector.detect, calibrated", "parts in the gallery", 500, 5000),
    "photos:detect": ("command", "detect --draw --coco", "parts in the photo", 20, 200),
    "photos:detect_large": ("command", "detect --draw --coco", "megapixels", 10, 100),
    "nodes:scene": ("ROS", "scene mode, a frame", "parts in the frame", 20, 200),
    "photos:teach": ("command", "teach", "photos", 50, 500),
    "photos:enrol": ("command", "brick-train enrol", "parts", 1, 10),
    "accounts:evaluate": ("command", "brick-train evaluate", "pictures of 55 parts", 100, 1000),
    "films:sort_video": ("command", "sort, 4 s of video", "megapixels", 0.9, 8.3),
    "films:record_video": ("command", "record, the same", "megapixels", 0.9, 8.3),
    "films:check_video": ("command", "check, the same", "megapixels", 0.9, 8.3),
    "films:calibrate_video": ("command", "calibrate", "megapixels", 0.9, 8.3),
    "films:track_crowd": ("Python", "Tracker, 160 frames", "parts in view", 20, 200),
    "films:sort_bag": ("command", "sort --ledger", "seconds of bag", 20, 200),
    "nodes:replay": ("ROS", "replay launch", "seconds of bag", 20, 200),
    "accounts:compare": ("Python", "Comparison", "expected parts", 2000, 20_000),
    "accounts:report": ("command", "report", "ledger rows", 100_000, 1_000_000),
    "page:keep": ("Python", "the page's Store.add", "crops", 1000, 10_000),
    "page:correct": ("page", "20 corrections, 2 exports", "crops kept", 1000, 10_000),
}


def cost(name, size):
    with tempfile.TemporaryDirectory() as folder:
        return resolve_name(f"benchmarks.speed.jobs.{name}")(size, Path(folder))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS))
    rows = []
    os.environ.update(ONE_THREAD)
    for name in progress(parser.parse_args().only, "Jobs"):
        *titles, few, many = JOBS[name]
        small, large = cost(name, few), cost(name, many)
        linear = all(grown <= start * many / few for start, grown in zip(small, large, strict=True))
        times, peaks = f"{small.cpu_s:.1f}, {large.cpu_s:.1f}", f"{small.peak_mb:.0f}, {large.peak_mb:.0f}"
        rows.append((*titles, f"{few}, {many}", times, peaks, "yes" if linear else "NO"))
    print_table(("interface", "work", "size in", "sizes", "CPU (s)", "peak (MB)", "linear or better"), rows)
    return any(row[-1] == "NO" for row in rows)


if __name__ == "__main__":
    sys.exit(main())
