"""A label's rows in the gallery, from the embeddings of fresh pictures of its views."""

from collections.abc import Callable, Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, ward
from torch import Tensor
from torch.nn import functional

from brick_core.terminal import progress
from brick_core.tracks import Pixels
from brick_perception.gallery import Gallery
from brick_perception.inference.network import Network
from brick_training.fast.close_ups import BARE_FLOOR, FLOOR, close_ups
from brick_training.networks.recogniser import EMBEDDING
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice

PICTURES = 48
ROUGH_PICTURES = 12
SETTLED = 0.8
"""The cosine with a label's mean from which its direction counts as trained."""
SIDES = 4
AT_ONCE = {"cpu": 96, "cuda": 2048}

Embed = Callable[[Tensor], Tensor]


def pixels_of(images: Tensor) -> Pixels:
    """[N, 3, H, W] RGB from 0 to 1, as perception takes pictures."""
    return (images.flip(1).permute(0, 2, 3, 1) * 255).round().byte().contiguous().cpu().numpy()


def embedder(graph: bytes) -> Embed:
    """On a CPU, the int8 graph is three times as fast as torch."""
    network = Network(graph, "recogniser", ("embedding", "colour"), torch.get_num_threads())
    return lambda views: torch.from_numpy(
        np.concatenate([network(view[None])[0] for view in pixels_of(views)])
    )


@torch.no_grad()
def gallery_of(
    embed: Embed, view_px: int, bank: ViewBank, pictures: Mapping[str, int], dice: Dice
) -> Gallery:
    """A row for each label in `pictures`, from so many pictures of it."""
    places = {label: place for place, label in enumerate(bank.labels)} | {FLOOR: BARE_FLOOR}
    labels = np.array([places[label] for label in pictures])
    rows = dice.rng.permutation(np.repeat(np.arange(len(labels)), list(pictures.values())))
    batches = np.array_split(rows, -(-len(rows) // AT_ONCE[dice.device.type]))
    sums = np.zeros((len(labels), EMBEDDING))
    for batch in progress(batches, "Filling the gallery", len(batches)) if len(batches) > 1 else batches:
        np.add.at(sums, batch, embed(close_ups(bank, labels[batch], view_px, dice).views).cpu().numpy())
    return Gallery.of(sums, list(pictures))


def with_directions(means: Gallery, directions: Tensor) -> Gallery:
    """Each row drawn up to half way to the direction that training gave its label, away from look-alikes.

    A short run leaves a direction nearly random, and then it is not used.
    """
    rows, learned = torch.from_numpy(means.embeddings).float(), functional.normalize(directions, dim=1)
    agreement = (rows * learned).sum(dim=1, keepdim=True)
    return Gallery.of((rows + agreement * (agreement > SETTLED) * learned).numpy(), means.labels)


def sides_of(embeddings: NDArray[np.floating]) -> NDArray[np.floating]:
    """Rows for a part that training never saw, and whose top and underside therefore lie far apart.

    Each lies half way between the mean of some like pictures and the mean of all.
    """
    groups = fcluster(ward(embeddings), SIDES, "maxclust")
    means = np.array([embeddings[groups == group].mean(axis=0) for group in np.unique(groups)])
    rows = np.vstack([means, embeddings.mean(axis=0)])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows[:-1] + rows[-1])
