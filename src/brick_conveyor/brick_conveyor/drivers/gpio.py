"""Digital lines, DC motors, an encoder and the emergency stop, on gpiozero."""

from contextlib import ExitStack

from brick_conveyor.drivers.output import Output
from brick_core.wiring import DcMotor, GpioEncoder, Switch


class SwitchOutput(Output):
    def __init__(self, switch: Switch, pins: ExitStack) -> None:
        from gpiozero import DigitalOutputDevice

        self._line = pins.enter_context(DigitalOutputDevice(switch.pin, active_high=switch.active_high))

    def set(self, level: float) -> None:
        self._line.value = level > 0

    def release(self) -> None:
        self._line.off()


class MotorOutput(Output):
    def __init__(self, motor: DcMotor, pins: ExitStack) -> None:
        from gpiozero import Motor

        self._motor = pins.enter_context(Motor(motor.forward_pin, motor.backward_pin))

    def set(self, level: float) -> None:
        self._motor.forward(level)

    def release(self) -> None:
        self._motor.stop()


class QuadratureEncoder:
    def __init__(self, encoder: GpioEncoder, pins: ExitStack) -> None:
        from gpiozero import RotaryEncoder

        self._step_m = encoder.step_m
        self._encoder = pins.enter_context(RotaryEncoder(encoder.a_pin, encoder.b_pin, max_steps=0))

    def travel_m(self) -> float:
        return float(self._encoder.steps * self._step_m)


class StopButton:
    """Normally closed to ground, so that a broken wire stops the line too."""

    def __init__(self, pin: int, pins: ExitStack) -> None:
        from gpiozero import DigitalInputDevice

        self._opened = False
        self._contact = pins.enter_context(DigitalInputDevice(pin, pull_up=True))
        self._contact.when_deactivated = self._on_open

    def pressed(self) -> bool:
        """Now, or at any moment since the last call."""
        opened, self._opened = self._opened, False
        return opened or not self._contact.is_active

    def _on_open(self) -> None:
        self._opened = True
