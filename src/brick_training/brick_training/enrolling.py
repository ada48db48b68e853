"""Adds parts to a bundle's gallery from their CAD models, with no training."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch

from brick_core.catalogue import Part
from brick_core.terminal import progress
from brick_perception.bundle import Bundle
from brick_perception.gallery import Gallery
from brick_training.export.restoring import recogniser_and_gallery
from brick_training.fast.close_ups import close_ups
from brick_training.fast.prototypes import embedder, sides_of
from brick_training.ldraw import Mesh
from brick_training.opengl.renderer import render_views
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice

VIEWS = 48
PICTURES = 96


def enrolled(bundle: Bundle, parts: Sequence[Part], meshes: Mapping[str, Mesh]) -> Bundle:
    """A part's rows depend on nothing but its mesh, so the order of enrolment does not matter."""
    graph, gallery = recogniser_and_gallery(bundle)
    embed, device = embedder(graph), torch.device("cpu")
    for part in progress(parts, "Enrolling", len(parts)):
        dice = Dice(device, 0)
        bank = ViewBank([(part.number, render_views(meshes[part.number], VIEWS, dice.rng))], device)
        pictures = close_ups(bank, np.zeros(PICTURES, np.int64), bundle.manifest.view_px, dice).views
        rows = sides_of(embed(pictures).numpy())
        gallery += Gallery.of(rows, [part.number] * len(rows))
    return replace(bundle, catalogue=bundle.catalogue.with_parts(parts), gallery=gallery)
