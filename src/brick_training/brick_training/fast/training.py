"""From a rendered data set to a run of the preset `fast`: a folder for each of its two networks."""

from pathlib import Path
from typing import Literal

import torch
from pydantic import BaseModel, ConfigDict, Field

from brick_core.catalogue import Catalogue
from brick_core.errors import InputError
from brick_perception.bundle import Bundle, read_bundle
from brick_perception.gallery import Gallery
from brick_training.datasets.shards import read_manifest
from brick_training.export.restoring import recogniser_and_gallery, restored_finder, restored_recogniser
from brick_training.fast.close_ups import FLOOR
from brick_training.fast.prototypes import ROUGH_PICTURES, embedder, gallery_of
from brick_training.fast.tasks import FinderTask, RecogniserTask
from brick_training.loop import Outcome, Plan, Task, train
from brick_training.networks.finder import build_finder
from brick_training.networks.recogniser import BACKBONE, VIEW_PX, Recogniser
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice
from brick_training.photography.studio import PALETTE

Name = Literal["finder", "recogniser"]
NETWORKS: tuple[Name, ...] = ("finder", "recogniser")
STEPS = {"cpu": 500, "cuda": 6000}
BATCH = {
    ("finder", "cpu"): 8,
    ("finder", "cuda"): 128,
    ("recogniser", "cpu"): 96,
    ("recogniser", "cuda"): 768,
}
LEARNING_RATE = {"finder": 2e-3, "recogniser": 2e-4}
"""At a GPU's batch. It falls with the root of a smaller one."""
TRAINED_START = 0.3
"""The factor on it for a network that knows parts already."""


class FastSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    weights: str = Field("shipped", description="`shipped`, `pretrained` (timm's backbones) or a bundle.")
    only: Name | None = Field(None, exclude=True)
    backbone: str | None = None
    batch: int | None = Field(None, ge=2, le=8192)
    learning_rate: float | None = Field(None, gt=0, le=1)
    seed: int = Field(0, ge=0)

    def starting_bundle(self) -> Bundle | None:
        if self.weights == "pretrained":
            return None
        if self.backbone:
            raise InputError("--backbone: A bundle brings its own. Add --weights pretrained.")
        bundle = read_bundle(None if self.weights == "shipped" else Path(self.weights))
        recogniser_and_gallery(bundle)
        return bundle


class FastRun(BaseModel):
    settings: FastSettings
    data: Path


def catalogue_of(data: Path) -> Catalogue:
    return Catalogue.model_validate(read_manifest(data).settings["catalogue"])


def starting_recogniser(settings: FastSettings, start: Bundle | None, pretrained: bool = True) -> Recogniser:
    if start:
        return restored_recogniser(start)
    try:
        return Recogniser(settings.backbone or BACKBONE, VIEW_PX, len(PALETTE), pretrained)
    except RuntimeError as error:
        raise InputError(f"--backbone: {error}") from error


def _gallery_for(start: Bundle, bank: ViewBank, seed: int) -> Gallery:
    """The bundle's own, and a rough row for each label that it lacks."""
    graph, gallery = recogniser_and_gallery(start)
    if lacking := dict.fromkeys(sorted({*bank.labels, FLOOR} - {*gallery.labels}), ROUGH_PICTURES):
        gallery += gallery_of(embedder(graph), start.manifest.view_px, bank, lacking, Dice(bank.device, seed))
    return gallery


def train_fast(
    data: Path,
    out: Path,
    settings: FastSettings,
    device: torch.device,
    steps: int | None,
    minutes: float | None,
) -> Outcome:
    start, bank = settings.starting_bundle(), ViewBank.read(data, device)
    plan = Plan(steps=steps or (None if minutes else STEPS[device.type]), minutes=minutes, seed=settings.seed)
    if settings.weights not in ("shipped", "pretrained"):
        settings = settings.model_copy(update={"weights": str(Path(settings.weights).resolve())})
    torch.set_float32_matmul_precision("high" if device.type == "cuda" else "highest")
    for name in [settings.only] if settings.only else NETWORKS:
        torch.manual_seed(settings.seed)
        size = settings.batch or BATCH[name, device.type]
        usual = LEARNING_RATE[name] * (size / BATCH[name, "cuda"]) ** 0.5 * (TRAINED_START if start else 1)
        common = (bank, catalogue_of(data), size, settings.learning_rate or usual, settings.seed)
        task: Task
        if name == "finder":
            task = FinderTask(restored_finder(start) if start else build_finder(pretrained=True), *common)
        else:
            task = RecogniserTask(starting_recogniser(settings, start), *common)
            if start:
                task.imprint(_gallery_for(start, bank, settings.seed))
        outcome = train(task, plan, out / name, device, FastRun(settings=settings, data=data.resolve()))
    return outcome
