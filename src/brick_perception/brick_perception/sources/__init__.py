"""Cameras, videos, image folders and bags, as streams of frames."""

import logging
from pathlib import Path

from brick_core.errors import InputError
from brick_perception.image_messages import Warn
from brick_perception.images import SUFFIXES, list_images
from brick_perception.sources.base import Source
from brick_perception.sources.camera import Camera
from brick_perception.sources.files import ImageFiles, Video
from brick_perception.sources.settings import SourceSettings

__all__ = ["Source", "SourceSettings", "open_source"]

_log = logging.getLogger(__name__)

_BAG_SUFFIXES = (".mcap", ".db3", ".zstd", ".bag")


def open_source(
    spec: str | Path,
    settings: SourceSettings | None = None,
    warn: Warn = _log.warning,
) -> Source:
    """Open a camera (`0`, `/dev/video0`), a video, an image or a folder of them, or a bag."""
    settings = settings or SourceSettings()
    path = Path(spec).expanduser()
    if str(spec).isdecimal() and not path.exists():
        return Camera(Path(f"/dev/video{spec}"), settings, warn)
    if str(path).startswith(("/dev/video", "/dev/v4l/")) or path.is_char_device():
        return Camera(path, settings, warn)
    if not str(spec) or not path.exists():
        raise InputError(
            f"{str(spec)!r} does not exist. Give a camera, a video, a folder of images or a bag."
        )
    if _is_bag(path):
        # Loading the message definitions is slow, so only bags pay for it.
        from brick_perception.sources.bag import Bag

        return Bag(path, settings.topic, warn)
    if path.is_dir():
        return ImageFiles(str(path), list_images(path), settings, warn)
    if path.suffix.lower() in SUFFIXES:
        return ImageFiles(str(path), [path], settings, warn)
    return Video(path, settings, warn)


def _is_bag(path: Path) -> bool:
    if not path.is_dir():
        return path.suffix in _BAG_SUFFIXES
    stored = any(file.suffix in _BAG_SUFFIXES and file.is_file() for file in path.iterdir())
    # A killed recording has no metadata.yaml, and a folder of images may hold a stray bag.
    return stored and ((path / "metadata.yaml").exists() or not list_images(path))
