"""LEGO motors on the Raspberry Pi Build HAT."""

from typing import Any

from brick_conveyor.drivers.output import Output
from brick_core.wiring import BuildHatAngle, BuildHatMotor

_SURELY_SHORTEST_DEG = 150


def _open_motor(port: str, device: str) -> Any:
    from buildhat import Hat, Motor

    Hat(device=device)
    return Motor(port)


class BuildHatDrive(Output):
    """Runs at a speed that the HAT regulates, and counts its own turns."""

    def __init__(self, motor: BuildHatMotor, device: str) -> None:
        self._full_speed = motor.full_speed
        self._motor = _open_motor(motor.port, device)
        self._degrees: int = self._motor.get_position()
        self._motor.when_rotated = self._on_rotation

    def set(self, level: float) -> None:
        self._motor.start(round(level * self._full_speed, 1))

    def release(self) -> None:
        self._motor.stop()

    def turns(self) -> float:
        """In the direction of travel."""
        self._motor.isconnected()
        return self._degrees / (360 if self._full_speed > 0 else -360)

    def _on_rotation(self, speed: int, degrees: int, absolute_degrees: int | None) -> None:
        self._degrees = degrees


class BuildHatPositioner(Output):
    def __init__(self, motor: BuildHatAngle, device: str) -> None:
        self._angles = motor
        self._motor = _open_motor(motor.port, device)
        self._motor.release = False
        self._degrees: int | None = None

    def set(self, level: float) -> None:
        degrees = round(self._angles.rest_deg + level * (self._angles.full_deg - self._angles.rest_deg))
        direction = "shortest"
        if self._degrees is not None and abs(degrees - self._degrees) > _SURELY_SHORTEST_DEG:
            direction = "clockwise" if degrees > self._degrees else "anticlockwise"
        self._motor.isconnected()
        self._motor.run_to_position(degrees, speed=100, blocking=False, direction=direction)
        self._degrees = degrees

    def release(self) -> None:
        self._motor.coast()
