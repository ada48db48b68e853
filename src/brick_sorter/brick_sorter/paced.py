"""A recording played at the speed at which it was made."""

import time
from collections.abc import Generator

from brick_core.tracks import Frame
from brick_perception.sources import Source

_LONGEST_PAUSE_NS = 5_000_000_000


class Paced(Source):
    live = True

    def __init__(self, recording: Source) -> None:
        super().__init__(recording.name, lambda _: None)
        self.total = recording.total
        self._recording = recording
        self._offset_ns = -time.monotonic_ns()

    @property
    def dropped(self) -> int:
        return self._recording.dropped

    def now_ns(self) -> int:
        """The recording's own clock, which follows its jumps."""
        return time.monotonic_ns() + self._offset_ns

    def _frames(self) -> Generator[Frame | None, None, None]:
        for index, frame in enumerate(self._recording):
            early_ns = frame.stamp_ns - self.now_ns()
            if not index or abs(early_ns) > _LONGEST_PAUSE_NS:
                self._offset_ns += early_ns
            else:
                time.sleep(max(early_ns, 0) / 1e9)
            yield frame
