"""Which of this frame's blobs continues which trail."""

from collections import defaultdict
from dataclasses import dataclass

from brick_perception.motion.blobs import Blob
from brick_perception.motion.trail import Trail, whole_pixels

_PACES = (0.0, 2.0, 0.5, 3.0)
"""Multiples of the expected step: after a stop or a repeated frame, after lost frames."""
_MAX_FIRST_STEP = 0.3
"""Share of the view that something of unknown speed may cross between two frames."""
_FRAGMENT_GAP = 6
_MAX_GUESSES = 12
_SPLIT_FRAMES = 2
_MAX_SWOLLEN_FRAMES = 15


@dataclass(frozen=True)
class Matches:
    pairs: list[tuple[Trail, Blob, complex]]
    """With the step that was expected."""
    merged: list[Trail]
    """These turned out to be pieces of other trails."""
    new: list[Blob]


def match(
    trails: list[Trail], blobs: list[Blob], shape: tuple[int, int], now_s: float, belt: complex
) -> Matches:
    """Compare shapes, not boxes: the boxes of slanted beams overlap even where the beams are far apart."""
    if not trails or not blobs:
        return Matches([], [], blobs)
    shifts, hits = _overlaps(trails, blobs, shape, now_s, belt)
    claims: dict[int, list[int]] = defaultdict(list)
    for index, trail in enumerate(trails):
        for number in _claimed(trail, hits[index], blobs):
            claims[number].append(index)
    _claim_nearest(trails, blobs, shifts, claims, max(shape), belt)

    pieces: dict[int, list[Blob]] = defaultdict(list)
    heirs: dict[int, int] = {}
    for number, claimants in claims.items():
        claimants.sort(key=lambda index: _rank(trails[index]), reverse=True)
        first, *others = claimants
        owners = [first, *(index for index in others if _distinct(trails[first], trails[index]))]
        heirs.update((index, first) for index in others if index not in owners)
        blob = blobs[number]
        if len(owners) == 1 and not _swallowed(trails[first], blob):
            pieces[first].append(blob)
            continue
        earlier = [(trails[index].blob, whole_pixels(shifts[index])) for index in owners]
        reach = max(shape) if not all(trails[index].blob.whole for index in owners) else 2
        for index, share in zip(
            owners, blob.shared_out(earlier, reach if len(owners) > 1 else 1), strict=True
        ):
            if share:
                pieces[index].append(share)
    for index, heir in heirs.items():
        if index in pieces and heir in pieces and not trails[heir].confirmed:
            pieces[heir] += pieces.pop(index)

    pairs = [
        (trails[index], first.joined(others) if others else first, shifts[index])
        for index, (first, *others) in pieces.items()
    ]
    merged = [trails[index] for index in heirs if index not in pieces]
    return Matches(pairs, merged, [blob for number, blob in enumerate(blobs) if number not in claims])


def _overlaps(
    trails: list[Trail], blobs: list[Blob], shape: tuple[int, int], now_s: float, belt: complex
) -> tuple[list[complex], list[dict[int, int]]]:
    """Each trail's expected step, and how many of its pixels then land on each blob."""
    shifts = [trail.shift(now_s, belt) for trail in trails]
    hits = [_hits(trail.blob, shift, blobs) for trail, shift in zip(trails, shifts, strict=True)]
    riders = [i for i, trail in enumerate(trails) if (trail.confirmed or trail.solid) and not trail.missed]
    strays = sum(_strayed(trails[i].blob, shifts[i], hits[i], shape) for i in riders)
    if strays <= 0.35 * len(riders):
        return shifts, hits

    # Everything rides the same belt, so look for one other step that suits them all.
    options: list[list[complex]] = []
    if any(trails[i].confirmed for i in riders):
        options += [[shift * pace for shift in shifts] for pace in _PACES]
        options.append([belt * (now_s - trail.seen_s) for trail in trails])
    elif len(riders) > 1:
        lead = max((trails[i].blob for i in riders), key=lambda blob: (blob.whole, blob.area))
        steps = [complex(*blob.centre) - complex(*lead.centre) for blob in blobs[:_MAX_GUESSES]]
        options += [[step] * len(trails) for step in steps if abs(step) <= _MAX_FIRST_STEP * max(shape)]

    def strays_under(option: list[complex]) -> float:
        moves = [(trails[i].blob, option[i]) for i in riders]
        return sum(_strayed(blob, shift, _hits(blob, shift, blobs), shape) for blob, shift in moves)

    best = min(options, key=strays_under, default=None)
    if best is None or strays_under(best) >= strays / 2:
        return shifts, hits
    return best, [_hits(trail.blob, shift, blobs) for trail, shift in zip(trails, best, strict=True)]


