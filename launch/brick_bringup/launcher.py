"""Runs a plan where there is no `ros2 launch`, as on the ROS 2 wheels."""

import asyncio
import json
import os
import signal
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ament_index_python import PackageNotFoundError, get_package_prefix

from brick_bringup.arguments import resolve
from brick_bringup.plans import PLANS, Values
from brick_bringup.programs import RESPAWN_DELAY_S, Program, Role, environment
from brick_core.errors import InputError
from brick_core.terminal import print_table

GRACE_S = 15.0
"""How long a node gets to make its outputs safe before it is killed."""


def launch(words: Sequence[str]) -> int:
    """Takes a plan's name and `name:=value` arguments, and gives the exit status."""
    if not words or words[0] not in PLANS:
        raise InputError(f"Usage: python -m brick_bringup {'|'.join(PLANS)} [name:=value ...] [--show-args]")
    plan, given = PLANS[words[0]], {}
    for word in words[1:]:
        if word == "--show-args":
            rows = [(name, each.default, each.description) for name, each in plan.arguments.items()]
            print_table(("argument", "default", "meaning"), rows)
            return 0
        name, separator, given[word.partition(":=")[0]] = word.partition(":=")
        if not separator or name not in plan.arguments:
            raise InputError(f"'{word}' is not name:=value with one of: {', '.join(plan.arguments)}.")
    values = resolve(plan.arguments, given)
    with tempfile.TemporaryDirectory(prefix="brick-launch-") as scratch:
        programs = plan.programs(values, Path(scratch))
        return asyncio.run(_run([(program, command_line(program, values)) for program in programs], values))


def command_line(program: Program, values: Values) -> list[str]:
    try:
        prefix = get_package_prefix(program.package)
    except PackageNotFoundError:
        raise InputError(f"The ROS package {program.package} is not installed, or not sourced.") from None
    words = [str(Path(prefix, "lib", program.package, program.executable)), *program.arguments, "--ros-args"]
    if values["namespace"]:
        words += ["--remap", f"__ns:=/{values['namespace'].strip('/')}"]
    if values["params_file"]:
        words += ["--params-file", values["params_file"]]
    for name, value in program.parameters.items():
        words += ["--param", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    for name, topic in program.remappings.items():
        words += ["--remap", f"{name}:={topic}"]
    return words


async def _run(commands: list[tuple[Program, list[str]]], values: Values) -> int:
    loop = asyncio.get_running_loop()
    statuses = asyncio.Queue[int]()
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(ending, statuses.put_nowait, 0)
    keepers = [asyncio.create_task(_keep(*command, values["network"], statuses)) for command in commands]
    status = await statuses.get()
    for keeper in keepers:
        keeper.cancel()
    await asyncio.gather(*keepers, return_exceptions=True)
    while not (status or statuses.empty()):
        status = statuses.get_nowait()
    return status


async def _keep(program: Program, words: list[str], network: str, statuses: asyncio.Queue[int]) -> None:
    variables, respawns = os.environ | environment(network, program.in_lock_step), 0
    while True:
        try:
            process = await asyncio.create_subprocess_exec(*words, env=variables)
        except OSError as error:
            print(f"Cannot start {program.executable}: {error}. Run `make build`.", file=sys.stderr)
            statuses.put_nowait(1)
            return
        try:
            code = await process.wait()
        finally:
            await _end(process)
            if process.returncode:
                print(f"{program.executable} exited with status {process.returncode}.", file=sys.stderr)
                if program.role is Role.LEADS:
                    statuses.put_nowait(max(process.returncode, 1))
        if (status := program.launch_status(code, respawns)) is not None:
            statuses.put_nowait(status)
        if status is not None or program.role is not Role.RESPAWNS:
            return
        respawns += 1
        await asyncio.sleep(RESPAWN_DELAY_S)


async def _end(process: asyncio.subprocess.Process) -> None:
    if process.returncode is None:
        process.send_signal(signal.SIGINT)
        deadline = asyncio.get_running_loop().call_later(GRACE_S, process.kill)
        await process.wait()
        deadline.cancel()
