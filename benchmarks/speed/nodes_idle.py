"""CPU of the four nodes on an empty belt, at 720p and 30 fps from memory."""

import argparse
import itertools
import os
import sys
import tempfile
import time

import psutil
from brick_bringup.programs import environment
from tests.system.launching import Launch

from brick_core.line_file import REFERENCE_LINE, reference_line
from brick_core.nodes.process import run_node
from brick_core.terminal import print_table
from brick_core.tracks import Frame
from brick_perception.nodes.camera import CameraNode
from brick_perception.sources import Source
from brick_sorter.sim.belt import Belt
from brick_sorter.sim.camera import Camera
from brick_sorter.sim.settings import SimSettings, frame_stamp_ns

GOAL = 0.15


class EmptyBelt(Source):
    def _frames(self):
        belt = Belt(SimSettings(), reference_line())
        camera, images = Camera(belt), []
        for index in range(30):
            belt.advance_to(frame_stamp_ns(index))
            images.append(camera.capture().image)
        yield None
        for index, image in enumerate(itertools.cycle(images)):
            yield Frame(image, frame_stamp_ns(index))


class MemoryCamera(CameraNode):
    def configure(self):
        self.source = EmptyBelt("memory", self.warn)


def cpu_s(nodes):
    return {name: sum(node.cpu_times()[:2]) for name, node in nodes.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Launch("sorter", folder, line=REFERENCE_LINE, camera=False, start=True) as launch,
    ):
        command = [sys.executable, __file__, "--ros-args", "--remap", f"__ns:=/{launch.namespace}"]
        camera = psutil.Popen(command, env=os.environ | environment("loopback"))
        try:
            launch.wait_for_log("The line is running")
            time.sleep(3)
            nodes = {"camera": camera} | launch.nodes()
            before_s = cpu_s(nodes)
            time.sleep(options.seconds)
            shares = {
                name: (after_s - before_s[name]) / options.seconds for name, after_s in cpu_s(nodes).items()
            }
            assert "The line is stopped" not in launch.log, launch.log
        finally:
            camera.terminate()
            camera.wait()
    shares["all"] = sum(shares.values())
    print_table(("node", "share of a core"), [(name, f"{share:.1%}") for name, share in shares.items()])
    sys.exit(0 if shares["all"] < GOAL else 1)


if __name__ == "__main__":
    run_node(MemoryCamera) if "--ros-args" in sys.argv else main()
