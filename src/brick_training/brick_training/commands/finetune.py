from pathlib import Path
from typing import Annotated

import typer

from brick_training.commands.options import (
    Device,
    DeviceOption,
    IgnoreOption,
    ModelOption,
    SeedOption,
    settings_from,
)


def finetune(
    photos: Annotated[
        Path, typer.Argument(help="A COCO file, or the folder that CVAT or Label Studio exported.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The new bundle.")],
    model: ModelOption = None,
    synthetic: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="The rendered data set to mix in. A `fast` bundle can render its own."
        ),
    ] = None,
    ignore: IgnoreOption = None,
    steps: Annotated[int | None, typer.Option(help="Default: 150.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="Default: 0.0001.")] = None,
    device: DeviceOption = Device.auto,
    seed: SeedOption = 0,
) -> None:
    """Fit a bundle to a few annotated photos of your rig. Repeat the command to resume."""
    import shutil

    from brick_core.atomic import refuse_occupied
    from brick_core.errors import InputError
    from brick_perception.bundle import read_bundle, write_bundle
    from brick_training.datasets.coco import read_pictures
    from brick_training.evaluation.classes import ignoring
    from brick_training.finetuning.fast import tune_fast
    from brick_training.finetuning.job import Job, TuningSettings
    from brick_training.finetuning.paper import tune_paper
    from brick_training.ranks import Ranks, choose_device

    if Ranks.from_environment().count > 1:
        raise InputError("Fine-tuning takes one process. Run it without torchrun.")
    refuse_occupied(out)
    settings = settings_from(
        TuningSettings,
        steps=steps,
        learning_rate=learning_rate,
        seed=seed,
        synthetic=synthetic and synthetic.resolve(),
    )
    bundle, pictures = read_bundle(model), ignoring(read_pictures(photos), ignore or [])
    job = Job.of(bundle, pictures, settings, out, choose_device(device.value))
    write_bundle(tune_fast(job) if bundle.manifest.kind == "fast" else tune_paper(job), out)
    shutil.rmtree(job.work)
    parts = sum(len(shot.boxes) for shot in job.shots)
    print(f"{out} has learned from {parts} parts in {len(pictures)} photos.")
