"""The hardware driver on gpiozero's mock pins, and on fakes of a PCA9685, kernel PWM and a Build HAT."""

import errno
import queue
import sys
import threading
import time
from pathlib import Path

import buildhat
import pytest
import rpi_hardware_pwm
import serial
import smbus2
from gpiozero import Device
from gpiozero.pins.mock import MockFactory, MockPWMPin

from brick_conveyor.drivers.hardware import HardwareDriver
from brick_core.errors import InputError
from brick_core.sorting import ActuatorCommand

SAFE = ActuatorCommand(0)
MOTOR = {"kind": "motor", "forward_pin": 5, "backward_pin": 6}
SERVO = {"kind": "pca9685", "channel": 3, "rest_us": 1000, "full_us": 2000}
VALVE = {"kind": "switch", "pin": 17}


def running(**changes):
    return ActuatorCommand(0, True, **changes)


def soon(condition):
    """The Build HAT's library works in threads of its own."""
    for _ in range(1000):
        if condition():
            return True
        time.sleep(0.01)
    return False


class Pca9685Bus:
    """One board at 0x40, with the data sheet's power-on values and its rules for sleep and auto-increment."""

    def __init__(self):
        self.registers = bytearray(256)
        self.registers[0x00], self.registers[0xFE] = 0x11, 0x1E
        self.registers[0x09:0x46:4] = [0x10] * 16
        self.connected = True

    def write_byte_data(self, address, register, value):
        if address != 0x40 or not self.connected:
            raise OSError(errno.EREMOTEIO, "Remote I/O error")
        if 0xFA <= register <= 0xFD:
            self.registers[0x06 + register - 0xFA : 0x46 : 4] = [value] * 16
        elif register != 0xFE or self.registers[0x00] & 0x10:
            self.registers[register] = value

    def write_i2c_block_data(self, address, register, values):
        for index, value in enumerate(values):
            self.write_byte_data(address, register + (index if self.registers[0x00] & 0x20 else 0), value)

    def close(self):
        pass

    @property
    def period_us(self):
        return 4096 * (self.registers[0xFE] + 1) / 25

    def pulse_us(self, channel):
        on_low, on_high, off_low, off_high = self.registers[6 + 4 * channel : 10 + 4 * channel]
        if off_high & 0x10 or self.registers[0x00] & 0x10:
            return None
        return ((off_high - on_high) * 256 + off_low - on_low) * self.period_us / 4096


def is_waiting_for_the_hat():
    innermost = sys._current_frames()[threading.main_thread().ident]
    return innermost.f_code.co_name == "wait" and "serinterface" in innermost.f_back.f_code.co_filename


class HatPort:
    """The far end of the Build HAT's serial line, with angular motors on ports A and B."""

    def __init__(self):
        self.speed, self.degrees, self.selected = [0.0] * 4, [0] * 4, set()
        self._replies = queue.Queue()

    def write(self, data):
        port = 0
        for words in (command.split() for command in data.decode().split(";")):
            match words:
                case ["version"]:
                    version = (Path(buildhat.__file__).parent / "data" / "version").read_text().strip()
                    self._replies.put(f"Firmware version: {version} 2025-01-01")
                case ["port", number]:
                    port = int(number)
                case ["select", _]:
                    self.selected.add(port)
                case ["set", "ramp", _, turns, *_]:
                    self.degrees[port] = round(float(turns) * 360)
                    self._replies.put(f"P{port}: ramp done")
                case ["set", speed]:
                    self.speed[port] = float(speed)
                case ["coast"]:
                    self.speed[port] = 0.0
                case ["list"]:
                    self._replies.put(None)

    def readline(self):
        if self._replies.empty():
            time.sleep(0.002)
            for port in list(self.selected):
                degrees = self.degrees[port]
                self._replies.put(f"P{port}C0: +0 {degrees:+} {(degrees + 180) % 360 - 180:+}")
            return b""
        if (line := self._replies.get()) is None:
            # The library starts to listen only after it has asked, and would miss an earlier answer.
            assert soon(is_waiting_for_the_hat)
            for port in range(4):
                self._replies.put(
                    f"P{port}: {'connected to active ID 30' if port < 2 else 'no device detected'}"
                )
            return b""
        return f"{line}\r\n".encode()


