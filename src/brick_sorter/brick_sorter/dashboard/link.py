"""What the page needs of a running line."""

from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from brick_core.sorting import BeltState
from brick_core.tracks import Track

Order = Literal["start", "pause", "stop", "reset", "set_belt_speed", "bin_emptied", "test_gate"]
"""Each is a method of the controller, and a service of its node."""


class Health(NamedTuple):
    name: str
    level: Literal["good", "warning", "lost"]
    text: str


class Sight(NamedTuple):
    jpeg: bytes
    frame_size: tuple[int, int]
    """Of the frame that the tracks' boxes are in."""
    tracks: tuple[Track, ...]


class Link(Protocol):
    """Called from the server's threads. Only `order` and `load_model` may wait."""

    def now_ns(self) -> int:
        """On the clock that stamps the frames."""

    def state(self) -> BeltState | None:
        """None where there is no conveyor, or it has fallen silent."""

    def health(self) -> list[Health]: ...

    def sight(self) -> Sight | None:
        """None while no picture comes."""

    def order(self, order: Order, value: float | str | None) -> None:
        """Raises InputError if the line refuses it, or does not answer."""

    def load_model(self, folder: Path | None) -> None:
        """Returns once new parts are named with that bundle; None is the shipped one."""
