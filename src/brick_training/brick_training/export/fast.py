"""From a run of the preset `fast` to a bundle."""

from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import nn
from torchvision.models.detection import MaskRCNN

from brick_core.catalogue import Catalogue
from brick_core.errors import InputError
from brick_perception.bundle import Bundle
from brick_perception.gallery import STRANGER
from brick_perception.manifest import Manifest, Tuning
from brick_training.evaluation.agreement import checked_finder, checked_recogniser
from brick_training.fast.close_ups import FLOOR, close_ups
from brick_training.fast.prototypes import (
    PICTURES,
    ROUGH_PICTURES,
    embedder,
    gallery_of,
    pixels_of,
    with_directions,
)
from brick_training.fast.scenes import scenes
from brick_training.fast.tasks import label_shares
from brick_training.fast.training import NETWORKS, FastRun, catalogue_of, starting_recogniser
from brick_training.loop import WEIGHTS, read_record
from brick_training.networks.finder import build_finder
from brick_training.networks.recogniser import Recogniser
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice
from brick_training.photography.studio import PALETTE

GPU_PICTURES = 4
"""A GPU makes each gallery row from so many times as many pictures."""


def exported_finder(network: MaskRCNN, bank: ViewBank, catalogue: Catalogue, dice: Dice) -> bytes:
    pictures = scenes(bank, label_shares(bank, catalogue), 8, 256, dice).images
    return checked_finder(network.cpu(), list(pixels_of(pictures)))


def exported_recogniser(network: Recogniser, bank: ViewBank, dice: Dice) -> bytes:
    views = close_ups(bank, dice.rng.integers(len(bank.labels), size=32), network.view_px, dice).views
    return checked_recogniser(network.cpu(), pixels_of(views))


def is_fast_run(folder: Path) -> bool:
    return any((folder / name).is_dir() for name in NETWORKS)


def fast_bundle(folder: Path, device: torch.device) -> Bundle:
    """A network that the run did not train is taken from the bundle that it started from."""
    trained = [name for name in NETWORKS if (folder / name / WEIGHTS).is_file()]
    if not trained:
        raise InputError(f"{folder} has no weights yet. Repeat the train command to continue it.")
    run = FastRun.model_validate(read_record(folder / trained[-1]).settings)
    start = run.settings.starting_bundle()
    if start is None and len(trained) < len(NETWORKS):
        raise InputError(f"{folder} holds only the {trained[0]}. Train the other network into it too.")
    bank, catalogue = ViewBank.read(run.data, device), catalogue_of(run.data)
    dice = Dice(device, run.settings.seed)

    if start is None or "finder" in trained:
        network = build_finder(pretrained=False)
        _load(network, folder / "finder")
        finder = exported_finder(network, bank, catalogue, dice)
    else:
        finder = start.finder
    if start and "recogniser" not in trained:
        return replace(start, finder=finder)

    recogniser = starting_recogniser(run.settings, start, pretrained=False)
    _load(recogniser, folder / "recogniser")
    graph = exported_recogniser(recogniser, bank, dice)
    recogniser.to(device).eval()
    embed = (lambda views: recogniser(views)[0]) if device.type == "cuda" else embedder(graph)
    plenty = GPU_PICTURES if device.type == "cuda" else 1
    pictures = {label: plenty * _pictures_of(label, catalogue) for label in [*bank.labels, FLOOR]}
    means = gallery_of(embed, recogniser.view_px, bank, pictures, dice)
    gallery = with_directions(means, load_file(folder / "recogniser" / WEIGHTS)["directions"])
    manifest = Manifest(
        kind="fast",
        view_px=recogniser.view_px,
        colours=tuple(colour.code for colour in PALETTE),
        tuning=start.manifest.tuning if start else Tuning(),
    )
    return Bundle(manifest, catalogue, finder, graph, gallery)


def _pictures_of(label: str, catalogue: Catalogue) -> int:
    """A distractor is never an answer, so a rough row will do."""
    return PICTURES if label.startswith(STRANGER) or catalogue.find(label) else ROUGH_PICTURES


def _load(network: nn.Module, run: Path) -> None:
    state = load_file(run / WEIGHTS)
    network.load_state_dict({name: state[f"network.{name}"] for name in network.state_dict()})
