"""One object's way through the view. Places are pixels of the view, held as x + y*j; times are seconds."""

from collections import deque

from brick_perception.motion.blobs import Blob, Look

_SPEED_STEPS = 5
_EMERGING_PX = 50
_END_STEP_PX = 6
_VOTES = 8
_MAJORITY = 0.7
_STANDING_PX = 2.5


class Trail:
    def __init__(self, blob: Blob, now_s: float, from_start: bool) -> None:
        self.blob = blob
        """As last seen, at `seen_s`."""
        self.seen_s = self.moved_s = now_s
        self.from_start = from_start
        """It was in view when tracking began, so nobody saw it come."""
        self.confirmed = False
        self.missed = 0
        self.sightings = 1
        self.velocity: complex | None = None
        self.place = 0j
        """How far it has come since it was first seen."""
        self.steadiness = 0.0
        """From 0 to 1: how little its area changed in the latest step."""
        self.was_whole = blob.whole
        self.length = blob.length
        """When it was last in one piece."""
        self.first_cut = blob.cut
        self.hooded = False
        """One end is hidden inside the picture, so it may be longer than it looks."""
        self.turned = False
        """It has gone some way and come back, as a hand does."""
        self.apart = 0
        """Frames for which it has been in separate solid pieces."""
        self.swollen = 0
        """Frames for which it has been inside something much larger."""
        self._first_length = blob.length
        self._grown = 0
        self._ends = blob.box
        self._rest = 0j
        self._steps: deque[tuple[complex, float]] = deque(maxlen=_SPEED_STEPS)
        self._begin_run()

    @property
    def travel(self) -> complex:
        """Its way since it last changed course."""
        return self.place - self._run_place

    @property
    def emerging(self) -> bool:
        """It is solid and has become much longer, like a long part that comes out from under a hood."""
        return self.solid and self._grown > _EMERGING_PX

    def shift(self, now_s: float, belt: complex) -> complex:
        """How far it should have moved since it was last seen."""
        return (belt if self.velocity is None else self.velocity) * (now_s - self.seen_s)

    @property
    def nose(self) -> int:
        """Which edge of its box leads."""
        axis = int(abs(self.travel.imag) > abs(self.travel.real))
        return axis + 2 * ((self.travel.real, self.travel.imag)[axis] > 0)

    def edge_travel(self) -> tuple[float, float]:
        """How far its nose and its tail have each come in this run."""
        sign = 1 if self.nose >= 2 else -1
        nose, tail = (
            sign * (self.blob.box[edge] - self._run_box[edge]) for edge in (self.nose, self.nose ^ 2)
        )
        return nose, tail

    def follow(self, blob: Blob, now_s: float, expected: complex) -> None:
        self.steadiness = min(blob.area, self.blob.area) / max(blob.area, self.blob.area)
        self._watch_ends(blob)
        if self.hooded and abs(expected) < 1:
            # Only one of its ends moves, and so moves twice as far as its middle.
            expected = 2 * (complex(*blob.centre) - complex(*self.blob.centre))
        step = _step(self.blob, blob, expected, kept_form=self.steadiness > 0.9 and not self.hooded)
        self._steps.append((step, now_s - self.seen_s))
        self.velocity = self._mean_velocity()
        self.blob, self.seen_s, self.missed = blob, now_s, 0
        self.sightings += 1
        self.was_whole |= blob.whole
        if len(blob.outlines) == 1:
            self.length = blob.length
        before = abs(self.travel)
        self.place += step
        if abs(self.place - self._rest) > _STANDING_PX:
            self._rest, self.moved_s = self.place, now_s
        if self.confirmed:
            return
        if self.solid and blob.length > self._first_length + self._grown:
            self._grown, self.moved_s = blob.length - self._first_length, now_s
        if abs(step) > 1:
            self._run_path += abs(step)
        if self._run_path > 1.25 * abs(self.travel) + 3:
            self.turned |= before > 8
            self._begin_run()
        elif abs(self.place - self._voted_at) >= _STANDING_PX:
            rigid = self.hooded or blob.is_moved_copy(
                self._voted_on, whole_pixels(self.place - self._voted_at)
            )
            # One bad frame in a good run is forgiven.
            good = rigid and blob.look.partlike
            if (good and self._votes[0].partlike) or (
                self.run_length > 2 and (good or self._votes[-1].partlike)
            ):
                self._vote(rigid)
            else:
                self._begin_run()

    def _watch_ends(self, blob: Blob) -> None:
        """A shape that has been growing is hooded for as long as one of its ends moves without the other."""
        moves = [abs(now - before) for now, before in zip(blob.box, self._ends, strict=True)]
        edge = moves.index(max(moves))
        if not self.blob.whole and not self.hooded:
            self._ends = blob.box
        elif moves[edge] >= _END_STEP_PX:
            lopsided = moves[edge ^ 2] < 0.3 * moves[edge] and not (blob.cut[edge] or blob.cut[edge ^ 2])
            self.hooded = lopsided and self.emerging
            self._ends = blob.box

    def _mean_velocity(self) -> complex:
        """Over the latest steps, less any that disagree with most, as after a wrong stamp or a stop."""
        agreeing = list(self._steps)
        latest = agreeing[-1][0] / agreeing[-1][1]
        if not all(_agrees(step, latest * time_s) for step, time_s in agreeing):
            speeds = [step / time_s for step, time_s in agreeing]
            typical = min(reversed(speeds), key=lambda one: sum(abs(one - other) for other in speeds))
            agreeing = [(step, time_s) for step, time_s in agreeing if _agrees(step, typical * time_s)]
        return sum(step for step, _ in agreeing) / sum(time_s for _, time_s in agreeing)

    def _begin_run(self) -> None:
        self._run_place, self._run_box, self._run_path = self.place, self.blob.box, 0.0
        self.run_length = 0
        self._votes: deque[Look] = deque(maxlen=_VOTES)
        self._vote(rigid=True)

    def _vote(self, rigid: bool) -> None:
        self.run_length += 1
        self._voted_on, self._voted_at = self.blob, self.place
        self._votes.append(self.blob.look if rigid else Look(partlike=False, solid=False))
        self.partlike = sum(vote.partlike for vote in self._votes) >= _MAJORITY * len(self._votes)
        self.solid = sum(vote.solid for vote in self._votes) >= _MAJORITY * len(self._votes)


def whole_pixels(shift: complex) -> tuple[int, int]:
    return round(shift.real), round(shift.imag)


def _agrees(step: complex, other: complex) -> bool:
    return abs(step - other) <= 1.5 + 0.3 * abs(step)


def _step(before: Blob, after: Blob, expected: complex, kept_form: bool) -> complex:
    """How far a shape moved: by its centre where it kept its form, else by the edges that can be trusted."""
    centres = complex(*after.centre) - complex(*before.centre)
    if before.whole and after.whole and kept_form:
        return centres
    moves = []
    for axis, guess in enumerate((expected.real, expected.imag)):
        edges = [
            after.box[edge] - before.box[edge]
            for edge in (axis, axis + 2)
            if not (before.cut[edge] or after.cut[edge])
        ]
        if len(edges) == 2 and abs(edges[0] - edges[1]) <= 2 + 0.3 * abs(centres):
            moves.append(sum(edges) / 2)
        else:
            moves.append(min(edges, key=lambda move: abs(move - guess), default=guess))
    return complex(*moves)
