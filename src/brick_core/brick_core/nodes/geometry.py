"""Stamps, frames, pictures and shapes as standard messages.

Generated messages accept only Python's own numbers, hence the conversions.
"""

import math

import numpy as np
from brick_msgs import msg
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from numpy.typing import NDArray
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from brick_core.detections import Grasp
from brick_core.tracks import Box, Extent


def stamp_to_message(stamp_ns: int) -> Time:
    sec, nanosec = divmod(int(stamp_ns), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def stamp_from_message(stamp: Time) -> int:
    return int(stamp.sec * 10**9 + stamp.nanosec)


def header(stamp_ns: int, frame_id: str) -> Header:
    return Header(stamp=stamp_to_message(stamp_ns), frame_id=frame_id)


def image_to_message(pixels: NDArray[np.uint8], head: Header) -> Image:
    """bgr8, or mono8 for an array with two axes."""
    height, width = pixels.shape[:2]
    encoding, step = ("mono8", width) if pixels.ndim == 2 else ("bgr8", width * 3)
    message = Image(header=head, height=height, width=width, encoding=encoding, step=step)
    # Assigning to `data` would copy twice, or check every byte in Python.
    message.data.frombytes(np.ascontiguousarray(pixels).reshape(-1).data)
    return message


def image_from_message(message: Image) -> NDArray[np.uint8]:
    """A view of what `image_to_message` made."""
    shape = (message.height, message.width, *(() if message.encoding == "mono8" else (3,)))
    return np.frombuffer(message.data, np.uint8).reshape(shape)


def box_to_message(box: Box) -> msg.Box:
    return msg.Box(x=int(box.x), y=int(box.y), width=int(box.width), height=int(box.height))


def box_from_message(message: msg.Box) -> Box:
    return Box(message.x, message.y, message.width, message.height)


def extent_to_message(extent: Extent) -> msg.Extent:
    return msg.Extent(**{name: float(value) for name, value in extent._asdict().items()})


def extent_from_message(message: msg.Extent) -> Extent:
    return Extent(message.x_min, message.x_max, message.y_min, message.y_max)


def vector(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Vector3:
    return Vector3(x=float(x), y=float(y), z=float(z))


def point(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Point:
    return Point(x=float(x), y=float(y), z=float(z))


def grasp_to_message(grasp: Grasp) -> msg.Grasp:
    return msg.Grasp(point=point(*grasp[:3]), yaw=float(grasp.yaw_rad), opening=float(grasp.opening_m))


def grasp_from_message(message: msg.Grasp) -> Grasp:
    return Grasp(message.point.x, message.point.y, message.point.z, message.yaw, message.opening)


def flat_pose(x_m: float, y_m: float, yaw_rad: float = 0.0, z_m: float = 0.0) -> Pose:
    turn = Quaternion(z=math.sin(yaw_rad / 2), w=math.cos(yaw_rad / 2))
    return Pose(position=point(x_m, y_m, z_m), orientation=turn)


def yaw_from_message(turn: Quaternion) -> float:
    return 2 * math.atan2(turn.z, turn.w)
