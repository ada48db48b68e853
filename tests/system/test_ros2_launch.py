"""The launch files under the real `ros2 launch`, and the bridge. Both need more than the wheels have."""

import json
import subprocess

import pytest
from rclpy.qos import DurabilityPolicy, QoSProfile
from tests.system.launching import TIMEOUT_S, brick, read_records

pytest.importorskip("launch_ros", reason="ROS 2's launch_ros is not installed")

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def ros2(*words):
    done = subprocess.run(["ros2", *words], capture_output=True, text=True, check=True, timeout=TIMEOUT_S)
    return done.stdout


def interrupt_cleanly(line, nodes):
    assert line.interrupt() == 0
    assert line.log.count("process has finished cleanly") == nodes, line.log
    assert "Traceback" not in line.log


def test_sim_is_seen_by_ros2_topic_and_through_the_bridge(launch, probe):
    vision = pytest.importorskip("vision_msgs.msg")
    tf = pytest.importorskip("tf2_msgs.msg")
    line = launch("sim", ros2=True, lock_step=True, real_time=True, bridge=True)
    watcher = probe(line)
    flat = watcher.collect("detections_2d", vision.Detection2DArray)
    solid = watcher.collect("detections_3d", vision.Detection3DArray)
    topic = (f"/{line.namespace}/detections", "brick_msgs/msg/DetectionArray")
    assert "category_score:" in ros2("topic", "echo", "--once", "--no-daemon", *topic)
    labels = watcher.collect("label_info", vision.LabelInfo, LATCHED)
    frames = watcher.collect("/tf_static", tf.TFMessage, LATCHED)
    watcher.until(
        lambda: labels and frames and all(any(m.detections for m in seen) for seen in (flat, solid))
    )
    (camera,) = frames[0].transforms
    assert (camera.header.frame_id, camera.child_frame_id) == (
        solid[0].header.frame_id,
        flat[0].header.frame_id,
    )
    assert camera.transform.translation.z == pytest.approx(0.3)
    assert abs(camera.transform.rotation.x) == pytest.approx(1), "it looks straight down"
    found = next(message.detections[0] for message in flat if message.detections)
    assert found.results[0].hypothesis.class_id in {label.class_name for label in labels[-1].class_map}
    assert 0 < found.bbox.center.position.x < 1280
    interrupt_cleanly(line, 5)


def test_replay_gives_its_verdict_as_the_exit_status(launch, bag, tmp_path):
    records, expect = read_records(brick("sort", bag, "--json")), tmp_path / "expected.jsonl"
    for expected, status in [(records, 0), (records[1:], 1)]:
        expect.write_text("\n".join(map(json.dumps, expected)))
        replay = launch("replay", ros2=True, bag=bag, expect=expect)
        assert replay.wait() == status, replay.log
    misspelt = launch("replay", ros2=True, bag=bag, expct=expect)
    assert misspelt.wait() == 1
    assert "Did you mean 'expect'?" in misspelt.log


def test_sorter_runs_and_respawns_a_killed_node(launch, probe, long_film, line_file):
    line = launch("sorter", ros2=True, line=line_file, source=long_film, use_sim_time=True)
    operator = probe(line)
    operator.run_clock()
    assert operator.call("start").success
    operator.state("running")
    operator.kill("motion")
    assert operator.call("reset").success
    assert operator.call("start").success
    operator.state("running")
    interrupt_cleanly(line, 3)


def test_perception_and_conveyor_make_a_line_together(launch, probe, long_film, line_file):
    seeing = launch("perception", ros2=True, line=line_file, source=long_film, use_sim_time=True)
    together = {"namespace": seeing.namespace, "use_sim_time": True}
    sorting = launch("conveyor", ros2=True, line=line_file, start=True, **together)
    operator = probe(sorting)
    operator.run_clock()
    operator.state("running")
    interrupt_cleanly(seeing, 2)
    interrupt_cleanly(sorting, 2)


def test_a_refusal_ends_the_launch_instead_of_respawning(launch):
    line = launch("conveyor", ros2=True, line="3001")
    assert line.wait() == 1
    assert line.log.count("Cannot read 3001") == 1
