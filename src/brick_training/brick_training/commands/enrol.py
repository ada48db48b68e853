from pathlib import Path
from typing import Annotated

import typer

from brick_training.commands.options import LibraryOption, ModelOption


def enrol(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The new bundle.")],
    parts: Annotated[list[str] | None, typer.Argument(help="Part numbers.")] = None,
    catalogue: Annotated[
        str | None, typer.Option(metavar="FILE", help="A part list or a kit's inventory.")
    ] = None,
    model: ModelOption = None,
    ldraw: LibraryOption = None,
) -> None:
    """Add parts to a bundle from their CAD models, in seconds each. One that it knows already is no error."""
    from brick_core.atomic import refuse_occupied
    from brick_perception.bundle import read_bundle, write_bundle
    from brick_training.enrolling import enrolled
    from brick_training.library_store import open_library
    from brick_training.parts import choose_parts

    refuse_occupied(out)
    bundle, chosen = read_bundle(model), choose_parts(parts or [], catalogue, open_library(ldraw))
    new = [part for part in chosen.catalogue.parts if not any(map(bundle.catalogue.find, part.numbers))]
    bundle = enrolled(bundle, new, chosen.meshes)
    write_bundle(bundle, out)
    known = len(chosen.catalogue.parts) - len(new)
    print(f"{out} names {len(bundle.catalogue.parts)} parts: {len(new)} added, {known} known already.")
