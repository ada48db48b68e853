"""What watches a line that is run from the command line, where nobody can reset it or empty a bin."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from brick_conveyor.ledger import Ledger
from brick_core.sorting import BeltState, SortEvent, State
from brick_core.tracks import TrackUpdate
from brick_sorter.observer import Observer

PATIENCE_NS = 5_000_000_000


class HaltWatch(Observer):
    """Ends the run once the line can go no further by itself. Without `stop`, an operator sees to it."""

    def __init__(self, stop: Callable[[], None] | None) -> None:
        self.cause = ""
        self.start_ns: int | None = None
        """The first frame's stamp."""
        self._stop = stop
        self._waiting: BeltState | None = None

    def on_tracks(self, update: TrackUpdate) -> None:
        self.start_ns = update.stamp_ns if self.start_ns is None else self.start_ns
        if self._waiting and abs(update.stamp_ns - self._waiting.stamp_ns) > PATIENCE_NS:
            self._halt(f"The line could not start: {self._waiting.detail}")

    def on_state(self, state: BeltState) -> None:
        if state.state is State.WAITING:
            self._waiting = replace(self._waiting or state, detail=state.detail)
        else:
            self._waiting = None
        if state.state in (State.PAUSED, State.STOPPED):
            self._halt(f"The line has {state.state.value}: {state.detail}")

    def _halt(self, cause: str) -> None:
        if self._stop:
            self.cause = self.cause or cause
            self._stop()


class LedgerFeed(Observer):
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def on_events(self, events: Sequence[SortEvent]) -> None:
        self._ledger.add(events)
