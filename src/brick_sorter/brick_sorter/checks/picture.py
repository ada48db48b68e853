"""Whether a camera's frames are fit to sort by: their rate and size, exposure and focus."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np

from brick_core.line_file import Line
from brick_core.tracks import Pixels
from brick_perception.sources import Source
from brick_sorter.checks.finding import Finding, judged

FEWEST_FRAMES_OF_A_PART = 8
LOWEST_RATE_HZ = 10
DARKEST, BRIGHTEST = 25, 240
"""Grey levels of the belt. A black belt is allowed if something in the picture is well lit."""
MOST_CLIPPED = 0.05
MOST_FLICKER = 0.15
WIDEST_EDGE = 0.0055
"""As a share of the picture's long side: 7 pixels of 1280, a third of an axle's width at 0.25 mm a pixel."""
_CONTRAST = 50
_STUDY_PX = 1280
_STUDIED_EVERY = 5


@dataclass
class Sample:
    """What is kept of a few seconds of frames."""

    stamps_ns: list[int] = field(default_factory=list)
    levels: list[float] = field(default_factory=list)
    """Each frame's median grey."""
    peaks: list[float] = field(default_factory=list)
    clipped: list[float] = field(default_factory=list)
    edges: list[list[float]] = field(default_factory=lambda: [[], []])
    """Widths of edges, measured along the picture's x and along its y."""
    busiest: Pixels | None = None
    """The frame with the most edges, which is the likeliest to show a part."""


def take_sample(source: Source, seconds: float) -> Sample:
    sample, most_edges, deadline_s = Sample(), -1, time.monotonic() + seconds + 2
    while not source.ended and not (source.live and time.monotonic() > deadline_s):
        if not (frame := source.read()):
            continue
        grey = cv2.cvtColor(frame.image, cv2.COLOR_BGR2GRAY)
        coarse = grey[::8, ::8]
        sample.levels.append(float(np.median(coarse)))
        sample.peaks.append(float(np.percentile(coarse, 99.9)))
        sample.clipped.append(float((coarse >= 253).mean()))
        if len(sample.stamps_ns) % _STUDIED_EVERY == 0:
            widths = edge_widths(np.asarray(grey, np.uint8))
            for kept, found in zip(sample.edges, widths, strict=True):
                kept += [float(np.percentile(found, 25))] if len(found) >= 20 else []
            if (count := sum(map(len, widths))) > most_edges:
                most_edges, sample.busiest = count, frame.image
        sample.stamps_ns.append(frame.stamp_ns)
        if abs(frame.stamp_ns - sample.stamps_ns[0]) >= seconds * 1e9:
            break
    return sample


def edge_widths(grey: Pixels) -> list[list[float]]:
    """An edge's width is its contrast over its steepest slope, as a share of the picture's long side."""
    scale = min(_STUDY_PX / max(grey.shape), 1)
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    contrast = cv2.morphologyEx(cv2.blur(small, (3, 3)), cv2.MORPH_GRADIENT, np.ones((25, 25), np.uint8))
    slopes = [np.abs(cv2.Sobel(small, cv2.CV_32F, dx, 1 - dx)) / 8 for dx in (1, 0)]
    widths = []
    for along, across in (slopes, slopes[::-1]):
        steepest = along >= 0.9 * cv2.dilate(np.maximum(along, across), np.ones((25, 25), np.uint8))
        edge = steepest & (along > 2 * across) & (contrast >= _CONTRAST)
        widths.append((contrast[edge] / along[edge] / max(small.shape)).tolist())
    return widths


def check_picture(sample: Sample, dropped: int, line: Line | None) -> Iterator[Finding]:
    if sample.busiest is None:
        yield Finding("camera", "failed", "no frame came", "Check its cable, and that nothing else uses it.")
        return
    height, width = sample.busiest.shape[:2]
    yield _camera(sample, (width, height), dropped, line)
    yield _exposure(sample)
    yield _focus(sample, max(width, height))


def _camera(sample: Sample, size: tuple[int, int], dropped: int, line: Line | None) -> Finding:
    steps_ns = np.diff(sample.stamps_ns)
    rate_hz = 1e9 / steps_ns[steps_ns > 0].mean() if (steps_ns > 0).any() else 0.0
    needed_hz, misfit = float(LOWEST_RATE_HZ), ""
    if line:
        calibration = line.read_calibration()
        fitting = calibration.frame_size
        view_m = np.ptp(calibration.to_metres([(0, 0), (fitting[0], 0), (0, fitting[1]), fitting])[:, 0])
        needed_hz = FEWEST_FRAMES_OF_A_PART * line.belt.speed_mps / view_m
        if fitting != size:
            misfit = f"The calibration is for {fitting[0]}x{fitting[1]}: use that size, or `brick calibrate`."
    return judged(
        "camera",
        f"{size[0]}x{size[1]} at {rate_hz:.1f} fps",
        misfit,
        bool(0 < rate_hz < needed_hz)
        and f"Tracking needs {needed_hz:.0f} fps: add light, lower the resolution or slow the belt.",
        dropped > 0 and f"{dropped} frames were unreadable: check the cable and the encoding.",
    )


def _exposure(sample: Sample) -> Finding:
    level, clipped = float(np.median(sample.levels)), float(np.median(sample.clipped))
    flicker = float(np.ptp(np.percentile(sample.levels, [5, 95]))) / 2 / max(level, DARKEST)
    return judged(
        "exposure",
        f"belt at grey {level:.0f} of 255, {clipped:.0%} burnt out, {flicker:.0%} flicker",
        level < DARKEST and max(sample.peaks) < 4 * DARKEST and "Too dark: add light.",
        (level > BRIGHTEST or clipped > MOST_CLIPPED)
        and "Too bright: shorten the exposure or diffuse the lamp.",
        flicker > MOST_FLICKER and "The light is unsteady: fix the exposure, and use a lamp on DC.",
    )


def _focus(sample: Sample, long_px: int) -> Finding:
    widths = sorted(float(np.median(each)) for each in sample.edges if each)
    if not widths:
        return Finding("focus", "untested", "no clear edge in view", "Lay a part under the camera.")
    measured = f"edges {' to '.join(f'{width * long_px:.1f}' for width in widths)} pixels wide"
    # On a small picture even a perfect edge takes over two pixels.
    widest = max(WIDEST_EDGE, 4 / long_px)
    if widths[0] > widest:
        return judged("focus", measured, "Blurred: focus the lens on the belt, and turn autofocus off.")
    smeared = widths[-1] > widest and widths[-1] > 1.5 * widths[0]
    return judged("focus", measured, smeared and "Smeared by motion: shorten the exposure or slow the belt.")
