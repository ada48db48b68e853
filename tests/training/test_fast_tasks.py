"""What the two networks of the preset `fast` are given, and what the finder is asked to minimise."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torchvision.ops import roi_align

from brick_core.catalogue import shipped_catalogue
from brick_perception.bundle import read_bundle
from brick_training.export.restoring import restored_finder
from brick_training.fast import tasks
from brick_training.fast.finder_losses import finder_losses, pooled
from brick_training.fast.scenes import Scenes, scenes
from brick_training.ldraw import load_mesh
from brick_training.opengl.renderer import render_views
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice

CPU = torch.device("cpu")
PARTS = ("3004", "32140")


@pytest.fixture(scope="module")
def bank():
    rng = np.random.default_rng(0)
    return ViewBank([(number, render_views(load_mesh(number), 8, rng)) for number in PARTS], CPU)


@pytest.fixture(scope="module")
def finder():
    return restored_finder(read_bundle()).eval()


@pytest.fixture(scope="module")
def made(bank):
    return scenes(bank, np.array([0.5, 0.5]), 8, 96, Dice(CPU, 3))


def losses(finder, made):
    torch.manual_seed(0)
    return finder_losses(finder, made)


def test_a_trained_finder_loses_least_on_the_true_labels(finder, made):
    with torch.no_grad():
        true, false = losses(finder, made), losses(finder, Scenes(made.images, made.owners.flip(1, 2)))
    for name in ("objectness", "class", "mask"):
        assert true[name] < 0.7 * false[name], name


def test_scenes_with_no_part_teach_only_that_nothing_is_there(finder, made):
    found = losses(finder, Scenes(made.images, torch.full_like(made.owners, -1)))
    assert {name for name, loss in found.items() if loss > 0} == {"objectness", "class"}
    gradients = torch.autograd.grad(sum(found.values()), list(finder.parameters()))
    assert all(gradient.isfinite().all() for gradient in gradients)


def test_pictures_used_again_are_turned_with_their_labels_and_repeat_on_resuming(bank, finder):
    task, resumed = (tasks.FinderTask(finder, bank, shipped_catalogue(), 2, 1e-3, 0) for _ in range(2))
    batches = [task.batch(step, 0) for step in range(13)]
    for first, turned in zip(batches[1], batches[4], strict=True):
        assert torch.equal(first.rot90(1, (-2, -1)), turned)
    assert len({batch[0].numpy().tobytes() for batch in batches}) == 13
    assert all(map(torch.equal, resumed.batch(5, 0), batches[5]))


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 2**16), st.sampled_from([7, 14]))
def test_pooling_in_training_is_what_the_exported_finder_does(seed, side):
    draws = torch.Generator().manual_seed(seed)
    features = torch.randn(2, 3, 16, 16, generator=draws)
    boxes = torch.randint(65, (2, 5, 2, 2), generator=draws).sort(dim=2).values.flatten(2).float()
    boxes[..., :2].clamp_(max=60)
    expected = roi_align(features, list(boxes), side, spatial_scale=0.25, sampling_ratio=2)
    torch.testing.assert_close(pooled(features, boxes, side), expected, atol=1e-4, rtol=0)
