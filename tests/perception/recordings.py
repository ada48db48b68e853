"""Image messages and bags, as camera drivers and recorders make them."""

import cv2
import numpy as np
from rosbags.rosbag2 import CompressionFormat, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

TYPES = get_typestore(Stores.ROS2_HUMBLE)
BAYER = [f"bayer_{order}{bits}" for order in ("rggb", "bggr", "gbrg", "grbg") for bits in (8, 16)]
PACKED = ["rgb8", "bgr8", "rgba8", "bgra8", "rgb16", "bgra16", "mono8", "mono16", "yuv422", "yuv422_yuy2"]
ENCODINGS = [*PACKED, *BAYER, "uyvy", "yuyv", "nv12", "nv21", "8UC3", "jpeg", "png"]


def _samples(bgr, encoding):
    name = encoding.removesuffix("16").removesuffix("8")
    planes = dict(zip("bgr", cv2.split(bgr), strict=True), a=np.full(bgr.shape[:2], 255, np.uint8))
    if name == "mono":
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
    if name.startswith("bayer"):
        mosaic = np.empty(bgr.shape[:2], np.uint8)
        for index, colour in enumerate(name[-4:]):
            cells = np.s_[index // 2 :: 2, index % 2 :: 2]
            mosaic[cells] = planes[colour][cells]
        return mosaic
    if name.startswith("nv"):
        height, width = bgr.shape[:2]
        yuv = cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420)
        chroma = yuv[height:].reshape(2, -1)[:: 1 if name == "nv12" else -1]
        return np.vstack([yuv[:height], chroma.T.reshape(-1, width)])
    if name in ("yuv422", "uyvy"):
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_UYVY)
    if name in ("yuv422_yuy2", "yuyv"):
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_YUY2)
    return cv2.merge([planes[colour] for colour in ("bgr" if name == "8UC3" else name)])


def image_message(bgr, encoding="bgr8", stamp_ns=1, padding=0, big_endian=False):
    stamp = TYPES.types["builtin_interfaces/msg/Time"](*divmod(stamp_ns, 10**9))
    header = TYPES.types["std_msgs/msg/Header"](stamp, "camera")
    if encoding in ("jpeg", "png"):
        data = cv2.imencode(f".{encoding}", bgr)[1].ravel()
        return TYPES.types["sensor_msgs/msg/CompressedImage"](header, encoding, data)
    samples = _samples(bgr, encoding)
    if encoding.endswith("16"):
        # Unequal bytes, so that reading them in the wrong order shows.
        samples = (samples.astype(np.uint16) * 256 + 128).astype(">u2" if big_endian else "<u2")
    rows = np.pad(
        samples.reshape(len(samples), -1).view(np.uint8), ((0, 0), (0, padding)), constant_values=77
    )
    image = TYPES.types["sensor_msgs/msg/Image"]
    return image(header, *bgr.shape[:2], encoding, int(big_endian), rows.shape[1], rows.ravel())


def write_bag(path, messages, storage=StoragePlugin.MCAP, compression=None):
    """`messages` gives topic, time of recording and message."""
    writer = Writer(path, version=8, storage_plugin=storage)
    if compression:
        writer.set_compression(compression, CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for topic, recorded_ns, message in messages:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=TYPES)
            writer.write(connections[topic], recorded_ns, TYPES.serialize_cdr(message, message.__msgtype__))
    return path


def rough_messages(frames, encoding, seed):
    """For `write_bag`: the frames with padded rows, flicker in bands, and 15% of them lost."""
    rng = np.random.default_rng(seed)
    for frame in frames:
        rows = np.linspace(0, 20, len(frame.image), dtype=np.float32)[:, None, None]
        gain = rng.uniform(0.92, 1.08) + 0.06 * np.sin(rows + rng.uniform(0, 6.3))
        image = (frame.image * gain).clip(0, 255).astype(np.uint8)
        if rng.random() > 0.15:
            yield "/image_raw", frame.stamp_ns, image_message(image, encoding, frame.stamp_ns, padding=20)
