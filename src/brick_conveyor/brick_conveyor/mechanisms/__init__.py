"""What takes parts off the belt."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from brick_conveyor.item import Item, Pace


class Setting(NamedTuple):
    open_gates: tuple[int, ...] = ()
    chute: int | None = None
    hold_belt: bool = False
    """The belt must wait for the mechanism."""


class Mechanism(ABC):
    """Steered afresh on every tick from where parts are, so no change of speed outdates a schedule."""

    first_x_m: float
    """Where the first part can leave the belt."""

    @abstractmethod
    def separates(self, ahead: Item, behind: Item, top_mps: float, late_s: float) -> bool:
        """Whether the two can go to different bins."""

    @abstractmethod
    def deadline_m(self, bin_name: str, top_mps: float) -> float:
        """The place of a part's nose by which it must be settled whether it goes to this bin."""

    @abstractmethod
    def steer(self, riding: Sequence[Item], pace: Pace) -> Setting:
        """Serve the items' verdicts, and mark those that land."""

    @abstractmethod
    def rest(self, riding: Sequence[Item], now_ns: int) -> None:
        """Called in place of `steer` while the actuators are off."""

    @abstractmethod
    def in_the_way(self, riding: Sequence[Item], bin_name: str) -> bool:
        """Whether serving this bin on a standing belt would knock a part off it."""

    @abstractmethod
    def test_setting(self, bin_name: str) -> Setting:
        """The setting that serves one bin."""
