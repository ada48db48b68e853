"""CPU time of one scene in the paper's layout, with our render settings and with BlenderProc's defaults.

The defaults take minutes a view, so the first few of the scene's 20 views are rendered and stand for all.
"""

import argparse
import resource
import sys
import tempfile
from pathlib import Path

from brick_core.terminal import print_table
from brick_training.blender.process import SAMPLES, render_scenes
from brick_training.blender.renderer import Cycles
from brick_training.parts import choose_parts

GOAL = 0.1


def children_cpu_s():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(renderer, views, samples):
    """CPU seconds to start Blender and drop the parts, for one view, and for the whole scene."""
    with tempfile.TemporaryDirectory() as folder:
        ((_, scene),) = renderer.draw(0, Path(folder))
        scene = scene.model_copy(update={"cameras": scene.cameras[:views]})
        before_s = children_cpu_s()
        (rendered,) = render_scenes([scene], renderer.meshes, Path(folder), samples)
    set_up_s, view_s = children_cpu_s() - before_s - rendered.render_cpu_s, rendered.render_cpu_s / views
    return set_up_s, view_s, set_up_s + renderer.views * view_s


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--views", type=int, default=2)
    views = parser.parse_args().views
    renderer = Cycles(**choose_parts([], "paper", None)._asdict())
    ours, defaults = (measure(renderer, views, samples) for samples in (SAMPLES, None))
    rows = [("ours", *ours), ("BlenderProc's defaults", *defaults)]
    print_table(
        ("settings", "set-up", "a view", "a scene of 20 views"), rows, "CPU seconds, 55 parts, 512x512"
    )
    print(f"Ours take {ours[2] / defaults[2]:.1%} of the time. The goal is at most {GOAL:.0%}.")
    return int(ours[2] > GOAL * defaults[2])


if __name__ == "__main__":
    sys.exit(main())
