"""What the recogniser is shown, and how it is stepped."""

from copy import deepcopy

import numpy as np
import pytest
import torch
from torch.nn import functional

from brick_core.catalogue import shipped_catalogue
from brick_perception.bundle import read_bundle
from brick_perception.gallery import Gallery
from brick_training.export.restoring import restored_recogniser
from brick_training.fast.close_ups import FLOOR
from brick_training.fast.optimisers import Muon, Together
from brick_training.fast.prototypes import embedder, gallery_of, sides_of, with_directions
from brick_training.fast.tasks import RecogniserTask
from brick_training.ldraw import load_mesh
from brick_training.networks.recogniser import PATCH_PX
from brick_training.networks.transformer import class_token
from brick_training.opengl.renderer import render_views
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice

PARTS = ("3705", "32073", "3707")


@pytest.fixture(scope="module")
def task():
    rng = np.random.default_rng(0)
    views = [(number, render_views(load_mesh(number), 4, rng)) for number in PARTS]
    return RecogniserTask(
        restored_recogniser(read_bundle()),
        ViewBank(views, torch.device("cpu")),
        shipped_catalogue(),
        4,
        1e-4,
        0,
    )


@torch.no_grad()
def test_the_class_token_is_timms_in_any_order_of_patches(task):
    backbone, seeded = task.network.backbone, torch.Generator().manual_seed(0)
    pixels = torch.randn(2, 3, 112, 112, generator=seeded)
    shuffled = torch.rand(2, 64, generator=seeded).argsort()
    for patches in (None, shuffled):
        assert torch.allclose(class_token(backbone, pixels, patches), backbone(pixels), atol=1e-3)
    assert not torch.allclose(class_token(backbone, pixels, shuffled[:, :30]), backbone(pixels), atol=0.1)


def test_most_steps_show_only_some_patches_and_the_part_is_on_them(task):
    assert [len(task.batch(step, 0)) for step in range(5)] == [3, 4, 4, 4, 3]
    for step in (1, 3):
        masks = super(RecogniserTask, task).batch(step, 0)[2]
        cover, patches = functional.avg_pool2d(masks, PATCH_PX).flatten(1), task.batch(step, 0)[3]
        assert patches.shape == (4, 36)
        assert cover.gather(1, patches).sum() > 0.98 * cover.sum() > 0


def test_look_alikes_are_drawn_more_often(task):
    task.imprint(Gallery.of(np.eye(256)[[0, 0, 1, 2]], [*PARTS, FLOOR]))
    assert task.shares[0] == task.shares[1] > 1.3 * task.shares[2]
    assert task.shares.sum() == pytest.approx(1)
    assert task.log_prior.exp().numpy() == pytest.approx(task.shares)


def test_a_gallery_made_in_batches_gives_each_label_its_own_pictures(task):
    bundle, pictures = read_bundle(), dict.fromkeys(["3707", FLOOR, "3705"], 36)
    made = gallery_of(embedder(bundle.recogniser), 112, task.bank, pictures, Dice(task.bank.device, 0))
    shipped = bundle.gallery.embeddings[[bundle.gallery.labels.index(label) for label in pictures]]
    assert made.labels == tuple(pictures)
    assert (made.embeddings @ shipped.T).argmax(axis=1).tolist() == [0, 1, 2]


def test_a_row_follows_a_trained_direction_and_not_a_random_one():
    means = Gallery.of([[1, 0]] * 3, PARTS)
    rows = with_directions(means, torch.tensor([[5, 1], [2, 5], [-5, 1.0]])).embeddings
    assert np.arctan2(rows[:, 1], rows[:, 0]) == pytest.approx([np.arctan2(1, 5) / 2, 0, 0], abs=0.002)


def test_a_new_part_s_rare_side_gets_a_row_near_it():
    top, underside = np.eye(2, 16)
    pictures = np.array([top] * 40 + [underside] * 8) + np.random.default_rng(0).normal(0, 0.05, (48, 16))
    rows = Gallery.of(sides_of(pictures), ["3001"] * 4).embeddings
    assert (rows @ top).max() > 0.98
    assert (rows @ underside).max() > 0.7


@pytest.mark.parametrize("shape", [(8, 24), (24, 8)])
def test_muon_in_float32_moves_as_torch_s_does(shape):
    start, *gradients = torch.randn(4, *shape, generator=torch.Generator().manual_seed(0))
    ours, theirs = start.clone(), start.clone()
    optimisers = Together(
        Muon([{"params": [ours], "lr": 0.1}], 0.5, torch.float32),
        torch.optim.Muon([theirs], 0.1, 0.5, 0.9, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
    )
    for gradient in gradients:
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        optimisers.step()
    assert (ours - theirs).norm() < 0.02 * (theirs - start).norm()


def test_optimisers_together_resume_exactly_and_follow_the_schedule():
    def begin(values):
        matrix, bias = weights = [value.detach().clone().requires_grad_() for value in values]
        return weights, Together(Muon([{"params": [matrix]}], 0.1, torch.float32), torch.optim.AdamW([bias]))

    def step(weights, optimiser, rate):
        for group in optimiser.param_groups:
            group["lr"] = rate
        optimiser.zero_grad()
        sum(each.sin().sum() for each in weights).backward()
        optimiser.step()

    weights, optimiser = begin([torch.arange(6.0).view(2, 3), torch.arange(3.0)])
    step(weights, optimiser, 0.1)
    copies, resumed = begin(weights)
    resumed.load_state_dict(deepcopy(optimiser.state_dict()))
    step(weights, optimiser, 0.3)
    assert not any(map(torch.equal, weights, copies))
    step(copies, resumed, 0.3)
    assert all(map(torch.equal, weights, copies))
