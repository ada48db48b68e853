"""The line file: one machine's belt, mechanism, bins, routes and wiring. Places are x in the belt frame."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    SerializerFunctionWrapHandler,
    Tag,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)

from brick_core.calibration import Calibration
from brick_core.documents import Section, read_document
from brick_core.sorting import REJECT
from brick_core.wiring import Hardware

MAX_BINS = 64
REFERENCE_LINE = Path(__file__).with_name("reference_line.yaml")

Name = Annotated[str, Field(min_length=1, max_length=80)]
Names = Annotated[
    tuple[Name, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str | int) else value),
]
Place = Annotated[float, Field(ge=-20, le=20)]


class Belt(Section):
    width_m: float = Field(gt=0, le=2, description="Across the belt")
    end_m: Place = Field(description="Where parts leave the belt, into the reject bin or the chute")
    speed_mps: float = Field(gt=0, le=2, description="Speed after `start`")
    max_speed_mps: float = Field(gt=0, le=2, description="Speed at the motor's full power")
    speed_tolerance: float = Field(0.3, ge=0, le=1, description="How far the true speed strays, as a share")


class Gate(Section):
    bin: Name = Field(description="The bin that it feeds")
    x_m: Place = Field(description="The middle of its stretch of belt")
    move_s: float | None = Field(None, ge=0, le=2, description="Its own delay, if not the mechanism's")


class Gates(Section):
    """Flaps or air jets along the belt. What passes them all is rejected."""

    kind: Literal["gates", "jets"]
    move_s: float = Field(ge=0, le=2, description="From a command to fully open, and to fully shut")
    reach_m: float = Field(gt=0, le=0.5, description="The length of belt that an open one clears")
    gates: tuple[Gate, ...] = Field(min_length=1, max_length=MAX_BINS, description="One for each bin")

    @property
    def bins(self) -> tuple[str, ...]:
        return tuple(gate.bin for gate in self.gates)

    def delay_s(self, index: int) -> float:
        own_s = self.gates[index].move_s
        return self.move_s if own_s is None else own_s


class Chute(Section):
    """A chute under the belt's end, which turns to one bin at a time. It rests at the reject bin."""

    kind: Literal["chute"]
    step_s: float = Field(gt=0, le=5, description="Time to turn from one bin to the next")
    fall_s: float = Field(0.0, ge=0, le=5, description="From leaving the belt to leaving the chute")
    bins: tuple[Name, ...] = Field(min_length=2, max_length=MAX_BINS, description="In order, with `reject`")


class Bin(Section):
    capacity: int = Field(gt=0, description="Parts that it holds")
    overflow: Name | None = Field(None, description="The bin to use when full; without one the line pauses")


