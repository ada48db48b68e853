"""Runs that give the same result on any machine, however busy.

A step passes along the chain and back to the source. Each node acknowledges it on `progress`, with how many
messages have been sent so far on each topic. DDS keeps no order between topics, so the next node holds what
it receives until it has them all, and then handles them in a fixed order.
"""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from brick_msgs.msg import Progress

from brick_core.nodes.geometry import stamp_from_message, stamp_to_message

CHAIN = ("source", "motion", "detector", "conveyor")


@dataclass(frozen=True)
class Step:
    index: int
    stamp_ns: int
    drained: bool = False
    """The source has no more frames."""
    settled: bool = False
    """The run may end: no part is still owed a sort event, or the source gives up waiting."""


@dataclass
class _Inbox:
    handle: Callable[[Any], object]
    waiting: deque[Any] = field(default_factory=deque)
    handled: int = 0


class LockStep:
    """One node's link in the chain."""

    def __init__(
        self,
        place: str,
        upstream: str,
        on_step: Callable[[Step], object],
        publish: Callable[[Progress], object],
    ) -> None:
        self.step = Step(0, 0)
        """The step being handled, or else the last."""
        self.sent = Counter[str]()
        self.acknowledged = dict.fromkeys(CHAIN, 0)
        """The last step heard of from each node."""
        self._place = place
        self._upstream = upstream
        self._on_step = on_step
        self._publish = publish
        self._inboxes: dict[str, _Inbox] = {}
        self._announced: deque[Progress] = deque()
        self._sent_upstream: dict[str, int] = {}

    def hold(self, topic: str, handle: Callable[[Any], object]) -> Callable[[Any], None]:
        """A subscriber's callback that waits for its step. Topics are handled in the order they were held."""
        inbox = self._inboxes[topic] = _Inbox(handle)

        def receive(message: Any) -> None:
            inbox.waiting.append(message)
            self._advance()

        return receive

    def on_progress(self, message: Progress) -> None:
        self.acknowledged[message.node] = message.step
        if message.node == self._upstream:
            self._announced.append(message)
            self._advance()

    def acknowledge(self, step: Step) -> None:
        sent = self._sent_upstream | self.sent
        self._publish(
            Progress(
                node=self._place,
                step=step.index,
                stamp=stamp_to_message(step.stamp_ns),
                drained=step.drained,
                settled=step.settled,
                topics=list(sent),
                sent=list(sent.values()),
            )
        )

    def _advance(self) -> None:
        while self._announced:
            message = self._announced[0]
            sent = dict(zip(message.topics, message.sent, strict=True))
            due = [(inbox, sent.get(topic, 0)) for topic, inbox in self._inboxes.items()]
            if any(inbox.handled + len(inbox.waiting) < count for inbox, count in due):
                return
            self._announced.popleft()
            self._sent_upstream = sent
            self.step = Step(
                message.step, stamp_from_message(message.stamp), message.drained, message.settled
            )
            for inbox, count in due:
                while inbox.handled < count:
                    inbox.handled += 1
                    inbox.handle(inbox.waiting.popleft())
            self._on_step(self.step)
