"""The hooks through which anything may watch a line."""

from collections.abc import Sequence

from brick_core.detections import Answer
from brick_core.sorting import BeltState, SortEvent
from brick_core.tracks import TrackUpdate


class Observer:
    """Override what you need. Calls never overlap, and the line waits for each, so keep them quick."""

    def on_tracks(self, update: TrackUpdate) -> None:
        """What motion made of a frame, crops included."""

    def on_answer(self, answer: Answer) -> None:
        """The detector's verdict on a track."""

    def on_events(self, events: Sequence[SortEvent]) -> None:
        """Parts that have just reached their bins."""

    def on_state(self, state: BeltState) -> None:
        """The line has started, paused or stopped, or its reason for not running has changed."""
