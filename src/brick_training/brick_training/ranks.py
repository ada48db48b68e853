"""This process's place among those that `torchrun` started. Without it, there is one rank."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import distributed

from brick_core.errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class Ranks:
    rank: int
    count: int

    @classmethod
    def from_environment(cls) -> "Ranks":
        return cls(int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1)))

    @contextmanager
    def joined(self, device: torch.device) -> Iterator[None]:
        if self.count == 1:
            yield
            return
        distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
        try:
            yield
        finally:
            distributed.destroy_process_group()

    def from_first(self, value: T) -> T:
        """The first rank's value. It travels between CPUs, so a GPU's queue keeps running."""
        values = [value]
        if self.count > 1:
            distributed.broadcast_object_list(values, device=torch.device("cpu"))
        return values[0]


def choose_device(name: str = "auto") -> torch.device:
    """`cpu`, `cuda` (this rank's GPU) or `auto`."""
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    index = int(os.environ.get("LOCAL_RANK", 0))
    if index >= torch.cuda.device_count():
        raise InputError(f"Torch finds no CUDA GPU number {index} on this host. Use --device cpu.")
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


def has_bfloat16(device: torch.device) -> bool:
    """Where torch has to emulate it, a product takes many times as long as in float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())
