"""Which nodes each launch file runs, with which parameters."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from brick_bringup.arguments import ARGUMENTS, Argument, choose
from brick_bringup.programs import Program, Role, config_file
from brick_core.errors import InputError
from brick_core.line_file import REFERENCE_LINE

Values = Mapping[str, str]


class Plan(NamedTuple):
    arguments: dict[str, Argument]
    nodes: Callable[[Values, Path], Iterator[Program]]
    """Takes the arguments' values, and a folder that lasts as long as the launch."""

    def programs(self, values: Values, scratch: Path) -> list[Program]:
        if values["params_file"] and not Path(values["params_file"]).is_file():
            raise InputError(f"params_file: {values['params_file']} does not exist.")
        return list(self.nodes(values, scratch))


def _node(package: str, executable: str, values: Values, names: str = "", **fixed: str | bool) -> Program:
    """A node whose parameters are the arguments of the same `names`."""
    parameters: dict[str, str | bool] = {name: values[name] for name in names.split() if values.get(name)}
    if values.get("use_sim_time") == "true":
        parameters["use_sim_time"] = True
    respawns = values.get("respawn") == "true" and values.get("lock_step") != "true"
    remappings = {"image_raw": values.get("image_topic", "image_raw")}
    return Program(
        package, executable, Role.RESPAWNS if respawns else Role.NEEDED, parameters | fixed, remappings
    )


def _require(values: Values, name: str) -> None:
    if not values[name]:
        raise InputError(f"Give {name}:=PATH. {ARGUMENTS[name].description}")


def _seeing(values: Values) -> Iterator[Program]:
    scene = values.get("mode") == "scene"
    camera, motion = values.get("camera") == "true", values.get("motion") != "false" and not scene
    composed = camera and motion and values["compose"] == "true"
    if composed:
        yield _node("brick_perception", "camera_motion", values, "source line calibration")
    if camera and not composed:
        yield _node("brick_perception", "camera", values, "source")
    if motion and not composed:
        yield _node("brick_perception", "motion", values, "line calibration lock_step")
    if values.get("detector") != "false":
        names = "model catalogue lock_step" + " mode line calibration" * scene
        yield _node("brick_perception", "detector", values, names)


def _sorting(values: Values) -> Iterator[Program]:
    _require(values, "line")
    yield _node("brick_conveyor", "conveyor", values, "line driver ledger model lock_step")
    if values.get("start") == "true" and values.get("lock_step") != "true":
        yield Program("brick_conveyor", "starter", Role.OPTIONAL)


def _showing(values: Values) -> Iterator[Program]:
    if values["bridge"] == "true":
        yield replace(_node("brick_sorter", "bridge", values, "line calibration"), role=Role.NEEDED)
    if values["rviz"] == "true":
        frame = f"{values['namespace'].strip('/')}/belt".lstrip("/")
        yield Program(
            "rviz2", "rviz2", Role.OPTIONAL, arguments=("-d", str(config_file("line.rviz")), "-f", frame)
        )


def _serving(values: Values) -> Iterator[Program]:
    if values.get("dashboard"):
        values = {**values, "port": values["dashboard"], "host": values["dashboard_host"]}
        names = "port host corrections kit line model catalogue"
        yield _node("brick_sorter", "dashboard", values, names, simulated="belt" in values)


def _sorter(values: Values, _: Path) -> Iterator[Program]:
    yield from (*_seeing(values), *_sorting(values), *_showing(values), *_serving(values))


def _perception(values: Values, _: Path) -> Iterator[Program]:
    yield from (*_seeing(values), *_showing(values))


def _conveyor(values: Values, _: Path) -> Iterator[Program]:
    yield from _sorting(values)


def _sim(values: Values, scratch: Path) -> Iterator[Program]:
    values = {**values, "line": values["line"] or str(REFERENCE_LINE), "driver": "sim", "start": "true"}
    if values["dashboard"]:
        values["real_time"] = "true"
    belt = _node("brick_sorter", "belt", values, "belt line parts seed lock_step real_time score output")
    yield replace(belt, role=Role.LEADS)
    yield from _sorter(values, scratch)
    if values["arm"]:
        yield Program("brick_sorter", "example_arm", Role.OPTIONAL, {"category": values["arm"]})


def _replay(values: Values, scratch: Path) -> Iterator[Program]:
    _require(values, "bag")
    values = {**values, "line": values["line"] or _recorded_line(values, scratch), "lock_step": "true"}
    if values["driver"] == "hardware":
        _require(values, "line")
        values["real_time"] = "true"
    names = "bag topic real_time output expect junit"
    yield replace(
        _node("brick_sorter", "player", values, names, sorting=bool(values["line"])), role=Role.LEADS
    )
    yield from (_sorter if values["line"] else _perception)(values, scratch)


def _recorded_line(values: Values, scratch: Path) -> str:
    """The line that `brick record` kept in the bag, as a file. A bad bag is refused at once."""
    # A controller alone has none of these, and runs no replay.
    from brick_perception.sources import SourceSettings, open_source
    from brick_perception.sources.bag import Bag
    from brick_sorter.recording import stored_line

    with closing(open_source(values["bag"], SourceSettings(topic=values["topic"]), lambda _: None)) as source:
        line = stored_line(source.storage) if isinstance(source, Bag) else None
    if line is None:
        return ""
    path = scratch / "line.json"
    path.write_text(line.model_dump_json(), encoding="utf-8")
    return str(path)


_ANY = ("namespace", "params_file", "network")
_LIVE = (*_ANY, "use_sim_time", "respawn")
_CAMERA = ("source", "image_topic", "camera", "motion", "compose", "detector")
_MODEL = ("model", "catalogue")
_BELT = ("line", "driver", "ledger", "start")
_SHOW = ("bridge", "rviz")
_PAGE = ("dashboard", "dashboard_host", "corrections", "kit")
# A simulation or a replay must not reach a real line that shares the network.
_HIDDEN = ARGUMENTS["network"]._replace(default="loopback")
_SIM = ("belt", "parts", "seed", "lock_step", "real_time", "arm", "score", "output", "ledger")
_REPLAY = ("bag", "topic", "expect", "junit", "output", "real_time", "ledger")

PLANS = {
    "sorter": Plan(choose((*_BELT, *_CAMERA, *_MODEL, *_SHOW, *_PAGE, *_LIVE)), _sorter),
    "perception": Plan(
        choose((*_CAMERA, "mode", "line", "calibration", *_MODEL, *_SHOW, *_LIVE)), _perception
    ),
    "conveyor": Plan(choose((*_BELT, "model", *_LIVE)), _conveyor),
    "sim": Plan(
        choose(
            (*_SIM, "detector", *_MODEL, *_SHOW, *_PAGE, *_LIVE),
            line=Argument("A line file, in place of the reference line. Its hardware is never moved."),
            network=_HIDDEN,
        ),
        _sim,
    ),
    "replay": Plan(
        choose(
            (*_REPLAY, *_MODEL, *_SHOW, *_ANY),
            line=Argument("A line file, in place of the bag's own. With neither, parts are only named."),
            driver=Argument("`hardware` moves the real machine, in real time.", "sim", ("sim", "hardware")),
            network=_HIDDEN,
        ),
        _replay,
    ),
}
