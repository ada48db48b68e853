"""The four nodes, fed in real time from a recording of the fast belt: losses, accuracy, latency, memory."""

import json
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from benchmarks.speed.measuring import Row, cpu_so_far_s
from brick_msgs.msg import Crop, DetectionArray, TrackArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from tests.system.launching import Launch, brick
from tests.system.probe import Probe

from brick_core.nodes.geometry import stamp_from_message
from brick_core.nodes.perception_messages import answer_from_message, tracks_from_message
from brick_sorter.expectations import Comparison, read_expected
from brick_sorter.records import Record
from brick_sorter.sim.belt import sim_line
from brick_sorter.sim.settings import START_NS, sim_settings

PARTS = 600
DISCOVERY_S = 3


def play(bag, folder):
    line = folder / "line.json"
    line.write_text(sim_line(sim_settings("sim:fast")).model_dump_json())
    held = folder / "held.yaml"
    held.write_text("/**/camera: {ros__parameters: {autostart: false}}")
    given = {"source": bag, "line": line, "start": True, "params_file": held}
    with Launch("sorter", folder, **given) as launch, Probe(launch) as watcher:
        tracks, answers = watcher.collect("tracks", TrackArray), watcher.collect("detections", DetectionArray)
        crops_s, answers_s = {}, {}
        subscribe = watcher.node.create_subscription
        subscribe(Crop, "crops", lambda m: crops_s.setdefault(key(m), time.monotonic()), 256)
        subscribe(DetectionArray, "detections", lambda m: answers_s.setdefault(key(m), time.monotonic()), 256)
        # The camera is held back until every node has had time to learn of the probe.
        watcher.until(lambda: all(map(watcher.node.count_publishers, ("crops", "detections"))))
        watcher.spin(DISCOVERY_S)
        for step in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
            assert watcher.call("camera/change_state", ChangeState, transition=Transition(id=step)).success
        watcher.until(lambda: tracks)
        began_s = time.monotonic()
        nodes = [node for name, node in launch.nodes().items() if name != "starter"]
        before_s = cpu_so_far_s(nodes)
        while "has ended" not in launch.log:
            assert launch.running, launch.log
            watcher.spin(1)
        cores = (cpu_so_far_s(nodes) - before_s) / (time.monotonic() - began_s)
        megabytes = sum(node.memory_full_info().pss for node in nodes) / 1e6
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
            # As in the simulator's score, the best guess counts even where it is doubted.
            guess = replace(detection, unknown=False)
            comparison.on_record(Record(answer.track_id, detection.stamp_ns - offset_ns, guess))
    return Counter(each.kind for verdict in comparison.verdicts() for each in verdict.differences)


def named_wrongly_on_the_reference_line(folder):
    brick("sort", "sim", "--parts", PARTS, "--seed", 701, "--score", folder / "score.json")
    return PARTS - json.loads((folder / "score.json").read_text())["right_part"]


def measure(_):
    """One run, which lasts a minute."""
    with tempfile.TemporaryDirectory() as name:
        bag = Path(name, "bag")
        brick("record", "sim:fast", "--out", bag, "--parts", PARTS, "--seed", 700)
        tracks, answers, latencies_s, megabytes, cores = play(bag, Path(name))
        kinds = differences(bag, tracks, answers)
        reference = 100 * named_wrongly_on_the_reference_line(Path(name)) / PARTS
    wrong = 100 * (kinds["renamed"] + kinds["missed"]) / PARTS
    median_ms, worst_ms = 1000 * np.percentile(latencies_s, [50, 99])
    yield Row(f"Four nodes on the fast belt: lost, of {PARTS}", "parts", [kinds["missed"]], goal=0)
    yield Row("  reported twice", "parts", [kinds["doubled"]])
    yield Row(f"  not named right (reference line: {reference:.1f})", "%", [wrong], round(reference + 1, 2))
    yield Row("  last crop to detection, median", "ms", [median_ms])
    yield Row("  last crop to detection, 99th percentile", "ms", [worst_ms], goal=100)
    yield Row("  memory of all, PSS", "MB", [megabytes], goal=600)
    yield Row("  CPU of all", "cores", [cores])
