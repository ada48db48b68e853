from enum import Enum
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from brick_training.commands.options import LibraryOption, SeedOption, settings_from

CYCLES = "Cycles only"


class Engine(str, Enum):
    opengl = "opengl"
    cycles = "cycles"


def render(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The data set to make, or to finish.")],
    parts: Annotated[list[str] | None, typer.Argument(help="Part numbers, as 3705 or 3705:Black.")] = None,
    catalogue: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_FILE", help="A part list, or technic, system, paper or all."),
    ] = None,
    renderer: Annotated[
        Engine, typer.Option(help="opengl for the preset `fast`, cycles (BlenderProc) for `paper`.")
    ] = Engine.opengl,
    ldraw: LibraryOption = None,
    views: Annotated[
        int | None, typer.Option(help="Of each part (128), or of each Cycles scene (20).")
    ] = None,
    distractors: Annotated[
        int | None, typer.Option(min=0, help="OpenGL only: other library parts, to learn to call unknown.")
    ] = None,
    scenes: Annotated[int | None, typer.Option(help="Default: 1000.", rich_help_panel=CYCLES)] = None,
    parts_per_scene: Annotated[
        int | None, typer.Option(help="Default: 55, or 6 on a belt.", rich_help_panel=CYCLES)
    ] = None,
    size: Annotated[int | None, typer.Option(help="In pixels. Default: 512.", rich_help_panel=CYCLES)] = None,
    samples: Annotated[
        int | None, typer.Option(help="Per pixel. Default: 8.", rich_help_panel=CYCLES)
    ] = None,
    floors: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="PBR textures. Default: generated.", rich_help_panel=CYCLES),
    ] = None,
    calibration: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Render a belt through this camera.", rich_help_panel=CYCLES),
    ] = None,
    seed: SeedOption = 0,
    workers: Annotated[int, typer.Option(min=1, help="Local processes. One of Cycles uses every core.")] = 1,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Render on this Ray cluster.")] = None,
) -> None:
    """Render a data set from part numbers. Repeat the command to resume it."""
    from brick_core.calibration import load_calibration
    from brick_core.errors import InputError
    from brick_training.blender.environment import worker_python
    from brick_training.blender.floors import find_floors
    from brick_training.blender.renderer import BELT_PARTS, Cycles
    from brick_training.datasets.rendering import render_dataset
    from brick_training.datasets.shards import Renderer
    from brick_training.ldraw import distractor_numbers
    from brick_training.library_store import open_library
    from brick_training.opengl.renderer import OpenGL
    from brick_training.parts import choose_parts, mould_variants

    library = open_library(ldraw)
    chosen = choose_parts(parts or [], catalogue, library)
    if calibration and size is not None:
        raise InputError("--size: A belt's pictures have the size that the calibration gives.")
    if distractors and library is None:
        raise InputError("--distractors needs an LDraw library: run `brick-train ldraw`.")
    others = (
        distractor_numbers(library, chosen.catalogue, distractors, seed) if library and distractors else []
    )
    cycles = renderer is Engine.cycles
    variants = mould_variants(chosen.catalogue, library) if library and not cycles else {}
    further = [*others, *chain.from_iterable(variants.values())]
    model: type[Renderer] = Cycles if cycles else OpenGL
    settings = settings_from(
        model,
        catalogue=chosen.catalogue,
        meshes=chosen.meshes | {number: library.mesh(number) for number in further if library},
        pairs=chosen.pairs if cycles else None,
        distractors=others or None,
        variants=variants or None,
        views=views,
        scenes=scenes,
        calibration=load_calibration(calibration) if calibration else None,
        parts_per_scene=BELT_PARTS if cycles and calibration and parts_per_scene is None else parts_per_scene,
        size=size,
        samples=samples,
        floors=find_floors(floors) if floors else None,
        seed=seed,
    )
    if cycles and not ray:
        worker_python()
    render_dataset(settings, out, workers, ray)
    print(f"{out} holds {settings.shard_count} shards of {len(chosen.catalogue.parts)} parts.")
