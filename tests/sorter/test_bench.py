import json
import math
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from brick_perception.fusion import Fuser
from brick_perception.motion import Tracker
from brick_sorter import capacity
from brick_sorter.capacity import Load, together
from brick_sorter.cli import app

RATES = {
    "only parts cost": (Load("", 0, 0.07), 600),
    "frames take three tenths of the core": (Load("", 0.01, 0.04), 600),
    "frames alone are too much": (Load("", 0.03, 0.001), 0),
    "too much, and parts cost nothing": (Load("", 0.03, 0), 0),
    "parts cost nothing": (Load("", 0.01, 0), math.inf),
    "two stages share a core": (together([Load("", 0.01, 0.01), Load("", 0, 0.07)], 1), 300),
    "two stages on two cores": (together([Load("", 0.01, 0.01), Load("", 0, 0.07)], 2), 825),
}


@pytest.mark.parametrize(("load", "rate"), RATES.values(), ids=RATES)
def test_the_rate_is_what_is_left_after_the_frames(load, rate):
    assert load.parts_per_minute == pytest.approx(rate)


@pytest.fixture
def slowed(monkeypatch):
    """Makes a method the only thing that takes time, on four cores."""
    clock = SimpleNamespace(now_s=0.0, calls=0)
    monkeypatch.setattr(capacity, "time", SimpleNamespace(perf_counter=lambda: clock.now_s))
    monkeypatch.setattr("cv2.getNumberOfCPUs", lambda: 4)

    def slow(owner, name, seconds):
        method = getattr(owner, name)

        def timed(*arguments):
            clock.now_s, clock.calls = clock.now_s + seconds, clock.calls + 1
            return method(*arguments)

        monkeypatch.setattr(owner, name, timed)
        return clock

    return slow


def test_a_slow_detector_is_named_and_every_part_is_timed(slowed):
    clock = slowed(Fuser, "add", 0.125)
    result = json.loads(CliRunner().invoke(app, ["bench", "--parts", "5", "--json"]).stdout)
    assert 5 <= clock.calls <= 15
    assert result["limited_by"] == "detector"
    assert result["parts_per_minute"] == pytest.approx(60 * 0.7 / (0.125 * clock.calls / 5), abs=1)


def test_a_computer_too_slow_for_the_frames_is_told_so(slowed):
    slowed(Tracker, "update", 0.04)
    assert "too much for: camera and motion" in CliRunner().invoke(app, ["bench", "--parts", "5"]).stdout
