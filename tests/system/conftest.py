"""Real nodes in real processes. Run these through `make test`, which builds and isolates them."""

import itertools
from contextlib import ExitStack

import cv2
import pytest

pytest.importorskip("brick_msgs.msg", reason="the workspace is not built and sourced; run `make test`")

from tests.system.launching import Launch
from tests.system.probe import Probe

from brick_core.calibration import Calibration
from brick_core.line_file import reference_line
from brick_core.tracks import Frame
from brick_sorter.recording import Recorder
from brick_sorter.sim.settings import SimSettings
from brick_sorter.sim.source import SimSource

SMALL_FRAME = (640, 360)
_DOMAINS = itertools.cycle(range(1, 77))


@pytest.fixture(autouse=True)
def own_domain(monkeypatch):
    """Fast DDS numbers its ports by domain, and a killed node leaves its shared-memory ports behind."""
    monkeypatch.setenv("ROS_DOMAIN_ID", str(next(_DOMAINS)))


@pytest.fixture
def launch(tmp_path):
    with ExitStack() as stack:
        yield lambda plan, **arguments: stack.enter_context(Launch(plan, tmp_path, **arguments))


@pytest.fixture
def probe():
    with ExitStack() as stack:
        yield lambda launch: stack.enter_context(Probe(launch))


@pytest.fixture(scope="session")
def small_line():
    """The reference line under a camera of half the size, with its gates close by, to keep tests short."""
    line = reference_line()
    gates = [
        gate.model_copy(update={"x_m": 0.25 + 0.04 * index})
        for index, gate in enumerate(line.mechanism.gates)
    ]
    changes = {
        "calibration": Calibration.overhead(SMALL_FRAME, 0.0005),
        "mechanism": line.mechanism.model_copy(update={"gates": tuple(gates)}),
        "belt": line.belt.model_copy(update={"end_m": 0.55}),
    }
    return line.model_copy(update=changes)


@pytest.fixture(scope="session")
def line_file(small_line, tmp_path_factory):
    path = tmp_path_factory.mktemp("line") / "small line.json"
    path.write_text(small_line.model_dump_json())
    return path


@pytest.fixture(scope="session")
def film():
    """Small frames in which three parts pass. The view is empty in the first and the last."""
    source = SimSource(SimSettings(parts=3, seed=5, only="3648b,32526", pair_share=0), reference_line())
    belt = source.belt
    belt.run_free()

    def parts_to_come(_):
        return not belt.feeder.empty or any(part.x_m + belt.travel_m < 0.22 for part in belt.parts)

    return [
        Frame(cv2.resize(frame.image, SMALL_FRAME, interpolation=cv2.INTER_AREA), frame.stamp_ns)
        for frame in itertools.takewhile(parts_to_come, source)
    ]


@pytest.fixture(scope="session")
def record(tmp_path_factory):
    def recorded(frames, line=None):
        folder = tmp_path_factory.mktemp("bag") / "run"
        with Recorder(folder, line) as recorder:
            for frame in frames:
                recorder.add_frame(frame)
        return folder

    return recorded


@pytest.fixture(scope="session")
def bag(record, film, small_line):
    return record(film, small_line)


@pytest.fixture(scope="session")
def long_film(film, tmp_path_factory):
    """An image folder that shows the film over and over."""
    folder = tmp_path_factory.mktemp("frames")
    for index, frame in enumerate(film):
        cv2.imwrite(str(folder / f"{index}.jpg"), frame.image)
    for index in range(len(film), 40 * len(film)):
        (folder / f"{index}.jpg").hardlink_to(folder / f"{index % len(film)}.jpg")
    return folder
