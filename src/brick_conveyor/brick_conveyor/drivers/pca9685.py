"""Servos on a PCA9685 board, over I2C."""

import time

from brick_conveyor.drivers.output import SERVO_HZ, Output, pulse_us
from brick_core.wiring import Pca9685Servo

_MODE1, _LED0_ON_L, _ALL_LED_OFF_H, _PRE_SCALE = 0x00, 0x06, 0xFD, 0xFE
_SLEEP, _AUTO_INCREMENT, _FULL_OFF = 0x10, 0x20, 0x10
_OSCILLATOR_MHZ = 25
_DIVIDER = round(_OSCILLATOR_MHZ * 1e6 / (4096 * SERVO_HZ))


class Pca9685:
    def __init__(self, bus: int, address: int) -> None:
        from smbus2 import SMBus

        self._bus, self._address = SMBus(bus), address
        # The board goes on pulsing after a killed process, and takes a new rate only while asleep.
        self._bus.write_byte_data(address, _ALL_LED_OFF_H, _FULL_OFF)
        self._bus.write_byte_data(address, _MODE1, _SLEEP | _AUTO_INCREMENT)
        self._bus.write_byte_data(address, _PRE_SCALE, _DIVIDER - 1)
        self._bus.write_byte_data(address, _MODE1, _AUTO_INCREMENT)
        time.sleep(0.001)  # The oscillator needs 500 us.

    def pulse(self, channel: int, width_us: float | None) -> None:
        off = _FULL_OFF << 8 if width_us is None else round(width_us * _OSCILLATOR_MHZ / _DIVIDER)
        self._bus.write_i2c_block_data(self._address, _LED0_ON_L + 4 * channel, [0, 0, off & 0xFF, off >> 8])

    def close(self) -> None:
        self._bus.close()


class Pca9685Output(Output):
    def __init__(self, servo: Pca9685Servo, board: Pca9685) -> None:
        self._servo, self._board = servo, board

    def set(self, level: float) -> None:
        self._board.pulse(self._servo.channel, pulse_us(self._servo, level))

    def release(self) -> None:
        self._board.pulse(self._servo.channel, None)
