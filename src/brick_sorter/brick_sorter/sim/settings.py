"""What a simulated run is made of. The defaults are the reference line."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from brick_core.calibration import Calibration
from brick_core.errors import InputError
from brick_sorter.sim.sprites import PIXEL_M, SHIPPED_PACK

FRAME_SIZE = (1280, 720)
FRAME_RATE_HZ = 30
VIEW_HALF_LENGTH_M = FRAME_SIZE[0] * PIXEL_M / 2
TRUE_CALIBRATION = Calibration.overhead(FRAME_SIZE, PIXEL_M)

START_NS = 1_000_000_000
"""ROS takes a stamp of zero for a missing one."""


def frame_stamp_ns(index: int) -> int:
    return START_NS + index * 1_000_000_000 // FRAME_RATE_HZ


class SimSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    parts: int = Field(100, ge=0, description="How many parts to feed; 0 feeds without end.")
    seed: int = Field(
        0, ge=0, description="Chooses the parts, their places, the belt's faults and the noise."
    )
    only: str = Field("", description="Feed only these part numbers, separated by commas.")
    parts_per_minute: float = Field(60, gt=0, le=6000, description="At full feed and the nominal speed.")
    speed_mps: float = Field(0.2, gt=0, le=2, description="The speed at which the feed rate is reached.")
    width_m: float = Field(0.14, ge=0.14, le=0.18, description="Width of the belt.")
    side_by_side: bool = Field(False, description="Scatter parts 10 mm apart, instead of in single file.")
    pair_share: float = Field(0.02, ge=0, le=1, description="Share of parts in pairs closer than 60 mm.")
    speed_variation: float = Field(
        0, ge=0, lt=1, description="The belt drifts by up to this share of its speed."
    )
    stops_per_minute: float = Field(0, ge=0, le=30, description="The belt stalls at random, for up to 3 s.")
    sprites: str = Field("", description="Another sprite pack than the shipped one.")

    @property
    def pack(self) -> Path:
        return Path(self.sprites) if self.sprites else SHIPPED_PACK


BELTS: dict[str, dict[str, Any]] = {
    "sim": {},
    "sim:fast": {"parts_per_minute": 600, "speed_mps": 0.4, "width_m": 0.18, "side_by_side": True},
}


def sim_settings(belt: str, **changes: Any) -> SimSettings:
    """The settings of a named belt, with every change that is not None."""
    if belt not in BELTS:
        raise InputError(f"There is no simulated belt {belt!r}. Choose {' or '.join(BELTS)}.")
    try:
        return SimSettings(
            **BELTS[belt] | {key: value for key, value in changes.items() if value is not None}
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"The simulator's {first['loc'][0]}: {first['msg']}.") from error
