"""The camera node and the motion node in one process. `image_raw` is published only for other subscribers."""

from functools import partial

from brick_core.nodes.process import run_node
from brick_perception.nodes.camera import CameraNode
from brick_perception.nodes.handover import Handover
from brick_perception.nodes.motion import MotionNode


def main() -> None:
    handover = Handover()
    run_node(partial(CameraNode, handover), partial(MotionNode, handover))
