"""The whole line in one process: source, motion, detector and conveyor."""

import threading
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager

from brick_conveyor.controller import Controller
from brick_core.detections import Answer
from brick_core.errors import InputError
from brick_core.sorting import SortEvent, State
from brick_core.tracks import Frame, TrackUpdate
from brick_perception.fusion import Fuser
from brick_perception.motion import MotionSettings, Tracker
from brick_sorter.observer import Observer
from brick_sorter.records import Record, Records
from brick_sorter.rig import Rig

RUN_OUT_STEP_NS = 33_333_333
RUN_OUT_STEPS = 3600
"""After the last frame, parts get two minutes to reach their bins."""


class Pipeline:
    """Runs in lock-step: time is each frame's stamp, no frame is dropped, and answers take no time.

    Other threads may read `frame`, use `control` and call `stop` at any moment.
    """

    def __init__(
        self, rig: Rig, fuser: Fuser, motion: MotionSettings | None = None, observers: Iterable[Observer] = ()
    ) -> None:
        self.rig, self.fuser = rig, fuser
        self.frame: Frame | None = None
        """The latest."""
        self.frames = 0
        self.stopping = False
        self._tracker = Tracker(
            motion or MotionSettings(), rig.calibration, rig.line.decision_line_m if rig.line else None
        )
        self._controller = (
            Controller(rig.line, rig.driver, rig.source.live) if rig.line and rig.driver else None
        )
        self._records = Records(sorting=self._controller is not None)
        self.observers = [self._records, *filter(None, [rig.scorer]), *observers]
        self._stamp_ns = 0
        self._lock = threading.RLock()
        self._state: tuple[State, str] | None = None

    @contextmanager
    def control(self) -> Iterator[Controller]:
        """The controller, to start, pause, stop or ask. The line waits meanwhile."""
        if self._controller is None:
            raise InputError("This line has no conveyor to control. Give it a line file.")
        with self._lock:
            yield self._controller

    def stop(self) -> None:
        """End the run soon, with outputs safe. A signal handler may call this."""
        self.stopping = True

    def run(self) -> Generator[Record, None, None]:
        """Start the line, and yield a record for each part until the source ends or `stop` is called."""
        try:
            if self._controller:
                self._controller.start()
            yield from self._work()
        except Exception:
            self._close()
            yield from self._records.take()
            raise
        finally:
            self._close()
        yield from self._records.take()

    def _work(self) -> Iterator[Record]:
        source = self.rig.source
        while not (source.ended or self.stopping):
            if frame := source.read():
                self._step(self._track(frame))
                yield from self._records.take()
        self._step(self._tracker.finish())
        for _ in range(RUN_OUT_STEPS):
            if self.stopping or not self._pending():
                break
            self._step(TrackUpdate(self._stamp_ns + RUN_OUT_STEP_NS))

    def _step(self, update: TrackUpdate) -> None:
        self._stamp_ns = update.stamp_ns
        self._on_tracks(update)
        for crop in update.crops:
            if answer := self.fuser.add(crop):
                self._on_answer(answer)
        self._beat("detector")
        self._tick()

    def _now_ns(self) -> int:
        """Read under the lock, or two threads could hand the controller their times in the wrong order."""
        return self._stamp_ns

    def _track(self, frame: Frame) -> TrackUpdate:
        self.frame = frame
        self.frames += 1
        return self._tracker.update(frame)

    def _on_tracks(self, update: TrackUpdate) -> None:
        with self._lock:
            if self._controller:
                self._controller.on_tracks(update, self._now_ns())
            self._beat("motion")
            for observer in self.observers:
                observer.on_tracks(update)

    def _on_answer(self, answer: Answer) -> None:
        with self._lock:
            if self._controller:
                self._controller.on_answer(answer)
            for observer in self.observers:
                observer.on_answer(answer)

    def _beat(self, stage: str) -> None:
        with self._lock:
            if self._controller:
                self._controller.on_heartbeat(stage, self._now_ns())

    def _tick(self) -> None:
        with self._lock:
            if not self._controller:
                return
            self._on_events(self._controller.tick(self._now_ns()))
            state = self._controller.state()
            if self._state != (state.state, state.detail):
                self._state = (state.state, state.detail)
                for observer in self.observers:
                    observer.on_state(state)

    def _on_events(self, events: Sequence[SortEvent]) -> None:
        for observer in self.observers if events else ():
            observer.on_events(events)

    def _pending(self) -> bool:
        with self._lock:
            return bool(self._controller and self._controller.pending)

    def _close(self) -> None:
        with self._lock:
            controller, self._controller = self._controller, None
            if controller:
                self._on_events(controller.close())
