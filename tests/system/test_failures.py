"""Nodes that are killed, interrupted, overloaded or given a new model while the line runs."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from brick_msgs.msg import ActuatorCommand, Crop, DetectionArray, Heartbeat, SortEvent
from brick_msgs.srv import LoadModel
from diagnostic_msgs.msg import DiagnosticArray

from brick_core.nodes.perception_messages import crop_to_message
from brick_perception.bundle import SHIPPED_BUNDLE
from brick_perception.motion import Tracker


@pytest.fixture
def running(launch, probe, long_film, line_file, tmp_path):
    ledger = tmp_path / "ledger.sqlite"
    line = launch("sorter", line=line_file, source=long_film, use_sim_time=True, start=True, ledger=ledger)
    operator = probe(line)
    operator.answers = operator.collect("detections", DetectionArray)
    operator.events = operator.collect("sort_events", SortEvent)
    operator.commands = operator.collect("sim/actuators", ActuatorCommand)
    operator.run_clock()
    operator.state("running")
    return line, operator


def test_after_each_node_is_killed_the_line_waits_for_reset_and_start_and_reuses_no_id(running):
    line, operator = running
    for name in ("motion", "detector", "conveyor"):
        victim = operator.kill(name)
        operator.until(lambda: not operator.commands[-1].enabled)
        operator.until(lambda: line.node(name) != victim)  # noqa: B023
        heard = len(operator.answers)
        operator.until(lambda: len(operator.answers) > heard)  # noqa: B023
        assert not operator.commands[-1].enabled, "perception is back, but nobody has started the line"
        assert name == "conveyor" or not operator.call("start").success
        assert operator.call("reset").success
        assert operator.call("start").success
        operator.state("running")
        operator.until(lambda: operator.commands[-1].belt_speed > 0)
    track_ids = [answer.track_id for answer in operator.answers]
    ids = [detection.id for answer in operator.answers for detection in answer.detections]
    assert len(set(track_ids)) == len(track_ids)
    assert len(set(ids)) == len(ids)


def test_a_new_model_loses_no_part_and_ctrl_c_leaves_all_safe(running, tmp_path):
    line, operator = running
    refusal = operator.call("load_model", LoadModel, path=str(tmp_path / "missing"))
    assert not refusal.success
    assert "missing" in refusal.message
    other = shutil.copytree(os.environ.get("BRICK_MODEL", SHIPPED_BUNDLE), tmp_path / "other model")
    assert operator.call("load_model", LoadModel, patience_s=60, path=str(other)).success
    assert f"Loaded {other}" in line.log
    operator.until(lambda: len(operator.events) >= 3)
    assert all(event.detection_id for event in operator.events)
    assert operator.state().state == "running"

    assert line.interrupt() == 0
    operator.until(lambda: not operator.commands[-1].enabled)
    assert "Traceback" not in line.log
    assert "exited with" not in line.log
    last = operator.commands[-1]
    assert (last.enabled, last.belt_speed, last.feeder, list(last.open_gates)) == (False, 0, 0, [])
    with closing(sqlite3.connect(tmp_path / "ledger.sqlite")) as ledger:
        (written,) = ledger.execute("SELECT count(*) FROM parts").fetchone()
    operator.until(lambda: len(operator.events) >= written)
    operator.spin(0.3)
    assert len(operator.events) == written


def test_a_flooded_detector_skips_views_keeps_its_heartbeat_and_answers_no_track_twice(launch, probe, film):
    tracker = Tracker()
    crop = next(crop for frame in film for crop in tracker.update(frame).crops)
    line = launch("perception", camera=False, motion=False)
    motion = probe(line)
    answers, beats = motion.collect("detections", DetectionArray), motion.collect("heartbeat", Heartbeat)
    reports = motion.collect("/diagnostics", DiagnosticArray)
    crops = motion.publisher("crops", Crop, 256)
    motion.until(lambda: beats)
    message, count = crop_to_message(crop, "belt"), 200
    message.last = True
    # Twenty seconds' worth of the fast belt, all at once.
    for message.track_id in range(1, count + 1):
        message.header.stamp.sec, tenths = divmod(message.track_id, 10)
        message.header.stamp.nanosec = tenths * 10**8
        crops.publish(message)
    beats.clear()
    motion.until(lambda: answers and answers[-1].track_id == count and beats)
    answered = [answer.track_id for answer in answers]
    assert answered == sorted(set(answered))
    assert len(answered) < count

    def skipped():
        return {pair.key: pair.value for report in reports for pair in report.status[0].values}.get(
            "crops skipped"
        )

    motion.until(lambda: skipped() == str(count - len(answered)))
    assert "faster than they can be named" in line.log
