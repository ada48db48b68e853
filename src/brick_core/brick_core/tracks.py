"""What the camera and motion stages produce.

Places in metres are in the belt frame: x along the belt's travel, y to its left, z up, with the origin on the
belt under the middle of the picture. They are None on a line that has no calibration.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
"""Height x width x 3, blue first."""

Vector = tuple[float, float]


class Box(NamedTuple):
    """A rectangle of whole pixels in the source image."""

    x: int
    y: int
    width: int
    height: int


class Extent(NamedTuple):
    """The stretch of belt that something covers, in metres."""

    x_min: float
    x_max: float
    y_min: float
    y_max: float


@dataclass(frozen=True, eq=False)
class Frame:
    image: Pixels
    stamp_ns: int


@dataclass(frozen=True)
class Track:
    """One object in view, which may be a part, several that touch, or no part at all."""

    id: int
    box: Box
    extent_m: Extent | None = None
    velocity_mps: Vector | None = None
    confirmed: bool = True
    """It has moved steadily for long enough to count. Every confirmed track gets exactly one last crop."""
    cut_off: bool = False
    """It touches the picture's edge in this frame, so it may be larger than its extent."""


@dataclass(frozen=True, eq=False)
class Crop:
    """A chosen view of a track, with some belt around it."""

    track_id: int
    stamp_ns: int
    image: Pixels
    origin: tuple[int, int]
    """Where the image's top left pixel lies in the frame."""
    box: Box
    """The track, in the frame."""
    quality: float
    """From 0 to 1; sharp, whole and steady views score highest."""
    last: bool
    """No further crop of this track will come."""
    cut_off: bool = False
    to_belt: NDArray[np.float64] | None = None
    """The calibration's 3x3 homography, from frame pixels to metres."""
    camera_height_m: float | None = None
    velocity_mps: Vector | None = None


@dataclass(frozen=True)
class TrackUpdate:
    """What motion makes of one frame."""

    stamp_ns: int
    tracks: tuple[Track, ...] = ()
    crops: tuple[Crop, ...] = ()
    restarted: bool = False
    """Time jumped back or the frame size changed: all earlier tracks are void."""
