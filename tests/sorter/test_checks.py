from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from brick_conveyor.drivers.sim import SimDriver
from brick_core.line_file import reference_line
from brick_core.tracks import Frame
from brick_perception.sources import Source, open_source
from brick_sorter.checks import gates
from brick_sorter.checks.naming import check_naming
from brick_sorter.checks.picture import check_picture, take_sample
from brick_sorter.sim.belt import Belt, sim_line
from brick_sorter.sim.camera import Camera
from brick_sorter.sim.settings import SimSettings, frame_stamp_ns, sim_settings


@pytest.fixture(scope="module")
def scene():
    settings = sim_settings("sim:fast", speed_mps=0.2)
    belt = Belt(settings, sim_line(settings))
    belt.run_free()
    belt.advance_to(frame_stamp_ns(60))
    return Camera(belt).capture().image


class Frames(Source):
    def __init__(self, images, step_ns):
        super().__init__("test", print)
        self._list = [Frame(image, index * step_ns) for index, image in enumerate(images)]

    def _frames(self):
        yield from self._list


def faults(images, step_ns=33_333_333):
    findings = check_picture(take_sample(Frames(images, step_ns), 3), 0, reference_line())
    return {finding.check: finding.advice for finding in findings if finding.status != "ok"}


@pytest.mark.parametrize(
    ("spoil", "check", "advice"),
    [
        pytest.param(lambda image: cv2.GaussianBlur(image, (0, 0), 4), "focus", "focus the lens", id="blur"),
        pytest.param(lambda image: cv2.blur(image, (15, 1)), "focus", "shorten the exposure", id="smear"),
        pytest.param(lambda image: np.full_like(image, 170), "focus", "Lay a part", id="empty"),
        pytest.param(lambda image: image // 10, "exposure", "add light", id="dark"),
        pytest.param(lambda image: cv2.add(image, image), "exposure", "Too bright", id="bright"),
        pytest.param(lambda image: image[::2, ::2].copy(), "camera", "1280x720", id="other size"),
    ],
)
def test_a_spoilt_picture_gets_its_advice(scene, spoil, check, advice):
    assert advice in faults([spoil(scene)] * 3)[check]


def test_a_good_picture_passes_unless_it_is_slow_or_unsteady(scene):
    assert faults([scene] * 3) == {}
    assert list(faults([scene] * 3, step_ns=500_000_000)) == ["camera"]
    assert list(faults([scene, scene // 2] * 3)) == ["exposure"]


@pytest.mark.parametrize("video", ["one-grey-part.avi", "two-parts.mp4"])
def test_real_rigs_that_sort_pass(real_data, video):
    with open_source(real_data / "videos" / video) as source:
        findings = list(check_picture(take_sample(source, 3), source.dropped, None))
    assert [finding for finding in findings if finding.status == "failed"] == []


def test_a_missing_model_and_a_gate_too_near_are_both_reported(tmp_path):
    line = reference_line().model_copy(update={"decision_line_m": 0.4})
    model, timing = check_naming(tmp_path / "none", "all", line, None)
    assert (model.status, timing.status) == ("failed", "failed")
    assert "Slow the belt" in timing.advice


def test_a_simulated_gate_that_is_too_slow_fails():
    line = reference_line()
    first, *others = line.mechanism.gates
    slow = line.mechanism.model_copy(update={"gates": (first.model_copy(update={"move_s": 2}), *others)})
    belt = Belt(SimSettings(), line.model_copy(update={"mechanism": slow}))
    assert [each.status for each in gates.check_simulated_gates(line, belt)] == ["failed"] + ["ok"] * 6


def test_real_gates_move_one_at_a_time_and_a_person_judges(monkeypatch):
    commands, clock = [], iter(range(10**9, 10**12, 10**7))
    monkeypatch.setattr(gates, "time", SimpleNamespace(sleep=lambda _: None, monotonic_ns=clock.__next__))
    seen = {"straight-liftarms": True, "bent-liftarms": False}
    findings = list(gates.check_real_gates(reference_line(), SimDriver(commands.append), seen.get))
    assert [finding.status for finding in findings] == ["ok", "failed"] + ["untested"] * 5
    opened = dict.fromkeys(command.open_gates for command in commands if command.open_gates)
    assert list(opened) == [(index,) for index in range(7)]
    assert not any(command.belt_speed_mps or command.feeder for command in commands)
    assert not commands[-1].enabled
