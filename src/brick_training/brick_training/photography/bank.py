"""The rendered views that training draws from."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from brick_core.errors import InputError
from brick_training.datasets.shards import read_manifest, shard_folders
from brick_training.opengl.rasteriser import VIEW, Views
from brick_training.opengl.renderer import OpenGL, read_views
from brick_training.opengl.views import SHADOW_SIZE, SIZE

Indices = NDArray[np.int64]


class ViewBank:
    """Holds every view on a GPU that has room; otherwise they are read from memory-mapped files as needed."""

    def __init__(self, views: Sequence[tuple[str, Views]], device: torch.device) -> None:
        self.device = device
        self.labels = list(dict.fromkeys(label for label, _ in views))
        self.facts = np.concatenate([group.facts for _, group in views])
        self._groups = [group.pixels.view(np.uint8).reshape(-1, VIEW.itemsize) for _, group in views]
        counts = [len(group) for group in self._groups]
        self._starts = np.cumsum([0, *counts])
        number = {label: index for index, label in enumerate(self.labels)}
        owners = np.repeat([number[label] for label, _ in views], counts)
        self._by_label = np.argsort(owners, kind="stable")
        self._counts = np.bincount(owners)
        self._firsts = np.cumsum(self._counts) - self._counts
        self._resident: Tensor | None = None
        if device.type == "cuda" and len(owners) * VIEW.itemsize < 0.6 * torch.cuda.mem_get_info(device)[0]:
            self._resident = torch.empty((len(owners), VIEW.itemsize), dtype=torch.uint8, device=device)
            for start, group in zip(self._starts, self._groups, strict=False):
                self._resident[start : start + len(group)] = torch.from_numpy(np.array(group))

    @classmethod
    def read(cls, data: Path, device: torch.device) -> "ViewBank":
        if read_manifest(data).renderer != OpenGL.__name__:
            raise InputError(f"The preset `fast` learns from OpenGL renders, which {data} does not hold.")
        return cls([views for shard in shard_folders(data) for views in read_views(shard)], device)

    def choose(self, labels: Indices, rng: np.random.Generator) -> Indices:
        """A random view of each label, which is an index into `self.labels`."""
        return np.asarray(self._by_label[self._firsts[labels] + rng.integers(self._counts[labels])])

    def take(self, views: Indices) -> tuple[Tensor, Tensor]:
        """Layers [N, 8, SIZE, SIZE] and shadows [N, 3, SHADOW_SIZE, SHADOW_SIZE], from 0 to 1."""
        if self._resident is None:
            groups = np.searchsorted(self._starts, views, side="right") - 1
            places = zip(groups, views - self._starts[groups], strict=True)
            rows = torch.from_numpy(np.stack([self._groups[group][row] for group, row in places])).to(
                self.device
            )
        else:
            rows = self._resident[torch.from_numpy(views).pin_memory().to(self.device, non_blocking=True)]
        layers = rows[:, : 8 * SIZE * SIZE].view(-1, 2, SIZE, SIZE, 4).permute(0, 1, 4, 2, 3).flatten(1, 2)
        shadows = rows[:, 8 * SIZE * SIZE :].view(-1, SHADOW_SIZE, SHADOW_SIZE, 4).permute(0, 3, 1, 2)[:, :3]
        return layers / 255, shadows.contiguous() / 255
