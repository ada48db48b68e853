"""The connected shapes in one picture's difference from the background. All units are pixels of the view."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from brick_perception.motion.background import Difference, square
from brick_perception.motion.lighting import Array

Points = NDArray[np.int32]

MIN_AREA = 12
MAX_BLOBS = 200
"""Only this many of the largest shapes in a frame are followed."""

_NEARBY = 13
_BROAD_SHARE = 0.15
_THREAD_SHARE = 0.35
"""Of the strongest contrast nearby, what broad and what thin shapes need."""
_BARE_FACTOR = 1.7
_BARE_SHARE = 0.3
"""Bare belt differs by less than both: this many thresholds, and this share of the contrast nearby."""
_MAX_MISFIT = 0.5
_SOLID_CONTRAST = 35
_MAX_STREAK = 6
_MAX_HAIRLINE = 4.5
_MIN_BODY = (0.5, 0.78)
"""Share of its contrast that a stubby and a long shape must keep without detail under three pixels."""
_MIN_CRISPNESS = 0.3
_MAX_SLENDERNESS = 32
"""Length over width. A 16-stud axle has 27; seams have more."""


@dataclass(frozen=True)
class Look:
    partlike: bool
    """It has crisp edges, unlike glare or a shadow, and a body, unlike a seam or a scratch."""
    solid: bool
    """It stands out so clearly that it cannot be a mere fragment of a faint part."""


class Blob:
    def __init__(self, outlines: Sequence[Points], difference: Difference) -> None:
        self.outlines = outlines
        self._difference = difference
        x, y, width, height = cv2.boundingRect(np.concatenate(outlines))
        self.box = (x, y, x + width, y + height)
        """Left, top, right and bottom edge."""
        self.length = max(width, height)
        rows, columns = difference.mask.shape
        self.cut = (x <= 0, y <= 0, x + width >= columns, y + height >= rows)
        """Which of those edges are the picture's own."""
        self.whole = not any(self.cut)
        left, top = max(x - 2, 0), max(y - 2, 0)
        self.corner = (left, top)
        self.window = np.s_[top : y + height + 2, left : x + width + 2]
        self.mask: Array = np.zeros_like(difference.mask[self.window])
        cv2.drawContours(self.mask, outlines, -1, 255, cv2.FILLED, offset=(-left, -top))
        moments = cv2.moments(self.mask, binaryImage=True)
        self.area = moments["m00"]
        self.centre = (left + moments["m10"] / self.area, top + moments["m01"] / self.area)

    def overlap(self, other: "Blob", shift: tuple[int, int]) -> int:
        """The pixels that it has in common with `other` once it is moved by `shift`."""
        x, y = self.corner[0] + shift[0] - other.corner[0], self.corner[1] + shift[1] - other.corner[1]
        height, width = other.mask.shape
        mine = self.mask[max(-y, 0) : max(height - y, 0), max(-x, 0) : max(width - x, 0)]
        if not mine.size:
            return 0
        theirs = other.mask[max(y, 0) :, max(x, 0) :][: len(mine), : mine.shape[1]]
        return cv2.countNonZero(cv2.bitwise_and(mine, theirs))

    @cached_property
    def look(self) -> Look:
        contrast = self._difference.contrast[self.window]
        floor = cv2.erode(contrast, square(3))
        peak = cv2.minMaxLoc(contrast, self.mask)[1]
        step = cv2.minMaxLoc(cv2.subtract(contrast, floor), self.mask)[1]
        strength = cv2.mean(contrast, self.mask)[0]
        body = cv2.mean(cv2.dilate(floor, square(3)), self.mask)[0]
        length, width = sorted(cv2.minAreaRect(np.concatenate(self.outlines))[1], reverse=True)
        thickness = 2 * self.area / (sum(cv2.arcLength(outline, True) for outline in self.outlines) + 1)
        # A ragged rim is long, and would make a part with holes seem thin.
        thin = max(thickness, self.area / (length + 1)) < _MAX_HAIRLINE
        hairline = thin and body < _MIN_BODY[length > 3.5 * thickness] * strength
        streak = thickness < _MAX_STREAK and length > 6 * thickness and strength < _SOLID_CONTRAST
        spanning = (self.cut[0] and self.cut[2]) or (self.cut[1] and self.cut[3])
        seam = length > (width + 1) * (_MAX_SLENDERNESS / 2 if spanning else _MAX_SLENDERNESS)
        threshold = cv2.mean(self._difference.threshold[self.window])[0]
        faint = peak < 1.5 * threshold
        partlike = step >= _MIN_CRISPNESS * peak + threshold / 3 and not (
            hairline or seam or faint or (streak and self._only_brighter())
        )
        solid = partlike and strength >= _SOLID_CONTRAST
        return Look(partlike, solid)

    def _only_brighter(self) -> bool:
        """As where a crease catches the light. A faint part would have some shade of its own."""
        darker = cv2.subtract(self._difference.expected[self.window], self._difference.seen[self.window])
        return (
            max(cv2.mean(darker, self.mask))
            < 0.1 * cv2.mean(self._difference.contrast[self.window], self.mask)[0]
        )

    def gap(self, other: "Blob") -> int:
        """Between the two boxes; negative where they overlap."""
        return max(
            one.box[axis] - two.box[axis + 2]
            for axis in (0, 1)
            for one, two in ((self, other), (other, self))
        )

    def is_moved_copy(self, earlier: "Blob", shift: tuple[int, int]) -> bool:
        """The earlier picture explains this one when moved by `shift`, and much better than when left still.

        That holds for whatever rides the belt, but not for glints, noise or a shape that only grows.
        """
        now, before = self._difference.contrast, earlier._difference.contrast
        here, there = [], []
        for span, move, size in zip(self.window, shift[::-1], now.shape, strict=True):
            start, stop = max(span.start, move), min(span.stop, size, size + move)
            if stop <= start:
                return False
            here.append(slice(start, stop))
            there.append(slice(start - move, stop - move))
        # Fine detail changes with every fraction of a pixel that a part moves.
        patch = cv2.blur(now[tuple(here)], (3, 3))
        moved, still = (_misfit(patch, cv2.blur(before[tuple(each)], (3, 3))) for each in (there, here))
        return moved < min(_MAX_MISFIT, 0.75 * still)

    def is_ghost(self) -> bool:
        """Its outline is drawn in the background and not in the picture: something has gone from here."""
        rim = cv2.morphologyEx(self.mask, cv2.MORPH_GRADIENT, square(3))
        now, before = (
            sum(cv2.mean(cv2.morphologyEx(image[self.window], cv2.MORPH_GRADIENT, square(3)), rim))
            for image in (self._difference.seen, self._difference.expected)
        )
        return now < 0.6 * before

    def paint(self, canvas: Array, shift: tuple[int, int] = (0, 0)) -> None:
        cv2.drawContours(canvas, self.outlines, -1, 255, cv2.FILLED, offset=shift)

    def erase(self, others: Sequence["Blob"], image: Array, to_view: Array) -> None:
        """Paint belt over these neighbours and their shadows. `to_view` maps the image to the view."""
        theirs, own = np.zeros_like(self._difference.mask), np.zeros_like(self._difference.mask)
        for other in others:
            other.paint(theirs)
        self.paint(own)
        hidden = cv2.subtract(cv2.dilate(theirs, square(7)), cv2.dilate(own, square(3)))
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, image.shape[1::-1]
        belt, mask = (
            cv2.warpAffine(each, to_view, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
            for each in (self._difference.expected, hidden)
        )
        cv2.copyTo(belt, cv2.inRange(mask, 128.0, 255.0), image)

    def joined(self, others: Sequence["Blob"]) -> "Blob":
        return Blob([outline for each in (self, *others) for outline in each.outlines], self._difference)

    def shared_out(self, owners: Sequence[tuple["Blob", tuple[int, int]]], reach: int) -> list["Blob | None"]:
        """Give each pixel to the nearest of these earlier blobs, moved by its shift, if within reach."""
        distances = []
        for owner, (shift_x, shift_y) in owners:
            canvas = np.zeros_like(self.mask)
            owner.paint(canvas, (shift_x - self.corner[0], shift_y - self.corner[1]))
            distances.append(cv2.distanceTransform(cv2.bitwise_not(canvas), cv2.DIST_L1, 3))
        nearest = np.argmin(distances, axis=0)
        shares = []
        for index, distance in enumerate(distances):
            share = np.where((nearest == index) & (distance <= reach), self.mask, np.uint8(0))
            outlines = _outlines(share, self.corner)
            shares.append(Blob(outlines, self._difference) if outlines else None)
        return shares


def find_blobs(difference: Difference) -> list[Blob]:
    if cv2.countNonZero(difference.mask) < MIN_AREA:
        return []
    # Glints, creases and shadows that are faint beside a part would tie it to its neighbours.
    nearby = cv2.dilate(difference.contrast, square(_NEARBY))
    clear, strong = (
        cv2.compare(difference.contrast, cv2.convertScaleAbs(nearby, alpha=share), cv2.CMP_GT)
        for share in (_BROAD_SHARE, _THREAD_SHARE)
    )
    clear = cv2.bitwise_and(clear, difference.mask)
    broad = cv2.morphologyEx(cv2.morphologyEx(clear, cv2.MORPH_CLOSE, square(3)), cv2.MORPH_OPEN, square(5))
    mask = cv2.bitwise_and(clear, cv2.bitwise_or(broad, strong))
    mask = _mended(mask, difference, nearby)
    outlines = sorted(_outlines(mask, (0, 0)), key=cv2.contourArea, reverse=True)
    return [Blob([outline], difference) for outline in outlines[:MAX_BLOBS]]


def _mended(mask: Array, difference: Difference, nearby: Array) -> Array:
    """Closes the gaps within a part, but not those that show bare belt, which lie between parts."""
    unsigned = cv2.cvtColor(cv2.absdiff(difference.seen, difference.expected), cv2.COLOR_BGR2GRAY)
    unrest = cv2.GaussianBlur(unsigned, (3, 3), 0)
    # A thin white wall and its own shadow cancel each other in the contrast.
    detail = cv2.compare(cv2.subtract(unrest, difference.contrast), difference.threshold, cv2.CMP_GT)
    mask = cv2.bitwise_or(mask, cv2.bitwise_and(detail, cv2.dilate(mask, square(7))))
    # With a blank border, closing cannot join a shape to the picture's edge.
    padded = cv2.copyMakeBorder(mask, 3, 3, 3, 3, cv2.BORDER_CONSTANT)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, square(5))[3:-3, 3:-3]
    bare = cv2.min(
        cv2.convertScaleAbs(difference.threshold, alpha=_BARE_FACTOR),
        cv2.convertScaleAbs(nearby, alpha=_BARE_SHARE),
    )
    # Between two sharp edges it may be a stripe of the belt's colour. A shadow's rim is no such edge.
    edged = cv2.inRange(cv2.dilate(difference.contrast, square(5)), 2.0 * _SOLID_CONTRAST, 255.0)
    filled = cv2.bitwise_or(cv2.compare(unrest, bare, cv2.CMP_GT), edged)
    return cv2.bitwise_or(mask, cv2.bitwise_and(closed, filled))


def _misfit(one: Array, other: Array) -> float:
    """The sine of the angle between two patches: 0 if they differ only in strength."""
    first, second, apart = cv2.norm(one), cv2.norm(other), cv2.norm(one, other)
    cosine = (first**2 + second**2 - apart**2) / (2 * first * second + 1)
    return math.sqrt(max(1 - cosine**2, 0))


def _outlines(mask: Array, offset: tuple[int, int]) -> list[Points]:
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=offset)
    # An outline runs through the middles of its pixels, and so misses half of each.
    return [
        np.asarray(outline, dtype=np.int32)
        for outline in outlines
        if cv2.contourArea(outline) + cv2.arcLength(outline, True) / 2 + 1 >= MIN_AREA
    ]
