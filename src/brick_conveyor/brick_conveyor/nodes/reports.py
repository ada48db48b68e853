"""What the conveyor node tells the world."""

import re
from collections.abc import Sequence
from typing import Any

from brick_conveyor.controller import Controller
from brick_conveyor.ledger import Ledger
from brick_conveyor.nodes.markers import MARKERS, line_markers
from brick_core.line_file import Line
from brick_core.nodes import topics
from brick_core.nodes.sorting_messages import event_to_message, parts_to_message, state_to_message
from brick_core.nodes.stage_node import StageNode
from brick_core.sorting import SortEvent, State

STATE_PERIOD_NS = 95_000_000
"""Every third frame at 30 fps."""


class Reports:
    """Make it in a node's `connect`."""

    def __init__(self, node: StageNode[Any], line: Line, ledger: Ledger | None) -> None:
        self._node, self._line, self._ledger = node, line, ledger
        self._events = node.outlet(topics.SORT_EVENTS)
        self._states = node.outlet(topics.BELT_STATE)
        self._parts = node.outlet(topics.BELT_PARTS, stepped=False)
        self._markers = node.outlet(MARKERS, stepped=False)
        self._told: State | None = None
        self._told_ns = 0
        self._cause = ""

    def events(self, events: Sequence[SortEvent]) -> None:
        """Raises InputError while the ledger cannot be written."""
        for event in events:
            self._events.publish(event_to_message(event, self._node.belt_frame))
            self._node.diagnostics.counts[f"parts {event.reason.value}"] += 1
        if events and self._ledger:
            self._ledger.add(events)

    def state(self, controller: Controller, closing: bool = False) -> None:
        """Publish at about 10 Hz, and at once on a change."""
        node, state = self._node, controller.state()
        changed = state.state is not self._told
        if not changed and 0 <= state.stamp_ns - self._told_ns < STATE_PERIOD_NS:
            return
        self._told, self._told_ns = state.state, state.stamp_ns
        if node.steps or self._states.watched:
            self._states.publish(state_to_message(state, node.belt_frame))
        if self._parts.watched:
            self._parts.publish(parts_to_message(controller.parts(), state, node.belt_frame))
        if self._markers.watched:
            self._markers.publish(line_markers(self._line, controller.parts(), state, node.belt_frame))
        if closing:
            return
        # While the other nodes start, it is no trouble that they have not been heard from.
        starting = state.state is State.WAITING and not node.patience_spent()
        # A new cause is logged too, but not each new figure of the same one.
        cause = re.sub(r"\d+", "", state.detail)
        if changed or cause != self._cause:
            self._cause = cause
            node.diagnostics.trouble("state", "")
        if changed:
            node.get_logger().info(f"The line is {state.state.value}.")
        node.diagnostics.trouble("state", "" if starting else state.detail)
