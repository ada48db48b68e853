"""Frames from `image_raw` or `image_raw/compressed`, whoever publishes them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

from brick_core.nodes import topics
from brick_core.nodes.stage_node import StageNode
from brick_core.tracks import Frame
from brick_perception.image_messages import FrameDecoder
from brick_perception.nodes.handover import Handover

SILENCE_NS = 2_000_000_000
_IMAGE_TYPES = {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"}
_OWN_PICTURES = ("/image_annotated", "/preview/compressed")


def image_topics(node: Node) -> dict[str, str]:
    """The image topics that someone publishes, with their types."""
    return {
        name: kind
        for name, kinds in sorted(node.get_topic_names_and_types())
        for kind in kinds
        if kind in _IMAGE_TYPES and node.count_publishers(name) and not name.endswith(_OWN_PICTURES)
    }


class ImageInput:
    """Make it in a node's `connect`, and call `check` from the node's own. A `handover` replaces DDS."""

    def __init__(
        self,
        node: StageNode[Any],
        on_frame: Callable[[Frame], object],
        depth: int = 5,
        handover: Handover | None = None,
    ) -> None:
        self._node = node
        self._on_frame = on_frame
        self._decoder = FrameDecoder(node.warn)
        self._heard_ns: int | None = None
        self._raw = topics.IMAGE._replace(depth=depth)
        self._raw_name = node.resolve_topic_name(self._raw.name)
        self._compressed = topics.COMPRESSED_IMAGE._replace(name=f"{self._raw_name}/compressed", depth=depth)
        self._chosen: topics.Topic | None = None
        self._asked_for_compressed = bool(node.steps or handover)
        if handover:
            handover.receiver = self._take
            node.while_active.callback(setattr, handover, "receiver", None)
        else:
            node.listen(self._raw, partial(self._on_message, self._raw))
        self._handed = handover is not None

    @property
    def silent(self) -> bool:
        return self._heard_ns is None or abs(self._node.now_ns() - self._heard_ns) > SILENCE_NS

    def check(self) -> None:
        node = self._node
        node.diagnostics.counts["frames dropped"] = self._decoder.dropped
        if self.silent and not self._asked_for_compressed:
            # Not asked for at first: a driver that offers both would encode every frame for nothing.
            self._asked_for_compressed = True
            node.listen(self._compressed, partial(self._on_message, self._compressed))
        text = ""
        if self.silent and node.patience_spent() and not (node.steps or self._handed):
            published = image_topics(node)
            text = f"No image on {self._raw_name}. Image topics: {', '.join(published) or 'none'}."
            if self._raw_name in published:
                text += (
                    " If its publisher is sending, give it brick_bringup's Fast DDS profile for large frames."
                )
        node.diagnostics.trouble("images", text)

    def _on_message(self, topic: topics.Topic, message: Any) -> None:
        # Both topics may carry the same frames.
        if self.silent:
            self._chosen = topic
        if topic is not self._chosen or not (self._node.steps or self._node.now_ns()):
            return
        self._heard_ns = self._node.now_ns()
        if frame := self._decoder.decode(message, self._heard_ns):
            self._take(frame)

    def _take(self, frame: Frame) -> None:
        self._heard_ns = self._node.now_ns()
        self._node.diagnostics.counts["frames"] += 1
        self._on_frame(frame)
