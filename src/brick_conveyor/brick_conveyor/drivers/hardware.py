"""The driver for a real machine, put together from the line file's `hardware` block."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from brick_conveyor.drivers import Driver
from brick_conveyor.drivers.build_hat import BuildHatDrive, BuildHatPositioner
from brick_conveyor.drivers.gpio import MotorOutput, QuadratureEncoder, StopButton, SwitchOutput
from brick_conveyor.drivers.output import Output
from brick_conveyor.drivers.pca9685 import Pca9685, Pca9685Output
from brick_conveyor.drivers.pwm import PwmOutput
from brick_core import wiring
from brick_core.errors import InputError
from brick_core.line_file import Gates, Line
from brick_core.sorting import ActuatorCommand, EncoderReading


class HardwareDriver(Driver):
    def __init__(self, line: Line) -> None:
        if line.hardware is None:
            raise InputError("The line file has no `hardware` block.")
        self._line, self._wiring = line, line.hardware
        self._boards: dict[tuple[int, int], Pca9685] = {}
        self._levels: dict[Output, float] = {}
        self._closed = False
        hardware = line.hardware
        with ExitStack() as self._devices:
            self._enable = self._open_optional("enable", hardware.enable)
            self._belt = self._open("belt", hardware.belt)
            self._feeder = self._open_optional("feeder", hardware.feeder)
            self._chute = self._open_optional("chute", hardware.chute)
            names = line.mechanism.bins if isinstance(line.mechanism, Gates) else ()
            self._gates = [self._open(f"gates.{name}", hardware.gates[name]) for name in names]
            pulse = None if hardware.watchdog_pin is None else wiring.Switch(pin=hardware.watchdog_pin)
            self._watchdog = self._open_optional("watchdog_pin", pulse)
            with _refusing("encoder"):
                self._travel_m = self._open_encoder()
            with _refusing("emergency_stop_pin"):
                pin = hardware.emergency_stop_pin
                self._button = None if pin is None else StopButton(pin, self._devices)
            self._devices = self._devices.pop_all()

    def apply(self, command: ActuatorCommand) -> None:
        if self._closed:
            return
        if not command.enabled:
            self._make_safe()
            return
        for index, gate in enumerate(self._gates):
            self._set(gate, index in command.open_gates)
        if command.chute is not None:
            self._set(self._chute, command.chute / (len(self._line.mechanism.bins) - 1))
        self._drive(self._belt, command.belt_speed_mps / self._line.belt.max_speed_mps)
        self._drive(self._feeder, command.feeder)
        self._set(self._enable, 1)
        if self._watchdog:
            self._set(self._watchdog, not self._levels.get(self._watchdog))

    def read_encoder(self, now_ns: int) -> EncoderReading | None:
        travel_m = self._travel_m()
        return None if travel_m is None else EncoderReading(now_ns, travel_m)

    def emergency_stop_pressed(self) -> bool:
        return self._button is not None and self._button.pressed()

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        with self._devices:
            was_open = any(self._levels.get(gate) for gate in self._gates)
            self._make_safe()
            if was_open and isinstance(self._line.mechanism, Gates):
                # A servo stops where it is when its pulses end.
                time.sleep(max(map(self._line.mechanism.delay_s, range(len(self._gates)))))

    def _make_safe(self) -> None:
        """A device that fails must not keep the others running. The stack calls the last first."""
        with ExitStack() as steps:
            for gate in self._gates:
                if gate in self._levels:
                    steps.callback(self._set, gate, 0)
            for output in (self._watchdog, self._feeder, self._belt, self._enable):
                steps.callback(self._drive, output, 0)

    def _set(self, output: Output | None, level: float) -> None:
        if output and self._levels.get(output) != level:
            # A write that fails may have taken effect, so it must never pass for the old level.
            self._levels[output] = -1
            output.set(float(level))
            self._levels[output] = level

    def _drive(self, output: Output | None, level: float) -> None:
        """At zero a motor is released, since a continuous servo creeps at its rest pulse."""
        if level > 0:
            self._set(output, max(0.01, round(level, 2)))
        elif output and self._levels.get(output):
            output.release()
            self._levels[output] = 0

    def _open_optional(self, key: str, device: wiring.Device | None) -> Output | None:
        return None if device is None else self._open(key, device)

    def _open(self, key: str, device: wiring.Device) -> Output:
        with _refusing(key):
            output = self._connect(device)
            output.release()
        self._devices.callback(output.release)
        return output

    def _connect(self, device: wiring.Device) -> Output:
        match device:
            case wiring.Pca9685Servo(bus=bus, address=address):
                if (bus, address) not in self._boards:
                    self._boards[bus, address] = Pca9685(bus, address)
                    self._devices.callback(self._boards[bus, address].close)
                return Pca9685Output(device, self._boards[bus, address])
            case wiring.PwmServo():
                return PwmOutput(device)
            case wiring.Switch():
                return SwitchOutput(device, self._devices)
            case wiring.DcMotor():
                return MotorOutput(device, self._devices)
            case wiring.BuildHatMotor():
                return BuildHatDrive(device, self._wiring.buildhat_device)
            case wiring.BuildHatAngle():
                return BuildHatPositioner(device, self._wiring.buildhat_device)

    def _open_encoder(self) -> Callable[[], float | None]:
        encoder, belt = self._wiring.encoder, self._belt
        if isinstance(encoder, wiring.GpioEncoder):
            return QuadratureEncoder(encoder, self._devices).travel_m
        if isinstance(encoder, wiring.BuildHatEncoder) and isinstance(belt, BuildHatDrive):
            return lambda: belt.turns() * encoder.turn_m
        return lambda: None


@contextmanager
def _refusing(key: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f"hardware.{key} needs {error.name}: pip install 'brick-sorter[pi]'.") from None
    except Exception as error:  # Each library has errors of its own.
        raise InputError(f"hardware.{key} cannot be opened: {error}") from error
