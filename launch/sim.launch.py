"""The whole line on the simulated belt."""

from brick_bringup.description import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe("sim")
