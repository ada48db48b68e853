"""Joins the page to a line that runs in this process."""

import time
from collections import deque
from pathlib import Path

from brick_core.errors import InputError
from brick_core.sorting import BeltState
from brick_core.tracks import Frame, TrackUpdate
from brick_perception.bundle import read_bundle
from brick_perception.inference.detector import Detector
from brick_perception.preview import preview_jpeg
from brick_sorter.dashboard.link import Health, Order, Sight
from brick_sorter.observer import Observer
from brick_sorter.pipeline import Pipeline

SILENCE_S = 2.0


class LocalLink(Observer):
    def __init__(self, pipeline: Pipeline, catalogue: str) -> None:
        self._pipeline, self._catalogue = pipeline, catalogue
        self._latest: tuple[Frame, TrackUpdate] | None = None
        self._frames_s: deque[float] = deque(maxlen=60)
        pipeline.observers.append(self)

    def on_tracks(self, update: TrackUpdate) -> None:
        frame = self._pipeline.frame
        if frame and not (self._latest and self._latest[0] is frame):
            self._latest = frame, update
            self._frames_s.append(time.monotonic())

    def now_ns(self) -> int:
        return self._pipeline.rig.now_ns()

    def state(self) -> BeltState | None:
        try:
            with self._pipeline.control() as controller:
                return controller.state()
        except InputError:
            return None

    def health(self) -> list[Health]:
        times_s, state = tuple(self._frames_s), self.state()
        camera = Health("Camera", "lost", "No picture is coming.")
        if self._seeing() and times_s[-1] > times_s[0]:
            rate_hz = (len(times_s) - 1) / (times_s[-1] - times_s[0])
            camera = Health("Camera", "good", f"Working, at {rate_hz:.0f} pictures a second.")
        naming = Health("Naming", "good", "Working.")
        if state and state.backlog > 1:
            naming = Health("Naming", "warning", f"Behind: {state.backlog} parts are waiting for a name.")
        if not state:
            return [camera, naming]
        return [
            camera,
            naming,
            Health("Conveyor", "warning" if state.detail else "good", state.detail or "Working."),
        ]

    def sight(self) -> Sight | None:
        if not self._latest or not self._seeing():
            return None
        frame, update = self._latest
        height, width = frame.image.shape[:2]
        return Sight(preview_jpeg(frame.image), (width, height), update.tracks)

    def order(self, order: Order, value: float | str | None) -> None:
        with self._pipeline.control() as controller:
            getattr(controller, order)(*() if value is None else (value,))

    def load_model(self, folder: Path | None) -> None:
        self._pipeline.fuser.detector = Detector(read_bundle(folder), self._catalogue)

    def _seeing(self) -> bool:
        return bool(self._frames_s) and time.monotonic() - self._frames_s[-1] < SILENCE_S
