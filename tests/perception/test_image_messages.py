import array
import json
import subprocess
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.perception.recordings import BAYER, ENCODINGS, PACKED, image_message

from brick_core.errors import InputError
from brick_perception.image_messages import FrameDecoder, pixels_from_message

RED = np.full((16, 24, 3), (20, 30, 220), np.uint8)
SYSTEM_PYTHON = ["/usr/bin/env", "-i", "/usr/bin/python3", "-c"]
WITH_CV_BRIDGE = """
import json, sys
from cv_bridge import CvBridge, CvBridgeError
from sensor_msgs.msg import Image

def decode(fields):
    try:
        return CvBridge().imgmsg_to_cv2(Image(**dict(fields, data=bytes(fields["data"]))), "bgr8").tolist()
    except CvBridgeError:
        return None

json.dump([decode(fields) for fields in json.load(sys.stdin)], sys.stdout)
"""


@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize("padding", [0, 7])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_red_stays_red(encoding, padding, big_endian):
    image = pixels_from_message(image_message(RED, encoding, padding=padding, big_endian=big_endian))
    assert image.shape == RED.shape
    assert np.abs(image.astype(int) - (86 if "mono" in encoding else RED)).max() <= 3


def test_agrees_with_cv_bridge():
    if subprocess.run([*SYSTEM_PYTHON, "import cv_bridge, sensor_msgs.msg"], capture_output=True).returncode:
        pytest.skip("needs Debian's python3-cv-bridge and python3-sensor-msgs")
    picture = cv2.resize(np.random.default_rng(0).integers(0, 256, (4, 6, 3), np.uint8), (24, 16))
    messages = [image_message(picture, encoding) for encoding in (*PACKED, *BAYER)]
    messages.append(image_message(picture, "mono16", big_endian=True))
    names = ("height", "width", "encoding", "is_bigendian", "step")
    fields = [
        {name: getattr(each, name) for name in names} | {"data": each.data.tolist()} for each in messages
    ]
    output = subprocess.check_output([*SYSTEM_PYTHON, WITH_CV_BRIDGE], input=json.dumps(fields), text=True)
    compared = [(each, theirs) for each, theirs in zip(messages, json.loads(output), strict=True) if theirs]
    assert len(compared) >= len(messages) - 1
    for message, theirs in compared:
        assert np.abs(pixels_from_message(message) - np.array(theirs)).max() <= 1, message.encoding


@pytest.mark.parametrize("padding", [0, 8])
def test_bgr8_is_not_copied(padding):
    message = image_message(RED, padding=padding)
    message.data = array.array("B", message.data.tobytes())
    assert np.shares_memory(pixels_from_message(message), np.frombuffer(message.data, np.uint8))


GOOD, JPEG = image_message(RED), image_message(RED, "jpeg")
BAD = {
    "truncated": replace(GOOD, data=GOOD.data[:-1]),
    "encoding '32FC1'": replace(GOOD, encoding="32FC1"),
    "step": replace(GOOD, step=24),
    "empty": replace(GOOD, width=0),
    "limit": replace(GOOD, width=60_000, height=60_000),
    "odd size": replace(GOOD, encoding="nv12", width=23),
    "cannot be read": replace(JPEG, data=JPEG.data[:-12]),
}


@pytest.mark.parametrize(("cause", "bad"), BAD.items(), ids=BAD)
def test_bad_frames_are_dropped_and_counted_with_one_warning(cause, bad):
    warnings = []
    decoder = FrameDecoder(warnings.append)
    assert [decoder.decode(bad, 1), decoder.decode(bad, 2)] == [None, None]
    assert (decoder.decode(GOOD, 3).image == RED).all()
    assert decoder.dropped == 2
    assert len(warnings) == 1
    assert cause in warnings[0]


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [
        ([5, 14, 26], [5, 14, 26]),
        ([0, 0, 0], [100, 110, 120]),
        ([5, 5, 5], [5, 15, 25]),
        ([5, 0, 26], [5, 15, 26]),
    ],
)
def test_missing_stamps_come_from_the_time_of_arrival(stamps, expected):
    decoder = FrameDecoder(pytest.fail)
    frames = [
        decoder.decode(image_message(RED, stamp_ns=stamp), 100 + 10 * i) for i, stamp in enumerate(stamps)
    ]
    assert [frame.stamp_ns for frame in frames] == expected


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.sampled_from(ENCODINGS), st.integers(0, 9), st.integers(0, 9), st.integers(0, 80), st.integers(0, 900)
)
def test_any_header_gives_its_size_or_a_refusal(encoding, width, height, step, size):
    message = replace(GOOD, encoding=encoding, width=width, height=height, step=step, data=bytes(size))
    try:
        image = pixels_from_message(message)
    except InputError:
        return
    assert image.shape == (height, width, 3)
