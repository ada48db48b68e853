"""`brick-assembly generate`"""

from pathlib import Path
from typing import Annotated

import typer

from brick_assembly.generating.solids import PRIMITIVES
from brick_core.atomic import atomic_folder
from brick_training.commands.options import SeedOption

MOST_BRICKS = 500


def generate(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")],
    seed: SeedOption = 0,
    bricks: Annotated[
        int | None, typer.Option(min=1, max=MOST_BRICKS, help="Default: from 20 to 60.")
    ] = None,
    shape: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_FILE", help=f"A mesh file, or {', '.join(PRIMITIVES)}. Default: any of those."
        ),
    ] = None,
) -> None:
    """Make up a model, and write its booklet, its LDraw file and each step's picture and labels."""
    from brick_assembly.generating.booklet import make_booklet, write_booklet

    with atomic_folder(out) as folder:
        booklet = make_booklet(seed, bricks, shape)
        write_booklet(booklet, folder)
    print(f"{len(booklet.panels[-1].bricks)} bricks in {len(booklet.panels)} steps are in {out}.")
