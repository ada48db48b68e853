"""Turns found objects into evidence for each label and colour."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brick_core.catalogue import Catalogue
from brick_core.errors import InputError
from brick_core.tracks import Box, Pixels
from brick_perception.bundle import Bundle
from brick_perception.gallery import Gallery
from brick_perception.inference.instances import Instance
from brick_perception.inference.network import Network
from brick_perception.inference.views import cut_view
from brick_perception.manifest import Manifest

Floats = NDArray[np.floating]


class Evidence(NamedTuple):
    """Logarithms of likelihoods, each up to a constant."""

    shape: Floats
    """For each label and, last, for something that is none of them."""
    colour: Floats
    """For each colour of the bundle's palette."""


def pooled(views: Sequence[Evidence]) -> Evidence:
    """Views of one part err alike, so their evidence is averaged: a sum would overstate it."""
    return Evidence(*(np.mean(column, axis=0) for column in zip(*views, strict=True)))


def _distinct_labels(labels: Sequence[str], catalogue: Catalogue) -> tuple[list[str], NDArray[np.intp]]:
    """The labels with mould variants as one, and the place among them of each given label."""
    numbers = [part.number if (part := catalogue.find(label)) else label for label in labels]
    places = {number: place for place, number in enumerate(dict.fromkeys(numbers))}
    return list(places), np.array([places[number] for number in numbers], np.intp)


class GalleryRecogniser:
    def __init__(
        self, graph: bytes, gallery: Gallery, catalogue: Catalogue, manifest: Manifest, threads: int
    ) -> None:
        self._network = Network(graph, "recogniser", ("embedding", "colour"), threads)
        self._manifest = manifest
        self.labels, places = _distinct_labels(gallery.labels, catalogue)
        order = places.argsort(kind="stable")
        self._rows = gallery.embeddings[order].astype(np.float32)
        self._handicaps = np.float32(manifest.tuning.taught_handicap) * gallery.taught[order]
        self._first_rows = np.searchsorted(places[order], np.arange(len(self.labels)))

    def embed(self, image: Pixels, box: Box) -> tuple[Floats, Floats]:
        """One view a run: int8 scales are chosen for a whole batch, so neighbours would change an answer."""
        embeddings, colours = self._network(cut_view(image, box, self._manifest.view_px)[None])
        if (embeddings.shape[1:], colours.shape[1:]) != (
            self._rows.shape[1:],
            (len(self._manifest.colours),),
        ):
            raise InputError("The model's recogniser does not fit its gallery and its list of colours.")
        return embeddings[0], colours[0]

    def weigh(self, image: Pixels, instances: Sequence[Instance]) -> list[Evidence]:
        tuning = self._manifest.tuning
        evidence = []
        for instance in instances:
            embedding, colour = self.embed(image, instance.box)
            cosines = np.maximum.reduceat(self._rows @ embedding - self._handicaps, self._first_rows)
            shape = np.concatenate([cosines, [tuning.unknown_cosine]]) / tuning.temperature
            evidence.append(Evidence(shape, colour))
        return evidence


class ClassRecogniser:
    """The paper's finder has a class for each part and colour, so its votes are all the evidence there is."""

    _UNSEEN = 1e-5

    def __init__(self, catalogue: Catalogue, manifest: Manifest) -> None:
        self.labels, self._parts = _distinct_labels([part for part, _ in manifest.classes], catalogue)
        self._colours = np.array([manifest.palette.index(code) for _, code in manifest.classes])

    def weigh(self, image: Pixels, instances: Sequence[Instance]) -> list[Evidence]:
        evidence = []
        for instance in instances:
            votes = np.array([instance.votes.get(label, 0.0) for label in range(1, len(self._parts) + 1)])
            shape = np.append(np.bincount(self._parts, votes), max(0.0, 1 - votes.sum()))
            colour = np.bincount(self._colours, votes)
            evidence.append(Evidence(np.log(shape + self._UNSEEN), np.log(colour + self._UNSEEN)))
        return evidence


def build_recogniser(bundle: Bundle, threads: int) -> GalleryRecogniser | ClassRecogniser:
    if bundle.recogniser is None or bundle.gallery is None:
        return ClassRecogniser(bundle.catalogue, bundle.manifest)
    return GalleryRecogniser(bundle.recogniser, bundle.gallery, bundle.catalogue, bundle.manifest, threads)
