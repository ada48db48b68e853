"""Frames in; tracks and crops out."""

import itertools
import logging
from collections.abc import Callable
from dataclasses import dataclass

from brick_core.calibration import Calibration
from brick_core.errors import InputError
from brick_core.tracks import Crop, Frame, Track, TrackUpdate
from brick_perception.motion.clock import Clock, Tick
from brick_perception.motion.follower import Follower
from brick_perception.motion.placing import Placer
from brick_perception.motion.settings import MotionSettings
from brick_perception.motion.trail import Trail
from brick_perception.motion.views import ViewPicker

_log = logging.getLogger(__name__)

MIN_FRAME_SIDE_PX = 16
_LOOK_AHEAD = 1.5
"""Frames. More than one, so that an uneven step does not carry a part past its last chance."""


@dataclass(frozen=True)
class _Listed:
    id: int
    views: ViewPicker


@dataclass(frozen=True)
class _Stretch:
    """Video of one size, with no jump in time."""

    placer: Placer
    follower: Follower
    start_ns: int
    listed: dict[Trail, _Listed]


class Tracker:
    """Every confirmed track gets exactly one last crop, unless a restart voids it.

    `decision_line_m` is where, along the belt, a part's nose must have had that crop. It needs a calibration.
    """

    def __init__(
        self,
        settings: MotionSettings | None = None,
        calibration: Calibration | None = None,
        decision_line_m: float | None = None,
        first_id: int = 1,
        warn: Callable[[str], None] = _log.warning,
    ) -> None:
        self._settings = settings or MotionSettings()
        self._calibration = calibration
        self._decision_line_m = decision_line_m
        self._ids = itertools.count(first_id)
        self._warn = warn
        self._clock = Clock()
        self._stretch: _Stretch | None = None
        self._size: tuple[int, int] | None = None
        self._tracks: tuple[Track, ...] = ()

    def update(self, frame: Frame) -> TrackUpdate:
        """Raises InputError for a frame that does not fit the calibration; one that fits starts afresh."""
        size = (frame.image.shape[1], frame.image.shape[0])
        earlier_size, self._size = self._size, size
        self._refuse_misfit(size)
        tick = self._clock.advance(frame.stamp_ns)
        resized = earlier_size not in (None, size)
        if resized:
            self._warn(f"The frame size changed to {size[0]}x{size[1]}; tracking restarts.")
        elif tick is Tick.JUMPED_BACK:
            self._warn("The frames' time jumped back; tracking restarts.")
        restarted = resized or tick is Tick.JUMPED_BACK
        now_ns = self._clock.now_ns
        if restarted or not self._stretch:
            placer = Placer(size, self._settings.view_size_px, self._calibration)
            self._stretch = _Stretch(placer, Follower(placer.view(frame.image), self._settings), now_ns, {})
            self._tracks = ()
            return TrackUpdate(now_ns, restarted=restarted)
        if tick is Tick.LATE:
            return TrackUpdate(now_ns, self._tracks)
        return self._follow(self._stretch, Frame(frame.image, now_ns))

    def finish(self) -> TrackUpdate:
        """The source has ended: close the tracks that are still in view."""
        stretch, self._stretch = self._stretch, None
        if not stretch:
            return TrackUpdate(self._clock.now_ns)
        tracks, crops = [], []
        for trail, listed in stretch.listed.items():
            trail.confirmed |= not trail.missed and stretch.follower.glimpsed(trail)
            if trail.confirmed and not listed.views.done:
                shift = trail.shift((self._clock.now_ns - stretch.start_ns) / 1e9, stretch.follower.belt)
                tracks.append(stretch.placer.track(listed.id, trail, shift))
                crops.append(listed.views.close())
        return TrackUpdate(self._clock.now_ns, tuple(tracks), tuple(crops))

    def _refuse_misfit(self, size: tuple[int, int]) -> None:
        described = f"The frames are {size[0]}x{size[1]}"
        if min(size) < MIN_FRAME_SIDE_PX:
            raise InputError(f"{described}; tracking needs {MIN_FRAME_SIDE_PX} pixels a side or more.")
        if self._calibration and self._calibration.frame_size != size:
            width, height = self._calibration.frame_size
            raise InputError(
                f"{described}, but the calibration is for {width}x{height}. "
                "Set the camera to that size, or run `brick calibrate` again."
            )

    def _follow(self, stretch: _Stretch, frame: Frame) -> TrackUpdate:
        placer, follower, listing = stretch.placer, stretch.follower, stretch.listed
        now_s = (frame.stamp_ns - stretch.start_ns) / 1e9
        follower.update(placer.view(frame.image), now_s)
        for trail in follower.trails:
            if trail not in listing and (trail.confirmed or (trail.solid and abs(trail.travel) >= 2)):
                views = ViewPicker(self._settings, self._calibration, placer)
                listing[trail] = _Listed(next(self._ids), views)
        tracks: list[Track] = []
        crops: list[Crop | None] = []
        for trail, listed in list(listing.items()):
            ended = trail not in follower.trails
            lost = ended or trail.missed > self._settings.max_missed_frames
            track = placer.track(listed.id, trail, trail.shift(now_s, follower.belt))
            owed = trail.confirmed and not listed.views.done
            if not lost or owed:
                tracks.append(track)
            if trail.missed:
                if owed and (lost or self._at_decision_line(track)):
                    crops.append(listed.views.close())
            elif not listed.views.done:
                closing = ended or self._at_decision_line(track) or self._leaving(trail, placer.view_size)
                crops.append(listed.views.offer(frame, track, trail, follower.trails, closing))
            if ended:
                del listing[trail]
        self._tracks = tuple(tracks)
        return TrackUpdate(frame.stamp_ns, self._tracks, tuple(crop for crop in crops if crop))

    def _at_decision_line(self, track: Track) -> bool:
        if self._decision_line_m is None or not track.extent_m or not track.velocity_mps:
            return False
        ahead_m = track.velocity_mps[0] * self._clock.period_s * _LOOK_AHEAD
        return track.extent_m.x_max + ahead_m >= self._decision_line_m

    def _leaving(self, trail: Trail, view_size: tuple[int, int]) -> bool:
        """Its nose is about to cross the picture's edge."""
        step = (trail.velocity or 0j) * self._clock.period_s * _LOOK_AHEAD
        return any(
            abs(move) > max(0.5 * abs(step), 0.3)
            and not 0 < trail.blob.box[axis + 2 * (move > 0)] + move < view_size[axis]
            for axis, move in enumerate((step.real, step.imag))
        )
