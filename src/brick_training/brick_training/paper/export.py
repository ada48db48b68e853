"""From a run of the preset `paper` to a bundle."""

from collections.abc import Sequence
from pathlib import Path

from torchvision.models.detection import MaskRCNN

from brick_core.catalogue import Catalogue
from brick_core.colours import get_colour
from brick_perception.bundle import Bundle
from brick_perception.inference.views import resize
from brick_perception.manifest import Manifest
from brick_training.datasets.coco import Picture, read_coco
from brick_training.datasets.photos import read_photo
from brick_training.datasets.shards import shard_folders
from brick_training.datasets.writer import ANNOTATIONS
from brick_training.evaluation.agreement import checked_finder
from brick_training.paper.training import load_run

CHECKED_PICTURES = 3


def paper_bundle(folder: Path) -> Bundle:
    network, run = load_run(folder)
    classes = tuple((part, get_colour(colour).code) for part, colour in run.classes.pairs)
    learned = {part for part, _ in classes}
    renders = read_coco(shard_folders(run.data)[0] / ANNOTATIONS).pictures
    return Bundle(
        Manifest(kind="paper", finder_px=run.settings.size, classes=classes),
        Catalogue(parts=tuple(part for part in run.classes.catalogue.parts if part.number in learned)),
        checked_graph(network, renders, run.settings.size),
    )


def checked_graph(network: MaskRCNN, renders: Sequence[Picture], size_px: int) -> bytes:
    images = map(read_photo, renders[:CHECKED_PICTURES])
    return checked_finder(network, [resize(image, size_px / max(image.shape[:2])) for image in images])