def _hits(earlier: Blob, shift: complex, blobs: list[Blob]) -> dict[int, int]:
    x, y = whole_pixels(shift)
    left, top, right, bottom = earlier.box[0] + x, earlier.box[1] + y, earlier.box[2] + x, earlier.box[3] + y
    return {
        number: shared
        for number, blob in enumerate(blobs)
        if blob.box[0] < right and blob.box[2] > left and blob.box[1] < bottom and blob.box[3] > top
        if (shared := earlier.overlap(blob, (x, y)))
    }


def _strayed(earlier: Blob, shift: complex, hits: dict[int, int], shape: tuple[int, int]) -> float:
    """The share of a moved blob that lands on nothing. One that has left the view is no evidence."""
    centre = complex(*earlier.centre) + shift
    if not (0 <= centre.real < shape[1] and 0 <= centre.imag < shape[0]):
        return 0.3
    return 1 - sum(hits.values()) / earlier.area


def _claimed(trail: Trail, hits: dict[int, int], blobs: list[Blob]) -> list[int]:
    """The blob that a trail overlaps most, and others that lie within its shape: its fragments."""
    if not hits:
        return []
    main = max(hits, key=lambda number: hits[number])
    fragments = [
        number for number, shared in hits.items() if number != main and shared >= 0.4 * blobs[number].area
    ]
    whole = blobs[main]
    if not trail.confirmed:
        near = [number for number in fragments if whole.gap(blobs[number]) <= _FRAGMENT_GAP]
        return [main, *(each for each in near if not (whole.look.solid or blobs[each].look.solid))]
    if trail.blob.whole:
        limit = 1.2 * trail.length + 4
        fragments = [each for each in fragments if whole.joined([blobs[each]]).length <= limit]
    # The arms of one bent part are apart for as long as the rest of it is out of view.
    parts = [
        each for each in fragments if all(blob.whole and blob.look.solid for blob in (whole, blobs[each]))
    ]
    trail.apart = trail.apart + 1 if parts else 0
    return [main, *(each for each in fragments if trail.apart < _SPLIT_FRAMES or each not in parts)]


def _claim_nearest(
    trails: list[Trail],
    blobs: list[Blob],
    shifts: list[complex],
    claims: dict[int, list[int]],
    side: int,
    belt: complex,
) -> None:
    """Small or fast things may miss their expected place altogether."""
    placed = {index for claimants in claims.values() for index in claimants}
    free = [number for number in range(len(blobs)) if number not in claims]
    options = []
    for index, trail in enumerate(trails):
        if index in placed or not (trail.partlike or trail.sightings == 1):
            continue
        if trail.velocity is None or (trail.sightings == 2 and not trail.was_whole):
            reach = _MAX_FIRST_STEP * side if trail.missed < 2 or not shifts[index] else 8.0
        else:
            reach = 6 + min(1.2 * abs(shifts[index]), 0.12 * side)
        expected = complex(*trail.blob.centre) + shifts[index]
        for number in free:
            blob = blobs[number]
            distance = abs(complex(*blob.centre) - expected)
            ratio = blob.area / trail.blob.area
            alike = (ratio > 0.4 or not blob.whole) and (ratio < 2.5 or not trail.blob.whole)
            if distance <= reach and alike and blob.look.partlike and not _hops(trail, blob, belt):
                options.append((not trail.confirmed, distance, index, number))
    for *_, index, number in sorted(options):
        if index not in placed and number not in claims:
            placed.add(index)
            claims[number].append(index)


def _hops(trail: Trail, blob: Blob, belt: complex) -> bool:
    """The noses of different parts, as they enter in turn, would pass for one part that crosses the belt."""
    if trail.was_whole or not belt:
        return False
    step = (complex(*blob.centre) - complex(*trail.blob.centre)) * abs(belt) / belt
    return abs(step.imag) > abs(step.real) + blob.length / 2


def _rank(trail: Trail) -> tuple[bool, bool, float]:
    return trail.confirmed, trail.partlike, trail.blob.area


def _distinct(first: Trail, other: Trail) -> bool:
    """Two trails that run into one blob stay two only if they have shown themselves to be two things."""
    if other.confirmed:
        return True
    seen_alone = min(first.sightings, other.sightings) >= 2 and (first.blob.whole or other.blob.whole)
    return seen_alone and (first.solid or first.confirmed) and other.solid and abs(other.travel) > 2


def _swallowed(trail: Trail, blob: Blob) -> bool:
    """A hand or a patch of glare has run into a part, which keeps its own shape for a while."""
    sudden = trail.confirmed and trail.solid and trail.blob.whole and blob.area > 2 * trail.blob.area + 30
    trail.swollen = trail.swollen + 1 if sudden else 0
    return 0 < trail.swollen <= _MAX_SWOLLEN_FRAMES
