"""The driver for a simulated or recorded belt."""

from collections.abc import Callable

from brick_conveyor.drivers import Driver
from brick_core.sorting import ActuatorCommand, EncoderReading


class SimDriver(Driver):
    """Hands each command to `send`. Until `on_encoder` is first called, it is a belt with no encoder."""

    def __init__(self, send: Callable[[ActuatorCommand], object] = lambda command: None) -> None:
        self._send = send
        self._reading: EncoderReading | None = None
        self.command = ActuatorCommand(0)
        self.emergency_stop = False

    def on_encoder(self, reading: EncoderReading) -> None:
        self._reading = reading

    def apply(self, command: ActuatorCommand) -> None:
        self.command = command
        self._send(command)

    def read_encoder(self, now_ns: int) -> EncoderReading | None:
        return self._reading

    def emergency_stop_pressed(self) -> bool:
        return self.emergency_stop

    def close(self) -> None:
        self.apply(ActuatorCommand(self.command.stamp_ns))
