"""`brick calibrate`."""

import math
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brick_core import terminal
from brick_core.errors import InputError
from brick_sorter.commands import source_options as sources
from brick_sorter.commands.options import JsonOption

if TYPE_CHECKING:
    from brick_perception.calibrating.result import Result


def calibrate(
    source: Annotated[str | None, typer.Argument(metavar="[SOURCE]", help=sources.SOURCE_HELP)] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The calibration to write.")] = Path(
        "calibration.yaml"
    ),
    print_to: Annotated[
        Path | None, typer.Option("--print", metavar="FILE.pdf", help="Write the board to print, and stop.")
    ] = None,
    part: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="Use this part riding past, instead of the board.")
    ] = None,
    board_mm: Annotated[
        float, typer.Option(min=20, max=2000, help="The length of a row of the board's squares, as printed.")
    ] = 180,
    camera_height_mm: Annotated[
        float | None,
        typer.Option(min=50, max=10_000, help="From lens to belt. Corrects the size of tall parts."),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    as_json: JsonOption = False,
    topic: sources.TopicOption = "",
    fps: sources.FpsOption = 30,
    size: sources.SizeOption = None,
    seed: sources.SeedOption = None,
) -> None:
    """Measure millimetres and the belt's direction from a printed board, or from one known part."""
    from brick_core.catalogue import shipped_catalogue
    from brick_perception.calibrating.board import write_board
    from brick_perception.calibrating.from_board import calibrate_from_board
    from brick_perception.calibrating.from_part import calibrate_from_part
    from brick_perception.sources import open_source
    from brick_sorter.sim.calibration_run import calibration_frames

    if bool(source) == bool(print_to):
        raise InputError("Give either a SOURCE to calibrate from, or --print board.pdf for the board.")
    if (print_to or out).exists() and not overwrite:
        raise InputError(f"{print_to or out} already exists. Choose another name, or add --overwrite.")
    if print_to:
        write_board(print_to)
        typer.echo(f"Wrote {print_to}. Print it at 100%, and let it ride past the camera.", err=as_json)
        return
    known = shipped_catalogue().get(part) if part else None
    height_m = camera_height_mm / 1000 if camera_height_mm else None
    options = sources.SourceOptions(topic, fps, size, seed=seed)
    chosen = options.chosen(str(source))
    with ExitStack() as stack:
        if isinstance(chosen, str):
            opened = stack.enter_context(open_source(chosen, options.settings(None)))
            frames = iter(opened)
            if opened.live:
                typer.echo(f"Waiting for {known.name if known else 'the board'} to ride past.", err=True)
        else:
            frames = calibration_frames(chosen, part)
        if known:
            result = calibrate_from_part(frames, known, height_m)
        else:
            result = calibrate_from_board(frames, board_mm / 1000, height_m)
    result.calibration.save(out)
    _report(result, out, as_json)


def _report(result: "Result", out: Path, as_json: bool) -> None:
    calibration = result.calibration
    middle, ahead = calibration.to_pixels([(0, 0), (0.001, 0)])
    right, down = ahead - middle
    record = {
        "file": str(out),
        "frame_size": list(calibration.frame_size),
        "mm_per_pixel": round(calibration.metres_per_pixel * 1000, 5),
        "travel_deg": round(math.degrees(math.atan2(-down, right)), 2) + 0.0,
        "direction_from": result.direction_from,
        "views": result.views,
        "error_mm": round(result.error_m * 1000, 3),
    }
    if as_json:
        terminal.print_json(record)
        return
    terminal.print_table(("measure", "value"), [(key.replace("_", " "), str(record[key])) for key in record])
    typer.echo(f"Name it in the line file: calibration: {out}")
