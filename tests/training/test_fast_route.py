"""The preset `fast` through its commands, and the way from a bundle back to torch."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from typer.testing import CliRunner

from brick_core.catalogue import Catalogue
from brick_core.errors import InputError
from brick_perception.bundle import read_bundle, write_bundle
from brick_perception.gallery import Gallery
from brick_perception.inference.detector import Detector
from brick_perception.inference.network import Network
from brick_sorter.cli import app as brick_app
from brick_training.cli import app
from brick_training.export.graphs import FinderGraph
from brick_training.export.restoring import restored_finder, restored_recogniser
from brick_training.fast.close_ups import close_ups
from brick_training.fast.prototypes import embedder, pixels_of
from brick_training.ldraw import load_mesh
from brick_training.opengl.renderer import render_views
from brick_training.photography.bank import ViewBank
from brick_training.photography.dice import Dice

CPU = torch.device("cpu")
PARTS = ("3649", "32316", "3001")


def run(*arguments, command=app):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    out = tmp_path_factory.mktemp("views")
    run("render", *PARTS, "--views=8", "--out", out)
    return out


@pytest.fixture(scope="module")
def views():
    """Four pictures of each part, from views that `data` does not hold."""
    dice = Dice(CPU, 5)
    bank = ViewBank([(part, render_views(load_mesh(part), 4, dice.rng)) for part in PARTS], CPU)
    return close_ups(bank, np.arange(12) % 3, read_bundle().manifest.view_px, dice).views


def test_training_goes_on_from_the_shipped_bundle(data, views, tmp_path):
    run("train", data, "--steps=3", "--batch=4", "--out", tmp_path / "run")
    run("export", tmp_path / "run", "--out", tmp_path / "model")

    shipped = read_bundle()
    for name, start in ("finder", restored_finder(shipped)), ("recogniser", restored_recogniser(shipped)):
        state = load_file(tmp_path / "run" / name / "weights.safetensors")
        moves = [(state[f"network.{key}"] - value).abs().max() for key, value in start.named_parameters()]
        assert 0 < max(moves) < 0.01
    photos = [tmp_path / f"{index}.png" for index in range(len(views))]
    for path, view in zip(photos, pixels_of(views), strict=True):
        cv2.imwrite(str(path), view)
    lines = run("identify", *photos, "--model", tmp_path / "model", "--json", command=brick_app).splitlines()
    assert np.equal([json.loads(line)["part"] for line in lines], PARTS * 4).sum() >= 10


def test_a_restored_recogniser_answers_as_its_graph_does(views):
    bundle = read_bundle()
    with torch.no_grad():
        exact = restored_recogniser(bundle).eval()(views)[0]
    assert (exact * embedder(bundle.recogniser)(views)).sum(dim=1).mean() > 0.98


@pytest.mark.parametrize("count", [0, 1, 3, 80])
def test_the_finder_s_graph_answers_as_torch_does(data, count):
    bundle, image = read_bundle(), np.full((512, 640, 3), 255, np.uint8)
    part = cv2.resize(
        cv2.imread(str(data / "shard-00000" / "00001.jpg")), (44, 44), interpolation=cv2.INTER_AREA
    )
    for index in range(count):
        top, left = np.array(divmod(index, 10)) * 63 + 10
        image[top : top + 44, left : left + 44] = 255 - (255 - part) * np.linspace(1.2, 0.8, 80)[index]
    found = Network(bundle.finder, "finder", ("boxes", "scores", "labels", "masks"), 1)(image)
    with torch.no_grad():
        exact = FinderGraph(restored_finder(bundle)).eval()(torch.from_numpy(image))
    assert (found[1] > 0.7).sum() == pytest.approx(count, rel=0.1)
    assert found[1] == pytest.approx(exact[1].numpy(), abs=1e-3)
    assert np.sort(found[0], axis=0) == pytest.approx(np.sort(exact[0].numpy(), axis=0), abs=0.1)
    assert found[3].sum() == pytest.approx(float(exact[3].sum()), rel=1e-3)


def test_an_enrolled_part_is_named_and_a_known_one_is_no_error(views, tmp_path):
    bundle = read_bundle()
    kept = np.not_equal(bundle.gallery.labels, "3649")
    lacking = replace(
        bundle,
        catalogue=Catalogue(parts=tuple(part for part in bundle.catalogue.parts if part.number != "3649")),
        gallery=Gallery.of(bundle.gallery.embeddings[kept], np.array(bundle.gallery.labels)[kept].tolist()),
    )
    write_bundle(lacking, tmp_path / "lacking")
    said = run("enrol", "3649", "3001", "--model", tmp_path / "lacking", "--out", tmp_path / "model")
    assert "1 added, 1 known already" in said
    detector = Detector(read_bundle(tmp_path / "model"))
    assert [detector.identify(view).part for view in pixels_of(views[::3])].count("3649") >= 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--backbone=resnet18"], "--weights pretrained"),
        (["--weights=pretrained", "--only=recogniser", "--backbone=no_such_net"], "--backbone"),
        (["--weights=absent"], "not a usable model bundle"),
        (["--regions=5"], "--regions"),
    ],
)
def test_options_that_cannot_work_are_refused(data, tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        run("train", data, *arguments, "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()
