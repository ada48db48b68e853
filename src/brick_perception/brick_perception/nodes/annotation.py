"""`image_annotated` on a belt: each track's box, with its parts' names once they are known."""

from typing import Any

import cv2
from brick_msgs.msg import DetectionArray

from brick_core.nodes import topics
from brick_core.nodes.geometry import header, image_to_message
from brick_core.nodes.stage_node import StageNode
from brick_core.tracks import Frame, TrackUpdate

_NAMED_BGR = (60, 170, 0)
_UNNAMED_BGR = (0, 150, 255)


class Annotation:
    """Make it in a node's `connect`. It draws only while someone subscribes."""

    def __init__(self, node: StageNode[Any]) -> None:
        self._frame_id = node.camera_frame
        self._outlet = node.outlet(topics.ANNOTATED_IMAGE, stepped=False)
        self._labels: dict[int, str] = {}
        node.listen(topics.DETECTIONS, self._on_detections, stepped=False)

    def publish(self, frame: Frame, update: TrackUpdate) -> None:
        self._labels = {track.id: self._labels.get(track.id, "") for track in update.tracks}
        if not self._outlet.watched:
            return
        image = frame.image.copy()
        for track in update.tracks:
            label = self._labels[track.id]
            colour = _NAMED_BGR if label else _UNNAMED_BGR
            cv2.rectangle(image, track.box, colour, 2 if track.confirmed else 1)
            corner = (track.box.x, max(track.box.y - 8, 16))
            cv2.putText(image, label, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.6, colour, 2, cv2.LINE_AA)
        self._outlet.publish(image_to_message(image, header(frame.stamp_ns, self._frame_id)))

    def _on_detections(self, message: DetectionArray) -> None:
        if message.track_id in self._labels:
            names = ("unknown" if each.unknown else each.name for each in message.detections)
            self._labels[message.track_id] = " + ".join(names)
