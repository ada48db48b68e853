"""The whole line: camera, motion, detector and conveyor."""

from brick_bringup.description import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe("sorter")
