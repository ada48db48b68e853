"""The bridge node: `detections` as vision_msgs, and the camera's place on /tf_static."""

import math

import cv2
import numpy as np
from brick_msgs import msg
from geometry_msgs.msg import Quaternion, TransformStamped
from pydantic import Field
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage
from vision_msgs import msg as vision

from brick_core.calibration import Calibration
from brick_core.catalogue import shipped_catalogue
from brick_core.nodes import topics
from brick_core.nodes.geometry import flat_pose, header, vector, yaw_from_message
from brick_core.nodes.process import run_node
from brick_core.nodes.stage_node import NodeSettings, StageNode
from brick_core.nodes.view_settings import ViewSettings
from brick_sorter.camera_pose import camera_pose

UNKNOWN = "unknown"
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class BridgeSettings(NodeSettings, ViewSettings):
    camera_height_m: float = Field(0.3, gt=0, le=10, description="For TF, if the calibration gives none.")


class BridgeNode(StageNode[BridgeSettings]):
    def __init__(self) -> None:
        super().__init__("bridge", BridgeSettings)
        self._label_info = self.create_publisher(vision.LabelInfo, "label_info", _LATCHED)
        self._frames = self.create_publisher(TFMessage, "/tf_static", _LATCHED)

    def configure(self) -> None:
        self._calibration, _ = self.settings.read_view()

    def connect(self) -> None:
        self._flat = self.outlet(topics.Topic("detections_2d", vision.Detection2DArray, 256))
        self._solid = self.outlet(topics.Topic("detections_3d", vision.Detection3DArray, 256))
        self._labels: dict[str, None] = {}
        self._announce([UNKNOWN, *(part.number for part in shipped_catalogue().parts)])
        if self._calibration:
            self._frames.publish(TFMessage(transforms=[self._camera_transform(self._calibration)]))
        self.listen(topics.DETECTIONS, self._on_detections)

    def _on_detections(self, message: msg.DetectionArray) -> None:
        found = message.detections
        self._announce([each.class_id for detection in found for each in _hypotheses(detection)])
        in_picture = header(0, self.camera_frame)
        in_picture.stamp = message.header.stamp
        flat = [_flat(detection, self.camera_frame) for detection in found]
        self._flat.publish(vision.Detection2DArray(header=in_picture, detections=flat))
        solid = [_solid(detection) for detection in found if detection.has_pose]
        self._solid.publish(vision.Detection3DArray(header=message.header, detections=solid))
        self.diagnostics.counts["detections"] += len(found)

    def _announce(self, labels: list[str]) -> None:
        """A label keeps its number when taught ones join it."""
        if any(label not in self._labels for label in labels):
            self._labels |= dict.fromkeys(labels)
            classes = [vision.VisionClass(class_id=i, class_name=name) for i, name in enumerate(self._labels)]
            head = header(self.now_ns(), self.camera_frame)
            self._label_info.publish(vision.LabelInfo(header=head, class_map=classes))

    def _camera_transform(self, calibration: Calibration) -> TransformStamped:
        rotation, position = camera_pose(
            calibration, calibration.camera_height_m or self.settings.camera_height_m
        )
        turn = cv2.Rodrigues(rotation)[0].ravel()
        angle_rad = float(np.linalg.norm(turn))
        x, y, z = (turn / angle_rad * math.sin(angle_rad / 2)).tolist()
        message = TransformStamped(
            header=header(self.now_ns(), self.belt_frame), child_frame_id=self.camera_frame
        )
        message.transform.translation = vector(*position)
        message.transform.rotation = Quaternion(x=x, y=y, z=z, w=math.cos(angle_rad / 2))
        return message


def _hypotheses(detection: msg.Detection) -> list[vision.ObjectHypothesis]:
    """The first is the answer, so that a reader who looks no further never takes a guess for one."""
    guesses = [(UNKNOWN, 1 - detection.score)] * detection.unknown
    guesses += [(each.part, each.score) for each in detection.candidates]
    return [vision.ObjectHypothesis(class_id=label, score=score) for label, score in guesses]


def _flat(detection: msg.Detection, frame_id: str) -> vision.Detection2D:
    box = detection.box
    message = vision.Detection2D(
        id=str(detection.id),
        results=[vision.ObjectHypothesisWithPose(hypothesis=each) for each in _hypotheses(detection)],
        bbox=vision.BoundingBox2D(size_x=float(box.width), size_y=float(box.height)),
    )
    message.header.stamp, message.header.frame_id = detection.header.stamp, frame_id
    message.bbox.center.position = vision.Point2D(x=box.x + box.width / 2, y=box.y + box.height / 2)
    return message


def _solid(detection: msg.Detection) -> vision.Detection3D:
    place, size = detection.pose.position, detection.size
    middle = flat_pose(place.x, place.y, yaw_from_message(detection.pose.orientation), size.z / 2)
    results = [vision.ObjectHypothesisWithPose(hypothesis=each) for each in _hypotheses(detection)]
    for result in results:
        result.pose.pose = detection.pose
    box = vision.BoundingBox3D(center=middle, size=size)
    return vision.Detection3D(header=detection.header, id=str(detection.id), results=results, bbox=box)


def main() -> None:
    run_node(BridgeNode)
