"""Camera, motion and detector, or any of them, with no conveyor."""

from brick_bringup.description import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe("perception")
