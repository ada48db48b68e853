"""A recording through the nodes in lock-step. It exits at the end, with a failure if `expect` is not met."""

from brick_bringup.description import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe("replay")
