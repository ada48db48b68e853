"""Input past a stated limit is refused by the command, under a cap on its memory and its CPU time."""

import shutil
import struct
import subprocess
import sys
import zlib
from functools import cache

import cv2
import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from tests.perception.recordings import TYPES

from brick_perception.bundle import SHIPPED_BUNDLE
from brick_perception.sources.bag_storage import zstd

CAPS = ["prlimit", f"--data={2 * 2**30}", "--cpu=30"]
BRICK = [sys.executable, "-c", "from brick_sorter.cli import main; main()"]


def hollow(path):
    """Eight gigabytes that take no disk."""
    with path.open("wb") as file:
        file.truncate(8 * 2**30)
    return path


def photo(folder):
    png = cv2.imencode(".png", np.zeros((4, 4, 3), np.uint8))[1].tobytes()
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + png[24:29]
    (folder / "huge.png").write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    return ["identify", folder / "huge.png"]


def video(folder):
    (folder / "huge.y4m").write_bytes(b"YUV4MPEG2 W15000 H15000 F30:1 Ip C420jpeg\nFRAME\n")
    return ["sort", folder / "huge.y4m"]


@cache
def packed_zeros():
    compressor = zstd.ZstdCompressor(1)
    return b"".join(compressor.compress(bytes(2**24)) for _ in range(160)) + compressor.flush()


def packed_chunk(folder):
    data = packed_zeros()
    chunk = struct.pack("<QQQII4sQ", 1, 1, 160 * 2**24, 0, 4, b"zstd", len(data)) + data
    (folder / "run.mcap").write_bytes(b"\x89MCAP0\r\n" + struct.pack("<BQ", 6, len(chunk)) + chunk)
    return ["sort", folder / "run.mcap"]


def packed_message(folder):
    bomb = packed_zeros()
    with Writer(folder / "bag", version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        writer.write(writer.add_connection("/image_raw", "sensor_msgs/msg/Image", typestore=TYPES), 1, bomb)
    return ["sort", folder / "bag"]


def aliases(folder):
    lines = ["a0: &a0 [x, x]", *(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12))]
    (folder / "line.yaml").write_text("\n".join([*lines, "routes: *a11"]))
    return ["sort", "sim", "--line", folder / "line.yaml"]


def bundle(folder):
    shutil.copytree(SHIPPED_BUNDLE, folder / "model", ignore=shutil.ignore_patterns("*.onnx"))
    return ["sort", "sim", "--model", hollow(folder / "model" / "finder.onnx").parent]


def given_as(option):
    return lambda folder: ["sort", "sim", option, hollow(folder / "file")]


CASES = {
    "photo": (photo, "120 megapixels"),
    "video": (video, "120 megapixels"),
    "packed message": (packed_message, "512 MiB"),
    "packed chunk": (packed_chunk, "512 MiB"),
    "line file": (given_as("--line"), "limit"),
    "line file that expands": (aliases, "line.yaml"),
    "part list": (given_as("--catalogue"), "limit of 8 MB"),
    "expected records": (given_as("--expect"), "256 MiB"),
    "bundle": (bundle, "limit of 1024 MB"),
}


@pytest.mark.skipif(not shutil.which("prlimit"), reason="needs util-linux's prlimit")
@pytest.mark.parametrize(("make", "words"), CASES.values(), ids=CASES)
def test_past_the_limit_comes_one_refusal(tmp_path, make, words):
    done = subprocess.run([*CAPS, *BRICK, *make(tmp_path)], capture_output=True, text=True, check=False)
    assert done.returncode == 2, done.stderr
    assert words in " ".join(done.stderr.split())
    assert "Traceback" not in done.stderr
