"""What a stage sends is what the next one gets, and lock-step hands it over in one order."""

from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message

from brick_core.detections import Answer, Candidate, Detection, Grasp, Pose, Size
from brick_core.nodes import perception_messages as perception
from brick_core.nodes import sorting_messages as sorting
from brick_core.nodes.lock_step import LockStep, Step
from brick_core.sorting import ActuatorCommand, EncoderReading, Reason, SortEvent
from brick_core.tracks import Box, Crop, Extent, Track, TrackUpdate

STAMP_NS = 1_800_000_000_123_456_789
BOX = Box(np.int64(-2), 3, 5, 4)
PIXELS = np.arange(240, dtype=np.uint8).reshape(8, 10, 3)[:, 2:7]
CROP = Crop(2**52, STAMP_NS, PIXELS, (7, 9), BOX, np.float32(0.5), last=np.True_)
BARE = Detection("3001", "Brick 2 x 4", "bricks", "Red", 1, 0.5, False, (), BOX)
FULL = replace(
    BARE,
    candidates=(Candidate("3001", 0.1 + 0.2),),
    mask=np.eye(4, 5, dtype=bool),
    id=4,
    track_id=3,
    stamp_ns=STAMP_NS,
    pose=Pose(0.1, -0.2, 0.0),
    size=Size(0.032, 0.016, 0.011),
    velocity_mps=(0.2, 0),
    grasp=Grasp(0.1, -0.2, 0.005, 1.5, 0.02),
)
TRACKS = (Track(1, BOX), Track(2, BOX, Extent(0, 0.1, -0.2, 0.3), (0.2, 0.0), confirmed=False, cut_off=True))
CASES = {
    "tracks": (perception, "tracks", TrackUpdate(STAMP_NS, TRACKS, restarted=True)),
    "a crop with no calibration": (perception, "crop", CROP),
    "a calibrated crop": (
        perception,
        "crop",
        replace(CROP, to_belt=np.arange(9.0).reshape(3, 3).T, camera_height_m=0.3, velocity_mps=(0.2, 0.1)),
    ),
    "no part": (perception, "answer", Answer(3, STAMP_NS, ())),
    "two parts": (perception, "answer", Answer(3, STAMP_NS, (BARE, FULL))),
    "an event": (
        sorting,
        "event",
        SortEvent(STAMP_NS, 3, "pins", Reason.SORTED, 4, "2780", "Pin", "pins", "Black", 0.9),
    ),
    "all off": (sorting, "command", ActuatorCommand(0)),
    "all on": (sorting, "command", ActuatorCommand(STAMP_NS, True, 0.2, 1, (0, 6), 0)),
    "a reading": (sorting, "reading", EncoderReading(STAMP_NS, 12.5)),
}


def plain(value):
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, tuple):
        return [plain(each) for each in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


@pytest.mark.parametrize(("module", "kind", "value"), CASES.values(), ids=CASES)
def test_a_value_survives_the_wire(module, kind, value):
    message = getattr(module, f"{kind}_to_message")(value, "belt")
    received = deserialize_message(serialize_message(message), type(message))
    assert plain(getattr(module, f"{kind}_from_message")(received)) == plain(value)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), min_size=1, max_size=5), st.randoms())
def test_lock_step_handles_messages_in_one_order_however_topics_overtake_each_other(counts, random):
    wire = {"tracks": [], "detections": [], "progress": []}
    sender = LockStep("detector", "motion", print, wire["progress"].append)
    expected = []
    for index, step_counts in enumerate(counts, 1):
        for topic, count in zip(("tracks", "detections"), step_counts, strict=True):
            messages = [(topic, index, number) for number in range(count)]
            wire[topic] += messages
            expected += messages
            sender.sent[topic] += count
        expected.append(Step(index, index * 100))
        sender.acknowledge(expected[-1])

    handled = []
    receiver = LockStep("conveyor", "detector", handled.append, print)
    deliver = {topic: receiver.hold(topic, handled.append) for topic in ("tracks", "detections")}
    deliver["progress"] = receiver.on_progress
    arrivals = [topic for topic, messages in wire.items() for _ in messages]
    random.shuffle(arrivals)
    for topic in arrivals:
        deliver[topic](wire[topic].pop(0))
    assert handled == expected
