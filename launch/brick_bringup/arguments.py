"""Every launch argument. An empty value leaves a node's parameter to `params_file`, or to its default."""

import difflib
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from brick_core.errors import InputError

_FLAG = ("true", "false")


class Argument(NamedTuple):
    description: str
    default: str = ""
    choices: tuple[str, ...] = ()


ARGUMENTS = {
    "namespace": Argument("Put every node, topic and frame under this name, for a second line."),
    "params_file": Argument("A ROS parameter file, for any parameter that has no argument here."),
    "network": Argument(
        "`loopback` hides the nodes from other hosts; `lan` does not.", "lan", ("lan", "loopback")
    ),
    "use_sim_time": Argument("Take time from /clock, as under `ros2 bag play --clock`.", "false", _FLAG),
    "respawn": Argument(
        "Start a node again if it dies. The line waits for `reset` and `start`.", "true", _FLAG
    ),
    "line": Argument("The line file."),
    "calibration": Argument("A calibration file, for poses and sizes where there is no line file."),
    "source": Argument("For the camera node: a V4L2 device or its number, a video or an image folder."),
    "image_topic": Argument("The image topic, if another driver publishes under another name.", "image_raw"),
    "camera": Argument("Run the camera node. Without it, any driver or bag may publish.", "true", _FLAG),
    "motion": Argument("Run the motion node on this host.", "true", _FLAG),
    "compose": Argument(
        "Run the camera and motion nodes in one process, so that no frame is copied.", "true", _FLAG
    ),
    "detector": Argument("Run the detector node on this host.", "true", _FLAG),
    "mode": Argument(
        "`scene` finds every part in whole frames, with no motion node.", "belt", ("belt", "scene")
    ),
    "model": Argument("A model bundle's folder, in place of the shipped one."),
    "catalogue": Argument("The parts to expect: technic, system, paper, all, or a part list's path."),
    "driver": Argument(
        "What the commands go to; `line` as the line file says.", "line", ("line", "sim", "hardware")
    ),
    "ledger": Argument("An SQLite file to which every sort event is added."),
    "start": Argument(
        "Call `start` once, so that the belt runs as soon as perception is ready.", "false", _FLAG
    ),
    "bridge": Argument("Also publish vision_msgs and /tf_static.", "false", _FLAG),
    "rviz": Argument("Open RViz on the belt, its parts and the annotated image.", "false", _FLAG),
    "dashboard": Argument("Serve the operator's page on this port."),
    "dashboard_host": Argument(
        "The page's address, in place of loopback. 0.0.0.0 lets a tablet in, by token."
    ),
    "corrections": Argument("The page's folder for crops, corrections and taught bundles."),
    "kit": Argument("A kit's part list, whose missing parts the page shows."),
    "belt": Argument("The reference line, or the fast belt.", "sim", ("sim", "sim:fast")),
    "parts": Argument("How many parts to feed; 0 feeds until Ctrl-C.", "0"),
    "seed": Argument("Chooses the parts and their places."),
    "lock_step": Argument(
        "Let simulated time wait for the nodes, so that every run is the same.", "false", _FLAG
    ),
    "real_time": Argument("In lock-step, go no faster than real time.", "false", _FLAG),
    "arm": Argument("Run the example arm on the parts of this category, or on `all`."),
    "score": Argument("A file for the score, as JSON."),
    "output": Argument("A file for one record a part, as `brick sort --json` prints them."),
    "bag": Argument("The bag, video or image folder to replay."),
    "topic": Argument("The image topic to read from a bag that has several."),
    "expect": Argument(
        "An earlier run's records, or a bag with ground truth. A difference fails the launch."
    ),
    "junit": Argument("A file for the outcome of `expect`, as JUnit XML."),
}


def resolve(arguments: Mapping[str, Argument], given: Mapping[str, str]) -> dict[str, str]:
    """Every argument's value. Other names may belong to a launch file that includes this one."""
    for name in given.keys() - arguments.keys():
        # A misspelt `expect` would make a replay pass whatever happened.
        if near := difflib.get_close_matches(name, arguments.keys() - given.keys(), n=1, cutoff=0.8):
            raise InputError(f"There is no argument '{name}'. Did you mean '{near[0]}'?")
    values = {name: given.get(name, argument.default) for name, argument in arguments.items()}
    for name, argument in arguments.items():
        if argument.choices:
            values[name] = values[name].lower()
            if values[name] not in argument.choices:
                raise InputError(f"{name} is {' or '.join(argument.choices)}, not '{given[name]}'.")
    return values


def choose(names: Iterable[str], **changed: Argument) -> dict[str, Argument]:
    return {name: ARGUMENTS[name] for name in names} | changed