class Route(Section):
    """Takes a part that fits every list given. The first route that fits wins."""

    bin: Name = Field(description="Where such parts go")
    parts: Names = Field((), description="Part numbers or taught labels")
    categories: Names = Field((), description="Categories of the catalogue")
    colours: Names = Field((), description="Colour names")

    @field_validator("parts", "categories", "colours")
    @classmethod
    def _not_empty(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not names:
            raise ValueError("the list is empty. Fill it, or leave the key out to take every part")
        return names

    @model_serializer(mode="wrap")
    def _without_empty_lists(self, serialise: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in serialise(self).items() if value}


class Doubt(Section):
    min_category_score: float = Field(0.9, ge=0, le=1, description="Routes an unknown part by its category")
    min_colour_score: float = Field(0.8, ge=0, le=1, description="Needed for a route by colour")


class Feeder(Section):
    rate: float = Field(1.0, gt=0, le=1, description="Its normal rate, as a share of full power")
    min_rate: float = Field(0.05, ge=0, le=1, description="It never slows below this share of full power")


class Timing(Section):
    reaction_s: float = Field(0.05, ge=0, le=1, description="Longest tick, plus a command's way to a device")
    margin_m: float = Field(0.003, ge=0, le=0.1, description="How far a part may be from its tracked place")
    watchdog_s: float = Field(0.4, gt=0, le=60, description="Silence from perception that stops the line")
    max_latency_s: float = Field(0.09, gt=0, le=2, description="Most that the freshest stamps may lag by")
    stamp_offset_s: float = Field(0.0, description="Added to the camera's stamps to give this host's time")

    @property
    def relay_s(self) -> float:
        """A watchdog relay cuts the power this long after the last tick: one whole period of its pin."""
        return max(2 * self.reaction_s, 0.1)


class Line(Section):
    version: Literal[1] = Field(description="Format version")
    calibration: Annotated[
        Annotated[Path, Tag("file")] | Annotated[Calibration, Tag("values")],
        Discriminator(lambda value: "file" if isinstance(value, str | Path) else "values"),
    ] = Field(description="What `brick calibrate` wrote, relative to this file; or its values")
    decision_line_m: float = Field(ge=-2, le=2, description="Where a part gets its last look")
    belt: Belt
    mechanism: Gates | Chute = Field(discriminator="kind")
    routes: tuple[Route, ...] = Field(min_length=1, description="What goes where")
    bins: dict[Name, Bin] = Field({}, description="The bins that can fill up")
    doubt: Doubt = Field(default_factory=Doubt)
    feeder: Feeder = Field(default_factory=Feeder)
    timing: Timing = Field(default_factory=Timing)
    driver: Literal["sim", "hardware"] = Field(description="What the commands go to")
    hardware: Hardware | None = Field(None, description="The wiring, for the `hardware` driver")

    @property
    def bin_names(self) -> tuple[str, ...]:
        """Every bin, with the reject bin last."""
        return (*(name for name in self.mechanism.bins if name != REJECT), REJECT)

    def read_calibration(self) -> Calibration:
        """Read on demand, so that a line can be loaded before it is calibrated."""
        if isinstance(self.calibration, Path):
            return read_document(self.calibration, Calibration)
        return self.calibration

    @field_validator("bins", "doubt", "feeder", "timing", mode="before")
    @classmethod
    def _blank_is_default(cls, value: Any) -> Any:
        return {} if value is None else value

    @field_validator("calibration")
    @classmethod
    def _beside_the_file(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, Path) and info.context:
            return info.context["folder"] / value.expanduser()
        return value

    @model_validator(mode="after")
    def _check(self) -> "Line":
        if self.belt.speed_mps > self.belt.max_speed_mps:
            raise ValueError("belt.speed_mps: it is above belt.max_speed_mps")
        if self.belt.end_m <= self.decision_line_m:
            raise ValueError("belt.end_m: the belt ends before decision_line_m")
        if self.feeder.min_rate > self.feeder.rate:
            raise ValueError("feeder.min_rate: it is above feeder.rate")
        self._check_bins()
        if isinstance(self.mechanism, Gates):
            self._check_gates(self.mechanism)
        if self.driver == "hardware":
            self._check_wiring()
        return self

    def _check_bins(self) -> None:
        served = self.mechanism.bins
        if twice := [name for name in served if served.count(name) > 1]:
            raise ValueError(f"mechanism: the bin '{twice[0]}' is given twice")
        if isinstance(self.mechanism, Chute) and REJECT not in served:
            raise ValueError(f"mechanism.bins: one of the chute's bins must be '{REJECT}'")
        if isinstance(self.mechanism, Gates) and REJECT in served:
            raise ValueError(f"mechanism.gates: '{REJECT}' lies at the belt's end and takes no gate")
        used = {f"routes[{index}].bin": route.bin for index, route in enumerate(self.routes)}
        used |= {f"bins.{name}": name for name in self.bins}
        used |= {
            f"bins.{name}.overflow": limit.overflow for name, limit in self.bins.items() if limit.overflow
        }
        for key, name in used.items():
            if name not in self.bin_names:
                raise ValueError(f"{key}: nothing serves a bin '{name}'. Bins: {', '.join(self.bin_names)}")
        if REJECT in self.bins and self.bins[REJECT].overflow:
            raise ValueError(f"bins.{REJECT}.overflow: rejects cannot go to a sorted bin")
        for name in self.bins:
            chain = [name]
            while chain[-1] in self.bins and (onward := self.bins[chain[-1]].overflow):
                if onward in chain:
                    raise ValueError(f"bins.{chain[-1]}.overflow: it leads back to '{onward}'")
                chain.append(onward)

    def _check_gates(self, mechanism: Gates) -> None:
        for index, gate in enumerate(mechanism.gates):
            key = f"mechanism.gates[{index}].x_m"
            if gate.x_m - mechanism.reach_m / 2 <= self.decision_line_m:
                raise ValueError(f"{key}: the gate is upstream of the camera's decision_line_m")
            if gate.x_m + mechanism.reach_m / 2 > self.belt.end_m:
                raise ValueError(f"{key}: the gate is past belt.end_m")
        for first, second in pairwise(sorted(mechanism.gates, key=lambda gate: gate.x_m)):
            if second.x_m - first.x_m < mechanism.reach_m:
                raise ValueError(f"mechanism.gates: '{first.bin}' and '{second.bin}' are within reach_m")

    def _check_wiring(self) -> None:
        if self.hardware is None:
            raise ValueError("hardware: this key is missing, and `driver: hardware` needs it")
        gates = self.mechanism.bins if isinstance(self.mechanism, Gates) else ()
        for name in (*gates, *self.hardware.gates):
            if name not in self.hardware.gates:
                raise ValueError(f"hardware.gates: no device is given for '{name}'")
            if name not in gates:
                raise ValueError(f"hardware.gates.{name}: the mechanism has no such gate")
        if isinstance(self.mechanism, Chute) != (self.hardware.chute is not None):
            raise ValueError("hardware.chute: give it if, and only if, the mechanism is a chute")


def load_line(path: Path) -> Line:
    return read_document(path, Line)


def reference_line() -> Line:
    """The machine that simulated figures are measured on."""
    return load_line(REFERENCE_LINE)
