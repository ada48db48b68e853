"""What both ways of calibrating end with."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from brick_core.calibration import Calibration
from brick_core.errors import InputError

MAX_ERROR_M = 0.001
"""A fit that is worse than this is refused."""


@dataclass(frozen=True)
class Result:
    calibration: Calibration
    views: int
    error_m: float
    """How far the measurements lie from the fit, as a root mean square."""
    direction_from: str


def travel_direction(places_m: NDArray[np.float64], what: str) -> NDArray[np.float64]:
    """The unit vector along which these places follow each other."""
    centred = places_m - places_m.mean(axis=0)
    along, across = np.linalg.svd(centred, full_matrices=False)[2]
    if np.std(centred @ across) > MAX_ERROR_M:
        raise InputError(f"{what} did not ride in a straight line. Lay it down before the view, and let go.")
    return np.asarray(along * np.sign((places_m[-1] - places_m[0]) @ along))
