"""The lifecycle node that every stage's adapter extends."""

import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, ClassVar, Generic, TypeVar

from brick_msgs.msg import Heartbeat
from diagnostic_msgs.msg import DiagnosticArray
from pydantic import Field
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.node import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.task import Future
from rclpy.timer import Timer

from brick_core.documents import Section
from brick_core.errors import InputError
from brick_core.nodes import topics
from brick_core.nodes.diagnostics import Diagnostics
from brick_core.nodes.geometry import header
from brick_core.nodes.lock_step import LockStep, Step
from brick_core.nodes.parameters import Parameters
from brick_core.nodes.topics import Topic
from brick_core.terminal import REFUSED

HEARTBEAT_PERIOD_S = 0.1
PATIENCE_S = 3.0
"""How long a node waits for its clock or its input before it warns."""
_LAST_WORD = Duration(seconds=0.25)


class NodeSettings(Section):
    autostart: bool = Field(True, description="Configure and activate at once, with no lifecycle manager.")


class StepSettings(NodeSettings):
    lock_step: bool = Field(False, description="Take time from `progress`, and acknowledge each step there.")


Settings = TypeVar("Settings", bound=NodeSettings)


class Outlet:
    """Publishes on one topic."""

    def __init__(self, publisher: Any, topic: Topic, steps: LockStep | None) -> None:
        self._publisher = publisher
        self._topic = topic
        self._steps = steps

    @property
    def watched(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def publish(self, message: Any) -> None:
        self._publisher.publish(message)
        if self._steps:
            self._steps.sent[self._topic.name] += 1


class StageNode(LifecycleNode, Generic[Settings]):  # type: ignore[misc]
    """A subclass builds its stage in `configure` and joins it to topics in `connect`.

    What `connect` makes with the methods here exists only while the node is active.
    """

    place: ClassVar[str]
    """In the lock-step chain."""
    upstream: str

    def __init__(self, name: str, model: type[Settings]) -> None:
        super().__init__(name)
        self.parameters = Parameters(self, model)
        self.diagnostics = Diagnostics(self.get_fully_qualified_name(), self.warn)
        self.exit_status: int | None = None
        """Setting it ends the process."""
        self.interrupted_status = 0
        """The exit status after Ctrl-C."""
        self.steps: LockStep | None = None
        self.while_configured = ExitStack()
        self.while_active = ExitStack()
        prefix = self.get_namespace().strip("/")
        self.belt_frame = f"{prefix}/belt".lstrip("/")
        self.camera_frame = f"{prefix}/camera_optical".lstrip("/")
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._active_since_s: float | None = None
        self._failure_status = 0
        self._diagnostics_publisher = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.create_timer(1.0, self._report, clock=self._steady)

    @property
    def settings(self) -> Settings:
        return self.parameters.settings

    def configure(self) -> None:
        """Raise InputError to refuse. Put what needs closing on `while_configured`."""

    def connect(self) -> None:
        raise NotImplementedError

    def check(self) -> None:
        """Bring `diagnostics` up to date. Called once a second of real time while active."""

    def on_step(self, step: Step) -> None:
        """In lock-step, called once the step's messages have been handled."""
        if self.steps:
            self.steps.acknowledge(step)

    def now_ns(self) -> int:
        """0 while simulated time has not begun."""
        return self.steps.step.stamp_ns if self.steps else int(self.get_clock().now().nanoseconds)

    def first_id(self) -> int:
        """Above any id that an earlier process gave out. A lock-step run has no earlier process."""
        return 1 if self._in_lock_step else time.time_ns() // 1000

    def warn(self, text: str) -> None:
        self.get_logger().warning(text)

    def outlet(self, topic: Topic, *, stepped: bool = True) -> Outlet:
        """Pass `stepped=False` for a topic that is only there to be watched."""
        steps = self.steps if stepped else None
        publisher = self._advertise(topic, lock_step=steps is not None)
        # A subscriber drops what it has not yet read once the publisher has gone, such as the order to stop.
        self.while_active.callback(publisher.wait_for_all_acked, _LAST_WORD)
        return Outlet(publisher, topic, steps)

    def listen(self, topic: Topic, handle: Callable[[Any], object], *, stepped: bool = True) -> None:
        steps = self.steps if stepped else None
        self._subscribe(topic, steps.hold(topic.name, handle) if steps else handle, steps is not None)

    def serve(self, name: str, kind: Any, act: Callable[[Any], object], *, slow: bool = False) -> None:
        """A service that succeeds unless `act` refuses. A `slow` one acts in a thread of its own."""

        async def respond(request: Any, response: Any) -> Any:
            try:
                await self._in_thread(act, request) if slow else act(request)
                response.success = True
            except (InputError, OSError) as error:
                response.message = str(error)
            return response

        service = self.create_service(kind, name, respond, callback_group=MutuallyExclusiveCallbackGroup())
        self.while_active.callback(self.destroy_service, service)

    def every(self, period_s: float, act: Callable[[], object], *, real_time: bool = False) -> Timer:
        timer = self.create_timer(period_s, act, clock=self._steady if real_time else None)
        self.while_active.callback(self.destroy_timer, timer)
        return timer

    def heartbeat(self) -> Callable[[], None]:
        """A function that sends this node's heartbeat."""
        outlet, message = self.outlet(topics.HEARTBEAT, stepped=False), Heartbeat(source=self.place)
        return lambda: outlet.publish(message)

    def patience_spent(self) -> bool:
        return self._active_since_s is not None and time.monotonic() - self._active_since_s > PATIENCE_S

    def autostart(self) -> None:
        for transition in (self.trigger_configure, self.trigger_activate):
            if transition() != TransitionCallbackReturn.SUCCESS:
                self.exit_status = self._failure_status
                return

    def release(self) -> None:
        """Undo whatever was configured and activated."""
        with self.while_configured:
            self.while_active.close()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._transition(self._configure, self.while_configured)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._transition(self._activate, self.while_active)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._transition(self.while_active.close, self.while_active)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._transition(self.release, self.while_configured)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self.on_cleanup(state)

    @property
    def _in_lock_step(self) -> bool:
        return isinstance(self.settings, StepSettings) and self.settings.lock_step

    def _transition(self, act: Callable[[], None], undo: ExitStack) -> TransitionCallbackReturn:
        # rclpy would swallow an exception without a word.
        try:
            act()
        except Exception as error:
            refused = isinstance(error, InputError | OSError)
            self.get_logger().error(str(error) if refused else traceback.format_exc())
            self._failure_status = REFUSED if refused else 1
            undo.close()
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    async def _in_thread(self, act: Callable[[Any], object], request: Any) -> None:
        executor = self.executor
        done = Future(executor=executor)
        with ThreadPoolExecutor(1) as thread:
            work = thread.submit(act, request)
            work.add_done_callback(done.set_result)
            work.add_done_callback(lambda _: executor.wake())
            await done
        work.result()

    def _configure(self) -> None:
        self.parameters.in_use = True
        self.while_configured.callback(setattr, self.parameters, "in_use", False)
        self.configure()

    def _activate(self) -> None:
        self.steps = None
        if self._in_lock_step:
            publisher = self._advertise(topics.PROGRESS, lock_step=True)
            self.steps = LockStep(self.place, self.upstream, self.on_step, publisher.publish)
            self._subscribe(topics.PROGRESS, self.steps.on_progress, lock_step=True)
        self.connect()
        self._active_since_s = time.monotonic()
        self.while_active.callback(setattr, self, "_active_since_s", None)

    def _advertise(self, topic: Topic, lock_step: bool) -> Any:
        qos = topic.qos(subscribing=False, lock_step=lock_step)
        # Polling the default QoS event handlers would double the CPU cost of every wake-up.
        events = PublisherEventCallbacks(use_default_callbacks=False)
        publisher = self.create_publisher(topic.kind, topic.name, qos, event_callbacks=events)
        self.while_active.callback(self.destroy_publisher, publisher)
        return publisher

    def _subscribe(self, topic: Topic, handle: Callable[[Any], object], lock_step: bool) -> None:
        qos = topic.qos(subscribing=True, lock_step=lock_step)
        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        subscription = self.create_subscription(topic.kind, topic.name, handle, qos, event_callbacks=events)
        self.while_active.callback(self.destroy_subscription, subscription)

    def _report(self) -> None:
        active = self._active_since_s is not None
        clockless = not self.steps and not self.now_ns()
        waiting = "use_sim_time is set, but nothing has come on /clock. Play the bag with --clock."
        self.diagnostics.trouble("clock", waiting if clockless and self.patience_spent() else "")
        if active and not clockless:
            self.check()
        status = self.diagnostics.report("Active" if active else "Not active")
        self._diagnostics_publisher.publish(
            DiagnosticArray(header=header(self.now_ns(), ""), status=[status])
        )
