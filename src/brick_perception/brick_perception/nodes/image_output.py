"""Frames to `image_raw` and `camera_info`."""

from typing import Any

from sensor_msgs.msg import CameraInfo

from brick_core.nodes import topics
from brick_core.nodes.geometry import header, image_to_message
from brick_core.nodes.stage_node import StageNode
from brick_core.tracks import Frame


class ImageOutput:
    """Make it in a node's `connect`."""

    def __init__(self, node: StageNode[Any]) -> None:
        self._node = node
        self._images = node.outlet(topics.IMAGE)
        self._infos = node.outlet(topics.CAMERA_INFO, stepped=False)

    def publish(self, frame: Frame) -> None:
        image = image_to_message(frame.image, header(frame.stamp_ns, self._node.camera_frame))
        self._images.publish(image)
        if self._infos.watched:
            # Zeros for the lens mean "uncalibrated": the line's calibration maps pixels straight to the belt.
            self._infos.publish(CameraInfo(header=image.header, width=image.width, height=image.height))
        self._node.diagnostics.counts["frames"] += 1
