"""A node in the test's own process, which listens, publishes and calls as any user's node would."""

import os
import time

import rclpy
from brick_bringup.programs import environment
from brick_msgs.msg import BeltState
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger
from tests.system.launching import TIMEOUT_S
from tests.system.pacing import Pacer

from brick_core.nodes.geometry import stamp_to_message

CLOCK_STEP_NS = 16_666_667
LAST_WORDS_S = 5
"""How long after a launch has ended its messages may still wait to be read."""


class Probe:
    """Use it in `with`. After `run_clock` it also publishes /clock, as a bag player does."""

    def __init__(self, launch, network="loopback"):
        os.environ.update({name: path for name, path in environment(network).items() if "PROFILES" in name})
        self._launch = launch
        self._context = Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("probe", namespace=launch.namespace, context=self._context)
        # The profile has been read, and later launches must choose their own.
        for name in ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"):
            del os.environ[name]
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._clients = {}
        self._states = None
        self.clock_ns = 0
        self.on_tick = self.pacer = None

    def collect(self, topic, kind, qos=1000):
        """A list that grows as messages come."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def publisher(self, topic, kind, qos=10):
        """Once someone subscribes."""
        publisher = self.node.create_publisher(kind, topic, qos)
        self.until(publisher.get_subscription_count)
        return publisher

    def run_clock(self, start_ns=100 * 10**9, frame_is_overdue=None):
        """In real time, except that it waits for a node that a busy machine holds up."""
        publisher = self.node.create_publisher(Clock, "/clock", 10)
        self.clock_ns = start_ns
        self.pacer = Pacer(self.node, lambda: self.clock_ns, frame_is_overdue)

        def tick():
            # A clock that waits is repeated, for a node that has missed it.
            waiting = self.pacer.must_wait()
            self.clock_ns += 0 if waiting else CLOCK_STEP_NS
            publisher.publish(Clock(clock=stamp_to_message(self.clock_ns)))
            if self.on_tick and not waiting:
                self.on_tick()

        self.node.create_timer(CLOCK_STEP_NS / 1e9, tick)

    def until(self, condition, timeout_s=TIMEOUT_S):
        began_s = alive_s = time.monotonic()
        while not (result := condition()):
            now_s = time.monotonic()
            alive_s = now_s if self._launch.running else alive_s
            assert now_s - began_s < timeout_s, f"Timed out.\n{self._launch.log}"
            assert now_s - alive_s < LAST_WORDS_S, f"The launch has ended.\n{self._launch.log}"
            self._executor.spin_once(timeout_sec=0.05)
        return result

    def spin(self, seconds):
        end_s = time.monotonic() + seconds
        while (left_s := end_s - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left_s)

    def pass_time(self, seconds):
        """On the probe's own /clock."""
        end_ns = self.clock_ns + seconds * 1e9
        self.until(lambda: self.clock_ns >= end_ns)

    def call(self, name, kind=Trigger, patience_s=5, **fields):
        """A request is sent again if it was lost, as one to a node that has been killed is."""
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        for _ in range(TIMEOUT_S // patience_s):
            self.until(self._clients[name].service_is_ready)
            future = self._clients[name].call_async(kind.Request(**fields))
            end_s = time.monotonic() + patience_s
            self.until(lambda: future.done() or time.monotonic() > end_s)  # noqa: B023
            if future.done():
                return future.result()
        raise AssertionError(f"{name} never answered.\n{self._launch.log}")

    def state(self, wanted=None, detail=""):
        """The next `belt_state`, or the next in the wanted state."""
        if self._states is None:
            self._states = self.collect("belt_state", BeltState, 1)
        self._states.clear()
        return self.until(
            lambda: next((s for s in self._states if wanted in (None, s.state) and detail in s.detail), None)
        )

    def kill(self, name):
        """Kill a node of a line that runs on this clock, and wait for the line to stand."""
        victim, launcher = self._launch.node(name), self._launch.process
        with self.pacer.without(name, "camera"):
            # However slowly simulated time runs, the watchdog's turn comes before the respawn.
            launcher.suspend()
            victim.kill()
            if name != "conveyor":
                self.state("stopped")
            launcher.resume()
            self.state("idle" if name == "conveyor" else "stopped")
        return victim

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.try_shutdown()
