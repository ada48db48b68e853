"""What the conveyor reports, and what it exchanges with a belt. Places are in the belt frame."""

from dataclasses import dataclass
from enum import Enum

from brick_core.detections import Grasp
from brick_core.tracks import Extent

REJECT = "reject"
"""The bin that takes whatever no other does."""


class Reason(str, Enum):
    """Why a part ended where it did."""

    SORTED = "sorted"
    OVERFLOW = "overflow"
    """Its own bin was full, so it went to that bin's overflow."""
    PICKED = "picked"
    """Taken by whoever claimed it."""
    UNKNOWN = "unknown"
    """The detector is not sure enough of what its route asks about."""
    NO_ROUTE = "no_route"
    TOUCHING = "touching"
    """One of several parts in one track that do not share a bin."""
    TOO_CLOSE = "too_close"
    """A neighbour that belongs elsewhere, or has no name, would have gone with it."""
    LATE = "late"
    """Named after its gate could still open."""
    UNNAMED = "unnamed"
    """The detector never answered."""
    BIN_FULL = "bin_full"
    CHUTE_BUSY = "chute_busy"
    """The chute could not reach its bin between its neighbours."""
    SLIPPING = "slipping"
    """It rolled or slid on the belt, so its place at the gates is not known."""
    CLAIMED = "claimed"
    """It was reserved as it passed its gate, and was not picked."""
    MISSED = "missed"
    """The line was halted or stalled when its gate was due."""
    INTERRUPTED = "interrupted"
    """Time jumped, or the controller shut down, while it was on the belt."""


class State(str, Enum):
    IDLE = "idle"
    WAITING = "waiting"
    """Started, and runs as soon as perception is ready."""
    RUNNING = "running"
    PAUSED = "paused"
    STOPPED = "stopped"
    """Latched until `reset`."""


@dataclass(frozen=True)
class SortEvent:
    """The end of one part's ride. A part that was never named has detection id 0 and empty names."""

    stamp_ns: int
    track_id: int
    bin: str
    reason: Reason
    detection_id: int = 0
    part: str = ""
    name: str = ""
    category: str = ""
    colour: str = ""
    score: float = 0.0
    unknown: bool = True


@dataclass(frozen=True)
class BeltPart:
    """Something between the camera and its bin, where it is now. Until it is named its detection id is 0."""

    track_id: int
    detection_id: int
    x_m: float
    y_m: float
    yaw_rad: float
    extent_m: Extent
    """Of its whole track."""
    part: str = ""
    category: str = ""
    colour: str = ""
    bin: str = REJECT
    """Where it is headed."""
    claimed_by: str = ""
    speed_mps: float = 0.0
    """Along x."""
    grasp: Grasp | None = None


@dataclass(frozen=True)
class BinLevel:
    name: str
    count: int
    """Parts since it was last emptied."""
    capacity: int
    """0 for no limit."""


@dataclass(frozen=True)
class BeltState:
    stamp_ns: int
    state: State
    detail: str
    """Why the line is not running, in plain words."""
    speed_mps: float
    """Measured."""
    set_speed_mps: float
    travel_m: float
    feeder: float
    """Share of the feeder's full rate."""
    backlog: int
    """Tracks past the decision line that still lack an answer."""
    bins: tuple[BinLevel, ...]


@dataclass(frozen=True)
class ActuatorCommand:
    """The whole wanted state of a machine from `stamp_ns` on. One is sent every tick, so a lost one heals."""

    stamp_ns: int
    enabled: bool = False
    """Actuators may have power."""
    belt_speed_mps: float = 0.0
    feeder: float = 0.0
    """Share of the feeder's full rate."""
    open_gates: tuple[int, ...] = ()
    """Indices into the line file's gates (or jets); all others are shut."""
    chute: int | None = None
    """Index into the chute's bins to turn to; None leaves it as it is."""


@dataclass(frozen=True)
class EncoderReading:
    stamp_ns: int
    travel_m: float
    """From any fixed origin."""
