"""The camera topic of a live ROS graph, as a source of frames."""

import os
import time
from collections import deque
from collections.abc import Generator
from typing import Any

import rclpy
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import CompressedImage, Image

from brick_core.errors import InputError
from brick_core.tracks import Frame
from brick_perception.image_messages import Warn
from brick_perception.nodes.image_input import image_topics
from brick_perception.sources import Source

DISCOVERY_S = 5.0
SETTLE_S = 1.0
"""After one camera is found, another may still announce itself."""
QUEUED_FRAMES = 30


class LiveTopic(Source):
    """Without `topic` it takes the graph's only camera."""

    live = True

    def __init__(self, topic: str, warn: Warn) -> None:
        super().__init__(topic or "the ROS graph", warn)
        self._context = Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self._node = rclpy.create_node(f"brick_record_{os.getpid()}", context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self._node)
        self._messages: deque[Any] = deque()
        try:
            self._subscribe(*self._discover(topic))
        except BaseException:
            self.close()
            raise

    def _discover(self, wanted: str) -> tuple[str, str]:
        deadline_s = time.monotonic() + DISCOVERY_S
        while True:
            found = image_topics(self._node)
            if wanted:
                cameras = [name for name in found if name.lstrip("/") == wanted.lstrip("/")]
            else:
                cameras = [name for name in found if name.rpartition("/")[0] not in found]
            if cameras:
                deadline_s = min(deadline_s, time.monotonic() + (0 if wanted else SETTLE_S))
            if time.monotonic() >= deadline_s:
                break
            time.sleep(0.1)
        if len(cameras) != 1:
            problem = "several image topics" if cameras else f"no image topic {wanted}".strip()
            raise InputError(
                f"The ROS graph has {problem}. Choose one with --topic from: {', '.join(found) or 'none'}."
            )
        return cameras[0], found[cameras[0]]

    def _subscribe(self, topic: str, kind: str) -> None:
        # A reliable camera is heard reliably: best effort loses most large frames on default DDS settings.
        offers = [each.qos_profile.reliability for each in self._node.get_publishers_info_by_topic(topic)]
        reliable = bool(offers) and all(offer == ReliabilityPolicy.RELIABLE for offer in offers)
        reliability = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        self._node.create_subscription(
            CompressedImage if kind.endswith("CompressedImage") else Image,
            topic,
            lambda message: self._messages.append(message),  # rclpy cannot inspect a built-in.
            QoSProfile(depth=QUEUED_FRAMES, reliability=reliability),
        )

    def _frames(self) -> Generator[Frame | None, None, None]:
        while True:
            self._executor.spin_once(timeout_sec=0.1)
            yield self._decoder.decode(self._messages.popleft(), time.time_ns()) if self._messages else None

    def close(self) -> None:
        super().close()
        self._executor.shutdown()
        self._node.destroy_node()
        self._context.try_shutdown()
