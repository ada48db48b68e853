"""Joins the operator's page to a line of nodes."""

import threading
import time
from collections import deque
from pathlib import Path
from typing import Any

from brick_msgs import msg, srv
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import SubscriptionEventCallbacks
from rclpy.task import Future
from sensor_msgs.msg import CompressedImage
from std_srvs.srv import Trigger

from brick_core.errors import InputError
from brick_core.nodes import topics
from brick_core.nodes.geometry import stamp_from_message
from brick_core.nodes.perception_messages import tracks_from_message
from brick_core.nodes.stage_node import StageNode
from brick_core.sorting import BeltState, BinLevel, State
from brick_perception.nodes.preview import PREVIEW
from brick_sorter.dashboard.link import Health, Order, Sight

STATE_SILENCE_S = 1.0
SILENCE_S = 3.0
ORDER_TIMEOUT_S = 5.0
LOAD_TIMEOUT_S = 60.0

_DIAGNOSTICS = topics.Topic("/diagnostics", DiagnosticArray, 20)
_NAMES = {
    "camera": "Camera",
    "belt": "Simulated belt",
    "motion": "Tracking",
    "detector": "Naming",
    "conveyor": "Conveyor",
}
_NEEDED = ("motion", "detector", "conveyor")
_SERVICES: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(("start", "pause", "stop", "reset"), (Trigger, "")),
    "set_belt_speed": (srv.SetBeltSpeed, "speed"),
    "bin_emptied": (srv.NamedBin, "bin"),
    "test_gate": (srv.NamedBin, "bin"),
    "load_model": (srv.LoadModel, "path"),
}
_NEVER_S = float("-inf")


class GraphLink:
    """Make it in a node's `connect`, and call `follow_audience` from a timer."""

    def __init__(self, node: StageNode[Any], frame_size: tuple[int, int]) -> None:
        self.model_trouble = ""
        """Why the detector is not using the taught bundle."""
        self._node, self._frame_size = node, frame_size
        self._state: tuple[float, Any] = _NEVER_S, None
        self._preview: tuple[float, Any] = _NEVER_S, None
        self._tracks: deque[msg.TrackArray] = deque(maxlen=8)
        self._health = dict.fromkeys(_NEEDED, (_NEVER_S, Health("", "lost", "")))
        self._watched_s = _NEVER_S
        self._watching: list[Any] = []
        self._clients = {name: node.create_client(kind, name) for name, (kind, _) in _SERVICES.items()}
        for client in self._clients.values():
            node.while_active.callback(node.destroy_client, client)
        node.while_active.callback(self._stop_watching)
        node.listen(topics.BELT_STATE, self._on_state)
        node.listen(_DIAGNOSTICS, self._on_diagnostics)

    def follow_audience(self) -> None:
        """Pictures and tracks are subscribed to only while a page shows them."""
        if _age_s(self._watched_s) > SILENCE_S:
            self._stop_watching()
        elif not self._watching:
            tracks = topics.TRACKS._replace(depth=4, lossy=True)
            for topic, handle in (PREVIEW, self._on_preview), (tracks, self._on_tracks):
                events = SubscriptionEventCallbacks(use_default_callbacks=False)
                arguments = topic.kind, topic.name, handle, topic.qos(subscribing=True)
                self._watching.append(self._node.create_subscription(*arguments, event_callbacks=events))

    def serves(self, name: str) -> bool:
        return bool(self._clients[name].service_is_ready())

    def call(self, name: str, value: float | str | None) -> Future:
        kind, field = _SERVICES[name]
        return self._clients[name].call_async(kind.Request(**{field: value} if field else {}))

    def now_ns(self) -> int:
        """The conveyor's time, which in lock-step is no clock's."""
        heard_s, message = self._state
        return stamp_from_message(message.header.stamp) + round(_age_s(heard_s) * 1e9) if message else 0

    def state(self) -> BeltState | None:
        heard_s, message = self._state
        if _age_s(heard_s) > STATE_SILENCE_S:
            return None
        return BeltState(
            stamp_ns=stamp_from_message(message.header.stamp),
            state=State(message.state),
            detail=message.detail,
            speed_mps=message.speed,
            set_speed_mps=message.set_speed,
            travel_m=message.travel,
            feeder=message.feeder,
            backlog=message.backlog,
            bins=tuple(BinLevel(each.name, each.count, each.capacity) for each in message.bins),
        )

    def health(self) -> list[Health]:
        reports = [(title, *self._health[name]) for name, title in _NAMES.items() if name in self._health]
        health = [
            last if _age_s(heard_s) < SILENCE_S else Health(title, "lost", "It does not answer.")
            for title, heard_s, last in reports
        ]
        trouble = f"What was taught is not in use. {self.model_trouble}"
        return health + [Health("Model", "warning", trouble)] * bool(self.model_trouble)

    def sight(self) -> Sight | None:
        self._watched_s = time.monotonic()
        heard_s, preview = self._preview
        if _age_s(heard_s) > SILENCE_S:
            return None
        stamp_ns = stamp_from_message(preview.header.stamp)
        nearest = min(
            tuple(self._tracks),
            key=lambda each: abs(stamp_from_message(each.header.stamp) - stamp_ns),
            default=None,
        )
        return Sight(
            bytes(preview.data), self._frame_size, tracks_from_message(nearest).tracks if nearest else ()
        )

    def order(self, order: Order, value: float | str | None) -> None:
        self._ask(order, value, "conveyor", ORDER_TIMEOUT_S)

    def load_model(self, folder: Path | None) -> None:
        self._ask("load_model", str(folder or ""), "detector", LOAD_TIMEOUT_S)
        self.model_trouble = ""

    def _ask(self, name: str, value: float | str | None, who: str, timeout_s: float) -> None:
        if not self.serves(name):
            raise InputError(f"The {who} is not running.")
        answered, future = threading.Event(), self.call(name, value)
        future.add_done_callback(lambda _: answered.set())
        if not answered.wait(timeout_s) and not future.done():
            self._clients[name].remove_pending_request(future)
            raise InputError(f"The {who} did not answer.")
        if not future.result().success:
            raise InputError(future.result().message)

    def _stop_watching(self) -> None:
        while self._watching:
            self._node.destroy_subscription(self._watching.pop())

    def _on_state(self, message: msg.BeltState) -> None:
        self._state = time.monotonic(), message

    def _on_preview(self, message: CompressedImage) -> None:
        self._preview = time.monotonic(), message

    def _on_tracks(self, message: msg.TrackArray) -> None:
        self._tracks.append(message)

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            namespace, _, name = status.name.rpartition("/")
            if name in _NAMES and namespace == self._node.get_namespace().rstrip("/"):
                working = status.level == DiagnosticStatus.OK and status.message == "Active"
                health = Health(
                    _NAMES[name], "good" if working else "warning", "Working." if working else status.message
                )
                self._health[name] = time.monotonic(), health


def _age_s(heard_s: float) -> float:
    return time.monotonic() - heard_s
