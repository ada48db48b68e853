"""Frames from the camera topic of a bag."""

from collections.abc import Generator
from pathlib import Path

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from brick_core.errors import InputError
from brick_core.tracks import Frame
from brick_perception.image_messages import Warn
from brick_perception.sources.bag_storage import BagStorage
from brick_perception.sources.base import Source

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")


class Bag(Source):
    def __init__(self, path: Path, topic: str, warn: Warn) -> None:
        super().__init__(str(path), warn)
        self.storage = BagStorage(path)
        try:
            self.topic = _camera_topic(self.storage, topic)
        except InputError:
            self.storage.close()
            raise
        self.total = self.storage.counts[self.topic]
        if self.storage.cut_short:
            warn(f"{path} was cut short; reading the {self.total} frames that it has.")

    def _frames(self) -> Generator[Frame | None, None, None]:
        types = get_typestore(Stores.ROS2_HUMBLE)
        for topic, recorded_ns, data in self.storage.messages(self.topic):
            try:
                message = types.deserialize_cdr(data, self.storage.topics[topic])
            except SerdeError:
                self._decoder.drop(f"A message on {topic} is truncated or damaged.")
                yield None
            else:
                yield self._decoder.decode(message, recorded_ns)

    def close(self) -> None:
        super().close()
        self.storage.close()


def _camera_topic(storage: BagStorage, wanted: str) -> str:
    cameras = [topic for topic, kind in storage.topics.items() if kind in IMAGE_TYPES]
    if wanted:
        matches = [topic for topic in cameras if topic.lstrip("/") == wanted.lstrip("/")]
    else:
        matches = [topic for topic in cameras if storage.counts[topic]] or cameras
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(
            f"{storage.path} has several image topics: {', '.join(sorted(matches))}. "
            "Choose one with --topic, or topic:= in a launch."
        )
    listed = ", ".join(f"{topic} ({kind})" for topic, kind in sorted(storage.topics.items())) or "none"
    raise InputError(
        f"{storage.path} has no image topic{f' {wanted}' if wanted else ''}. Its topics: {listed}."
    )
