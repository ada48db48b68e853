"""The one training loop.

A run's folder holds `run.json` (its settings), `checkpoint.pt` (to resume), `weights.safetensors` (the
task's best state, or its last where it has no validation) and `tensorboard/`.
"""

import time
from abc import ABC, abstractmethod
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.tensorboard import SummaryWriter

from brick_core.atomic import atomic_file
from brick_core.errors import InputError
from brick_training.progress import progress_bar
from brick_training.ranks import Ranks
from brick_training.resuming import resumable_folder

RECORD = "run.json"
CHECKPOINT = "checkpoint.pt"
WEIGHTS = "weights.safetensors"


class Task(nn.Module, ABC):
    """What is learned, and from what. Every parameter that needs a gradient must get one in each step."""

    autocast = False
    """Compute `forward` in bfloat16."""
    max_gradient_norm: float | None = None

    @abstractmethod
    def batch(self, step: int, rank: int) -> Any:
        """A step's input, on the task's device. Torch's generators are seeded for the step before this."""

    @abstractmethod
    def forward(self, batch: Any) -> dict[str, Tensor]:
        """Losses, which are summed. One with no gradient, such as an accuracy, is only logged."""

    @abstractmethod
    def optimiser(self) -> torch.optim.Optimizer: ...

    def schedule(self, progress: float) -> float:
        """The factor on each learning rate, as progress goes from 0 to 1."""
        return 1.0

    def validate(self) -> float:
        """A score to maximise. Needed only where the plan has `validate_every`."""
        raise NotImplementedError


