"""The options of the commands that read frames."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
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


def _simulator(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Simulator")


SeedOption = Annotated[int | None, _simulator("The same seed gives the same run.")]


@dataclass(frozen=True)
class SourceOptions:
    topic: TopicOption = ""
    fps: FpsOption = 30
    size: SizeOption = None
    parts: Annotated[int | None, _simulator("Parts to feed, 100 by default; 0 feeds until stopped.")] = None
    seed: SeedOption = None
    only: Annotated[str | None, _simulator("Feed only these part numbers, separated by commas.")] = None
    rate: Annotated[float | None, _simulator("Parts a minute.")] = None
    speed_variation: Annotated[float | None, _simulator("The belt's speed wanders by up to this share.")] = (
        None
    )
    stops: Annotated[float | None, _simulator("Random stalls of the belt, a minute.")] = None

    def chosen(self, source: str, default_parts: int | None = None) -> "str | SimSettings":
        given = {
            "parts": self.parts,
            "seed": self.seed,
            "only": self.only,
            "parts_per_minute": self.rate,
            "speed_variation": self.speed_variation,
            "stops_per_minute": self.stops,
        }
        given = {name: value for name, value in given.items() if value is not None}
        if is_simulator(source):
            from brick_sorter.sim.settings import sim_settings

            return sim_settings(source, **{"parts": default_parts, **given})
        if given:
            raise InputError(
                f"The simulator's options, such as --parts and --seed, do not apply to {source}."
            )
        return source

    def settings(self, line: "Line | None") -> "SourceSettings":
        from pydantic import ValidationError

        from brick_core.documents import describe_problems
        from brick_perception.sources import SourceSettings

        size = self.size or (line.read_calibration().frame_size if line else None)
        asked = {"width": size[0], "height": size[1]} if size else {}
        try:
            return SourceSettings(topic=self.topic, frame_rate_hz=self.fps, **asked)
        except ValidationError as error:
            raise InputError(f"The camera's {describe_problems(error)}.") from None


def with_source_options(command: Callable[..., None]) -> Callable[..., None]:
    """Typer knows no groups of options, so the command's last parameter, `options`, is spread out for it."""

    @functools.wraps(command)
    def gathering(**given: Any) -> None:
        options = SourceOptions(**{each.name: given.pop(each.name) for each in fields(SourceOptions)})
        command(**given, options=options)

    *own, _ = inspect.signature(command).parameters.values()
    spread = [*own, *inspect.signature(SourceOptions).parameters.values()]
    vars(gathering)["__signature__"] = inspect.Signature(spread)
    gathering.__annotations__ = {each.name: each.annotation for each in spread}
    return gathering


def is_simulator(source: str) -> bool:
    """`sim` always means the simulator; a folder of that name is `./sim`."""
    return source.partition(":")[0] == "sim"
