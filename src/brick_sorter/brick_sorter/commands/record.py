"""`brick record`."""

import logging
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brick_core import terminal
from brick_core.errors import InputError
from brick_sorter.commands import source_options as sources
from brick_sorter.commands.options import JsonOption, LineOption

if TYPE_CHECKING:
    from brick_perception.sources import Source


@sources.with_source_options
def record(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help=f"{sources.SOURCE_HELP} `ros` listens to a live graph.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The new bag.")],
    line: LineOption = None,
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after this long a recording.")] = None,
    lossless: Annotated[bool, typer.Option("--lossless", help="Store PNG, not JPEG.")] = False,
    as_json: JsonOption = False,
    *,
    options: sources.SourceOptions,
) -> None:
    """Record a rosbag2 (MCAP), with the line file, its calibration and the simulator's ground truth."""
    from brick_core.atomic import refuse_occupied
    from brick_core.line_file import load_line
    from brick_sorter.recording import Recorder
    from brick_sorter.rig import open_rig
    from brick_sorter.sim.source import SimSource
    from brick_sorter.stopping import stop_on_signal

    refuse_occupied(out)
    chosen = options.chosen(source)
    machine = load_line(line) if line else None
    settings = options.settings(machine)
    with ExitStack() as stack:
        if chosen == "ros":
            frames, sorting = stack.enter_context(_listen(options.topic)), False
        else:
            rig = stack.enter_context(open_rig(chosen, machine, settings=settings, driver="sim"))
            frames, machine, sorting = rig.source, rig.line, rig.driver is not None
        if isinstance(frames, SimSource):
            frames.belt.run_free()
        recorder = stack.enter_context(Recorder(out, machine, lossless))
        signals = stack.enter_context(stop_on_signal(lambda: None))
        stack.enter_context(terminal.progress_of(lambda: recorder.frames, "Frames", frames.total))
        while not (frames.ended or signals or (seconds is not None and recorder.seconds >= seconds)):
            if frame := frames.read():
                recorder.add_frame(frame)
                for sighting in frames.truth(sorting) if isinstance(frames, SimSource) else ():
                    recorder.add_truth(sighting.model_dump_json(exclude_defaults=True))
    if not recorder.frames:
        raise InputError(f"No frame came from {source}, so nothing was recorded.")
    summary = {
        "bag": str(out),
        "frames": recorder.frames,
        "seconds": recorder.seconds,
        "dropped": frames.dropped,
    }
    if as_json:
        terminal.print_json(summary)
    else:
        terminal.print_table(list(summary), [list(summary.values())])


def _listen(topic: str) -> "Source":
    try:
        from brick_sorter.nodes.listening import LiveTopic
    except ImportError as error:
        raise InputError(f"Recording a live graph needs ROS 2, which is not set up here: {error}.") from None
    return LiveTopic(topic, logging.getLogger(__name__).warning)