class Plan(BaseModel):
    """Training ends with whichever budget is spent first. A budget in steps alone resumes exactly."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    steps: int | None = Field(None, ge=1, description="Budget in optimiser steps.")
    minutes: float | None = Field(None, gt=0, description="Budget in wall-clock time.")
    seed: int = Field(0, ge=0, description="Seeds torch at each step.")
    log_every: int = Field(20, ge=1, description="Steps between readings of the losses.")
    checkpoint_every_s: float = Field(120, ge=0, exclude=True, description="Time between checkpoints.")
    validate_every: int | None = Field(None, ge=1, description="Steps between validations.")
    patience: int | None = Field(None, ge=1, description="Stop after so many validations with no gain.")

    def progress(self, step: int, elapsed_s: float) -> float:
        shares = [step / self.steps] if self.steps else []
        if self.minutes:
            shares.append(elapsed_s / 60 / self.minutes)
        return min(max(shares), 1.0)


class RunRecord(BaseModel):
    version: int = Field(1, ge=1, le=1)
    task: str
    plan: Plan
    ranks: int
    settings: dict[str, Any]


@dataclass
class Outcome:
    step: int = 0
    elapsed_s: float = 0.0
    best_score: float | None = None
    validations_without_gain: int = 0
    finished: bool = False


def train(
    task: Task, plan: Plan, out: Path, device: torch.device, settings: BaseModel | None = None
) -> Outcome:
    """Train `task`, or resume the run in `out`. `settings` are recorded, and must be the same to resume.

    Only the first rank reads or writes `out`, so hosts need no shared disk.
    """
    ranks = Ranks.from_environment()
    described = settings.model_dump(mode="json") if settings else {}
    record = RunRecord(task=type(task).__name__, plan=plan, ranks=ranks.count, settings=described)
    with ranks.joined(device), ExitStack() as stack:
        run = _Run(task.to(device), plan, out, device, ranks)
        if ranks.rank == 0:
            stack.enter_context(resumable_folder(out, RECORD, record))
        run.resume()
        if ranks.rank == 0:
            run.board = stack.enter_context(
                SummaryWriter(out / "tensorboard", purge_step=run.outcome.step + 1)
            )
            run.show = stack.enter_context(progress_bar("Training"))
        run.finish()
        return run.outcome


def read_record(run: Path) -> RunRecord:
    try:
        return RunRecord.model_validate_json((run / RECORD).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{run} is not a run that `brick-train train` made.") from error


class _Run:
    board: Any = None
    show: Any = None

    def __init__(self, task: Task, plan: Plan, out: Path, device: torch.device, ranks: Ranks) -> None:
        self.task, self.plan, self.out, self.device, self.ranks = task, plan, out, device, ranks
        self.optimiser = task.optimiser()
        self.rates = [group["lr"] for group in self.optimiser.param_groups]
        self.outcome = Outcome()

    def resume(self) -> None:
        path = self.out / CHECKPOINT
        found = self.ranks.rank == 0 and path.exists()
        if state := self.ranks.from_first(torch.load(path, "cpu", weights_only=True) if found else None):
            self.task.load_state_dict(state["task"])
            self.optimiser.load_state_dict(state["optimiser"])
            self.outcome = Outcome(**state["outcome"])

    def finish(self) -> None:
        plan, outcome = self.plan, self.outcome
        model = DistributedDataParallel(self.task) if self.ranks.count > 1 else self.task
        started_s = time.monotonic() - outcome.elapsed_s
        saved_s = outcome.elapsed_s
        self.task.train()
        while not outcome.finished:
            losses = self._step(model)
            outcome.step += 1
            outcome.elapsed_s = self.ranks.from_first(time.monotonic() - started_s)
            outcome.finished = plan.progress(outcome.step, outcome.elapsed_s) >= 1
            validating = plan.validate_every and (outcome.finished or outcome.step % plan.validate_every == 0)
            saving = outcome.finished or outcome.elapsed_s - saved_s >= plan.checkpoint_every_s
            if validating or saving or outcome.step % plan.log_every == 0:
                self._log(losses)
            if validating:
                self._validate()
            if validating or saving:
                self._save()
                saved_s = outcome.elapsed_s

    def _step(self, model: nn.Module) -> dict[str, Tensor]:
        step, rank = self.outcome.step, self.ranks.rank
        torch.manual_seed(int(np.random.SeedSequence([self.plan.seed, step, rank]).generate_state(1)[0]))
        factor = self.task.schedule(self.plan.progress(step, self.outcome.elapsed_s))
        for group, rate in zip(self.optimiser.param_groups, self.rates, strict=True):
            group["lr"] = rate * factor
        batch = self.task.batch(step, rank)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.task.autocast):
            losses: dict[str, Tensor] = model(batch)
        self.optimiser.zero_grad()
        torch.autograd.backward([loss for loss in losses.values() if loss.requires_grad])
        if self.task.max_gradient_norm:
            nn.utils.clip_grad_norm_(self.task.parameters(), self.task.max_gradient_norm)
        self.optimiser.step()
        return losses

    def _log(self, losses: dict[str, Tensor]) -> None:
        step = self.outcome.step
        values = {name: loss.item() for name, loss in losses.items()}
        if not np.isfinite(list(values.values())).all():
            raise InputError(f"Training diverged by step {step}. Start a new run with a lower learning rate.")
        if self.ranks.rank == 0:
            for name, value in values.items():
                self.board.add_scalar(f"train/{name}", value, step)
            self.board.add_scalar("train/learning_rate", self.optimiser.param_groups[0]["lr"], step)
            note = " ".join(f"{name} {value:.3f}" for name, value in values.items())
            self.show(self.plan.progress(step, self.outcome.elapsed_s), f"step {step} {note}")

    def _validate(self) -> None:
        outcome, score = self.outcome, 0.0
        if self.ranks.rank == 0:
            with torch.no_grad():
                score = self.task.eval().validate()
            self.task.train()
            self.board.add_scalar("validation/score", score, outcome.step)
        score = self.ranks.from_first(score)
        gained = outcome.best_score is None or score > outcome.best_score
        outcome.validations_without_gain = 0 if gained else outcome.validations_without_gain + 1
        if gained or score == outcome.best_score:
            outcome.best_score = score
            self._save_weights()
        outcome.finished |= outcome.validations_without_gain == self.plan.patience

    def _save_weights(self) -> None:
        if self.ranks.rank == 0:
            with atomic_file(self.out / WEIGHTS) as path:
                state = self.task.state_dict()
                save_file({name: value.cpu().contiguous().clone() for name, value in state.items()}, path)

    def _save(self) -> None:
        if not self.plan.validate_every:
            self._save_weights()
        if self.ranks.rank == 0:
            state = {"task": self.task.state_dict(), "optimiser": self.optimiser.state_dict()}
            with atomic_file(self.out / CHECKPOINT) as path:
                torch.save(state | {"outcome": asdict(self.outcome)}, path)
