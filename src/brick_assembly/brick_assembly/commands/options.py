"""What several commands take, and how they name a brick."""

from pathlib import Path
from typing import Annotated

import typer

from brick_assembly.bricks import Brick
from brick_core.catalogue import shipped_catalogue
from brick_core.colours import colours

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
NetworkOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A network that `train` made. Default: the shipped one.")
]


def describe(brick: Brick) -> str:
    name = f"{colours()[brick.colour].name} {shipped_catalogue().get(brick.part).name}"
    return f"{name} ({brick.part}) at {list(brick.cell)}, turned {90 * brick.turn}"
