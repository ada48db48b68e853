"""Frames to `image_raw` and `camera_info`."""

from typing import Any

from sensor_msgs.msg import CameraInfo

from brick_core.nodes import topics
from brick_core.nodes.geometry import header, image_to_message
from brick_core.nodes.stage_node import StageNode
from brick_core.tracks import Frame


class ImageOutput:
    """Make it in a node's `connect`. If it is `on_demand`, no message is made while nobody subscribes."""

    def __init__(self, node: StageNode[Any], on_demand: bool = False) -> None:
        self._node, self._on_demand = node, on_demand
        self._images = node.outlet(topics.IMAGE)
        self._infos = node.outlet(topics.CAMERA_INFO, stepped=False)

    def publish(self, frame: Frame) -> None:
        head = header(frame.stamp_ns, self._node.camera_frame)
        if not self._on_demand or self._images.watched:
            self._images.publish(image_to_message(frame.image, head))
        if self._infos.watched:
            # Zeros for the lens mean "uncalibrated": the line's calibration maps pixels straight to the belt.
            height, width = frame.image.shape[:2]
            self._infos.publish(CameraInfo(header=head, width=width, height=height))
        self._node.diagnostics.counts["frames"] += 1
