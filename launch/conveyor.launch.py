"""The conveyor alone, for a host that has no OpenCV or ONNX Runtime."""

from brick_bringup.description import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe("conveyor")
