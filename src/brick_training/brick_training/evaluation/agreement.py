"""Exports networks, and refuses a graph that answers otherwise than torch does on real renders."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
from torchvision.models.detection import MaskRCNN

from brick_core.errors import InputError
from brick_core.tracks import Pixels
from brick_perception.inference.finder import STRIDE_PX
from brick_perception.inference.network import Network
from brick_training.export.graphs import FinderGraph, RecogniserGraph, finder_graph, recogniser_graph
from brick_training.networks.recogniser import Recogniser

LEAST_AGREEMENT = 0.95
"""Rounding can tip a suppression between two boxes of nearly one score."""
LEAST_COSINE = 0.97
"""On average, between an embedding in int8 and the exact one."""


@torch.no_grad()
def checked_finder(network: MaskRCNN, images: Sequence[Pixels]) -> bytes:
    """`images` are BGR, at the scale at which the network sees them."""
    padded = [
        np.asarray(
            cv2.copyMakeBorder(
                im, 0, -len(im) % STRIDE_PX, 0, -im.shape[1] % STRIDE_PX, cv2.BORDER_REPLICATE
            ),
            np.uint8,
        )
        for im in images
    ]
    reference = FinderGraph(network).eval()
    expected = [[output.numpy() for output in reference(torch.from_numpy(image))] for image in padded]
    counts = [len(boxes) for boxes, *_ in expected]
    if not any(counts):
        raise InputError("The network finds nothing in its own renders. Train it for longer.")
    # A trace that finds nothing would leave the mask head out of the graph.
    graph = finder_graph(network, torch.from_numpy(padded[int(np.argmax(counts))]))
    exported = Network(graph, "finder", ("boxes", "scores", "labels", "masks"), torch.get_num_threads())
    found = [exported(image) for image in padded]
    shared = sum(_shared(*pair) for pair in zip(expected, found, strict=True))
    total = max(sum(counts), sum(len(boxes) for boxes, *_ in found))
    if shared < LEAST_AGREEMENT * total:
        raise InputError(f"The exported finder agrees with torch on only {shared} of {total} detections.")
    return graph


def _shared(expected: Sequence[Any], found: Sequence[Any]) -> int:
    boxes, scores, labels, masks = found
    return sum(
        bool(
            (
                (np.abs(boxes - box).max(axis=1) < 0.5)
                & (np.abs(scores - score) < 0.01)
                & (labels == label)
                & (np.abs(masks - mask).mean(axis=(1, 2)) < 0.01)
            ).any()
        )
        for box, score, label, mask in zip(*expected, strict=True)
    )


@torch.no_grad()
def checked_recogniser(network: Recogniser, views: Pixels) -> bytes:
    """`views` is [N, side, side, 3] BGR."""
    expected = RecogniserGraph(network).eval()(torch.from_numpy(views))[0].numpy()
    graph = recogniser_graph(network)
    exported = Network(graph, "recogniser", ("embedding", "colour"), torch.get_num_threads())
    cosine = np.mean(
        [exported(view[None])[0][0] @ exact for view, exact in zip(views, expected, strict=True)]
    )
    if not cosine >= LEAST_COSINE:
        raise InputError(
            f"The exported recogniser's embeddings have a cosine of only {cosine:.3f} with torch's."
        )
    return graph
