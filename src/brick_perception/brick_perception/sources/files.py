"""Frames from a video or from image files. The first is stamped one frame period after zero."""

from collections.abc import Generator
from pathlib import Path

import cv2
import numpy as np

from brick_core.errors import InputError
from brick_core.tracks import Frame
from brick_perception.image_messages import Warn
from brick_perception.images import MAX_PIXELS, read_image
from brick_perception.sources.base import Source
from brick_perception.sources.settings import SourceSettings

MAX_BAD_FRAMES = 100
"""After this many undecodable frames in a row, a video has ended."""


class ImageFiles(Source):
    def __init__(self, name: str, paths: list[Path], settings: SourceSettings, warn: Warn) -> None:
        if not paths:
            raise InputError(f"{name} holds no images and no bag.")
        super().__init__(name, warn)
        self.total = len(paths)
        self._paths = paths
        self._rate_hz = settings.frame_rate_hz

    def _frames(self) -> Generator[Frame | None, None, None]:
        for number, path in enumerate(self._paths, 1):
            try:
                yield Frame(read_image(path), round(number * 1e9 / self._rate_hz))
            except InputError as error:
                self._decoder.drop(str(error))
                yield None


class Video(Source):
    def __init__(self, path: Path, settings: SourceSettings, warn: Warn) -> None:
        super().__init__(str(path), warn)
        # An absolute path keeps FFmpeg from taking a file's name for a protocol.
        self._capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
        if not self._capture.isOpened():
            raise InputError(f"{path} cannot be read as a video.")
        if (
            self._capture.get(cv2.CAP_PROP_FRAME_WIDTH) * self._capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
            > MAX_PIXELS
        ):
            raise InputError(f"{path} has frames above the limit of {MAX_PIXELS // 10**6} megapixels.")
        self.total = max(int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None
        rate_hz = self._capture.get(cv2.CAP_PROP_FPS)
        self._period_ns = round(1e9 / (rate_hz if rate_hz > 0 else settings.frame_rate_hz))

    def _frames(self) -> Generator[Frame | None, None, None]:
        stamp_ns = failures = 0
        while failures < MAX_BAD_FRAMES:
            ok, image = self._capture.read()
            if not ok:
                failures += 1
                continue
            # Only a later good frame tells damage from the end of the file.
            for _ in range(failures):
                self._decoder.drop(f"{self.name} has a damaged frame.")
            failures = 0
            # Phones record at a varying rate, so the file's own times count wherever it has them.
            shown_ns = round(self._capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6) + self._period_ns
            stamp_ns = shown_ns if shown_ns > stamp_ns else stamp_ns + self._period_ns
            yield Frame(np.asarray(image, dtype=np.uint8), stamp_ns)

    def close(self) -> None:
        super().close()
        self._capture.release()
