from pathlib import Path
from typing import Annotated

import typer


def catalogue(
    ldraw: Annotated[Path, typer.Option(metavar="DIR", help="An LDraw library: a folder or complete.zip.")],
) -> None:
    """For maintainers: rebuild the shipped catalogue, meshes and colours from ldraw/data/parts.txt."""
    from brick_training.ldraw import Library
    from brick_training.ldraw.shipped import rebuild_shipped

    typer.echo(f"The catalogue has {len(rebuild_shipped(Library(ldraw)).parts)} parts.")
