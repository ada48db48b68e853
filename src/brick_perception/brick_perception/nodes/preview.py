"""`preview/compressed`: a hundredth of the camera's bytes, so that watching a line does not slow it."""

from typing import Any

from sensor_msgs.msg import CompressedImage

from brick_core.nodes.geometry import header
from brick_core.nodes.stage_node import StageNode
from brick_core.nodes.topics import Topic
from brick_core.tracks import Frame
from brick_perception.preview import PREVIEW_PERIOD_S, preview_jpeg

PREVIEW = Topic("preview/compressed", CompressedImage, 1, lossy=True)


class Preview:
    """Make it in a node's `connect`. It encodes only while someone subscribes."""

    def __init__(self, node: StageNode[Any]) -> None:
        self._frame_id = node.camera_frame
        self._outlet = node.outlet(PREVIEW, stepped=False)
        self._sent_ns = 0

    def publish(self, frame: Frame) -> None:
        if abs(frame.stamp_ns - self._sent_ns) >= PREVIEW_PERIOD_S * 1e9 and self._outlet.watched:
            self._sent_ns = frame.stamp_ns
            message = CompressedImage(header=header(frame.stamp_ns, self._frame_id), format="jpeg")
            message.data.frombytes(preview_jpeg(frame.image))
            self._outlet.publish(message)
