"""What the detector produces. Metres and radians are in the belt frame, at the detection's stamp."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brick_core.tracks import Box, Vector


class Candidate(NamedTuple):
    part: str
    score: float


class Pose(NamedTuple):
    """The middle of a part's outline, and the direction of its long side."""

    x_m: float
    y_m: float
    yaw_rad: float


class Size(NamedTuple):
    length_m: float
    width_m: float
    height_m: float


class Grasp(NamedTuple):
    """Where a two-finger gripper closes; its fingers travel along `yaw_rad`."""

    x_m: float
    y_m: float
    z_m: float
    yaw_rad: float
    opening_m: float


@dataclass(frozen=True, eq=False)
class Detection:
    """One physical part. `part` and `category` are the best guess even when `unknown` is true."""

    part: str
    name: str
    category: str
    colour: str
    score: float
    category_score: float
    unknown: bool
    candidates: tuple[Candidate, ...]
    box: Box
    mask: NDArray[np.bool_] | None = None
    """The size of `box`."""
    colour_score: float = 1.0
    id: int = 0
    track_id: int = 0
    stamp_ns: int = 0
    cut_off: bool = False
    """Never seen whole, so it has no size."""
    pose: Pose | None = None
    size: Size | None = None
    velocity_mps: Vector | None = None
    grasp: Grasp | None = None

    def record(self) -> dict[str, Any]:
        """The JSON record that every command prints."""
        return {
            "part": self.part,
            "name": self.name,
            "category": self.category,
            "colour": self.colour,
            "score": round(self.score, 4),
            "category_score": round(self.category_score, 4),
            "unknown": self.unknown,
            "candidates": [{"part": part, "score": round(score, 4)} for part, score in self.candidates],
            "box": list(self.box),
        }


@dataclass(frozen=True)
class Answer:
    """The detector's one verdict on a track: no part (a hand, a glare), one, or several that touch."""

    track_id: int
    stamp_ns: int
    detections: tuple[Detection, ...]
