"""A node's process, from start to exit status."""

import signal
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import get_logger
from rclpy.signals import SignalHandlerOptions

from brick_core.errors import InputError
from brick_core.nodes.stage_node import StageNode
from brick_core.terminal import REFUSED

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run_node(make: Callable[[], StageNode[Any]]) -> NoReturn:
    """Whatever ends the node, it is released first, so that its outputs are safe."""
    interrupted = False

    def on_signal(*_: object) -> None:
        nonlocal interrupted
        interrupted = True

    # rclpy's own handlers would end the context, after which a node can publish no last word.
    for ending in _ENDINGS:
        signal.signal(ending, on_signal)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    logger = get_logger(make.__name__)
    try:
        node = make()
        logger = node.get_logger()
        try:
            executor = SingleThreadedExecutor()
            executor.add_node(node)
            if node.settings.autostart:
                node.autostart()
            # The diagnostics timer ends each wait within a second.
            while node.exit_status is None and not interrupted:
                executor.spin_once()
        finally:
            node.release()
            node.destroy_node()
        status = node.interrupted_status if node.exit_status is None else node.exit_status
    except (InputError, OSError) as error:
        logger.error(str(error))
        status = REFUSED
    finally:
        # Python restores the default handlers as it exits, and a launcher may repeat the terminal's signal.
        for ending in _ENDINGS:
            signal.signal(ending, signal.SIG_IGN)
        rclpy.shutdown()
    sys.exit(status)
