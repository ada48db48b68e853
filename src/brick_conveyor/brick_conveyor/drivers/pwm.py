"""A servo on the kernel's hardware PWM."""

from brick_conveyor.drivers.output import SERVO_HZ, Output, pulse_us
from brick_core.wiring import PwmServo


class PwmOutput(Output):
    def __init__(self, servo: PwmServo) -> None:
        from rpi_hardware_pwm import HardwarePWM

        self._servo = servo
        self._pwm = HardwarePWM(servo.channel, SERVO_HZ, servo.chip)

    def set(self, level: float) -> None:
        self._pwm.start(100 * pulse_us(self._servo, level) * SERVO_HZ / 1e6)

    def release(self) -> None:
        self._pwm.stop()