@pytest.fixture(autouse=True)
def pins(monkeypatch):
    factory = MockFactory(pin_class=MockPWMPin)
    monkeypatch.setattr(Device, "pin_factory", factory)
    yield factory
    factory.reset()


@pytest.fixture(autouse=True)
def board(monkeypatch):
    bus = Pca9685Bus()
    monkeypatch.setattr(smbus2, "SMBus", lambda number: bus)
    return bus


@pytest.fixture(autouse=True)
def pwm_chip(monkeypatch, tmp_path):
    """Where the library looks for its sysfs folder. It does not exist until a test makes it."""
    folder = property(lambda self: str(tmp_path / "pwmchip"), lambda self, path: None)
    monkeypatch.setattr(rpi_hardware_pwm.HardwarePWM, "chippath", folder)
    return tmp_path / "pwmchip"


@pytest.fixture
def hat(monkeypatch):
    port = HatPort()
    monkeypatch.setattr(serial, "Serial", lambda *settings, **options: port)
    monkeypatch.setattr(buildhat.devices.Device, "_instance", None)
    monkeypatch.setattr(buildhat.devices.Device, "_used", dict.fromkeys(range(4), False))
    yield port
    buildhat.devices.Device._instance.shutdown()


@pytest.fixture
def connect(new_line, tmp_path):
    def connect(gate=VALVE, **wiring):
        if "chute" in wiring:
            mechanism = {"kind": "chute", "step_s": 0.1, "bins": ["axles", "reject", "pins"]}
        else:
            mechanism = {
                "kind": "gates",
                "move_s": 0.01,
                "reach_m": 0.02,
                "gates": [{"bin": "pins", "x_m": 0.5}],
            }
            wiring["gates"] = {"pins": gate}
        hardware = {"belt": MOTOR, "buildhat_device": str(tmp_path / "serial")} | wiring
        return HardwareDriver(
            new_line(mechanism=mechanism, routes=[{"bin": "pins"}], driver="hardware", hardware=hardware)
        )

    return connect


def test_motors_and_switches(connect, pins):
    driver = connect(feeder={"kind": "switch", "pin": 16, "active_high": False}, enable={"pin": 26})

    def levels():
        return [pins.pin(number).state for number in (5, 6, 16, 17, 26)]

    assert levels() == [0, 0, 1, 0, 0]
    driver.apply(running(belt_speed_mps=0.1, feeder=0.5, open_gates=(0,)))
    assert levels() == [0.25, 0, 0, 1, 1]
    driver.apply(SAFE)
    assert levels() == [0, 0, 1, 0, 0]


def test_the_watchdog_pin_toggles_only_while_enabled(connect, pins):
    driver, seen = connect(watchdog_pin=27), []
    for command in (SAFE, running(), running(), running(), SAFE, SAFE):
        driver.apply(command)
        seen.append(pins.pin(27).state)
    assert seen == [0, 1, 0, 1, 0, 0]


def test_the_emergency_stop_is_normally_closed_and_a_tap_is_not_missed(connect, pins):
    driver = connect(emergency_stop_pin=23)
    assert driver.emergency_stop_pressed()
    pins.pin(23).drive_low()
    assert not driver.emergency_stop_pressed()
    pins.pin(23).drive_high()
    pins.pin(23).drive_low()
    assert [driver.emergency_stop_pressed(), driver.emergency_stop_pressed()] == [True, False]


def test_a_quadrature_encoder(connect, pins):
    driver = connect(encoder={"kind": "gpio", "a_pin": 20, "b_pin": 21, "step_m": 0.001})
    a, b = pins.pin(20), pins.pin(21)
    for _ in range(40):
        for edge in (a.drive_low, b.drive_low, a.drive_high, b.drive_high):
            edge()
    assert driver.read_encoder(7).travel_m == pytest.approx(0.04)


