"""A data set is a manifest and numbered shards. Each shard depends on the manifest and its number alone."""

import json
from abc import abstractmethod
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from brick_core.errors import InputError

MANIFEST = "manifest.json"
FORMAT_VERSION = 1


class Renderer(BaseModel):
    """Everything that decides a data set's pictures. The manifest records its fields.

    Mark a field `exclude=True` to send it to the workers without recording it, as suits meshes.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True)

    seed: int = Field(0, ge=0, description="The same seed gives the same pictures.")

    @property
    @abstractmethod
    def shard_count(self) -> int: ...

    @abstractmethod
    def render_shard(self, index: int, folder: Path) -> None:
        """Fill an empty folder through `write_shard`. Other files may be put beside the pictures."""

    def rng(self, index: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, index])


class Manifest(BaseModel):
    version: int = Field(FORMAT_VERSION, ge=FORMAT_VERSION, le=FORMAT_VERSION)
    renderer: str
    shard_count: int = Field(ge=1)
    settings: dict[str, Any]

    @classmethod
    def of(cls, renderer: Renderer) -> "Manifest":
        settings = json.loads(renderer.model_dump_json())
        return cls(renderer=type(renderer).__name__, shard_count=renderer.shard_count, settings=settings)


def read_manifest(dataset: Path) -> Manifest:
    try:
        return Manifest.model_validate_json((dataset / MANIFEST).read_bytes())
    except (OSError, ValidationError) as error:
        raise InputError(f"{dataset} is not a data set that `brick-train render` made.") from error


def shard_folder(dataset: Path, index: int) -> Path:
    return dataset / f"shard-{index:05d}"


def shard_folders(dataset: Path) -> list[Path]:
    """Every shard of a finished data set, in order."""
    folders = [shard_folder(dataset, index) for index in range(read_manifest(dataset).shard_count)]
    if missing := sum(not folder.is_dir() for folder in folders):
        raise InputError(
            f"{dataset} lacks {missing} of its {len(folders)} shards. Repeat the render command to finish it."
        )
    return folders
