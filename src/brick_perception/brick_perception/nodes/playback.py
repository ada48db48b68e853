"""Plays frames that are not live at their own pace, on a node's clock and with its stamps."""

from collections.abc import Callable
from typing import Any

from brick_core.nodes import topics
from brick_core.nodes.stage_node import StageNode
from brick_core.tracks import Frame
from brick_perception.nodes.handover import Handover
from brick_perception.sources import Source

SOON_NS = 1_000_000
_AUDIENCE_POLL_NS = 300_000_000


class Playback:
    """Make it in a node's `connect`."""

    def __init__(
        self,
        node: StageNode[Any],
        source: Source,
        publish: Callable[[Frame], object],
        on_end: Callable[[], object],
        handover: Handover | None = None,
    ) -> None:
        self.offset_ns: int | None = None
        """From the source's time to the node's, once it plays."""
        self._node, self._source, self._handover = node, source, handover
        self._publish, self._on_end = publish, on_end
        self._next: Frame | None = None
        self._due_ns = 0
        self._had_audience = False
        # A timer on simulated time could fire only once for each /clock message, and so never catch up.
        self._timer = node.every(_AUDIENCE_POLL_NS / 1e9, self._play, real_time=True)

    def _play(self) -> None:
        now_ns = self._node.now_ns
        if self.offset_ns is None and not (now_ns() and self._audience_ready()):
            return
        if self._next and self._due_ns <= now_ns():
            self._publish(Frame(self._next.image, self._due_ns))
            self._next = None
        self._next = self._next or self._source.read()
        if self._source.ended:
            self._timer.cancel()
            self._on_end()
            return
        if self._next:
            if self.offset_ns is None:
                self.offset_ns = now_ns() - self._next.stamp_ns
            self._due_ns = self._next.stamp_ns + self.offset_ns
        self._timer.timer_period_ns = max(self._due_ns - now_ns(), SOON_NS)
        self._timer.reset()

    def _audience_ready(self) -> bool:
        """The first frames count too, so a detector that is still loading is waited for.

        It must be so twice running, since the other end of a new connection may learn of it later.
        """
        node = self._node
        images, crops, beats = (
            node.resolve_topic_name(topic.name) for topic in (topics.IMAGE, topics.CROPS, topics.HEARTBEAT)
        )
        # A motion node is one of two that send heartbeats.
        lacks_detector = node.count_publishers(crops) and node.count_publishers(beats) < 2
        heard = self._handover.receiver if self._handover else node.count_subscribers(images)
        present = bool(heard) and not lacks_detector
        ready, self._had_audience = self._had_audience and present, present
        waiting = f"Waiting for the motion and detector nodes before playing {self._source.name}."
        node.diagnostics.trouble("audience", waiting if node.patience_spent() and not present else "")
        return ready
