"""How far the belt has travelled: by its encoder, or else by the parts that ride through the view."""

from collections import deque
from statistics import median

from brick_core.sorting import EncoderReading
from brick_core.tracks import Extent, TrackUpdate

HISTORY_NS = 5_000_000_000
SPEED_WINDOW_NS = 90_000_000
MAX_EXTRAPOLATION_S = 0.2
MAX_BELT_SPEED_MPS = 5.0
"""An encoder that claims more has been reset."""
LEARNING_S = 5.0
"""Over this long the ratio of true to commanded speed is averaged."""


class Odometer:
    def __init__(self, speed_tolerance: float) -> None:
        self._tolerance = speed_tolerance
        self._history: deque[tuple[int, float]] = deque()
        self._reading: EncoderReading | None = None
        self._extents: dict[int, Extent] = {}
        self.has_encoder = False
        self.travel_m = 0.0
        """At the newest measurement."""
        self.speed_mps = 0.0
        self.speed_ratio = 1.0
        """True over commanded speed, on a belt with no encoder."""
        self.doubt_m = 0.0
        """Grows while the belt runs with no encoder and nothing in view."""

    def restart(self) -> None:
        """Carry on from the same travel after time has jumped."""
        self._history.clear()
        self._extents = {}
        self._reading = None

    def allow_for(self, unseen_m: float) -> None:
        """The belt may have run this much less than it was told to."""
        if not self.has_encoder:
            self.doubt_m += unseen_m

    def age_s(self, now_ns: int) -> float:
        return max(0, now_ns - self._history[-1][0]) / 1e9 if self._history else 0.0

    def travel_at(self, stamp_ns: int) -> float:
        later = None
        for then_ns, travel_m in reversed(self._history):
            if then_ns <= stamp_ns:
                if later is None:
                    return travel_m + self.speed_mps * min(self.age_s(stamp_ns), MAX_EXTRAPOLATION_S)
                return travel_m + (later[1] - travel_m) * (stamp_ns - then_ns) / (later[0] - then_ns)
            later = then_ns, travel_m
        return later[1] if later else self.travel_m

    def on_encoder(self, reading: EncoderReading) -> bool:
        """False if the count jumped, so that earlier places are void."""
        if not self.has_encoder:
            self.has_encoder = True
            self._history.clear()
        last = self._reading or reading
        if self._reading and reading.stamp_ns <= last.stamp_ns:
            return True
        step_m = reading.travel_m - last.travel_m
        plausible = abs(step_m) <= 0.02 + MAX_BELT_SPEED_MPS * (reading.stamp_ns - last.stamp_ns) / 1e9
        self._reading = reading
        self._record(reading.stamp_ns, step_m if plausible else 0.0)
        return plausible

    def on_tracks(self, update: TrackUpdate, stamp_ns: int, commanded_mps: float) -> None:
        if self.has_encoder or (self._history and stamp_ns <= self._history[-1][0]):
            return
        elapsed_s = self.age_s(stamp_ns)
        steps = [
            _step_m(self._extents[track.id], track.extent_m)
            for track in update.tracks
            if track.confirmed and track.extent_m and track.id in self._extents
        ]
        self._extents = {track.id: track.extent_m for track in update.tracks if track.extent_m}
        if steps:
            self._record(stamp_ns, median(steps))
            if 0 < commanded_mps < 4 * self.speed_mps:
                weight = min(1.0, elapsed_s / LEARNING_S)
                self.speed_ratio += weight * (self.speed_mps / commanded_mps - self.speed_ratio)
        else:
            step_m = self.speed_ratio * commanded_mps * elapsed_s
            self.doubt_m += self._tolerance * step_m
            self._record(stamp_ns, step_m)

    def _record(self, stamp_ns: int, step_m: float) -> None:
        self.travel_m += step_m
        self._history.append((stamp_ns, self.travel_m))
        while self._history[0][0] < stamp_ns - HISTORY_NS and len(self._history) > 2:
            self._history.popleft()
        if span_ns := min(SPEED_WINDOW_NS, stamp_ns - self._history[0][0]):
            self.speed_mps = (self.travel_m - self.travel_at(stamp_ns - span_ns)) / span_ns * 1e9


def _step_m(before: Extent, after: Extent) -> float:
    """Follows the end nearer the middle of the picture, since the other may be cut off."""
    if before.x_min + before.x_max < 0:
        return after.x_max - before.x_max
    return after.x_min - before.x_min
