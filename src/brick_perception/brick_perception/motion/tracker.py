"""Frames in; tracks and crops out."""

from collections.abc import Callable

from brick_core.calibration import Calibration
from brick_core.tracks import Frame, TrackUpdate
from brick_perception.motion.settings import MotionSettings


class Tracker:
    def __init__(
        self,
        settings: MotionSettings | None = None,
        calibration: Calibration | None = None,
        decision_line_m: float | None = None,
        first_id: int = 1,
        warn: Callable[[str], None] = print,
    ) -> None:
        self._settings = settings or MotionSettings()

    def update(self, frame: Frame) -> TrackUpdate:
        raise NotImplementedError

    def finish(self) -> TrackUpdate:
        raise NotImplementedError