def test_pca9685_servos(connect, board):
    board.registers[0x06 + 4 * 9 : 0x06 + 4 * 10] = [0, 0, 50, 1]  # Left pulsing by a killed process.
    driver = connect(SERVO)
    driver.apply(SAFE)
    assert {board.pulse_us(channel) for channel in range(16)} == {None}
    assert board.period_us == pytest.approx(20_000, rel=0.01)
    for command, pulse_us in ((running(), 1000), (running(open_gates=(0,)), 2000), (SAFE, 1000)):
        driver.apply(command)
        assert board.pulse_us(3) == pytest.approx(pulse_us, abs=3)
    driver.close()
    assert board.pulse_us(3) is None


def test_a_chute_on_the_kernels_pwm(connect, pwm_chip):
    (pwm_chip / "pwm1").mkdir(parents=True)
    for name in ("export", "pwm1/period", "pwm1/duty_cycle", "pwm1/enable"):
        (pwm_chip / name).write_text("0")

    def read():
        return [int((pwm_chip / "pwm1" / name).read_text()) for name in ("period", "duty_cycle", "enable")]

    driver = connect(chute={"kind": "pwm", "channel": 1, "rest_us": 600, "full_us": 2400})
    assert read() == [20_000_000, 0, 0]
    driver.apply(running(chute=1))
    assert read() == pytest.approx([20_000_000, 1_500_000, 1], abs=0.5)
    driver.close()
    assert read() == [20_000_000, 0, 0]


def test_build_hat_belt_encoder_and_chute(connect, hat):
    driver = connect(
        belt={"kind": "buildhat", "port": "A", "full_speed": -80},
        encoder={"kind": "buildhat", "turn_m": 0.1},
        chute={"kind": "buildhat_angle", "port": "B", "rest_deg": -120, "full_deg": 120},
    )
    driver.apply(running(belt_speed_mps=0.2, chute=0))
    assert hat.speed[0] == -40
    assert soon(lambda: hat.degrees[1] == -120)
    driver.apply(running(belt_speed_mps=0.2, chute=2))
    assert soon(lambda: hat.degrees[1] == 120), "the short way round would wind up the cable"
    hat.degrees[0] = -720
    assert soon(lambda: driver.read_encoder(0).travel_m == pytest.approx(0.2))
    driver.apply(SAFE)
    assert hat.speed[0] == 0
    driver.close()


def test_an_empty_build_hat_port_is_refused(connect, hat):
    with pytest.raises(InputError, match=r"hardware\.belt cannot be opened: There is not a Motor .* port C"):
        connect(belt={"kind": "buildhat", "port": "C"})


@pytest.mark.parametrize(
    "gate",
    [
        pytest.param(SERVO | {"address": 0x41}, id="no board answers"),
        pytest.param(SERVO | {"kind": "pwm"}, id="no PWM overlay"),
        pytest.param(
            {"kind": "buildhat_angle", "port": "A", "rest_deg": 0, "full_deg": 9}, id="no serial port"
        ),
    ],
)
def test_missing_hardware_is_refused_and_the_pins_are_given_back(connect, gate):
    with pytest.raises(InputError, match=r"hardware\.gates\.pins cannot be opened"):
        connect(gate)
    connect().close()


def test_a_missing_library_is_refused(connect, monkeypatch):
    monkeypatch.setitem(sys.modules, "smbus2", None)
    with pytest.raises(InputError, match=r"needs smbus2.*\[pi\]"):
        connect(SERVO)


def test_a_device_that_fails_does_not_keep_the_belt_running(connect, board, pins):
    driver = connect(feeder=SERVO, enable={"pin": 26})
    driver.apply(running(belt_speed_mps=0.2, feeder=1, open_gates=(0,)))
    board.connected = False
    with pytest.raises(OSError, match="Remote I/O"):
        driver.apply(SAFE)
    assert [pins.pin(number).state for number in (5, 17, 26)] == [0, 0, 0]
