"""The simulated belt in a camera's place."""

import time
from collections import deque
from collections.abc import Generator, Iterator

from brick_conveyor.drivers.sim import SimDriver
from brick_core.line_file import Line
from brick_core.sorting import ActuatorCommand
from brick_core.tracks import Frame
from brick_perception.sources import Source
from brick_sorter.expectations import Sighting
from brick_sorter.sim.belt import Belt
from brick_sorter.sim.camera import Camera
from brick_sorter.sim.parts import TruePart
from brick_sorter.sim.score import identity, right_bin
from brick_sorter.sim.settings import FRAME_RATE_HZ, START_NS, SimSettings, frame_stamp_ns

_RUN_OUT_FRAMES = FRAME_RATE_HZ
"""The controller learns from the encoder that the last part has gone."""


class SimSource(Source):
    """Gives frames until every part has left the belt. A controller on `driver` closes the loop.

    If it is `live`, the belt keeps to the wall clock and, like a camera, loses the frames that nobody reads.
    """

    def __init__(self, settings: SimSettings, line: Line, live: bool = False) -> None:
        super().__init__("sim", lambda _: None)
        self.live = live
        self.belt = Belt(settings, line)
        self._camera = Camera(self.belt)
        self._commands: deque[ActuatorCommand] = deque()
        self.driver = SimDriver(self._commands.append)
        self._line = line
        self._sighted: set[TruePart] = set()
        self._started_ns: int | None = None
        if settings.parts:
            seconds = settings.parts * 60 / settings.parts_per_minute + line.belt.end_m / settings.speed_mps
            self.total = round(seconds * FRAME_RATE_HZ)

    def now_ns(self) -> int:
        """The belt's clock when it is live, which starts with the first frame."""
        return START_NS + (time.monotonic_ns() - self._started_ns if self._started_ns else 0)

    def truth(self, sorting: bool) -> Iterator[Sighting]:
        """The parts that reached the middle of the picture in the latest frame."""
        belt = self.belt
        self._sighted.intersection_update(belt.parts)
        for part in belt.parts:
            if part.x_m + belt.travel_m >= 0 and part not in self._sighted:
                self._sighted.add(part)
                true = identity(part)
                yield Sighting(
                    time=belt.now_ns / 1e9,
                    box=part.box(belt.travel_m),
                    part=true.part,
                    colour=true.colour,
                    # A close pair may rightly be sorted or rejected.
                    bin=right_bin(true, self._line) if sorting and part.separable else None,
                )

    def _frames(self) -> Generator[Frame | None, None, None]:
        index, run_out = 0, _RUN_OUT_FRAMES
        self._started_ns = time.monotonic_ns()
        while run_out := run_out - self.belt.done:
            if self.live:
                index = max(index, (self.now_ns() - START_NS) * FRAME_RATE_HZ // 10**9)
                time.sleep(max(frame_stamp_ns(index) - self.now_ns(), 0) / 1e9)
            stamp_ns = frame_stamp_ns(index)
            while self._commands and self._commands[0].stamp_ns <= stamp_ns:
                command = self._commands.popleft()
                self.belt.advance_to(command.stamp_ns)
                self.belt.command(command, self._line.timing.relay_s)
            self.belt.advance_to(stamp_ns)
            self.driver.on_encoder(self.belt.encoder())
            yield self._camera.capture()
            index += 1
