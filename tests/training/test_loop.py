"""Run as a script, this is what torchrun starts."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from torch import nn

from brick_core.errors import InputError
from brick_training.loop import WEIGHTS, Plan, Task, train

CPU = torch.device("cpu")


class Line(Task):
    """Dropout, momentum and a schedule each make a resumed run differ if their state is lost."""

    def __init__(self, dies_at=None, scores=(), rate=0.1):
        super().__init__()
        torch.manual_seed(0)
        self.layer, self.dies_at, self.scores, self.rate = nn.Linear(2, 1), dies_at, iter(scores), rate
        self.register_buffer("steps", torch.zeros(()))

    def batch(self, step, rank):
        if step == self.dies_at:
            raise KeyboardInterrupt
        return torch.randn(16, 2)

    def forward(self, batch):
        self.steps += 1
        error = self.layer(batch)[:, 0] - batch @ torch.tensor([2.0, -1.0])
        return {"loss": nn.functional.dropout(error, 0.2).square().mean()}

    def optimiser(self):
        return torch.optim.SGD(self.parameters(), self.rate, 0.5)

    def schedule(self, progress):
        return 1 - progress

    def validate(self):
        return next(self.scores)


class OneInputEach(Line):
    """A rank sees only its own input, so both weights are learned only if the ranks share gradients."""

    def batch(self, step, rank):
        return super().batch(step, rank) * torch.eye(2)[rank]


def weights(run):
    return {name: value.tolist() for name, value in load_file(run / WEIGHTS).items()}


def test_an_interrupted_run_resumes_exactly(tmp_path):
    plan = Plan(steps=12, checkpoint_every_s=0)
    train(Line(), plan, tmp_path / "whole", CPU)
    with pytest.raises(KeyboardInterrupt):
        train(Line(dies_at=5), plan, tmp_path / "resumed", CPU)
    (tmp_path / "resumed/.partial-0-checkpoint.pt").write_text("half")
    train(Line(dies_at=4), plan, tmp_path / "resumed", CPU)
    assert weights(tmp_path / "resumed") == weights(tmp_path / "whole")
    assert not list(tmp_path.glob("resumed/.partial*"))
    assert list(tmp_path.glob("whole/tensorboard/events*"))


def test_early_stopping_keeps_the_best_weights(tmp_path):
    outcome = train(
        Line(scores=[0.2, 0.6, 0.5, 0.4, 0.9]), Plan(steps=99, validate_every=3, patience=2), tmp_path, CPU
    )
    assert (outcome.step, outcome.best_score, weights(tmp_path)["steps"]) == (12, 0.6, 6)


def test_progress_follows_the_budget_that_is_nearer_its_end():
    plan = Plan(steps=100, minutes=2)
    assert [plan.progress(50, 6), plan.progress(5, 90), plan.progress(5, 500)] == [0.5, 0.75, 1]


def test_other_settings_cannot_resume_a_run(tmp_path):
    train(Line(), Plan(steps=2), tmp_path, CPU)
    with pytest.raises(InputError, match=r"other settings \(seed\)"):
        train(Line(), Plan(steps=2, seed=1), tmp_path, CPU)


def test_a_diverged_run_saves_no_weights(tmp_path):
    with pytest.raises(InputError, match="diverged"):
        train(Line(rate=1e9), Plan(steps=30), tmp_path, CPU)
    assert not (tmp_path / WEIGHTS).exists()


def test_two_torchrun_processes_train_one_model(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        free_port = probe.getsockname()[1]
    options = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={free_port}"]
    subprocess.run([sys.executable, "-m", "torch.distributed.run", *options, __file__, tmp_path], check=True)
    assert weights(tmp_path)["layer.weight"][0] == pytest.approx([2, -1], abs=0.05)


if __name__ == "__main__":
    train(OneInputEach(scores=range(9)), Plan(steps=80, validate_every=40), Path(sys.argv[1]), CPU)
