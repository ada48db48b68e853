import json

import cv2
import numpy as np
import pytest
import torch
from torchvision.ops import masks_to_boxes
from typer.testing import CliRunner

from brick_core.errors import InputError
from brick_perception.bundle import read_bundle
from brick_perception.inference.detector import Detector
from brick_sorter.sim.sprites import read_pictures as sprite_pictures
from brick_sorter.sim.sprites import read_sprites
from brick_training.cli import app
from brick_training.datasets.coco import read_pictures
from brick_training.datasets.writer import Instance, write_shard
from brick_training.evaluation.classes import ignoring
from brick_training.finetuning import fast
from brick_training.finetuning.shots import load_shot, window


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def two_blocks(tmp_path):
    image, masks = np.zeros((60, 100, 3), np.uint8), np.zeros((2, 60, 100), bool)
    masks[0, 10:20, 10:50] = masks[1, 30:56, 70:80] = True
    image[masks.any(axis=0)] = 200
    write_shard(
        tmp_path, [(image, [Instance("3705", "Black", masks[0]), Instance("wheel", "Black", masks[1])])]
    )
    return read_pictures(tmp_path)


@pytest.mark.parametrize("seed", range(12))
def test_boxes_and_masks_follow_the_pixels_of_a_window(two_blocks, seed):
    rng = np.random.default_rng(seed)
    shot, centre = load_shot(two_blocks[0]), rng.uniform((30, 10), (70, 50))
    image, target = window(shot, rng.uniform(0.8, 1.5), centre, 80, lambda _: 1, rng, torch.device("cpu"))
    assert len(target["boxes"])
    assert (masks_to_boxes(target["masks"]) + torch.tensor([0, 0, 1, 1]) - target["boxes"]).abs().max() <= 1
    assert image[:, target["masks"].any(dim=0).bool()].mean() > 0.5


def test_an_ignored_class_is_painted_over(two_blocks):
    shot = load_shot(ignoring(two_blocks, ["wheel_Black"])[0])
    assert shot.boxes.tolist() == [[10, 10, 50, 20]]
    assert shot.pixels[30:56, 70:80].max() < 10 < shot.pixels[12:18, 12:48].min()


def test_a_class_that_the_model_lacks_is_refused(two_blocks, tmp_path):
    with pytest.raises(InputError, match="no label for the class 'wheel_Black'"):
        run("finetune", tmp_path, "--out", tmp_path / "model")
    assert not list(tmp_path.glob("model*"))


def on_a_belt(part):
    sprite = next(sprite for sprite in read_sprites() if sprite.part == part)
    bgra = cv2.imdecode(np.frombuffer(sprite_pictures()[sprite.picture], np.uint8), cv2.IMREAD_UNCHANGED)
    bgra = np.pad(bgra, ((24, 24), (24, 24), (0, 0)))
    alpha = bgra[..., 3:] / 255
    return (bgra[..., :3] * alpha + 200 * (1 - alpha)).astype(np.uint8), bgra[..., 3] > 240


def test_a_fast_bundle_learns_from_one_photo_and_keeps_its_other_answers(tmp_path, monkeypatch):
    """The photo calls the gear with 24 teeth the one with 16, which no render can have taught."""
    monkeypatch.setattr(fast, "RENDER_VIEWS", 64)
    monkeypatch.setattr(fast, "PHOTO_VIEWS", 16)
    (gear, mask), others = on_a_belt("3648b"), ("42003", "32013", "6558")
    photos, renders, tuned = (tmp_path / name for name in ("photos", "renders", "tuned"))
    photos.mkdir()
    write_shard(photos, [(gear, [Instance("4019", "Dark Bluish Grey", mask)])])
    run("render", *others, "--views=8", "--out", renders)
    run("finetune", photos, "--synthetic", renders, "--steps=4", "--out", tuned)
    before, after = Detector(read_bundle()), Detector(read_bundle(tuned))
    taught = before.catalogue.get("4019").number
    assert before.identify(gear).part != taught == after.identify(gear).part
    for part in others:
        answers = [detector.identify(on_a_belt(part)[0]) for detector in (before, after)]
        assert [(answer.part, answer.unknown) for answer in answers] == [(part, False)] * 2
    assert json.loads(run("evaluate", photos, "--model", tuned, "--json"))["not_detected"] == 0
