"""Options that mean the same in several commands."""

from enum import Enum
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from pydantic import BaseModel, ValidationError

from brick_core.errors import InputError

Settings = TypeVar("Settings", bound=BaseModel)


class Device(str, Enum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


DeviceOption = Annotated[Device, typer.Option(help="`auto` takes a GPU where there is one.")]
SeedOption = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
ModelOption = Annotated[Path | None, typer.Option(metavar="DIR", help="A bundle. Default: the shipped one.")]
LibraryOption = Annotated[
    Path | None, typer.Option("--ldraw", metavar="DIR", help="An LDraw library. Default: an installed one.")
]
IgnoreOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Leave out this class or supercategory. Repeatable.")
]


def settings_from(model: type[Settings], **options: Any) -> Settings:
    """An option that is None keeps the model's default. One that the model lacks or refuses is named."""
    try:
        return model(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        reason = (
            "It has no effect with the other options"
            if problem["type"] == "extra_forbidden"
            else problem["msg"]
        )
        raise InputError(f"--{str(problem['loc'][0]).replace('_', '-')}: {reason}.") from None
