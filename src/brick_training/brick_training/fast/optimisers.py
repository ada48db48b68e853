"""Several optimisers, each with its own parameters, as the one that the loop steps."""

from typing import Any

from torch.optim import Optimizer


class Together(Optimizer):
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
