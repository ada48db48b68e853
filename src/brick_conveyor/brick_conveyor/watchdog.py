"""Whether perception can be trusted now. Silence is judged on this host's clock, never by stamps."""

from collections.abc import Sequence

from brick_conveyor.item import Item
from brick_conveyor.odometer import Odometer
from brick_core.line_file import Line
from brick_core.tracks import TrackUpdate

SOURCES = {"motion": "The motion node", "detector": "The detector", "tracks": "The camera"}
MAX_LEAD_S = 0.05
"""How far ahead a stamp may be: on simulated time, a frame can overtake the clock."""
FRESH_WITHIN_S = 30
"""A busy host delays frames, but not every frame for this long. A clock that is off does."""
MAX_SLIPS_IN_A_ROW = 3


class Watchdog:
    def __init__(self, line: Line, odometer: Odometer) -> None:
        self._timing = line.timing
        self._decision_m = line.decision_line_m
        self._odometer = odometer
        self._heard_ns: dict[str, int] = {}
        self._fresh_ns: int | None = None
        self._lag_s = 0.0
        self._uncalibrated = False
        self._slipped: set[Item] = set()
        self._slips_in_a_row = 0
        self._passed: set[Item] = set()

    def hear(self, source: str, now_ns: int) -> None:
        if source in SOURCES:
            self._heard_ns[source] = now_ns

    def on_tracks(self, update: TrackUpdate, stamp_ns: int, now_ns: int) -> None:
        self.hear("tracks", now_ns)
        self._lag_s = (now_ns - stamp_ns) / 1e9
        if update.restarted or self._lag_s < -MAX_LEAD_S:
            self._fresh_ns = None
        if -MAX_LEAD_S <= self._lag_s <= self._timing.max_latency_s:
            self._fresh_ns = now_ns
        if update.tracks:
            self._uncalibrated = update.tracks[0].extent_m is None

    def on_clock_jump(self) -> None:
        self._heard_ns.clear()
        self._fresh_ns = None

    def problem(self, now_ns: int) -> str:
        """Why the line cannot run, or nothing."""
        for source, name in SOURCES.items():
            if source not in self._heard_ns:
                return f"{name} has not been heard from."
            if now_ns - self._heard_ns[source] > self._timing.watchdog_s * 1e9:
                return f"{name} has been silent for more than {self._timing.watchdog_s:g} s."
        if self._fresh_ns is None or now_ns - self._fresh_ns > FRESH_WITHIN_S * 1e9:
            side = "behind" if self._lag_s > 0 else "ahead of"
            return (
                f"The camera's stamps are {abs(self._lag_s) * 1000:.0f} ms {side} this host's clock, so "
                "gates could miss. Synchronise the clocks or set timing.stamp_offset_s. If the stamps are "
                "right and frames take that long to arrive, raise timing.max_latency_s."
            )
        if self._uncalibrated:
            return "Tracks have no places in metres. Give the motion node the same line file."
        if self._odometer.has_encoder and self._odometer.age_s(now_ns) > self._timing.watchdog_s:
            return f"The encoder has been silent for more than {self._timing.watchdog_s:g} s."
        return ""

    def encoder_problem(self, riding: Sequence[Item]) -> str:
        """One part that slips has rolled. When they all do, the encoder or the calibration is wrong."""
        named = [item for item in riding if item.detections and item.in_view]
        slipped = {item for item in named if item.slipping}
        passed = {item for item in named if not item.slipping and item.middle_m > self._decision_m}
        if self._passed - passed - slipped:
            self._slips_in_a_row = 0
        new = len(slipped - self._slipped)
        self._slips_in_a_row += new
        self._slipped, self._passed = slipped, passed
        if not new or not self._odometer.has_encoder:
            return ""
        if self._odometer.speed_mps <= 0:
            return "Parts move but the encoder does not count up. Check its wiring and direction."
        if self._slips_in_a_row >= MAX_SLIPS_IN_A_ROW:
            return "Parts do not move as far as the encoder says. Check its scale, and the calibration."
        return ""
