"""`brick check`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from brick_core import terminal
from brick_core.errors import InputError
from brick_sorter.commands import source_options as sources
from brick_sorter.commands.options import CatalogueOption, JsonOption, LineOption, ModelOption

if TYPE_CHECKING:
    from brick_core.line_file import Line
    from brick_sorter.checks.finding import Finding
    from brick_sorter.sim.settings import SimSettings

SAMPLE_S = 3.0


def check(
    source: Annotated[str | None, typer.Argument(metavar="[SOURCE]", help=sources.SOURCE_HELP)] = None,
    model: ModelOption = None,
    catalogue: CatalogueOption = "all",
    line: LineOption = None,
    as_json: JsonOption = False,
    topic: sources.TopicOption = "",
    fps: sources.FpsOption = 30,
    size: sources.SizeOption = None,
) -> None:
    """Test camera, exposure, focus, model, timing and each gate in turn, and say what to change."""
    from brick_core.line_file import load_line
    from brick_sorter.checks.finding import Finding
    from brick_sorter.checks.naming import check_naming
    from brick_sorter.checks.picture import Sample, check_picture, take_sample
    from brick_sorter.rig import open_rig
    from brick_sorter.sim.source import SimSource

    machine = load_line(line) if line else None
    options = sources.SourceOptions(topic, fps, size)
    chosen = None if source is None else options.chosen(source)
    sample, recorded = Sample(), False
    findings = [Finding("camera", "untested", "no source", "Name the camera, as in `brick check 0`.")]
    if chosen is not None:
        try:
            settings = options.settings(machine)
            with open_rig(chosen, machine, settings=settings, driver="sim") as rig:
                machine, recorded = rig.line, not rig.source.live
                if isinstance(rig.source, SimSource):
                    rig.source.belt.run_free()
                sample = take_sample(rig.source, SAMPLE_S)
                findings = list(check_picture(sample, rig.source.dropped, machine))
        except InputError as error:
            findings, recorded = [Finding("camera", "failed", "it cannot be used", str(error))], True
    findings += check_naming(model, catalogue, machine, sample.busiest)
    findings += _check_gates(machine, chosen, recorded)
    if as_json:
        for finding in findings:
            terminal.print_json(finding._asdict())
    else:
        terminal.print_table(("check", "status", "measured", "what to change"), findings)
    if any(finding.status == "failed" for finding in findings):
        raise typer.Exit(1)


def _check_gates(
    line: "Line | None", source: "str | SimSettings | None", recorded: bool
) -> Iterator["Finding"]:
    from brick_sorter.checks.finding import Finding
    from brick_sorter.checks.gates import check_real_gates, check_simulated_gates
    from brick_sorter.rig import open_hardware
    from brick_sorter.sim.belt import Belt
    from brick_sorter.sim.settings import SimSettings
    from brick_sorter.stopping import stop_on_signal

    if line is None:
        yield Finding("gates", "untested", "no line file", "Give --line.")
    elif isinstance(source, SimSettings):
        yield from check_simulated_gates(line, Belt(source, line))
    elif line.driver != "hardware":
        yield Finding("gates", "untested", "the driver is sim", "Set `driver: hardware` in the line file.")
    elif recorded:
        yield Finding("gates", "untested", "no live camera", "Name a working camera, or no source at all.")
    else:
        try:
            with stop_on_signal(_abort):
                yield from check_real_gates(line, open_hardware(line), _ask)
        except InputError as error:
            yield Finding("gates", "failed", "they cannot be driven", str(error))


def _abort() -> None:
    """Leave by an exception, so that the outputs are made safe on the way."""
    raise typer.Abort


def _ask(name: str) -> bool | None:
    if not sys.stdin.isatty():
        return None
    return typer.confirm(f"Did the gate or chute serve '{name}', and nothing else move?", True, err=True)
