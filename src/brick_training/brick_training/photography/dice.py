"""Seeded random draws that arrive on the training device without making it wait."""

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor


class Dice:
    """Settings are drawn on the host, one for each picture; only pixel noise is drawn on the device."""

    def __init__(self, device: torch.device, *seed: int) -> None:
        self.device = device
        self.rng = np.random.default_rng(seed)
        self._pixels = torch.Generator(device).manual_seed(int(self.rng.integers(2**62)))

    def put(self, values: ArrayLike, dtype: torch.dtype = torch.float32) -> Tensor:
        tensor = torch.from_numpy(np.ascontiguousarray(values)).to(dtype)
        return (
            tensor.pin_memory().to(self.device, non_blocking=True) if self.device.type == "cuda" else tensor
        )

    def each(self, values: ArrayLike) -> Tensor:
        """[N] or [N, C] values, shaped to multiply N pictures."""
        array = np.asarray(values)
        return self.put(array.reshape(len(array), -1, 1, 1))

    def chance(self, probability: float, count: int) -> NDArray[np.bool_]:
        return self.rng.random(count) < probability

    def log_uniform(self, low: float, high: float, count: int) -> NDArray[np.float64]:
        return np.asarray(np.exp(self.rng.uniform(np.log(low), np.log(high), count)))

    def noise(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self._pixels, device=self.device)
