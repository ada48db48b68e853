"""Whatever publishes the frames, the nodes take them or say what is wrong."""

from functools import partial

import cv2
import numpy as np
import pytest
from brick_msgs.msg import Crop, DetectionArray, Heartbeat, TrackArray
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from tests.perception.motion.test_real_videos import VIDEOS

from brick_core.nodes.geometry import header, image_to_message, stamp_from_message
from brick_core.tracks import Frame
from brick_perception.nodes.image_input import SILENCE_NS

HOUR_NS = 3600 * 10**9
"""Later than any stamp that motion makes up for the repeated frames of a warm-up."""


def as_raw(frame):
    return image_to_message(frame.image, header(frame.stamp_ns, "lens"))


def as_jpeg(frame):
    data = cv2.imencode(".jpg", frame.image)[1].tobytes()
    return CompressedImage(header=header(frame.stamp_ns, "lens"), format="jpeg", data=data)


def found(answers):
    return [detection for answer in answers for detection in answer.detections]


def warm_up(driver, publisher, message, *replies):
    """A frame is lost until both ends know of each other, so send one until each list has a reply."""
    timer = driver.node.create_timer(0.2, lambda: publisher.publish(message))
    driver.until(lambda: all(replies))
    driver.node.destroy_timer(timer)


def stamped(messages, stamp_ns):
    return [each for each in messages if stamp_from_message(each.header.stamp) == stamp_ns]


def send(driver, publisher, message, replies):
    """Gives the reply that has the frame's stamp."""
    publisher.publish(message)
    return driver.until(lambda: stamped(replies, stamp_from_message(message.header.stamp)), timeout_s=30)[0]


DRIVERS = {
    "best effort, with no camera_info": ("image_raw", as_raw, qos_profile_sensor_data, False),
    "reliable, with a camera_info of zeros": ("image_raw", as_raw, 10, True),
    "compressed": ("image_raw/compressed", as_jpeg, 10, False),
}


@pytest.mark.parametrize(("topic", "encode", "qos", "zero_info"), DRIVERS.values(), ids=DRIVERS)
def test_another_driver_can_take_the_cameras_place(launch, probe, film, topic, encode, qos, zero_info):
    line = launch("perception", camera=False, image_topic="usb/image_raw")
    driver = probe(line)
    tracks, answers = driver.collect("tracks", TrackArray), driver.collect("detections", DetectionArray)
    if zero_info:
        infos = driver.node.create_publisher(CameraInfo, "usb/camera_info", 10)
        driver.node.create_timer(0.1, lambda: infos.publish(CameraInfo()))
    crops, beats = driver.collect("crops", Crop), driver.collect("heartbeat", Heartbeat)
    driver.until(lambda: "detector" in {beat.source for beat in beats})
    empty = encode(Frame(film[0].image, 1))
    publisher = driver.publisher(f"usb/{topic}", type(empty), qos)
    warm_up(driver, publisher, empty, tracks)
    for frame in film:
        send(driver, publisher, encode(Frame(frame.image, frame.stamp_ns + HOUR_NS)), tracks)
        # The film goes faster than real time, and a detector that fell behind it would skip parts.
        driver.until(lambda: {c.track_id for c in crops if c.last} <= {each.track_id for each in answers})
    driver.until(lambda: len(found(answers)) >= 3)
    driver.spin(0.3)
    assert len(found(answers)) == 3


def test_silence_is_explained_then_large_and_damaged_frames_are_handled(launch, probe):
    line = launch("perception", camera=False, detector=False)
    driver = probe(line)
    driver.node.create_publisher(Image, "usb_cam/picture", 1)
    tracks, reports = driver.collect("tracks", TrackArray), driver.collect("/diagnostics", DiagnosticArray)
    line.wait_for_log(f"No image on /{line.namespace}/image_raw.")
    hint = f"Image topics: /{line.namespace}/usb_cam/picture."
    driver.until(lambda: reports and hint in reports[-1].status[0].message)

    publisher = driver.publisher("image_raw", Image, qos_profile_sensor_data)
    warm_up(driver, publisher, as_raw(Frame(np.full((720, 1280, 3), 128, np.uint8), 1)), tracks)
    stamps_ns = iter(range(HOUR_NS, 2 * HOUR_NS, 33_333_333))
    for size in [(720, 1280), (1080, 1920)]:
        picture = np.full((*size, 3), 128, np.uint8)
        # Three at a time, which is as far as a busy motion node falls behind.
        for _ in range(10):
            sent_ns = [next(stamps_ns) for _ in range(3)]
            for stamp_ns in sent_ns:
                publisher.publish(image_to_message(picture, header(stamp_ns, "lens")))
            driver.until(partial(stamped, tracks, sent_ns[-1]), timeout_s=30)
            assert all(stamped(tracks, stamp_ns) for stamp_ns in sent_ns)

    for _ in range(2):
        publisher.publish(Image(width=1920, height=1080, step=5760, encoding="bgr8", data=b"short"))
    send(driver, publisher, as_raw(Frame(picture, next(stamps_ns))), tracks)
    values = lambda: {pair.key: pair.value for pair in reports[-1].status[0].values}  # noqa: E731
    driver.until(lambda: values().get("frames dropped") == "2")
    assert line.log.count("truncated") == 1


def test_scene_mode_gives_one_array_for_each_frame(launch, probe, film, line_file):
    line = launch("perception", camera=False, mode="scene", line=line_file)
    driver = probe(line)
    answers, pictures = driver.collect("detections", DetectionArray), driver.collect("image_annotated", Image)
    publisher = driver.publisher("image_raw", Image)
    warm_up(driver, publisher, as_raw(Frame(film[0].image, 1)), answers, pictures)
    assert set(line.nodes()) == {"detector"}
    busiest = max(film, key=lambda frame: frame.image[60:300, 100:540].std())
    frames = [Frame(frame.image, HOUR_NS + index) for index, frame in enumerate([film[0], busiest, busiest])]
    for frame in frames:
        send(driver, publisher, as_raw(frame), pictures)
    driver.until(lambda: stamped(answers, frames[-1].stamp_ns))
    (empty,), (once,), (again,) = (stamped(answers, frame.stamp_ns) for frame in frames)
    assert not empty.detections
    assert len(once.detections) == len(again.detections) > 0
    assert all(detection.has_pose for detection in once.detections)
    assert len({detection.id for detection in found(answers)}) == len(found(answers))


@pytest.mark.parametrize(("name", "count"), VIDEOS.items())
def test_the_camera_node_plays_real_videos_to_their_counts(launch, probe, real_data, name, count):
    line = launch("perception", source=real_data / "videos" / name, use_sim_time=True)
    watcher = probe(line)
    answers, tracks = watcher.collect("detections", DetectionArray), watcher.collect("tracks", TrackArray)
    watcher.run_clock()
    watcher.until(lambda: "has ended" in line.log)
    with watcher.pacer.without("camera"):
        watcher.pass_time(SILENCE_NS / 1e9)
    confirmed = {track.id for message in tracks for track in message.tracks if track.confirmed}
    watcher.spin(0.5)
    watcher.until(lambda: confirmed <= {answer.track_id for answer in answers})
    assert len(found(answers)) == count
