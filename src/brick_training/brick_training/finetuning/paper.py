"""Fine-tunes a `paper` bundle's one network."""

from dataclasses import replace

import numpy as np

from brick_core.colours import get_colour
from brick_core.errors import InputError
from brick_perception.bundle import Bundle
from brick_training.datasets.coco import Category, read_pictures
from brick_training.datasets.samples import load_sample
from brick_training.evaluation.classes import ClassMatcher
from brick_training.export.graphs import load_weights
from brick_training.finetuning.job import Job, unknown_class
from brick_training.finetuning.mixing import MixedTuning, Mixture
from brick_training.finetuning.shots import window
from brick_training.paper.export import checked_graph
from brick_training.paper.network import REGIONS, SIZE_PX, build_network


def tune_paper(job: Job) -> Bundle:
    bundle, settings = job.bundle, job.settings
    if settings.synthetic is None:
        raise InputError(
            "A `paper` bundle needs --synthetic: the data set that it was trained on, or one like it."
        )
    renders = read_pictures(settings.synthetic)
    matcher = ClassMatcher(renders, bundle.catalogue)
    pairs = [(part, get_colour(code).name) for part, code in bundle.manifest.classes]

    def label(category: Category) -> int:
        labels = [number for number, pair in enumerate(pairs, 1) if matcher.accepts(category, *pair)]
        if len(labels) > 1:
            example = "_".join(pairs[labels[0] - 1])
            raise InputError(
                f"The class {category.name!r} fits several of the model's. Name it as {example!r}."
            )
        if not labels:
            raise unknown_class(category)
        return labels[0]

    labels = {category: label(category) for category in [*job.categories, *matcher.categories]}
    size_px = bundle.manifest.finder_px

    def draw(rng: np.random.Generator) -> Mixture:
        shot = job.shots[rng.integers(len(job.shots))]
        scale = size_px / max(shot.pixels.shape[:2]) * rng.uniform(1, 1.3)
        centre = rng.random(2) * shot.pixels.shape[1::-1]
        return {
            "renders": [load_sample(renders[rng.integers(len(renders))], labels.get, job.device)],
            "photos": [window(shot, scale, centre, size_px, labels.__getitem__, rng, job.device)],
        }

    network = build_network(len(pairs), size_px, max(16, round(REGIONS * (size_px / SIZE_PX) ** 2)))
    load_weights(network, bundle.finder)
    # ResNet-50 has twenty times the weights of the fast finder, and moves as far at a lower rate.
    job.run("network", MixedTuning(network, draw, settings.learning_rate / 4, settings.seed), settings.steps)
    return replace(bundle, finder=checked_graph(network, renders, size_px))
