from pathlib import Path
from typing import Annotated

import typer

from brick_training.commands.options import Device, DeviceOption


def export(
    run: Annotated[Path, typer.Argument(help="A run that `train` made.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The new bundle.")],
    device: DeviceOption = Device.auto,
) -> None:
    """Write a run's networks as a model bundle, after checking their ONNX graphs against torch."""
    from brick_core.atomic import refuse_occupied
    from brick_perception.bundle import write_bundle
    from brick_training.export.fast import fast_bundle, is_fast_run
    from brick_training.paper.export import paper_bundle
    from brick_training.ranks import choose_device

    refuse_occupied(out)
    bundle = fast_bundle(run, choose_device(device.value)) if is_fast_run(run) else paper_bundle(run)
    write_bundle(bundle, out)
    print(f"{out} names {len(bundle.catalogue.parts)} parts. Try: brick detect --model {out} PHOTO")
