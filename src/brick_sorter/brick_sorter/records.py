"""One record for each physical part, joined from the detector's answers and the conveyor's events."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from brick_core.detections import Answer, Detection
from brick_core.sorting import SortEvent
from brick_sorter.observer import Observer

_REMEMBERED_UNNAMED = 1000


@dataclass(frozen=True)
class Record:
    track_id: int
    stamp_ns: int
    detection: Detection | None
    """None for a part that the line had no time to name."""
    event: SortEvent | None = None
    """None on a line with no conveyor."""

    def fields(self) -> dict[str, Any]:
        """What `brick sort --json` prints."""
        if self.detection:
            fields = {"id": self.detection.id, "time": self.stamp_ns / 1e9} | self.detection.record()
        else:
            fields = {"id": None, "time": self.stamp_ns / 1e9}
            fields |= dict.fromkeys(("part", "name", "category", "colour"))
            fields |= {"score": 0.0, "category_score": 0.0, "unknown": True, "candidates": [], "box": None}
        if self.event:
            fields |= {"bin": self.event.bin, "reason": self.event.reason.value}
        return fields


class Records(Observer):
    """With `sorting`, a record is ready once its part has reached a bin; without, once it is named."""

    def __init__(self, sorting: bool) -> None:
        self._sorting = sorting
        self._riding: dict[int, Detection] = {}
        self._early: dict[int, SortEvent] = {}
        """Between nodes, an event may overtake its detection."""
        self._unnamed: deque[int] = deque(maxlen=_REMEMBERED_UNNAMED)
        self._ready: deque[Record] = deque()

    def __len__(self) -> int:
        return len(self._ready)

    def on_answer(self, answer: Answer) -> None:
        if answer.track_id in self._unnamed:
            return
        for detection in answer.detections:
            event = self._early.pop(detection.id, None)
            if self._sorting and not event:
                self._riding[detection.id] = detection
            else:
                self._ready.append(Record(answer.track_id, detection.stamp_ns, detection, event))

    def on_events(self, events: Sequence[SortEvent]) -> None:
        for event in events:
            if not event.detection_id:
                self.on_unnamed(event.track_id, event.stamp_ns, event)
            elif detection := self._riding.pop(event.detection_id, None):
                self._ready.append(Record(event.track_id, detection.stamp_ns, detection, event))
            else:
                self._early[event.detection_id] = event

    def on_unnamed(self, track_id: int, stamp_ns: int, event: SortEvent | None = None) -> None:
        self._unnamed.append(track_id)
        self._ready.append(Record(track_id, stamp_ns, None, event))

    def take(self) -> Iterator[Record]:
        """The records that have become ready since the last call."""
        while self._ready:
            yield self._ready.popleft()
