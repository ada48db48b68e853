"""The four nodes, fed in real time from a recording of the fast belt: losses, accuracy, latency, memory."""

import argparse
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from brick_msgs.msg import Crop, DetectionArray, TrackArray
from tests.system.launching import Launch, brick
from tests.system.probe import Probe

from brick_core.nodes.geometry import stamp_from_message
from brick_core.nodes.perception_messages import answer_from_message, tracks_from_message
from brick_core.terminal import print_table
from brick_sorter.expectations import Comparison, read_expected
from brick_sorter.records import Record
from brick_sorter.sim.belt import sim_line
from brick_sorter.sim.settings import START_NS, sim_settings

GOAL_LATENCY_S = 0.1
GOAL_MB = 600


def play(bag, folder):
    line = folder / "line.json"
    line.write_text(sim_line(sim_settings("sim:fast")).model_dump_json())
    with Launch("sorter", folder, source=bag, line=line, start=True) as launch, Probe(launch) as watcher:
        tracks, answers = watcher.collect("tracks", TrackArray), watcher.collect("detections", DetectionArray)
        crops_s, answers_s = {}, {}
        subscribe = watcher.node.create_subscription
        subscribe(Crop, "crops", lambda m: crops_s.setdefault(key(m), time.monotonic()), 256)
        subscribe(DetectionArray, "detections", lambda m: answers_s.setdefault(key(m), time.monotonic()), 256)
        watcher.until(lambda: tracks)
        began_s = time.monotonic()
        nodes = {name: node for name, node in launch.nodes().items() if name != "starter"}
        before_s = sum(sum(node.cpu_times()[:2]) for node in nodes.values())
        while "has ended" not in launch.log:
            assert launch.running, launch.log
            watcher.spin(1)
        cores = (sum(sum(node.cpu_times()[:2]) for node in nodes.values()) - before_s) / (
            time.monotonic() - began_s
        )
        megabytes = sum(node.memory_full_info().pss for node in nodes.values()) / 1e6
        watcher.spin(1)
    return (
        tracks,
        answers,
        [answers_s[each] - crops_s[each] for each in answers_s if each in crops_s],
        megabytes,
        cores,
    )


def key(message):
    """An answer bears the stamp of the crop that settled it."""
    return message.track_id, stamp_from_message(message.header.stamp)


def differences(bag, tracks, answers):
    comparison = Comparison([each.model_copy(update={"colour": None}) for each in read_expected(bag)])
    offset_ns = stamp_from_message(tracks[0].header.stamp) - START_NS
    for update in map(tracks_from_message, tracks):
        comparison.on_tracks(replace(update, stamp_ns=update.stamp_ns - offset_ns))
    for answer in map(answer_from_message, answers):
        for detection in answer.detections:
            comparison.on_record(Record(answer.track_id, detection.stamp_ns - offset_ns, detection))
    return Counter(each.kind for verdict in comparison.verdicts() for each in verdict.differences)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=600)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        bag = Path(name, "bag")
        brick("record", "sim:fast", "--out", bag, "--parts", options.parts, "--seed", 700)
        tracks, answers, latencies_s, megabytes, cores = play(bag, Path(name))
        kinds = differences(bag, tracks, answers)
    median_s, worst_s = np.percentile(latencies_s, [50, 99])
    rows = [
        ("parts", options.parts),
        ("lost", kinds["missed"]),
        ("doubled", kinds["doubled"]),
        ("named right and sure", f"{1 - (kinds['renamed'] + kinds['missed']) / options.parts:.1%}"),
        ("last crop to detection, median (ms)", median_s * 1e3),
        ("99th percentile (ms)", worst_s * 1e3),
        ("cores", cores),
        ("PSS (MB)", megabytes),
    ]
    print_table(("measure", "value"), rows)
    sys.exit(0 if not kinds["missed"] and worst_s <= GOAL_LATENCY_S and megabytes < GOAL_MB else 1)


if __name__ == "__main__":
    main()
