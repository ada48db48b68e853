"""Compares a measured outline with the outlines that each part has in CAD."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from brick_core.catalogue import Part, Rest
from brick_core.outline import Outline
from brick_perception.inference.recogniser import Floats
from brick_perception.manifest import Tuning

WORST_FIT = 2.5
"""In standard errors."""
FEWEST_RULERS = 4
"""Sure parts from which a photo's scale is inferred."""
LEAST_SCALE_ERROR = 0.04
MOST_SCALE_ERROR = 0.2
"""Beyond this the rulers disagree, as in a steep perspective or a collage, and no scale is used."""


class Measurement(NamedTuple):
    span_mm: float
    waist_mm: float
    lean: float = 0.0
    """By how much the outline may grow for each millimetre of the part's height, as its sides show."""
    scale_error: float = 0.0
    """A share, for a scale that was inferred."""


class Sizes:
    def __init__(self, parts: Sequence[Part | None], tuning: Tuning) -> None:
        """`parts` has an entry for each label."""
        self._tuning = tuning
        self._sized = np.array([bool(part and part.poses) for part in parts])
        # A label taught from photos has no size, and must not lose to a look-alike for that.
        self._unsized = np.array([1.0 if part else tuning.unsized_prior for part in parts])
        poses = [part.poses for part in parts if part and part.poses]
        self._first_poses = np.cumsum([0, *map(len, poses)])[:-1]
        self._table = _table([pose for own in poses for pose in own])

    def likelihoods(self, measured: Measurement) -> Floats:
        """For each label, from the misfit prior to 1."""
        likelihoods = self._unsized.copy()
        if len(self._table):
            misfits = np.minimum.reduceat(self._misfits(self._table, measured), self._first_poses)
            likelihoods[self._sized] = np.maximum(np.exp(-misfits / 2), self._tuning.misfit_prior)
        return likelihoods

    def best_pose(self, part: Part, measured: Measurement) -> Rest | None:
        """The likeliest of the part's poses, unless none has the measured outline."""
        misfits = self._misfits(_table(part.poses), measured)
        if not (misfits <= WORST_FIT**2).any():
            return None
        return part.poses[int((np.log([pose.probability for pose in part.poses]) - misfits / 2).argmax())]

    def _misfits(self, table: Floats, measured: Measurement) -> Floats:
        """Squared standard errors, for each pose."""
        excess = np.array(measured[:2]) - table[:, :2]
        excess -= excess.clip(0, measured.lean * table[:, 2:])
        share = np.hypot(self._tuning.size_error_share, measured.scale_error)
        return np.asarray(((excess / (self._tuning.size_error_mm + share * table[:, :1])) ** 2).sum(axis=1))


def _table(poses: Sequence[Rest]) -> Floats:
    return np.array([(pose.span_mm, pose.waist_mm, pose.height_mm) for pose in poses]).reshape(-1, 3)


def infer_scale(rulers: Sequence[tuple[Part, Outline]]) -> tuple[float, float] | None:
    """Millimetres a pixel and their relative error, from sure parts and their outlines in pixels."""
    scales = []
    for part, outline in rulers:
        if part.poses and outline.span > 0:
            slimness = outline.waist / outline.span
            pose = min(part.poses, key=lambda rest: abs(rest.waist_mm / rest.span_mm - slimness))
            scales.append(np.log(pose.span_mm / outline.span))
    if len(scales) < FEWEST_RULERS:
        return None
    middle = np.median(scales)
    error = max(float(np.quantile(np.abs(np.array(scales) - middle), 0.75)), LEAST_SCALE_ERROR)
    return (float(np.exp(middle)), error) if error <= MOST_SCALE_ERROR else None
