from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from brick_training.commands.options import Device, DeviceOption, SeedOption, settings_from

FAST = "Preset `fast` only"
PAPER = "Preset `paper` only"


class Preset(str, Enum):
    fast = "fast"
    paper = "paper"


class Network(str, Enum):
    finder = "finder"
    recogniser = "recogniser"


def train(
    data: Annotated[Path, typer.Argument(help="A data set that `render` made.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run to begin, or to resume.")],
    preset: Annotated[
        Preset | None, typer.Option(help="Default: `fast` for OpenGL renders, `paper` for Cycles ones.")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(min=1, help="Budget in optimiser steps, for each network.")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(min=0.001, help="Budget in wall-clock time, likewise.")
    ] = None,
    batch: Annotated[int | None, typer.Option(help="Pictures in a step, on each GPU.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="Default: the preset's.")] = None,
    weights: Annotated[
        str | None,
        typer.Option(
            help="To start from. `fast`: shipped (default), pretrained or a bundle. "
            "`paper`: coco (default), imagenet, none or a file."
        ),
    ] = None,
    only: Annotated[Network | None, typer.Option(help="Train one network.", rich_help_panel=FAST)] = None,
    backbone: Annotated[
        str | None,
        typer.Option(help="The recogniser's timm model, with --weights pretrained.", rich_help_panel=FAST),
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="Unless --steps is given.", rich_help_panel=PAPER)] = 20,
    size: Annotated[
        int | None, typer.Option(help="The long side that pictures get. Default: 800.", rich_help_panel=PAPER)
    ] = None,
    regions: Annotated[
        int | None,
        typer.Option(help="Proposals learned from, per picture. Default: 512.", rich_help_panel=PAPER),
    ] = None,
    validation: Annotated[
        Path | None,
        typer.Option(help="A COCO set for early stopping. Default: held-out shards.", rich_help_panel=PAPER),
    ] = None,
    device: DeviceOption = Device.auto,
    seed: SeedOption = 0,
) -> None:
    """Train on a rendered data set, alone or under torchrun. Repeat the command to resume."""
    from brick_core.errors import InputError
    from brick_training.datasets.shards import read_manifest
    from brick_training.fast.training import FastSettings, train_fast
    from brick_training.opengl.renderer import OpenGL
    from brick_training.paper.task import PaperSettings
    from brick_training.paper.training import train_paper
    from brick_training.ranks import Ranks, choose_device

    options = {
        "weights": weights,
        "learning_rate": learning_rate,
        "batch": batch,
        "size": size,
        "regions": regions,
        "only": only and only.value,
        "backbone": backbone,
        "seed": seed,
    }
    chosen = choose_device(device.value)
    if preset is Preset.fast or (preset is None and read_manifest(data).renderer == OpenGL.__name__):
        if validation:
            raise InputError(
                "--validation: The preset `fast` makes new pictures as it goes, and does not stop early."
            )
        outcome = train_fast(data, out, settings_from(FastSettings, **options), chosen, steps, minutes)
    else:
        settings = settings_from(PaperSettings, **options)
        outcome = train_paper(data, out, settings, chosen, epochs, steps, minutes, validation)
    if Ranks.from_environment().rank == 0:
        best = (
            "" if outcome.best_score is None else f" The best validation AP50 was {outcome.best_score:.3f}."
        )
        print(f"Trained for {outcome.step} steps.{best} Next: brick-train export {out} --out MODEL")
