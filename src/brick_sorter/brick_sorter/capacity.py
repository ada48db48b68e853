"""How many parts a minute this computer can sustain, from timing each stage on the simulated fast belt."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, takewhile
from typing import NamedTuple

import cv2

from brick_conveyor.controller import Controller
from brick_conveyor.drivers.sim import SimDriver
from brick_core.line_file import Line
from brick_core.terminal import progress
from brick_core.tracks import Frame
from brick_perception.fusion import Fuser
from brick_perception.inference.detector import Detector
from brick_perception.motion import Tracker
from brick_sorter.sim.belt import sim_line
from brick_sorter.sim.settings import FRAME_RATE_HZ, VIEW_HALF_LENGTH_M, sim_settings
from brick_sorter.sim.source import SimSource

USABLE_SHARE = 0.7
"""Of a core. The rest is for messages between the nodes, and for parts that come in bunches."""
STAGES = ("camera and motion", "detector", "conveyor")
"""Each is a process with one working thread."""
EMPTY_FRAMES = 60
DECODED_FRAMES = 10


class Load(NamedTuple):
    stage: str
    frame_s: float
    """For each frame, even of an empty belt."""
    part_s: float
    """What each part adds."""
    cores: int = 1

    @property
    def parts_per_minute(self) -> float:
        """0 if the frames alone are too much, and infinite if parts cost nothing."""
        spare = USABLE_SHARE * self.cores - FRAME_RATE_HZ * self.frame_s
        if spare <= 0:
            return 0.0
        return 60 * spare / self.part_s if self.part_s else math.inf


def together(loads: Sequence[Load], cores: int) -> Load:
    """With few cores, the stages can run out of them before any one fills its own."""
    frame_s, part_s = sum(load.frame_s for load in loads), sum(load.part_s for load in loads)
    return Load(f"all stages on {cores} core{'s' * (cores != 1)}", frame_s, part_s, cores)


def measure_loads(detector: Detector, parts: int) -> list[Load]:
    """In wall time, so that an accelerator and other programs count. Making the pictures does not."""
    settings = sim_settings("sim:fast", parts=parts)
    line = sim_line(settings)
    source, stages = SimSource(settings, line), _Stages(detector, line)
    belt, frames = source.belt, iter(source)
    decoding_s = _decoding_s(next(frames))
    empty_s, _ = stages.time(islice(frames, EMPTY_FRAMES))
    belt.run_free()

    def parts_to_come(_: Frame) -> bool:
        nearest_m = min((part.extent(belt.travel_m).x_min for part in belt.parts), default=math.inf)
        return not belt.feeder.empty or nearest_m < VIEW_HALF_LENGTH_M

    busy_s, count = stages.time(progress(takewhile(parts_to_come, frames), "Frames"))
    loads = []
    for stage in STAGES:
        frame_s = empty_s[stage] / EMPTY_FRAMES
        part_s = max(busy_s[stage] - count * frame_s, 0) / parts
        loads.append(Load(stage, frame_s + decoding_s * (stage == STAGES[0]), part_s))
    return loads


class _Stages:
    """The controller plans every move, but the belt does not obey it, so that the feed never slows."""

    def __init__(self, detector: Detector, line: Line) -> None:
        self._tracker = Tracker(None, line.read_calibration(), line.decision_line_m)
        self._fuser, self._controller = Fuser(detector), Controller(line, SimDriver())
        self._controller.start()

    def time(self, frames: Iterable[Frame]) -> tuple[dict[str, float], int]:
        """Seconds by stage, and the number of frames."""
        spent_s: dict[str, float] = defaultdict(float)
        motion, detector, conveyor = STAGES
        count = 0

        @contextmanager
        def timing(stage: str) -> Iterator[None]:
            began_s = time.perf_counter()
            yield
            spent_s[stage] += time.perf_counter() - began_s

        for frame in frames:
            count += 1
            with timing(motion):
                update = self._tracker.update(frame)
            with timing(detector):
                answers = [answer for crop in update.crops if (answer := self._fuser.add(crop))]
            with timing(conveyor):
                self._controller.on_tracks(update, update.stamp_ns)
                for answer in answers:
                    self._controller.on_answer(answer)
                for source in ("motion", "detector"):
                    self._controller.on_heartbeat(source, update.stamp_ns)
                self._controller.tick(update.stamp_ns)
        return spent_s, count


def _decoding_s(frame: Frame) -> float:
    """A USB camera sends its frames as JPEG."""
    jpeg = cv2.imencode(".jpg", frame.image, (cv2.IMWRITE_JPEG_QUALITY, 85))[1]
    began_s = time.perf_counter()
    for _ in range(DECODED_FRAMES):
        cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
    return (time.perf_counter() - began_s) / DECODED_FRAMES
