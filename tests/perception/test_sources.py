import shutil
import tracemalloc

import cv2
import numpy as np
import pytest
from rosbags.rosbag2 import CompressionMode, StoragePlugin
from tests.perception.recordings import TYPES, image_message, write_bag

from brick_core.errors import InputError
from brick_perception.sources import SourceSettings, camera, open_source


def picture(level, size=(32, 48)):
    return np.full((*size, 3), level, np.uint8)


def images(levels, topic="/camera/image_raw", size=(32, 48)):
    return ((topic, level + 5, image_message(picture(level, size), stamp_ns=level)) for level in levels)


def levels(path, warn=pytest.fail, **settings):
    with open_source(path, SourceSettings(**settings), warn) as source:
        return [int(frame.image[0, 0, 0]) for frame in source]


def test_a_folder_skips_a_bad_image_and_keeps_time(tmp_path):
    for number in (1, 10):
        cv2.imwrite(str(tmp_path / f"frame{number}.png"), picture(number))
    (tmp_path / "frame2.png").write_text("no picture")
    warnings = []
    with open_source(tmp_path, SourceSettings(frame_rate_hz=10), warnings.append) as source:
        assert [(frame.image[0, 0, 0], frame.stamp_ns) for frame in source] == [(1, 10**8), (10, 3 * 10**8)]
        assert (source.dropped, len(warnings)) == (1, 1)


def test_a_video_keeps_its_own_rate(tmp_path):
    path = tmp_path / "première prise.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 20, (48, 32))
    for level in (50, 100, 150):
        writer.write(picture(level))
    writer.release()
    assert levels(path) == pytest.approx([50, 100, 150], abs=4)
    with open_source(path) as source:
        assert [frame.stamp_ns for frame in source] == [50_000_000, 100_000_000, 150_000_000]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing.mp4", "does not exist"),
        ("empty", "no images"),
        ("text.mp4", "as a video"),
        ("text.png", "no readable frame"),
        ("text.mcap", "not an MCAP"),
        ("text.db3", "as a bag"),
        ("text.bag", "ROS 1"),
    ],
)
def test_refusals(tmp_path, name, cause):
    (tmp_path / "empty").mkdir()
    if name.startswith("text"):
        (tmp_path / name).write_text("This is not a recording.")
    with pytest.raises(InputError, match=cause):
        levels(tmp_path / name, warn=lambda _: None)


@pytest.mark.parametrize("one_file", [False, True], ids=["folder", "storage file"])
@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        *(
            (storage, mode)
            for storage in StoragePlugin
            for mode in (None, CompressionMode.FILE, CompressionMode.MESSAGE)
        ),
        (StoragePlugin.MCAP, CompressionMode.STORAGE),
    ],
)
def test_bags(tmp_path, storage, compression, one_file):
    bag = write_bag(tmp_path / "x.bag", images([1, 2, 3]), storage, compression)
    assert levels(next(bag.glob("x*")) if one_file else bag) == [1, 2, 3]


def test_a_split_bag_is_read_in_order(tmp_path):
    (tmp_path / "run").mkdir()
    for number in (1, 2, 10):
        piece = write_bag(tmp_path / f"run_{number}", images([number]))
        shutil.copy(next(piece.glob("*.mcap")), tmp_path / "run")
    assert levels(tmp_path / "run") == [1, 2, 10]


def test_topics(tmp_path):
    chat = [("/chat", 1, TYPES.types["std_msgs/msg/String"]("hello"))]
    with pytest.raises(InputError, match=r"no image topic.*/chat"):
        levels(write_bag(tmp_path / "none", chat))
    bag = write_bag(tmp_path / "two", [*chat, *images([1], "/left"), *images([2], "/right")])
    with pytest.raises(InputError, match="/left, /right"):
        levels(bag)
    with pytest.raises(InputError, match=r"no image topic /chat.*/left"):
        levels(bag, topic="/chat")
    assert levels(bag, topic="right") == [2]


@pytest.mark.parametrize("tail", [b"", bytes(4096)], ids=["killed", "power cut"])
def test_a_killed_recording_is_read_as_far_as_it_goes(tmp_path, tail):
    bag = write_bag(tmp_path / "run", images(range(1, 6), size=(600, 600)))
    (bag / "metadata.yaml").unlink()
    file = bag / "run.mcap"
    file.write_bytes(file.read_bytes()[:3_800_000] + tail)
    warnings = []
    assert levels(bag, warnings.append) == [1, 2, 3]
    assert "cut short" in warnings[0]


def test_a_damaged_bag_gives_frames_or_a_refusal(tmp_path):
    data = (write_bag(tmp_path / "run", images([1, 2, 3], size=(4, 4))) / "run.mcap").read_bytes()
    rng = np.random.default_rng(0)
    outcomes = set()
    for attempt in range(120):
        damaged = bytearray(data[: rng.integers(1, len(data))] if attempt % 2 else data)
        damaged[rng.integers(len(damaged))] = rng.integers(256)
        (tmp_path / "bad.mcap").write_bytes(damaged)
        try:
            outcomes.add(len(levels(tmp_path / "bad.mcap", lambda _: None)))
        except InputError:
            outcomes.add("refused")
    assert {3, "refused"} <= outcomes <= {1, 2, 3, "refused"}


@pytest.mark.parametrize("storage", StoragePlugin)
def test_a_long_bag_needs_no_more_memory(tmp_path, storage):
    peaks = []
    for frames in (1, 20, 200):
        bag = write_bag(tmp_path / str(frames), images(range(1, frames + 1), size=(240, 320)), storage)
        tracemalloc.start()
        assert len(levels(bag)) == frames
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 500_000


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_other_peoples_bags(real_data, storage):
    with pytest.raises(InputError, match=r"no image topic.*/topic"):
        levels(real_data / f"bags/no-camera-{storage}")
    bag = real_data / f"bags/truncated-images-{storage}"
    with pytest.raises(InputError, match="truncated"):
        levels(bag, lambda _: None)


def test_a_missing_camera_is_refused():
    with pytest.raises(InputError, match="no camera at /dev/video987"):
        open_source("987")


def test_a_camera_reconnects_under_a_new_number(tmp_path, monkeypatch):
    """Files stand in for device nodes, and a capture that dies with its file for V4L2."""

    class Capture:
        def __init__(self, name, _api):
            self.node = type(tmp_path)(name).resolve()

        def read(self):
            return (True, picture(int(self.node.name[-1]))) if self.isOpened() else (False, None)

        def isOpened(self):  # noqa: N802
            return self.node is not None and self.node.exists()

        def release(self):
            self.node = None

        def get(self, *_):
            return 0

        set = get

    def plug_in(name):
        (tmp_path / name).touch()
        link.unlink(missing_ok=True)
        link.symlink_to(tmp_path / name)

    link = tmp_path / "by-id" / "usb-camera"
    link.parent.mkdir()
    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    monkeypatch.setattr(camera, "STABLE_NAMES", link.parent)
    monkeypatch.setattr(camera, "RETRY_S", 0)
    plug_in("video0")
    warnings = []
    with camera.Camera(tmp_path / "video0", SourceSettings(), warnings.append) as source:
        assert source.read().image[0, 0, 0] == 0
        (tmp_path / "video0").unlink()
        assert [source.read() for _ in range(3)] == [None] * 3
        plug_in("video2")
        assert source.read().image[0, 0, 0] == 2
    assert ["reconnecting" in warnings[0], "is back" in warnings[1], len(warnings)] == [True, True, 2]
