"""One tracked object, from the camera to the belt's end."""

from dataclasses import dataclass, field
from typing import NamedTuple

from brick_conveyor.routing import Verdict, rejected
from brick_core.detections import Detection
from brick_core.sorting import Reason, SortEvent
from brick_core.tracks import Extent


class Claim(NamedTuple):
    claimant: str
    until_ns: int


class Pace(NamedTuple):
    """What the mechanisms must assume of the belt on one tick."""

    now_ns: int
    top_mps: float
    """The fastest that it may run before the next command takes hold."""
    moving: bool


@dataclass(eq=False)
class Item:
    """It may hold no part, one, or several that touch. Whatever it holds, no other bin's gate may take it."""

    track_id: int
    extent_m: Extent
    """Where it would have been at zero belt travel."""
    doubt_origin_m: float = 0.0
    """The odometer's doubt when it was last seen."""
    first_extent_m: Extent | None = None
    """`extent_m` when it was first seen whole."""
    confirmed: bool = False
    in_view: bool = True
    lost: bool = False
    """It was in view when tracking broke off, so it may come back under a new id."""
    slipping: bool = False

    tail_m: float = 0.0
    """Its upstream end is no further upstream than this, now."""
    nose_m: float = 0.0
    """Its downstream end is no further downstream than this."""
    middle_m: float = 0.0
    """The middle of its last part has come at least this far."""

    answered: bool = False
    several: bool = False
    """Its answer named more than one part, which may lie anywhere in its extent."""
    detections: list[Detection] = field(default_factory=list)
    answer_travel_m: float = 0.0
    """Belt travel when the detections' poses held."""
    routed: Verdict = field(default_factory=lambda: rejected(Reason.UNNAMED))
    claims: dict[int, Claim] = field(default_factory=dict)
    """By detection id, lapsed ones included."""

    aim: Verdict = field(default_factory=lambda: rejected(Reason.UNNAMED))
    """Where it would go if it had no neighbours."""
    verdict: Verdict = field(default_factory=lambda: rejected(Reason.UNNAMED))
    committed: bool = False
    """Too close to its gate for a change of plan."""
    landed_ns: int | None = None
    reported: bool = False

    @property
    def owed(self) -> int:
        """The events that it will still give."""
        if self.reported:
            return 0
        return len(self.detections) if self.answered else int(self.confirmed)

    def claimant(self, detection_id: int, now_ns: int) -> str:
        claim = self.claims.get(detection_id)
        return claim.claimant if claim and claim.until_ns > now_ns else ""

    def give_up(self, reason: Reason) -> None:
        self.verdict, self.committed = rejected(reason), True

    def event(self, detection: Detection | None, verdict: Verdict, now_ns: int) -> SortEvent:
        if detection is None:
            return SortEvent(now_ns, self.track_id, *verdict)
        return SortEvent(
            now_ns,
            self.track_id,
            *verdict,
            detection_id=detection.id,
            part=detection.part,
            name=detection.name,
            category=detection.category,
            colour=detection.colour,
            score=detection.score,
            unknown=detection.unknown,
        )
