"""CPU of the four nodes on an empty belt, at 720p and 30 fps from memory."""

import itertools
import os
import sys
import tempfile
import time
from functools import partial

import psutil
from benchmarks.speed.measuring import Row, cpu_so_far_s
from brick_bringup.programs import environment
from tests.system.launching import Launch

from brick_core.line_file import REFERENCE_LINE, reference_line
from brick_core.nodes.process import run_node
from brick_core.tracks import Frame
from brick_perception.nodes.camera import CameraNode
from brick_perception.nodes.handover import Handover
from brick_perception.nodes.motion import MotionNode
from brick_perception.sources import Source
from brick_sorter.sim.belt import Belt
from brick_sorter.sim.camera import Camera
from brick_sorter.sim.settings import SimSettings, frame_stamp_ns

SETTLE_S = 3
RUN_S = 5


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


def shares(composed, runs):
    """Per cent of a core. The camera's process is started here, since no launch can give it this source."""
    given = {"line": REFERENCE_LINE, "camera": False, "motion": not composed, "start": True}
    with tempfile.TemporaryDirectory() as folder, Launch("sorter", folder, **given) as launch:
        words = ["--ros-args", "--remap", f"__ns:=/{launch.namespace}"]
        if composed:
            words = ["composed", *words, "--param", f"line:={REFERENCE_LINE}"]
        camera = psutil.Popen([sys.executable, __file__, *words], env=os.environ | environment("loopback"))
        try:
            launch.wait_for_log("The line is running")
            time.sleep(SETTLE_S)
            processes, used_s = [camera, *launch.nodes().values()], []
            for _ in range(runs):
                before_s = cpu_so_far_s(processes)
                time.sleep(RUN_S)
                used_s.append(cpu_so_far_s(processes) - before_s)
            assert "The line is stopped" not in launch.log, launch.log
        finally:
            camera.terminate()
            camera.wait()
    return [100 * each / RUN_S for each in used_s]


def measure(runs):
    yield Row("Four nodes on an empty belt", "% of a core", shares(True, runs), goal=15)
    yield Row("The same with compose:=false", "% of a core", shares(False, runs))


if __name__ == "__main__":
    handover = Handover()
    composed = (partial(MemoryCamera, handover), partial(MotionNode, handover))
    run_node(*composed) if "composed" in sys.argv else run_node(MemoryCamera)
