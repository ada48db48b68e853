"""Frames from sensor_msgs/Image and CompressedImage, whether rclpy or rosbags made the message."""

from collections.abc import Callable
from typing import Any

import numpy as np
from rosbags.image.image import ENCODINGMAP, convert_color

from brick_core.errors import InputError
from brick_core.tracks import Frame, Pixels
from brick_perception.images import MAX_PIXELS, decode_image

Warn = Callable[[str], None]

# OpenCV-based publishers send these when they do not name the colours; OpenCV's order is blue first.
_UNNAMED = {"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8", "16uc1": "mono16"}
_TWO_PLANES = ("nv12", "nv21")


def pixels_from_message(message: Any) -> Pixels:
    """The message's picture. For bgr8 it is a view of the message's own bytes."""
    if hasattr(message, "format"):
        return decode_image(bytes(message.data))
    encoding = _UNNAMED.get(message.encoding.lower(), message.encoding.lower())
    if encoding not in ENCODINGMAP:
        raise InputError(f"The encoding {message.encoding!r} is not one of {', '.join(ENCODINGMAP)}.")
    bits, _, _, channels = ENCODINGMAP[encoding]
    width, height, step, depth = message.width, message.height, message.step, bits // 8
    described = f"A {width}x{height} {encoding} image"
    if min(width, height) < 2 or width * height > MAX_PIXELS:
        raise InputError(f"{described} is empty or above the limit of {MAX_PIXELS // 10**6} megapixels.")
    if (channels == 2 and width % 2) or (encoding in _TWO_PLANES and (width % 2 or height % 2)):
        raise InputError(f"{described} cannot have an odd size.")
    if step < width * channels * depth:
        raise InputError(f"{described} needs a step of {width * channels * depth} or more, but has {step}.")
    rows = height * 3 // 2 if encoding in _TWO_PLANES else height
    data = np.frombuffer(message.data, np.uint8)
    if data.size < rows * step:
        raise InputError(f"{described} is truncated: it needs {rows * step} bytes, but has {data.size}.")
    samples = data[: rows * step].reshape(rows, step)[:, : width * channels * depth]
    if depth == 2:
        samples = samples[:, 0 if message.is_bigendian else 1 :: 2]
        encoding = encoding.removesuffix("16") + "8"
    image = convert_color(samples.reshape(rows, width, channels), encoding, "bgr8")
    return np.asarray(image, dtype=np.uint8)


class FrameDecoder:
    """Decodes one camera's messages. A bad one is dropped and counted, and only the first is warned of."""

    def __init__(self, warn: Warn) -> None:
        self.dropped = 0
        self.fault = ""
        """Why the latest dropped frame was dropped."""
        self._warn = warn
        self._header_ns = 0
        self._offset_ns = 0

    def decode(self, message: Any, received_ns: int) -> Frame | None:
        """`received_ns` times the frames whose own stamp is zero or has not moved on."""
        try:
            image = pixels_from_message(message)
        except InputError as error:
            self.drop(str(error))
            return None
        header_ns = message.header.stamp.sec * 10**9 + message.header.stamp.nanosec
        if header_ns not in (0, self._header_ns):
            self._header_ns, self._offset_ns = header_ns, header_ns - received_ns
        return Frame(image, received_ns + self._offset_ns)

    def drop(self, fault: str) -> None:
        if not self.dropped:
            self._warn(f"{fault} Such frames are dropped.")
        self.dropped += 1
        self.fault = fault
