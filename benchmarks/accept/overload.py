"""The reference line in real time, with parts tipped on at random at 60 a minute and at ten times that."""

import argparse
import sys

from brick_core.line_file import reference_line
from brick_core.terminal import print_table
from brick_perception.bundle import read_bundle
from brick_perception.fusion import Fuser
from brick_perception.inference.detector import Detector
from brick_sorter.live import LivePipeline
from brick_sorter.rig import open_rig
from brick_sorter.sim.settings import SimSettings
from brick_sorter.unattended import HaltWatch

CALM_PER_MINUTE = 60


def run(detector, parts, parts_per_minute):
    settings = SimSettings(parts=parts, seed=1000, side_by_side=True, parts_per_minute=parts_per_minute)
    with open_rig(settings, reference_line(), real_time=True) as rig:
        pipeline = LivePipeline(rig, Fuser(detector))
        pipeline.observers.append(watch := HaltWatch(pipeline.stop))
        records = sum(1 for _ in pipeline.run())
        minutes = (rig.source.belt.now_ns - watch.start_ns) / 60e9
    if watch.cause:
        sys.exit(watch.cause)
    score = rig.scorer.score
    return {
        "offered a minute": parts_per_minute,
        "fed a minute": score.parts / minutes,
        "sorted a minute": score.right / minutes,
        "parts": score.parts,
        "records": records,
        "wrong": score.wrong,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=300)
    parts, detector = parser.parse_args().parts, Detector(read_bundle(None))
    calm, flood = (run(detector, parts, CALM_PER_MINUTE * factor) for factor in (1, 10))
    print_table(list(calm), [list(calm.values()), list(flood.values())], "Overload, simulated")
    passed = (
        flood["wrong"] <= calm["wrong"]
        and flood["sorted a minute"] >= calm["sorted a minute"] / 2
        and flood["records"] == flood["parts"]
    )
    sys.exit(not passed)


if __name__ == "__main__":
    main()
