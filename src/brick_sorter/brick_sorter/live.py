"""The line in real time, for a source that does not wait."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait

from brick_core.errors import InputError
from brick_core.tracks import TrackUpdate
from brick_perception.backlog import Backlog
from brick_sorter.pipeline import RUN_OUT_STEP_NS, RUN_OUT_STEPS, Pipeline
from brick_sorter.records import Record

TICK_S = 0.01
HEARTBEAT_S = 0.05
MAX_UNREAD_RECORDS = 10_000


class LivePipeline(Pipeline):
    """Motion, naming and gate timing each have a thread, so slow naming or a slow reader delays no gate."""

    def _work(self) -> Iterator[Record]:
        self.backlog = Backlog()
        self._frames_over = self._crops_over = self._over = False
        with ThreadPoolExecutor(3) as pool:
            jobs = [pool.submit(job) for job in (self._watch, self._name, self._time_gates)]
            for job in jobs:
                job.add_done_callback(lambda ended: self.stop() if ended.exception() else None)
            try:
                while wait(jobs, HEARTBEAT_S).not_done:
                    yield from self._records.take()
            except BaseException:
                self.stop()
                raise
        for job in jobs:
            job.result()

    def _now_ns(self) -> int:
        return self.rig.now_ns()

    def _watch(self) -> None:
        source = self.rig.source
        try:
            while not (source.ended or self.stopping):
                if frame := source.read():
                    self._hand_on(self._track(frame))
            self._hand_on(self._tracker.finish())
        finally:
            self._frames_over = True
        for _ in range(RUN_OUT_STEPS):
            if self.stopping or (self._crops_over and not self._pending()):
                break
            time.sleep(RUN_OUT_STEP_NS / 1e9)
            self._hand_on(TrackUpdate(self.rig.now_ns()))
        self._over = True

    def _hand_on(self, update: TrackUpdate) -> None:
        self._on_tracks(update)
        for crop in update.crops:
            self.backlog.put(crop)

    def _name(self) -> None:
        while not (self._crops_over and (self._over or self.stopping)):
            self._beat("detector")
            self._crops_over = self._frames_over and not len(self.backlog)
            if taken := self.backlog.take(HEARTBEAT_S):
                crop, look = taken
                if answer := self.fuser.add(crop) if look else self.fuser.skip(crop):
                    self._on_answer(answer)
                elif crop.last and not look and not self.rig.driver:
                    self._records.on_unnamed(crop.track_id, crop.stamp_ns)

    def _time_gates(self) -> None:
        try:
            while not (self._over or self.stopping):
                if self.frames:
                    self._tick()
                if len(self._records) > MAX_UNREAD_RECORDS:
                    raise InputError("Nothing is reading the line's records, so it has stopped.")
                time.sleep(TICK_S)
        finally:
            # At once, since the camera may take seconds to give up on a frame.
            self._close()
