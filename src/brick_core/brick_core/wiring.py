"""The `hardware` block of the line file: which device each actuator and sensor is wired to."""

from collections import Counter
from typing import Annotated, Literal

from pydantic import Field, model_validator

from brick_core.documents import Section

Pin = Annotated[int, Field(ge=0, le=27, description="BCM GPIO number")]
Pulse = Annotated[float, Field(ge=400, le=2600)]
Port = Annotated[Literal["A", "B", "C", "D"], Field(description="Build HAT port")]


class Servo(Section):
    rest_us: Pulse = Field(description="Pulse for a shut gate, a chute's first bin or a stopped motor")
    full_us: Pulse = Field(description="Pulse for an open gate, a chute's last bin or full speed")


class Pca9685Servo(Servo):
    kind: Literal["pca9685"]
    channel: int = Field(ge=0, le=15, description="Output of the board")
    address: int = Field(0x40, ge=0x40, le=0x7F, description="I2C address, as 64 or 0x40")
    bus: int = Field(1, ge=0, description="I2C bus number")


class PwmServo(Servo):
    kind: Literal["pwm"]
    channel: int = Field(ge=0, le=3, description="Channel of the kernel's PWM chip")
    chip: int = Field(0, ge=0, description="N of /sys/class/pwm/pwmchipN")


class Switch(Section):
    """A valve, solenoid or relay."""

    kind: Literal["switch"] = "switch"
    pin: Pin
    active_high: bool = Field(True, description="False for relay boards that switch on a low level")


class DcMotor(Section):
    kind: Literal["motor"]
    forward_pin: Pin
    backward_pin: Pin


class BuildHatMotor(Section):
    kind: Literal["buildhat"]
    port: Port
    full_speed: float = Field(100, ge=-100, le=100, description="In percent; negative runs backwards")


class BuildHatAngle(Section):
    kind: Literal["buildhat_angle"]
    port: Port
    rest_deg: int = Field(ge=-180, le=180, description="Angle for a shut gate or a chute's first bin")
    full_deg: int = Field(ge=-180, le=180, description="Angle for an open gate or a chute's last bin")


class GpioEncoder(Section):
    kind: Literal["gpio"]
    a_pin: Pin
    b_pin: Pin
    step_m: float = Field(gt=0, le=0.01, description="Belt travel for one full quadrature cycle")


class BuildHatEncoder(Section):
    kind: Literal["buildhat"]
    turn_m: float = Field(gt=0, le=2, description="Belt travel for one turn of the belt's own motor")


Drive = Annotated[DcMotor | BuildHatMotor | Pca9685Servo | PwmServo | Switch, Field(discriminator="kind")]
Diverter = Annotated[Pca9685Servo | PwmServo | BuildHatAngle | Switch, Field(discriminator="kind")]
Positioner = Annotated[Pca9685Servo | PwmServo | BuildHatAngle, Field(discriminator="kind")]
Encoder = Annotated[GpioEncoder | BuildHatEncoder, Field(discriminator="kind")]
Device = DcMotor | BuildHatMotor | BuildHatAngle | Pca9685Servo | PwmServo | Switch


class Hardware(Section):
    belt: Drive = Field(description="What drives the belt; at full it runs at belt.max_speed_mps")
    feeder: Drive | None = Field(None, description="What drives the feeder")
    gates: dict[str, Diverter] = Field({}, description="The device of each gate or jet, by its bin")
    chute: Positioner | None = Field(None, description="What turns the chute")
    encoder: Encoder | None = Field(None, description="Without one, travel comes from the tracked parts")
    emergency_stop_pin: Pin | None = Field(None, description="A normally closed button to ground")
    enable: Switch | None = Field(None, description="On only while actuators may have power")
    watchdog_pin: Pin | None = Field(None, description="Toggles on every tick while actuators may have power")
    buildhat_device: str = Field("/dev/serial0", description="The Build HAT's serial port")

    @model_validator(mode="after")
    def _check(self) -> "Hardware":
        if isinstance(self.encoder, BuildHatEncoder) and not isinstance(self.belt, BuildHatMotor):
            raise ValueError("a buildhat encoder needs a buildhat belt")
        sockets = [f"GPIO {pin}" for pin in (self.emergency_stop_pin, self.watchdog_pin) if pin is not None]
        for device in (self.belt, self.feeder, self.chute, self.encoder, self.enable, *self.gates.values()):
            sockets += _sockets(device)
        for socket, uses in Counter(sockets).items():
            if uses > 1:
                raise ValueError(f"{socket} is used twice")
        return self


def _sockets(device: Section | None) -> list[str]:
    if isinstance(device, Pca9685Servo):
        return [f"channel {device.channel} of PCA9685 {device.address:#x} on bus {device.bus}"]
    if isinstance(device, PwmServo):
        return [f"channel {device.channel} of PWM chip {device.chip}"]
    if isinstance(device, BuildHatMotor | BuildHatAngle):
        return [f"Build HAT port {device.port}"]
    return [f"GPIO {value}" for key, value in device or () if key.endswith("pin")]
