"""Writes a standard rosbag2 that carries its line file, calibration and ground truth, and reads them back."""

import time
from contextlib import closing
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from pydantic import ValidationError
from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.rosbag2.storage_mcap import McapWriter
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from brick_core.atomic import refuse_occupied
from brick_core.documents import describe_problems
from brick_core.errors import InputError
from brick_core.line_file import Line
from brick_core.tracks import Frame
from brick_perception.sources.bag_storage import BagStorage

LINE_TOPIC = "/line"
TRUTH_TOPIC = "/sim/truth"
JPEG_QUALITY = 95
FLUSH_S = 1.0
"""The most that a killed recording loses."""
_TEXT = "std_msgs/msg/String"


class Recorder:
    """Use it in `with`. The folder is made at the first frame, so a source that fails leaves nothing."""

    def __init__(self, folder: Path, line: Line | None = None, lossless: bool = False) -> None:
        refuse_occupied(folder)
        self.frames = 0
        self._folder, self._lossless = folder.absolute(), lossless
        self._line = line and line.model_copy(update={"calibration": line.read_calibration()})
        self._types = get_typestore(Stores.ROS2_HUMBLE)
        self._writer: Writer | None = None
        self._connections: dict[str, Connection] = {}
        self._stamp_ns = self._recorded_ns = self._first_ns = 0
        self._flushed_s = 0.0

    @property
    def seconds(self) -> float:
        return (self._recorded_ns - self._first_ns) / 1e9

    def add_frame(self, frame: Frame) -> None:
        # Readers order messages by time of recording, which must go on when a camera's clock jumps back.
        self._recorded_ns += max(frame.stamp_ns - self._stamp_ns, 1)
        self._stamp_ns = frame.stamp_ns
        if not self.frames:
            self._first_ns = self._recorded_ns = frame.stamp_ns
            if self._line:
                self._write(LINE_TOPIC, _TEXT, data=self._line.model_dump_json())
        kind, options = ("png", []) if self._lossless else ("jpeg", _JPEG_OPTIONS)
        stamp = self._types.types["builtin_interfaces/msg/Time"](*divmod(frame.stamp_ns, 10**9))
        self._write(
            "/image_raw/compressed",
            "sensor_msgs/msg/CompressedImage",
            header=self._types.types["std_msgs/msg/Header"](stamp=stamp, frame_id="camera"),
            format=f"bgr8; {kind} compressed bgr8",
            data=np.ravel(cv2.imencode(f".{kind}", frame.image, options)[1]),
        )
        self.frames += 1
        self._flush_if_due()

    def add_truth(self, text: str) -> None:
        """One line of JSON about a part in the frame that was added last."""
        self._write(TRUTH_TOPIC, _TEXT, data=text)

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        if self._writer:
            self._writer.close()

    def _write(self, topic: str, kind: str, **fields: Any) -> None:
        if not self._writer:
            if self._folder.exists():
                self._folder.rmdir()
            # Version 9 changed how QoS is written, which releases before Jazzy cannot parse.
            self._writer = Writer(self._folder, version=8, storage_plugin=StoragePlugin.MCAP)
            self._writer.open()
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, kind, typestore=self._types)
        data = self._types.serialize_cdr(self._types.types[kind](**fields), kind)
        self._writer.write(self._connections[topic], self._recorded_ns, data)

    def _flush_if_due(self) -> None:
        """rosbags keeps a chunk in memory until it holds a megabyte, which is long for small pictures."""
        storage = self._writer and self._writer.storage
        if isinstance(storage, McapWriter) and time.monotonic() - self._flushed_s >= FLUSH_S:
            self._flushed_s = time.monotonic()
            if storage.chunk.msgs:
                storage.close_chunk()
            storage.bio.flush()


# Colour at full resolution, since a pin is only a few pixels wide.
_JPEG_OPTIONS = [
    *(cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY),
    *(cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444),
]


def stored_line(storage: BagStorage) -> Line | None:
    """The line that a bag was recorded on. It names no file, and drives no hardware."""
    texts = _texts(storage, LINE_TOPIC)
    # Another program's bag may have a topic of this name.
    if not texts or '"mechanism"' not in texts[0]:
        return None
    try:
        line = Line.model_validate_json(texts[0])
    except ValidationError as error:
        problems = describe_problems(error)
        raise InputError(f"The line in {storage.path} is unusable ({problems}). Give --line.") from None
    if isinstance(line.calibration, Path):
        raise InputError(f"The line in {storage.path} lacks its calibration. Give --line.")
    return line.model_copy(update={"driver": "sim", "hardware": None})


def stored_truth(bag: Path) -> list[str]:
    with closing(BagStorage(bag)) as storage:
        if TRUTH_TOPIC not in storage.topics:
            raise InputError(f"{bag} has no ground truth. Expect the output of `brick sort --json` instead.")
        return _texts(storage, TRUTH_TOPIC)


def _texts(storage: BagStorage, topic: str) -> list[str]:
    if storage.topics.get(topic) != _TEXT:
        return []
    types = get_typestore(Stores.ROS2_HUMBLE)
    try:
        messages: list[Any] = [types.deserialize_cdr(data, _TEXT) for _, _, data in storage.messages(topic)]
    except SerdeError:
        raise InputError(f"A message on {topic} in {storage.path} is damaged.") from None
    return [message.data for message in messages]
