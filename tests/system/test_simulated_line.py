"""Belt, motion, detector and conveyor as four processes, judged by where the parts ended."""

import json

import numpy as np
from brick_msgs.msg import BeltPartArray, DetectionArray, SortEvent
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image
from tests.system.launching import brick, read_records, wait_for
from visualization_msgs.msg import MarkerArray

from brick_core.line_file import Route, reference_line
from brick_core.nodes.geometry import image_from_message

VIEW_END_M = 0.16


def test_parts_end_in_their_bins_as_under_brick_sort(launch, tmp_path):
    score, output = tmp_path / "score.json", tmp_path / "records.jsonl"
    line = launch("sim", parts=12, seed=3, lock_step=True, score=score, output=output)
    wait_for(lambda: set(line.nodes()) == {"belt", "motion", "detector", "conveyor"}, lambda: line.log)
    assert line.wait() == 0, line.log
    assert "Traceback" not in line.log
    # On a busy machine a node may be slow to start, and the belt says that it waits.
    assert not [row for row in line.log.splitlines() if "WARN" in row and "Waiting for the" not in row]
    ended = json.loads(score.read_text())
    assert (ended["parts"], ended["missed"], ended["doubled"], ended["wrong"]) == (12, 0, 0, 0)
    assert ended["right"] >= 10
    assert read_records(output.read_text()) == read_records(
        brick("sort", "sim", "--parts", 12, "--seed", 3, "--json")
    )


def test_the_example_arm_picks_what_it_claims_and_watchers_see_it(launch, probe, tmp_path):
    score = tmp_path / "score.json"
    line = launch("sim", seed=1, lock_step=True, real_time=True, arm="all", score=score)
    watcher = probe(line)
    events = watcher.collect("sort_events", SortEvent)
    answers = watcher.collect("detections", DetectionArray)
    parts = watcher.collect("belt_parts", BeltPartArray)
    markers = watcher.collect("markers", MarkerArray)
    reports = watcher.collect("/diagnostics", DiagnosticArray)
    pictures = []
    viewer = watcher.node.create_subscription(Image, "image_annotated", pictures.append, 1)
    assert np.shape(image_from_message(watcher.until(lambda: pictures)[0])) == (720, 1280, 3)
    watcher.node.destroy_subscription(viewer)

    def picked():
        """A watcher may meet the conveyor seconds before the detector, and miss the first detections."""
        seen = {each.id: each for answer in answers for each in answer.detections}
        picks = [event for event in events if event.reason == "picked"]
        return [(event, seen[event.detection_id]) for event in picks if event.detection_id in seen]

    def places_m():
        return [part.x for message in parts for part in message.parts if part.detection_id == detection.id]

    watcher.until(lambda: len(picked()) >= 3)
    event, detection = picked()[-1]
    # Each topic has a queue of its own, so the others may be read later than the event.
    watcher.until(lambda: max(places_m(), default=0) > VIEW_END_M)
    watcher.until(lambda: any(each.text == detection.part for message in markers for each in message.markers))
    nodes = {f"/{line.namespace}/{name}" for name in ("belt", "motion", "detector", "conveyor")}
    watcher.until(lambda: {status.name for report in reports for status in report.status} >= nodes)
    assert line.interrupt() == 0
    assert "Traceback" not in line.log
    assert "exited with" not in line.log
    assert line.log.count("Missed") == line.log.count("sim/pick did not answer"), "no grasp fails"
    assert json.loads(score.read_text())["picked"] >= 3

    assert event.bin == "arm"
    assert detection.header.frame_id == f"{line.namespace}/belt"
    assert detection.has_pose and detection.has_grasp and detection.has_velocity  # noqa: PT018
    assert image_from_message(detection.mask).shape == (detection.box.height, detection.box.width)
    assert places_m() == sorted(places_m())


def test_without_lock_step_the_belt_follows_the_clock_and_its_gates_still_hit(launch, probe, tmp_path):
    score, output = tmp_path / "score.json", tmp_path / "records.jsonl"
    # With one bin for every part, only a gate that misses can put a part in the wrong place.
    route = Route(bin="pins", categories=reference_line().mechanism.bins)
    path = tmp_path / "line.json"
    path.write_text(reference_line().model_copy(update={"routes": (route,)}).model_dump_json())
    line = launch("sim", line=path, parts=3, seed=3, use_sim_time=True, score=score, output=output)
    player = probe(line)
    player.run_clock()
    player.until(score.exists)
    assert line.wait() == 0, line.log
    ended, records = json.loads(score.read_text()), read_records(output.read_text())
    assert (ended["parts"], ended["missed"], ended["doubled"], ended["false"]) == (3, 0, 0, 0)
    assert ended["wrong"] == 0
    assert ended["right"] == sum(record["reason"] == "sorted" for record in records) > 0
