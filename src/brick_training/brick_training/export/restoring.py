"""A `fast` bundle's networks, back in torch."""

from torchvision.models.detection import MaskRCNN

from brick_core.errors import InputError
from brick_perception.bundle import Bundle
from brick_perception.gallery import Gallery
from brick_training.export.graphs import backbone_of, load_weights
from brick_training.networks.finder import CROWDED, Proposing, build_finder
from brick_training.networks.recogniser import Recogniser


def recogniser_and_gallery(bundle: Bundle) -> tuple[bytes, Gallery]:
    if bundle.recogniser is None or bundle.gallery is None:
        raise InputError("This takes a `fast` bundle. A `paper` one has no recogniser and no gallery.")
    return bundle.recogniser, bundle.gallery


def restored_finder(bundle: Bundle, proposing: Proposing = CROWDED) -> MaskRCNN:
    network = build_finder(pretrained=False, proposing=proposing)
    load_weights(network, bundle.finder)
    return network


def restored_recogniser(bundle: Bundle) -> Recogniser:
    (graph, _), manifest = recogniser_and_gallery(bundle), bundle.manifest
    network = Recogniser(backbone_of(graph), manifest.view_px, len(manifest.colours), pretrained=False)
    load_weights(network, graph)
    return network
