"""A plan as a description for `ros2 launch`."""

import tempfile
from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown, TimerAction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from brick_bringup.arguments import resolve
from brick_bringup.plans import PLANS, Values
from brick_bringup.programs import RESPAWN_DELAY_S, Program, Role, environment


class LaunchFailedError(Exception):
    """`ros2 launch` exits with 0 whatever its processes did, unless something is raised."""


def describe(name: str) -> LaunchDescription:
    plan = PLANS[name]
    scratch = tempfile.TemporaryDirectory(prefix="brick-launch-")
    given: dict[str, str] = {}

    def note_given(context: LaunchContext) -> None:
        given.update(context.launch_configurations)

    def start(_: LaunchContext) -> list[Node]:
        values = resolve(plan.arguments, given)
        return [_node(program, values) for program in plan.programs(values, Path(scratch.name))]

    declarations = [
        DeclareLaunchArgument(key, default_value=argument.default, description=argument.description)
        for key, argument in plan.arguments.items()
    ]
    return LaunchDescription(
        [OpaqueFunction(function=note_given), *declarations, OpaqueFunction(function=start)]
    )


def _node(program: Program, values: Values, respawns: int = 0) -> Node:
    def on_exit(event: Any, context: LaunchContext) -> Any:
        if context.is_shutdown:
            return None
        status = program.launch_status(event.returncode, respawns)
        if status:
            raise LaunchFailedError(f"{program.executable} exited with status {event.returncode}.")
        if status == 0:
            return Shutdown(reason=f"{program.executable} has finished")
        if program.role is Role.RESPAWNS:
            return TimerAction(period=RESPAWN_DELAY_S, actions=[_node(program, values, respawns + 1)])
        return None

    # Untyped, `source:=0` would arrive as an integer and a path with a colon as a mapping.
    parameters = {
        key: ParameterValue(value, value_type=type(value)) for key, value in program.parameters.items()
    }
    return Node(
        package=program.package,
        executable=program.executable,
        namespace=values["namespace"] or None,
        parameters=[*filter(None, [values["params_file"]]), parameters],
        remappings=list(program.remappings.items()),
        arguments=list(program.arguments),
        additional_env=environment(values["network"], program.in_lock_step),
        output="screen",
        on_exit=on_exit,
    )
