import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torchvision.ops import masks_to_boxes

from brick_perception.inference.views import CANVAS_GREY
from brick_training.fast.close_ups import BARE_FLOOR, close_ups
from brick_training.fast.scenes import scenes
from brick_training.ldraw import load_mesh
from brick_training.opengl.renderer import render_views
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice
from brick_training.photography.studio import NO_COLOUR, PALETTE, Layout, photograph, turned_outlines

CPU = torch.device("cpu")
QUICK = settings(max_examples=6, derandomize=True, deadline=None)


@pytest.fixture(scope="module")
def bank():
    rng = np.random.default_rng(0)
    return ViewBank([(number, render_views(load_mesh(number), 8, rng)) for number in ("3004", "32140")], CPU)


def alone(views, turn, half_width_px, centre_px):
    count = len(views)
    sizes, centres = np.full(count, half_width_px), np.tile(centre_px, (count, 1))
    return Layout(
        np.arange(count), np.zeros(count, int), views // 8, views, np.full(count, turn), sizes, centres
    )


@QUICK
@given(st.integers(0, 15), st.floats(0, 6.3), st.floats(12, 30))
def test_a_part_lands_where_its_outline_says(bank, view, turn, half_width_px):
    layout = alone(np.array([view]), turn, half_width_px, (50.0, 44.0))
    shown = photograph(bank, layout, 1, 96, Dice(CPU, 0)).layers
    outline = turned_outlines(bank, layout.view, layout.turn)[0] * half_width_px + (50, 44)
    expected = [*outline.min(axis=0), *outline.max(axis=0)]
    assert masks_to_boxes(shown == 0)[0].tolist() == pytest.approx(expected, abs=3)


def test_a_part_has_the_colour_that_its_label_says(bank):
    photos = photograph(bank, alone(np.arange(96) % 8, 0, 14, (16.0, 16.0)), 96, 32, Dice(CPU, 1))
    names = np.array(["" if colour == NO_COLOUR else PALETTE[colour].name for colour in photos.colours])
    inside = (photos.layers == 0)[:, None]
    means = ((photos.images * inside).sum(dim=(2, 3)) / inside.sum(dim=(2, 3))).numpy()
    assert np.median(means[names == "Red"], axis=0).argmax() == 0
    assert np.median(means[names == "Blue"], axis=0).argmax() == 2
    assert np.median(means[names == "White"]) > 2 * np.median(means[names == "Black"])


def test_close_ups_repeat_with_their_seed_and_lie_on_the_canvas(bank):
    labels = np.array([0, 1, BARE_FLOOR, 1, 0, 1])
    first, again, other = (close_ups(bank, labels, 126, Dice(CPU, seed)) for seed in (1, 1, 2))
    assert torch.equal(first.views, again.views)
    assert not torch.equal(first.views, other.views)
    assert first.colours[2] == NO_COLOUR
    assert torch.isclose(first.views[:, :, 0, 0], torch.tensor(CANVAS_GREY / 255)).float().mean() > 0.6


@QUICK
@given(st.integers(0, 999))
def test_scene_masks_never_overlap_and_fill_their_boxes(bank, seed):
    made = scenes(bank, np.array([0.5, 0.5]), 4, 96, Dice(CPU, seed))
    for image, target in zip(made.images, made.targets(), strict=True):
        assert image.shape == (3, 96, 96)
        assert image.isfinite().all()
        assert target["masks"].sum(dim=0).max() <= 1
        assert torch.equal(masks_to_boxes(target["masks"]) + torch.tensor([0, 0, 1, 1]), target["boxes"])
