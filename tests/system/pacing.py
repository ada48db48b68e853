"""Tells simulated time to wait for whichever node a busy machine holds up, so that no watchdog trips."""

import time
from contextlib import contextmanager

from brick_msgs.msg import ActuatorCommand, BeltState, Heartbeat, TrackArray

from brick_core.nodes.geometry import stamp_from_message

PATIENCE_S = 5
"""A node that is silent for this long in real time has ended, and is waited for no more."""
MAX_SILENCE_NS = 200_000_000
"""Half of the watchdog's time."""
SLACK_NS = 50_000_000
"""For a frame or a command: the default `timing.reaction_s`."""


class Pacer:
    """`frame_is_overdue` is for a test that publishes the frames itself, with any stamps."""

    def __init__(self, node, now_ns, frame_is_overdue=None):
        self._now_ns, self._frame_is_overdue = now_ns, frame_is_overdue
        self._heard, self._excused = {}, ()
        self._frame_ns = 0
        node.create_subscription(TrackArray, "tracks", self._on_tracks, 10)
        node.create_subscription(BeltState, "belt_state", self._on_state, 10)
        node.create_subscription(ActuatorCommand, "sim/actuators", self._on_command, 10)
        node.create_subscription(Heartbeat, "heartbeat", self._on_heartbeat, 10)

    def must_wait(self):
        return any(
            name not in self._excused and time.monotonic() - heard_s < PATIENCE_S and is_overdue()
            for name, (heard_s, is_overdue) in self._heard.items()
        )

    @contextmanager
    def without(self, *names):
        """Time runs on without these nodes, until they are heard again after the block."""
        self._excused = names
        yield
        self._excused = ()
        self._heard = {name: entry for name, entry in self._heard.items() if name not in names}

    def _expect(self, name, due_ns, is_overdue=None):
        self._heard[name] = time.monotonic(), is_overdue or (lambda: self._now_ns() > due_ns)

    def _on_tracks(self, message):
        stamp_ns = stamp_from_message(message.header.stamp)
        period_ns, self._frame_ns = min(stamp_ns - self._frame_ns, 10**9), stamp_ns
        self._expect("camera", stamp_ns + period_ns + SLACK_NS, self._frame_is_overdue)

    def _on_command(self, message):
        self._expect("conveyor", stamp_from_message(message.header.stamp) + SLACK_NS)

    def _on_state(self, message):
        if message.state == BeltState.RUNNING:
            # The conveyor may have met them before this node has.
            for name in {"motion", "detector"} - self._heard.keys():
                self._expect(name, self._now_ns() + MAX_SILENCE_NS)

    def _on_heartbeat(self, message):
        self._expect(message.source, self._now_ns() + MAX_SILENCE_NS)
