"""`brick record ros` against a real publisher in another process."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
import rclpy
from rclpy.context import Context
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import Image

from brick_core.nodes.geometry import stamp_to_message
from brick_perception.sources import open_source

RECORD = [sys.executable, "-c", "from brick_sorter.cli import main; main()", "record", "ros", "--json"]
DOMAIN = 77


def record_while_publishing(topics, qos, *options):
    context = Context()
    rclpy.init(context=context, domain_id=DOMAIN)
    node = rclpy.create_node("camera", context=context)
    publishers = [node.create_publisher(Image, topic, qos) for topic in topics]
    red = Image(height=24, width=32, step=96, encoding="rgb8", data=bytes([255, 0, 0] * 24 * 32))
    environment = os.environ | {"ROS_DOMAIN_ID": str(DOMAIN)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*RECORD, "--seconds", "0.5", *options], env=environment, **pipes) as process:
        try:
            for frame in range(1, 4000):
                red.header.stamp = stamp_to_message(frame * 30_000_000)
                for publisher in publishers:
                    publisher.publish(red)
                with suppress(subprocess.TimeoutExpired):
                    output, errors = process.communicate(timeout=0.03)
                    return process.returncode, output, errors
            pytest.fail("the recorder never finished")
        finally:
            process.kill()
            node.destroy_node()
            context.shutdown()


@pytest.mark.parametrize(
    "qos", [QoSProfile(depth=5), qos_profile_sensor_data], ids=["reliable", "best effort"]
)
def test_the_only_camera_is_recorded(tmp_path, qos):
    status, output, errors = record_while_publishing(["/cam/image_raw"], qos, "--lossless", "-o", tmp_path)
    assert status == 0, errors
    with open_source(tmp_path) as source:
        frames = list(source)
    assert len(frames) == json.loads(output)["frames"] > 1
    assert np.all(frames[0].image == (0, 0, 255))


def test_two_cameras_are_refused_until_one_is_chosen(tmp_path):
    cameras, qos = ["/left", "/right"], qos_profile_sensor_data
    status, _, errors = record_while_publishing(cameras, qos, "-o", tmp_path)
    assert status == 2
    assert "/left, /right" in errors
    assert record_while_publishing(cameras, qos, "-o", tmp_path, "--topic", "right")[0] == 0
