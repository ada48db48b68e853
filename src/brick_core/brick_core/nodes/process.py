"""A node's process, from start to exit status."""

import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NoReturn

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import get_logger
from rclpy.signals import SignalHandlerOptions

from brick_core.errors import InputError
from brick_core.nodes.stage_node import StageNode
from brick_core.terminal import REFUSED

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run_node(*makers: Callable[[], StageNode[Any]]) -> NoReturn:
    """Run one node, or several in one thread. Whatever ends them, they are released first, to be safe."""
    interrupted = False

    def on_signal(*_: object) -> None:
        nonlocal interrupted
        interrupted = True

    # rclpy's own handlers would end the context, after which a node can publish no last word.
    for ending in _ENDINGS:
        signal.signal(ending, on_signal)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    logger = get_logger(Path(sys.argv[0]).name)
    try:
        with ExitStack() as stack:
            executor, nodes = SingleThreadedExecutor(), []
            for make in makers:
                nodes.append(node := make())
                stack.callback(node.destroy_node)
                stack.callback(node.release)
                executor.add_node(node)
            logger = nodes[0].get_logger()
            _warn_of_stray_parameters(nodes)
            for node in nodes:
                if node.settings.autostart and _exit_status(nodes) is None:
                    node.autostart()
            # The diagnostics timer ends each wait within a second.
            while _exit_status(nodes) is None and not interrupted:
                executor.spin_once()
        if (status := _exit_status(nodes)) is None:
            status = nodes[0].interrupted_status
    except (InputError, OSError) as error:
        logger.error(str(error))
        status = REFUSED
    finally:
        # Python restores the default handlers as it exits, and a launcher may repeat the terminal's signal.
        for ending in _ENDINGS:
            signal.signal(ending, signal.SIG_IGN)
        rclpy.shutdown()
    sys.exit(status)


def _exit_status(nodes: Sequence[StageNode[Any]]) -> int | None:
    return next((node.exit_status for node in nodes if node.exit_status is not None), None)


def _warn_of_stray_parameters(nodes: Sequence[StageNode[Any]]) -> None:
    """They are not refused, since a file's `/**` section is meant for every node."""
    for node in nodes:
        for name in node.parameters.overrides:
            if not any(each.has_parameter(name) for each in nodes):
                node.warn(f"There is no parameter '{name}'; it is ignored.")
