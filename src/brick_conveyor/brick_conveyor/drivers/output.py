"""The one shape that every wired actuator has."""

from abc import ABC, abstractmethod

from brick_core.wiring import Servo

SERVO_HZ = 50


class Output(ABC):
    """It is made released, and nothing moves until it is first set."""

    @abstractmethod
    def set(self, level: float) -> None:
        """From 0 (shut, first bin, standing) to 1 (open, last bin, full speed). Never waits for the move."""

    @abstractmethod
    def release(self) -> None:
        """Stop driving it."""


def pulse_us(servo: Servo, level: float) -> float:
    return servo.rest_us + level * (servo.full_us - servo.rest_us)
