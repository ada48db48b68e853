"""Every topic's name, type and quality of service. Names are relative, so a namespace gives a second line."""

from typing import NamedTuple

from brick_msgs import msg
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image


class Topic(NamedTuple):
    name: str
    kind: type
    depth: int
    """Messages that wait for a slow subscriber before the oldest is dropped."""
    lossy: bool = False
    """Only the newest matter, so it is subscribed to as sensor data."""

    def qos(self, *, subscribing: bool, lock_step: bool = False) -> QoSProfile:
        if lock_step:
            # A node that starts late still gets the first step, so a run needs no roll call.
            return QoSProfile(depth=self.depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        if subscribing and self.lossy:
            return QoSProfile(depth=self.depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        # A reliable publisher serves both kinds of subscriber.
        return QoSProfile(depth=self.depth)


IMAGE = Topic("image_raw", Image, 5, lossy=True)
COMPRESSED_IMAGE = Topic("image_raw/compressed", CompressedImage, 5, lossy=True)
CAMERA_INFO = Topic("camera_info", CameraInfo, 5, lossy=True)
ANNOTATED_IMAGE = Topic("image_annotated", Image, 1, lossy=True)
TRACKS = Topic("tracks", msg.TrackArray, 64)
CROPS = Topic("crops", msg.Crop, 256)
DETECTIONS = Topic("detections", msg.DetectionArray, 256)
HEARTBEAT = Topic("heartbeat", msg.Heartbeat, 4, lossy=True)
BELT_PARTS = Topic("belt_parts", msg.BeltPartArray, 1)
BELT_STATE = Topic("belt_state", msg.BeltState, 10)
SORT_EVENTS = Topic("sort_events", msg.SortEvent, 2048)
ACTUATORS = Topic("sim/actuators", msg.ActuatorCommand, 64)
ENCODER = Topic("sim/encoder", msg.EncoderReading, 16)
PROGRESS = Topic("progress", msg.Progress, 64)
