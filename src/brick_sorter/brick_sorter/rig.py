"""Where a line's frames come from, and what its commands go to."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Literal

from brick_conveyor.drivers import Driver
from brick_conveyor.drivers.sim import SimDriver
from brick_core.calibration import Calibration
from brick_core.errors import InputError
from brick_core.line_file import Line
from brick_perception.sources import Source, SourceSettings, open_source
from brick_sorter.paced import Paced
from brick_sorter.sim.belt import sim_line
from brick_sorter.sim.score import Scorer
from brick_sorter.sim.settings import SimSettings
from brick_sorter.sim.source import SimSource

DriverName = Literal["sim", "hardware"]


@dataclass(frozen=True)
class Rig:
    source: Source
    line: Line | None = None
    driver: Driver | None = None
    """None where parts are only counted and named."""
    now_ns: Callable[[], int] = time.time_ns
    """The clock that a live source stamps its frames with."""
    scorer: Scorer | None = None

    @property
    def calibration(self) -> Calibration | None:
        return self.line.read_calibration() if self.line else None


@contextmanager
def open_rig(
    source: str | SimSettings,
    line: Line | None = None,
    *,
    settings: SourceSettings | None = None,
    driver: DriverName | None = None,
    real_time: bool = False,
) -> Iterator[Rig]:
    """Open a camera, a recording or the simulated belt.

    Without `line`, a bag gives the line that it was recorded on, and the simulator the reference line. Only a
    camera moves the line's hardware, unless `driver` asks for it.
    """
    if isinstance(source, SimSettings):
        if driver == "hardware":
            raise InputError("The simulated belt cannot drive hardware. Test gates with `brick check`.")
        yield _simulated(source, line, real_time)
        return
    with ExitStack() as stack:
        frames = stack.enter_context(open_source(source, settings))
        line = line or _stored_line(frames)
        hardware = (driver or (line.driver if line and frames.live else "sim")) == "hardware"
        now_ns: Callable[[], int] = time.time_ns
        if not frames.live and (real_time or hardware):
            frames = paced = Paced(frames)
            now_ns = paced.now_ns
        outputs: Driver | None = SimDriver() if line else None
        if hardware:
            outputs = open_hardware(line)
            stack.callback(outputs.close)
        yield Rig(frames, line, outputs, now_ns)


def open_hardware(line: Line | None) -> Driver:
    from brick_conveyor.drivers.hardware import HardwareDriver

    if line is None or line.driver != "hardware":
        raise InputError("Driving hardware needs --line with a line file that says `driver: hardware`.")
    return HardwareDriver(line)


def _simulated(settings: SimSettings, line: Line | None, real_time: bool) -> Rig:
    # Gates cannot separate parts that lie side by side.
    sorting = line is not None or not settings.side_by_side
    line = line or sim_line(settings)
    source = SimSource(settings, line, real_time)
    if not sorting:
        source.belt.run_free()
    return Rig(source, line, source.driver if sorting else None, source.now_ns, Scorer(source.belt, line))


def _stored_line(source: Source) -> Line | None:
    # Loading the message definitions is slow, so only bags pay for it.
    if not hasattr(source, "storage"):
        return None
    from brick_sorter.recording import stored_line

    return stored_line(source.storage)
