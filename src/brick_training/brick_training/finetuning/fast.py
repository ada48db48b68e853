"""Fine-tunes a `fast` bundle: all of the finder, and the recogniser's last layers."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from brick_core.catalogue import Catalogue, shipped_catalogue
from brick_core.terminal import progress
from brick_perception.bundle import Bundle
from brick_perception.inference.finder import SHARED_PX, scales
from brick_training.datasets.rendering import render_dataset
from brick_training.datasets.samples import Sample, image_tensor
from brick_training.export.fast import exported_finder, exported_recogniser
from brick_training.export.restoring import restored_finder, restored_recogniser
from brick_training.fast.close_ups import close_ups
from brick_training.fast.scenes import scenes
from brick_training.fast.tasks import label_shares
from brick_training.finetuning import heads
from brick_training.finetuning.job import Job
from brick_training.finetuning.mixing import MixedTuning, Mixture
from brick_training.finetuning.shots import part_view, window
from brick_training.ldraw import load_mesh
from brick_training.networks.recogniser import Recogniser
from brick_training.opengl.renderer import OpenGL
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice

WINDOW_PX = 192
WINDOWS = 4
"""Of photos in a step, beside as many renders."""
REGIONS = 48
SMALLEST_PX = 12
PHOTO_VIEWS = 320
RENDER_VIEWS = 640
VIEWS_AT_ONCE = 32


def tune_fast(job: Job) -> Bundle:
    bundle, settings = job.bundle, job.settings
    targets = heads.Targets.of(job.categories, bundle)
    bank = ViewBank.read(settings.synthetic or _render(job), job.device)
    shares = label_shares(bank, bundle.catalogue)

    def draw(rng: np.random.Generator) -> Mixture:
        rendered = scenes(bank, shares, WINDOWS, 160, Dice(job.device, int(rng.integers(2**32))))
        return {
            "renders": list(map(Sample, rendered.images, rendered.targets())),
            "photos": [_window(job, rng) for _ in range(WINDOWS)],
        }

    finder = restored_finder(bundle)
    finder.rpn.fg_bg_sampler.batch_size_per_image = 2 * REGIONS
    finder.roi_heads.fg_bg_sampler.batch_size_per_image = REGIONS
    job.run("finder", MixedTuning(finder, draw, settings.learning_rate, settings.seed), settings.steps)

    manifest, dice = bundle.manifest, Dice(job.device, settings.seed)
    recogniser = restored_recogniser(bundle).to(job.device)
    photos, classes = _photo_features(job, recogniser, dice.rng)
    labels = np.split(dice.rng.choice(len(shares), RENDER_VIEWS, p=shares), RENDER_VIEWS // VIEWS_AT_ONCE)
    batches = (close_ups(bank, some, manifest.view_px, dice).views for some in labels)
    renders = heads.backbone_features(recogniser, progress(batches, "Looking at renders", len(labels)))
    targets = heads.Targets(targets.rows[classes], targets.colours[classes])
    job.run(
        "heads", heads.HeadTuning(recogniser, bundle, photos, targets, renders, settings.seed), heads.STEPS
    )

    graph = exported_finder(finder, bank, bundle.catalogue, dice)
    return replace(bundle, finder=graph, recogniser=exported_recogniser(recogniser, bank, dice))


def _render(job: Job) -> Path:
    """A few views of each of the bundle's parts that has a shipped mesh; with none, of the shipped parts."""
    shipped = shipped_catalogue()
    parts = tuple(part for part in job.bundle.catalogue.parts if shipped.find(part.number)) or shipped.parts
    renderer = OpenGL(
        catalogue=Catalogue(parts=parts),
        views=max(4, min(64, 1024 // len(parts))),
        meshes={part.number: load_mesh(part.number) for part in parts},
        seed=job.settings.seed,
    )
    render_dataset(renderer, job.work / "renders")
    return job.work / "renders"


def _window(job: Job, rng: np.random.Generator) -> Sample:
    """Mostly about a part, at one of the scales at which the detector would look for it."""
    shot = job.shots[rng.integers(len(job.shots))]
    long_px = max(shot.pixels.shape[:2])
    factors = np.array(scales(long_px, job.bundle.manifest.finder_px)) / long_px
    centre = rng.random(2) * shot.pixels.shape[1::-1]
    if len(shot.boxes) and rng.random() < 0.75:
        low, high = rng.choice(shot.boxes).reshape(2, 2)
        lengths = factors * max(high - low)
        fitting = (lengths >= SMALLEST_PX) & (lengths <= SHARED_PX)
        factors, centre = factors[fitting] if fitting.any() else factors, (low + high) / 2
    scale = rng.choice(factors) * rng.uniform(0.8, 1.25)
    centre = centre + rng.uniform(-0.3, 0.3, 2) * WINDOW_PX / scale
    return window(shot, scale, centre, WINDOW_PX, lambda _: 1, rng, job.device)


def _photo_features(
    job: Job, network: Recogniser, rng: np.random.Generator
) -> tuple[torch.Tensor, list[int]]:
    """Of several views of each annotated part, with each view's place in `job.categories`."""
    parts = [(shot, index) for shot in job.shots for index in range(len(shot.boxes))]
    parts *= int(np.clip(PHOTO_VIEWS // len(parts), 2, 32))
    groups = [parts[start : start + VIEWS_AT_ONCE] for start in range(0, len(parts), VIEWS_AT_ONCE)]
    batches = (
        torch.stack([image_tensor(part_view(*part, network.view_px, rng), job.device) for part in group])
        for group in progress(groups, "Looking at photos", len(groups))
    )
    categories = job.categories
    classes = [categories.index(shot.categories[index]) for shot, index in parts]
    return heads.backbone_features(network, batches), classes
