"""The options of the commands that read frames."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from brick_core.errors import InputError

if TYPE_CHECKING:
    from brick_core.line_file import Line
    from brick_perception.sources import SourceSettings
    from brick_sorter.sim.settings import SimSettings

SOURCE_HELP = "A camera (0, /dev/video0), a video, a folder of images, a bag, `sim` or `sim:fast`."

SourceArgument = Annotated[str, typer.Argument(metavar="SOURCE", help=SOURCE_HELP)]
TopicOption = Annotated[str, typer.Option(help="The image topic, where there are several.")]
FpsOption = Annotated[
    float, typer.Option(min=0.01, max=1000, help="The frame rate asked of a camera, or of a folder's images.")
]
SizeOption = Annotated[
    tuple[int, int] | None,
    typer.Option(metavar="W H", help="The size asked of a camera. Default: the calibration's, or 1280 720."),
]


def _sim_option(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Simulator")


PartsOption = Annotated[int | None, _sim_option("Parts to feed, 100 by default; 0 feeds until stopped.")]
SeedOption = Annotated[int | None, _sim_option("The same seed gives the same run.")]
OnlyOption = Annotated[str | None, _sim_option("Feed only these part numbers, separated by commas.")]
RateOption = Annotated[float | None, _sim_option("Parts a minute.")]
VariationOption = Annotated[float | None, _sim_option("The belt's speed wanders by up to this share.")]
StopsOption = Annotated[float | None, _sim_option("Random stalls of the belt, a minute.")]


def is_simulator(source: str) -> bool:
    """`sim` always means the simulator; a folder of that name is `./sim`."""
    return source.partition(":")[0] == "sim"


def chosen_source(source: str, **simulator: object) -> "str | SimSettings":
    if is_simulator(source):
        from brick_sorter.sim.settings import sim_settings

        return sim_settings(source, **simulator)
    if any(value is not None for value in simulator.values()):
        raise InputError(f"The simulator's options, such as --parts and --seed, do not apply to {source}.")
    return source


def source_settings(
    topic: str, fps: float, size: tuple[int, int] | None, line: "Line | None"
) -> "SourceSettings":
    from pydantic import ValidationError

    from brick_core.documents import describe_problems
    from brick_perception.sources import SourceSettings

    size = size or (line.read_calibration().frame_size if line else None)
    asked = {"width": size[0], "height": size[1]} if size else {}
    try:
        return SourceSettings(topic=topic, frame_rate_hz=fps, **asked)
    except ValidationError as error:
        raise InputError(f"The camera's {describe_problems(error)}.") from None
