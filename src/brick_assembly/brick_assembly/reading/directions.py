"""The direction of view, from the three families of parallel lines that bricks have."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from brick_assembly.camera import Camera
from brick_assembly.reading.figures import Figure

GUESSES = 4
SAME_DIRECTION_RAD = 0.12
REPEAT = (0.01, 0.01, 0.05)
"""Guesses that end this close in yaw, pitch and spread are one."""
LOW_PITCH_RAD, LOW_ODDS = math.radians(14), 0.7
NUDGE = 1e-3
LONGEST = 70
"""Only so many lines are used; the short ones are mostly pieces of studs."""
YAWS_RAD = np.radians(np.arange(9, 82, 4))
PITCHES_RAD = np.radians(np.arange(12, 62, 4))
SPREADS = (-0.4, -0.2, 0.0, 0.2, 0.4)
"""The drawing's size over the focal length. From below, lines run as if it were negative."""


def directions(figure: Figure) -> Iterator[Camera]:
    """Likeliest first, as if from above the usual corner. A slope's edges can pass for an axis."""
    height, width = figure.inside.shape
    size, middle = max(width, height), np.array([width, height]) / 2
    runs = figure.segments[:, 1] - figure.segments[:, 0]
    lengths = np.linalg.norm(runs, axis=1)
    chosen = np.argsort(-lengths)[:LONGEST]
    lengths, runs = lengths[chosen], runs[chosen] / lengths[chosen, None]
    places = (figure.segments[chosen].mean(axis=1) - middle) / size

    def sines(guesses: NDArray[np.floating]) -> NDArray[np.float32]:
        """[guess, axis, line]: of the angle between a line and an axis's direction there."""
        yaw, pitch, spread = guesses.T.astype(np.float32)
        cos, sin, level, rise = np.cos(yaw), np.sin(yaw), np.cos(pitch), np.sin(pitch)
        nearing = np.stack([sin * level, rise, cos * level], axis=1)[..., None] * spread[:, None, None]
        u = np.stack([cos, 0 * cos, -sin], axis=1)[..., None] + nearing * places[:, 0].astype(np.float32)
        v = np.stack([sin * rise, -level, cos * rise], axis=1)[..., None] + nearing * places[:, 1].astype(
            np.float32
        )
        return np.asarray((u * runs[:, 1] - v * runs[:, 0]) / np.sqrt(u * u + v * v))

    grid = np.stack(np.meshgrid(YAWS_RAD, PITCHES_RAD, SPREADS), axis=-1).reshape(-1, 3)

    def supports(
        guesses: NDArray[np.floating], tolerance: float | NDArray[np.floating]
    ) -> NDArray[np.floating]:
        """Length along all three axes counts for more than as much along one."""
        return np.asarray(np.sqrt((1 - (sines(guesses) / tolerance) ** 2).clip(0) @ lengths + 20).sum(axis=1))

    support, guesses = supports(grid, 0.07), []
    for _ in range(GUESSES):
        guess = grid[support.argmax()]
        support[(np.abs(grid - guess)[:, :2] < SAME_DIRECTION_RAD).all(axis=1)] = 0
        for tolerance in (0.06, 0.04, 0.025):
            here, *nudged = sines(guess + NUDGE * np.eye(4, 3, -1))
            nearest = np.abs(here).argmin(axis=0), np.arange(len(lengths))
            weights = lengths * (np.abs(here[nearest]) < tolerance + 1 / lengths)
            slopes = np.column_stack([(each - here)[nearest] / NUDGE * weights for each in nudged])
            # The last row leans towards no perspective, which a small drawing cannot show.
            rows, errors = np.r_[slopes, [(0, 0, 3)]], np.r_[here[nearest] * weights, 3 * guess[2]]
            guess = guess - np.linalg.lstsq(rows, errors, rcond=None)[0].clip(-0.1, 0.1)
        guesses.append(guess.clip(grid.min(axis=0) - 0.1, grid.max(axis=0) + 0.1))
    found = np.array(guesses)
    # The rims of studs are many short, level lines, which pass for an axis in a view from the side.
    likelihoods = supports(found, 0.01 + 0.6 / lengths) * np.where(found[:, 1] < LOW_PITCH_RAD, LOW_ODDS, 1)
    found = found[np.argsort(-likelihoods)]
    for index, (yaw_rad, pitch_rad, spread) in enumerate(found.tolist()):
        if not (np.abs(found[:index] - found[index]) < REPEAT).all(axis=1).any():
            yield Camera(yaw_rad, pitch_rad, spread=spread / size, axis_u=width / 2, axis_v=height / 2)


def views(direction: Camera) -> list[Camera]:
    """The eight views in which lines run that way: from each corner, above and below."""
    return [
        replace(
            direction,
            yaw_rad=yaw_rad + quarter * math.pi / 2,
            pitch_rad=side * direction.pitch_rad,
            spread=max(side * direction.spread, 0),
        )
        for side, yaw_rad in ((1, direction.yaw_rad), (-1, math.pi / 2 - direction.yaw_rad))
        for quarter in range(4)
    ]
