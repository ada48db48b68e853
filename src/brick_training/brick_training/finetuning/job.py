"""What a fine-tuning is given, whatever the kind of bundle."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import torch
from pydantic import BaseModel, ConfigDict, Field

from brick_core.errors import InputError
from brick_perception.bundle import Bundle
from brick_training.datasets.coco import Category, Picture
from brick_training.finetuning.mixing import Tuning
from brick_training.finetuning.shots import Shot, load_shot
from brick_training.loop import Plan, train

MAX_PHOTOS = 200
"""They are all held in memory."""


class TuningSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    steps: int = Field(150, ge=1, description="For the Mask R-CNN.")
    learning_rate: float = Field(1e-4, gt=0, le=0.1, description="Of Adam, for the Mask R-CNN.")
    seed: int = Field(0, ge=0, description="Of every draw.")
    synthetic: Path | None = Field(None, description="The rendered data set to mix in.")


@dataclass(frozen=True)
class Job:
    bundle: Bundle
    shots: list[Shot]
    settings: TuningSettings
    work: Path
    """Named after the inputs, so that only the same ones resume it."""
    device: torch.device

    @classmethod
    def of(
        cls,
        bundle: Bundle,
        pictures: list[Picture],
        settings: TuningSettings,
        out: Path,
        device: torch.device,
    ) -> "Job":
        if len(pictures) > MAX_PHOTOS:
            raise InputError(f"The set has {len(pictures)} images. Fine-tuning takes at most {MAX_PHOTOS}.")
        shots = [load_shot(picture) for picture in pictures]
        if not any(shot.categories for shot in shots):
            raise InputError("The set has no annotated part to learn from.")
        digest = hashlib.sha256(
            bundle.finder + (bundle.recogniser or b"") + settings.model_dump_json().encode()
        )
        for shot in shots:
            digest.update(shot.pixels.tobytes() + shot.boxes.tobytes() + repr(shot.categories).encode())
        return cls(
            bundle, shots, settings, Path(f"{out.resolve()}.unfinished-{digest.hexdigest()[:8]}"), device
        )

    @property
    def categories(self) -> list[Category]:
        return list(dict.fromkeys(category for shot in self.shots for category in shot.categories))

    def run(self, name: str, task: Tuning, steps: int) -> None:
        train(task, Plan(steps=steps, seed=self.settings.seed), self.work / name, self.device, self.settings)
        task.cpu().eval()


def unknown_class(category: Category) -> InputError:
    return InputError(
        f"The model has no label for the class {category.name!r}. Name classes by part number, as 3705 or "
        "3705_Black; add the part with `brick-train enrol` or `brick teach`; or leave it out with --ignore."
    )
