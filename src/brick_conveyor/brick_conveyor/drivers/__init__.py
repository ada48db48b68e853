"""What stands between the controller and a machine."""

from abc import ABC, abstractmethod

from brick_core.sorting import ActuatorCommand, EncoderReading


class Driver(ABC):
    """Its outputs are safe from the moment it is made. No method may block."""

    @abstractmethod
    def apply(self, command: ActuatorCommand) -> None:
        """Called on every tick with the whole wanted state."""

    @abstractmethod
    def read_encoder(self, now_ns: int) -> EncoderReading | None:
        """The newest reading, or None on a belt with no encoder."""

    @abstractmethod
    def emergency_stop_pressed(self) -> bool: ...

    @abstractmethod
    def close(self) -> None:
        """Make the outputs safe and release the devices."""
