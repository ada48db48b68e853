"""What every source of frames offers."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator

from brick_core.errors import InputError
from brick_core.tracks import Frame
from brick_perception.image_messages import FrameDecoder, Warn


class Source(ABC):
    """Iterate over it, or call `read` from a loop that has other work too. Close it, or use `with`."""

    live = False
    """Frames come at the camera's pace, stamped with the wall clock, and never end."""
    total: int | None = None
    """About how many frames there are, where that is known."""

    def __init__(self, name: str, warn: Warn) -> None:
        self.name = name
        self.ended = False
        self._warn = warn
        self._decoder = FrameDecoder(warn)
        self._stream = self._frames()
        self._delivered = 0

    @abstractmethod
    def _frames(self) -> Generator[Frame | None, None, None]:
        """Yield None for an attempt that gave no frame."""

    @property
    def dropped(self) -> int:
        return self._decoder.dropped

    def read(self) -> Frame | None:
        """The next frame; None if it was bad, the camera is unplugged or the source has `ended`."""
        try:
            frame = next(self._stream)
        except StopIteration:
            self.ended = True
            if not self._delivered:
                raise InputError(
                    f"{self.name} has no readable frame. {self._decoder.fault}".strip()
                ) from None
            return None
        self._delivered += frame is not None
        return frame

    def close(self) -> None:
        self._stream.close()

    def __iter__(self) -> Iterator[Frame]:
        while not self.ended:
            if frame := self.read():
                yield frame

    def __enter__(self) -> "Source":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
