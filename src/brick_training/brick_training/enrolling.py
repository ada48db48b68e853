"""Adds parts to a bundle's gallery from their CAD models, with no training."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import torch

from brick_core.catalogue import Part
from brick_core.terminal import progress
from brick_perception.bundle import Bundle
from brick_training.export.restoring import recogniser_and_gallery
from brick_training.fast.prototypes import PICTURES, embedder, gallery_of
from brick_training.ldraw import Mesh
from brick_training.opengl.renderer import render_views
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice

VIEWS = 48


def enrolled(bundle: Bundle, parts: Sequence[Part], meshes: Mapping[str, Mesh]) -> Bundle:
    """A part's rows depend on nothing but its mesh, so the order of enrolment does not matter."""
    graph, gallery = recogniser_and_gallery(bundle)
    embed, device = embedder(graph), torch.device("cpu")
    for part in progress(parts, "Enrolling", len(parts)):
        dice = Dice(device, 0)
        bank = ViewBank([(part.number, render_views(meshes[part.number], VIEWS, dice.rng))], device)
        gallery += gallery_of(embed, bundle.manifest.view_px, bank, {part.number: PICTURES}, dice)
    return replace(bundle, catalogue=bundle.catalogue.with_parts(parts), gallery=gallery)
