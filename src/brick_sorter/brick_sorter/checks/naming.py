"""Whether the model runs, makes sense of this camera's picture, and answers in time for the gates."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from brick_conveyor.margins import ANSWER_S, timing_problems
from brick_conveyor.routing import check_routes
from brick_core.errors import InputError
from brick_core.line_file import Line
from brick_core.tracks import Box, Crop, Pixels
from brick_perception.bundle import read_bundle
from brick_perception.fusion import Fuser
from brick_perception.inference.detector import Detector
from brick_sorter.checks.finding import Finding, judged

CROPS_AHEAD = 4
"""A part's last crop may queue behind a neighbour's views."""


def check_naming(
    model: Path | None, catalogue: str, line: Line | None, image: Pixels | None
) -> Iterator[Finding]:
    answer_s = ANSWER_S
    try:
        detector = Detector(read_bundle(model), catalogue)
        if line:
            check_routes(line, detector.catalogue)
        crop_s = _seconds_a_crop(detector)
    except InputError as error:
        yield Finding("model", "failed", "it cannot be used", str(error))
    else:
        answer_s = CROPS_AHEAD * crop_s
        parts = len(detector.catalogue.parts)
        yield judged("model", f"{parts} parts, {crop_s * 1000:.0f} ms a crop on {detector.provider}")
        if image is not None:
            yield _names(detector, image)
    if line:
        measured = f"{line.belt.speed_mps:g} m/s, names in {answer_s:.2f} s"
        yield judged("timing", measured, *timing_problems(line, answer_s))
    else:
        yield Finding("timing", "untested", "no line file", "Give --line.")


def _seconds_a_crop(detector: Detector) -> float:
    image = np.full((160, 160, 3), 180, np.uint8)
    image[60:100, 20:140] = 40
    times_s = []
    for track_id in range(5):
        crop = Crop(track_id, 0, image, (0, 0), Box(20, 60, 120, 40), quality=1, last=True)
        start_s = time.perf_counter()
        Fuser(detector).add(crop)
        times_s.append(time.perf_counter() - start_s)
    return float(np.median(times_s))


def _names(detector: Detector, image: Pixels) -> Finding:
    whole = [found for found in detector.detect(image) if not found.cut_off]
    if not whole:
        return Finding("naming", "untested", "no whole part in view", "Lay a part under the camera.")
    named = [found for found in whole if not found.unknown]
    names = ", ".join(f"{found.colour} {found.name}" for found in named[:3])
    return judged(
        "naming",
        f"{len(named)} of {len(whole)} in view named{': ' * bool(names)}{names}",
        not named and "Try a common part, with more light or closer. Add other parts with `brick teach`.",
    )
