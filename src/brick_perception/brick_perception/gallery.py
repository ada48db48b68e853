"""The embeddings that a view is compared with."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import safetensors.numpy
from numpy.typing import ArrayLike, NDArray
from pydantic import TypeAdapter
from safetensors import SafetensorError

from brick_core.errors import InputError

STRANGER = "~"
"""Begins the label of anything that is no LEGO part."""
NO_OBJECT = ("~floor", "~finger")
"""Labels for which nothing is reported."""


@dataclass(frozen=True, eq=False)
class Gallery:
    """A label may have several rows. One that the bundle's catalogue lacks is a distractor."""

    embeddings: NDArray[np.float16]
    """[R,D], of unit length."""
    labels: tuple[str, ...]
    taught: NDArray[np.bool_]
    """Which rows come from photos."""

    def __post_init__(self) -> None:
        rows = (len(self.labels),)
        if not self.labels or self.embeddings.shape[:-1] != rows or self.taught.shape != rows:
            raise InputError("The gallery does not have one label for each embedding.")
        if not np.isfinite(self.embeddings).all():
            raise InputError("The gallery holds values that are not numbers.")

    @classmethod
    def of(cls, embeddings: ArrayLike, labels: Sequence[str], taught: bool = False) -> "Gallery":
        rows = np.asarray(embeddings, np.float32)
        unit = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        return cls(unit.astype(np.float16), tuple(labels), np.full(len(labels), taught))

    def __add__(self, other: "Gallery") -> "Gallery":
        embeddings = np.concatenate([self.embeddings, other.embeddings])
        return Gallery(embeddings, self.labels + other.labels, np.concatenate([self.taught, other.taught]))

    def to_bytes(self) -> bytes:
        labels = np.frombuffer(json.dumps(self.labels).encode(), np.uint8)
        embeddings = np.ascontiguousarray(self.embeddings)
        return safetensors.numpy.save({"embeddings": embeddings, "labels": labels, "taught": self.taught})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Gallery":
        try:
            arrays = safetensors.numpy.load(data)
            labels = TypeAdapter(tuple[str, ...]).validate_json(arrays["labels"].tobytes())
            return cls(arrays["embeddings"].astype(np.float16), labels, arrays["taught"].astype(bool))
        except (SafetensorError, KeyError, ValueError):
            raise InputError("The gallery is damaged.") from None
