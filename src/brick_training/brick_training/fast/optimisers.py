"""What steps the recogniser: Muon for its matrices, together with another optimiser for the rest."""

from typing import Any

import torch
from timm.optim.muon import zeropower_via_newtonschulz
from torch.optim import Optimizer

MOMENTUM = 0.9
QUINTIC = (3.4445, -4.775, 2.0315)
ROUNDS = 4
ADAM_SIZE = 0.2
"""The root mean square of a usual Adam step, which Muon's is scaled to."""


class Muon(Optimizer):
    """Torch's and timm's compute only in bfloat16, which takes half a minute where it is emulated."""

    def __init__(self, groups: list[dict[str, Any]], weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(groups, {"weight_decay": weight_decay})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for matrix in (one for one in group["params"] if one.grad is not None):
                trend = self.state[matrix].setdefault("trend", torch.zeros_like(matrix))
                ahead = matrix.grad.lerp(trend.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
                move = zeropower_via_newtonschulz(ahead, ROUNDS, [QUINTIC], dtype=self._dtype)
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(move, alpha=group["lr"] * ADAM_SIZE * max(matrix.shape) ** 0.5)


class Together(Optimizer):
    """Several optimisers, each with its own parameters, as the one that the loop steps."""

    def __init__(self, *members: Optimizer) -> None:
        self._members = members
        super().__init__([group for member in members for group in member.param_groups], {})

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for member in self._members:
            member.step()

    def state_dict(self) -> dict[str, Any]:
        return {"members": [member.state_dict() for member in self._members]}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        for member, state in zip(self._members, state_dict["members"], strict=True):
            member.load_state_dict(state)
        # Loading has given each member new groups.
        self.param_groups = [group for member in self._members for group in member.param_groups]
