"""Frames from a V4L2 device, which may be unplugged and plugged in again."""

import os
import time
from collections.abc import Generator
from pathlib import Path

import cv2
import numpy as np

from brick_core.errors import InputError
from brick_core.tracks import Frame
from brick_perception.image_messages import Warn
from brick_perception.sources.base import Source
from brick_perception.sources.settings import SourceSettings

RETRY_S = 0.2
STABLE_NAMES = Path("/dev/v4l/by-id")


class Camera(Source):
    live = True

    def __init__(self, device: Path, settings: SourceSettings, warn: Warn) -> None:
        super().__init__(str(device), warn)
        if not device.exists():
            found = ", ".join(sorted(map(str, Path("/dev").glob("video*")))) or "none"
            raise InputError(f"There is no camera at {device}. Video devices: {found}.")
        if not os.access(device, os.R_OK | os.W_OK):
            raise InputError(f"No permission to open {device}. Add this user to the group `video`.")
        # A camera that is plugged in again often comes back under another number.
        links = (link for link in sorted(STABLE_NAMES.glob("*")) if link.resolve() == device.resolve())
        self._device = next(links, device)
        self._settings = settings
        self._capture = self._open()
        if not self._capture.isOpened():
            raise InputError(f"{device} cannot capture video, or another program is using it.")

    def _open(self) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(str(self._device), cv2.CAP_V4L2)
        # USB 2 carries 720p at 30 fps only as MJPEG. A camera without it keeps its own format.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._settings.width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._settings.height)
        capture.set(cv2.CAP_PROP_FPS, self._settings.frame_rate_hz)
        return capture

    def _frames(self) -> Generator[Frame | None, None, None]:
        connected = True
        while True:
            ok, image = self._capture.read()
            if ok != connected:
                connected = ok
                self._warn(f"{self.name} is back." if ok else f"{self.name} gives no frames; reconnecting.")
            if ok:
                yield Frame(np.asarray(image, dtype=np.uint8), self._captured_ns())
                continue
            self._capture.release()
            yield None
            time.sleep(RETRY_S)
            if self._device.exists():
                self._capture = self._open()

    def _captured_ns(self) -> int:
        """The driver stamps each buffer on the monotonic clock, before it waits in the queue."""
        age_ns = time.monotonic_ns() - round(self._capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6)
        return time.time_ns() - (age_ns if 0 <= age_ns < 10**9 else 0)

    def close(self) -> None:
        super().close()
        self._capture.release()
