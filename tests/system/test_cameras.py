"""Whatever publishes the frames, the nodes take them or say what is wrong."""

import cv2
import numpy as np
import pytest
from brick_msgs.msg import DetectionArray, Heartbeat, TrackArray
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from brick_core.nodes.geometry import header, image_to_message, stamp_from_message
from brick_core.tracks import Frame


def as_raw(frame):
    return image_to_message(frame.image, header(frame.stamp_ns, "lens"))


def as_jpeg(frame):
    data = cv2.imencode(".jpg", frame.image)[1].tobytes()
    return CompressedImage(header=header(frame.stamp_ns, "lens"), format="jpeg", data=data)


def found(answers):
    return [detection for answer in answers for detection in answer.detections]


def warm_up(driver, publisher, message, tracks):
    """Until frames get through, and the detector is there to hear of them."""
    driver.until(lambda: driver.node.count_subscribers(driver.node.resolve_topic_name("crops")))
    while not tracks:
        publisher.publish(message)
        driver.spin(0.2)
    driver.spin(0.3)
    tracks.clear()


def send_each(driver, publisher, messages, tracks):
    for count, message in enumerate(messages, len(tracks) + 1):
        publisher.publish(message)
        driver.until(lambda: len(tracks) >= count, timeout_s=30)  # noqa: B023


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
    messages = [encode(frame) for frame in film]
    publisher = driver.publisher(f"usb/{topic}", type(messages[0]), qos)
    warm_up(driver, publisher, encode(Frame(film[0].image, 0)), tracks)
    send_each(driver, publisher, messages, tracks)
    driver.until(lambda: len(found(answers)) >= 3)
    driver.spin(0.3)
    assert len(found(answers)) == 3


def test_silence_is_explained_then_large_and_damaged_frames_are_handled(launch, probe):
    line = launch("perception", camera=False, detector=False)
    driver = probe(line)
    driver.node.create_publisher(Image, "usb_cam/picture", 1)
    tracks, reports = driver.collect("tracks", TrackArray), driver.collect("/diagnostics", DiagnosticArray)
    line.wait_for_log("No image on")
    assert (
        f"No image on /{line.namespace}/image_raw. Image topics: /{line.namespace}/usb_cam/picture."
        in line.log
    )

    publisher = driver.publisher("image_raw", Image, qos_profile_sensor_data)
    stamps_ns = iter(range(10**9, 10**12, 33_333_333))
    for size in [(720, 1280), (1080, 1920)]:
        picture = np.full((*size, 3), 128, np.uint8)
        # Three at a time, which is as far as a busy motion node falls behind.
        for _ in range(10):
            sent_ns = [next(stamps_ns) for _ in range(3)]
            tracks.clear()
            for stamp_ns in sent_ns:
                publisher.publish(image_to_message(picture, header(stamp_ns, "lens")))
            driver.until(lambda: len(tracks) >= 3, timeout_s=30)
            assert [stamp_from_message(each.header.stamp) for each in tracks] == sent_ns

    tracks.clear()
    for _ in range(2):
        publisher.publish(Image(width=1920, height=1080, step=5760, encoding="bgr8", data=b"short"))
    send_each(driver, publisher, [image_to_message(picture, header(next(stamps_ns), "lens"))], tracks)
    values = lambda: {pair.key: pair.value for pair in reports[-1].status[0].values}  # noqa: E731
    driver.until(lambda: values().get("frames dropped") == "2")
    assert line.log.count("truncated") == 1


def test_scene_mode_gives_one_array_for_each_frame(launch, probe, film, line_file):
    line = launch("perception", camera=False, mode="scene", line=line_file)
    driver = probe(line)
    answers, pictures = driver.collect("detections", DetectionArray), driver.collect("image_annotated", Image)
    beats = driver.collect("heartbeat", Heartbeat)
    publisher = driver.publisher("image_raw", Image)
    driver.until(lambda: beats)
    assert set(line.nodes()) == {"detector"}
    busiest = max(film, key=lambda frame: frame.image[60:300, 100:540].std())
    send_each(driver, publisher, [as_raw(film[0]), as_raw(busiest), as_raw(busiest)], answers)
    empty, once, again = answers
    assert not empty.detections
    assert len(once.detections) == len(again.detections) > 0
    assert stamp_from_message(once.header.stamp) == busiest.stamp_ns
    assert all(detection.has_pose for detection in once.detections)
    assert len({detection.id for detection in found(answers)}) == len(found(answers))
    driver.until(lambda: len(pictures) == 3)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("one-grey-part.avi", 1),
        ("one-white-part.avi", 1),
        ("two-parts.mp4", 2),
        ("empty-belt-colour-drift", 0),
    ],
)
def test_the_camera_node_plays_real_videos_to_their_counts(launch, probe, real_data, name, count):
    line = launch("perception", source=real_data / "videos" / name, use_sim_time=True)
    watcher = probe(line)
    answers, tracks = watcher.collect("detections", DetectionArray), watcher.collect("tracks", TrackArray)
    watcher.run_clock()
    watcher.until(lambda: "No image on" in line.log.partition("has ended")[2])
    confirmed = {track.id for message in tracks for track in message.tracks if track.confirmed}
    watcher.spin(0.5)
    watcher.until(lambda: confirmed <= {answer.track_id for answer in answers})
    assert len(found(answers)) == count
