"""The head of the lock-step chain: sends a source's frames, each once the nodes have room for it."""

import time
from collections.abc import Callable
from typing import Any

from brick_msgs.msg import BeltState
from rosgraph_msgs.msg import Clock

from brick_core.nodes import topics
from brick_core.nodes.geometry import stamp_to_message
from brick_core.nodes.lock_step import CHAIN, LockStep, Step
from brick_core.nodes.stage_node import StageNode
from brick_core.tracks import Frame
from brick_perception.sources import Source
from brick_sorter.paced import Paced
from brick_sorter.pipeline import RUN_OUT_STEP_NS, RUN_OUT_STEPS

CLOCK = topics.Topic("/clock", Clock, 1)
STALL_S = 10.0
FRAMES_AHEAD = 3
"""Where nothing that the nodes do changes the frames, they may all work at once."""


class Stepper:
    """Make it in a node's `connect`. `ahead` is how many steps may be under way at once."""

    def __init__(
        self,
        node: StageNode[Any],
        steps: LockStep,
        source: Source,
        publish: Callable[[Frame], object],
        *,
        ahead: int,
        real_time: bool,
    ) -> None:
        self._node, self._steps, self._publish = node, steps, publish
        self._source = Paced(source) if real_time else source
        self._ahead, self._real_time = ahead, real_time
        self._clock = node.outlet(CLOCK, stepped=False)
        if not real_time:
            node.listen(topics.BELT_STATE, self._on_state)
        self._run_out = 0
        self._moved_s = time.monotonic()
        # The first step has no frame. It comes back when every node is ready.
        self._sent = Step(1, 0)
        steps.acknowledge(self._sent)

    def on_step(self, step: Step) -> bool:
        """Take a step that has come back, and say whether the run is over."""
        self._moved_s = time.monotonic()
        if step.settled or (step.drained and self._node.upstream != CHAIN[-1]):
            return True
        while self._sent.index - step.index < self._ahead:
            self._sent = self._next_step(self._sent)
            if self._clock.watched:
                self._clock.publish(Clock(clock=stamp_to_message(self._sent.stamp_ns)))
            self._steps.acknowledge(self._sent)
        return False

    def check(self) -> None:
        heard = self._steps.acknowledged
        late = next((name for name in CHAIN[1:] if heard[name] < self._sent.index), "")
        stalled = time.monotonic() - self._moved_s > STALL_S
        self._node.diagnostics.trouble("stall", f"Waiting for the {late} node." if stalled else "")

    def _on_state(self, message: BeltState) -> None:
        """At full speed there is nobody to reset the line or to empty a bin."""
        if message.state in (BeltState.PAUSED, BeltState.STOPPED) and not self._steps.step.settled:
            self._node.get_logger().error(f"The line has {message.state}: {message.detail}")
            self._node.exit_status = 1

    def _next_step(self, last: Step) -> Step:
        while not self._source.ended:
            if frame := self._source.read():
                self._publish(frame)
                return Step(last.index + 1, frame.stamp_ns)
        if not last.drained:
            return Step(last.index + 1, last.stamp_ns, drained=True)
        self._run_out += 1
        if self._real_time:
            time.sleep(RUN_OUT_STEP_NS / 1e9)
        return Step(last.index + 1, last.stamp_ns + RUN_OUT_STEP_NS, True, self._run_out >= RUN_OUT_STEPS)
