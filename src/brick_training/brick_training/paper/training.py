"""From a rendered data set to a run of the preset `paper`, and from that run back to its network."""

import math
from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel
from safetensors.torch import load_file
from torchvision.models.detection import MaskRCNN

from brick_core.catalogue import Catalogue
from brick_core.errors import InputError
from brick_training.datasets.coco import Picture, read_pictures
from brick_training.datasets.photos import find_photo
from brick_training.datasets.shards import read_manifest
from brick_training.evaluation.metrics import score
from brick_training.loop import WEIGHTS, Outcome, Plan, read_record, train
from brick_training.paper.network import build_network, starting_network
from brick_training.paper.task import Classes, PaperSettings, PaperTask
from brick_training.ranks import Ranks

PATIENCE = 3
HELD_OUT_SHARDS = 5
"""At most, and never over a tenth of them."""
FEWEST_STEPS_BETWEEN_VALIDATIONS = 200


class PaperRun(BaseModel):
    settings: PaperSettings
    classes: Classes
    data: Path
    validation: Path | None
    rendering: dict[str, Any]


def train_paper(
    data: Path,
    out: Path,
    settings: PaperSettings,
    device: torch.device,
    epochs: int,
    steps: int | None = None,
    minutes: float | None = None,
    validation: Path | None = None,
) -> Outcome:
    """`steps` takes the place of `epochs`. With no `validation` set, the last shards are held out."""
    rendering = read_manifest(data).settings
    catalogue = Catalogue.model_validate(rendering.pop("catalogue"))
    pictures = read_pictures(data)
    seen = {
        (a.category.parts[0], a.category.colour or "") for picture in pictures for a in picture.annotations
    }
    classes = Classes(
        pairs=tuple(sorted(pair for pair in seen if catalogue.find(pair[0]))), catalogue=catalogue
    )
    pictures, held_out = (pictures, _checked(validation)) if validation else _split(pictures)
    epoch_steps = len(pictures) / settings.batch / Ranks.from_environment().count
    plan = Plan(
        steps=steps or math.ceil(epochs * epoch_steps),
        minutes=minutes,
        seed=settings.seed,
        validate_every=max(math.ceil(epoch_steps), FEWEST_STEPS_BETWEEN_VALIDATIONS) if held_out else None,
        patience=PATIENCE,
    )
    torch.manual_seed(settings.seed)
    network = starting_network(len(classes.pairs), settings.weights, settings.size, settings.regions)
    run = PaperRun(
        settings=settings,
        classes=classes,
        data=data.resolve(),
        validation=validation and validation.resolve(),
        rendering=rendering,
    )
    return train(PaperTask(network, settings, classes, pictures, held_out), plan, out, device, run)


def load_run(folder: Path) -> tuple[MaskRCNN, PaperRun]:
    """The run's best weights so far."""
    run = PaperRun.model_validate(read_record(folder).settings)
    if not (folder / WEIGHTS).is_file():
        raise InputError(f"{folder} has no weights yet. Repeat the train command to continue it.")
    network = build_network(len(run.classes.pairs), run.settings.size)
    network.load_state_dict({k.removeprefix("network."): v for k, v in load_file(folder / WEIGHTS).items()})
    return network.eval(), run


def _checked(validation: Path) -> list[Picture]:
    """A fault in the set must show now, not at the end of the first epoch."""
    pictures = read_pictures(validation)
    for picture in pictures:
        find_photo(picture)
    score(pictures, [[] for _ in pictures])
    return pictures


def _split(pictures: list[Picture]) -> tuple[list[Picture], list[Picture]]:
    """By shard, since views of one scene must not lie on both sides."""
    shards = list(dict.fromkeys(picture.source for picture in pictures))
    held = set(shards[len(shards) - min(len(shards) // 10, HELD_OUT_SHARDS) :])
    return [p for p in pictures if p.source not in held], [p for p in pictures if p.source in held]
