import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from brick_core.errors import InputError
from brick_core.line_file import reference_line
from brick_core.tracks import Frame
from brick_perception.sources import open_source
from brick_sorter.expectations import read_expected
from brick_sorter.recording import Recorder, stored_line

BRICK = [sys.executable, "-c", "from brick_sorter.cli import main; main()"]
IMAGE = np.random.default_rng(0).integers(256, size=(24, 32, 3), dtype=np.uint8)


def record(folder, stamps_ns, line=None):
    with Recorder(folder, line, lossless=True) as recorder:
        for stamp_ns in stamps_ns:
            recorder.add_frame(Frame(IMAGE, stamp_ns))


@pytest.mark.parametrize(
    "stamps_ns",
    [
        pytest.param([10**18, 10**18 + 33], id="wall clock"),
        pytest.param([0, 33, 66], id="from zero"),
        pytest.param([500, 600, 100, 200], id="jumps back"),
    ],
)
def test_frames_come_back_as_they_were(tmp_path, stamps_ns):
    record(tmp_path / "my run.v2", stamps_ns)
    with open_source(tmp_path / "my run.v2") as source:
        frames = list(source)
    assert [frame.stamp_ns for frame in frames] == stamps_ns
    assert all(np.array_equal(frame.image, IMAGE) for frame in frames)


def test_a_bag_is_standard_and_carries_its_line_and_calibration(tmp_path):
    line = reference_line()
    line.read_calibration().save(tmp_path / "calibration.yaml")
    record(tmp_path / "bag", [1], line.model_copy(update={"calibration": tmp_path / "calibration.yaml"}))
    (tmp_path / "calibration.yaml").unlink()
    with AnyReader([tmp_path / "bag"]) as reader:
        assert set(reader.topics) == {"/line", "/image_raw/compressed"}
    with open_source(tmp_path / "bag") as source:
        assert stored_line(source.storage).model_dump() == line.model_dump()
    with pytest.raises(InputError, match="no ground truth"):
        read_expected(tmp_path / "bag")


def test_nothing_is_overwritten_and_no_empty_bag_is_left(tmp_path):
    record(tmp_path / "bag", [])
    assert not (tmp_path / "bag").exists()
    record(tmp_path, [1])
    with pytest.raises(InputError, match="already exists"):
        record(tmp_path, [1])


def test_the_simulator_is_recorded_with_its_truth(tmp_path):
    command = ["record", "sim:fast", "--parts", "3", "--only", "3705", "--seconds", "1.5", "--json"]
    printed = subprocess.run([*BRICK, *command, "-o", tmp_path], capture_output=True, check=True).stdout
    assert json.loads(printed)["frames"] == 46
    truth = read_expected(tmp_path)
    assert [(each.part, each.colour) for each in truth] == [("3705", "Black")] * 3
    with open_source(tmp_path) as source:
        image = next(frame.image for frame in source if frame.stamp_ns / 1e9 == truth[0].time)
    x, y, width, height = truth[0].box
    assert image[y + height // 2, x + width // 2].max() < 100


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_recording_that_is_stopped_or_killed_can_be_read(tmp_path, number):
    bag = tmp_path / "bag"
    with subprocess.Popen([*BRICK, "record", "sim", "--parts", "0", "-o", bag]) as process:
        while process.poll() is None and sum(file.stat().st_size for file in bag.glob("*")) < 3e6:
            time.sleep(0.02)
        process.send_signal(number)
    assert process.returncode == (-number if number == signal.SIGKILL else 0)
    assert (bag / "metadata.yaml").exists() == (number != signal.SIGKILL)
    with open_source(bag) as source:
        assert stored_line(source.storage)
        assert len(list(source)) >= 4
