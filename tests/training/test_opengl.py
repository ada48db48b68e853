import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brick_core.catalogue import Catalogue, shipped_catalogue
from brick_training.datasets.coco import read_pictures
from brick_training.datasets.rendering import render_dataset
from brick_training.datasets.shards import shard_folders
from brick_training.ldraw import load_mesh
from brick_training.opengl.renderer import OpenGL, read_views, render_views
from brick_training.opengl.strangers import STRANGERS


@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.sampled_from([part.number for part in shipped_catalogue().parts]), st.integers(0, 99))
def test_a_view_fills_its_frame_and_its_outline_bounds_it(number, seed):
    views = render_views(load_mesh(number), 3, np.random.default_rng(seed))
    for layers, outline in zip(views.pixels["layers"], views.facts["outline"], strict=True):
        covered = np.argwhere(layers[0, ..., 3] > 0)[:, ::-1]
        drawn = np.array([covered.min(axis=0), covered.max(axis=0) + 1])
        assert drawn == pytest.approx(64 + 64 * np.array([outline.min(axis=0), outline.max(axis=0)]), abs=3)
        assert drawn.min() > 0
        assert 116 < np.ptp(drawn, axis=0).max() < 127


def test_the_inside_of_a_brick_sees_less_sky_than_a_tile_does():
    def darkest(number):
        views = render_views(load_mesh(number), 16, np.random.default_rng(0))
        layers = views.pixels["layers"][views.facts["up"][:, 2] < -0.9]
        return np.percentile(layers[:, 1, ..., 0][layers[:, 0, ..., 3] == 255], 10)

    assert darkest("3003") < 0.6 * darkest("3068b")


def test_shadows_fall_away_from_the_lamp():
    views = render_views(load_mesh("3005"), 32, np.random.default_rng(0))
    slanted = (views.facts["up"][:, 2] < -0.95) & (views.facts["lamps"][:, 0, 2] > -0.8)
    assert slanted.sum() >= 3
    for shadow, lamps in zip(views.pixels["shadows"][slanted], views.facts["lamps"][slanted], strict=True):
        middle = np.argwhere(shadow[..., 1] > 128).mean(axis=0)[::-1] - 31.5
        assert middle @ lamps[0, :2] < 0


def test_a_data_set_is_seeded_and_reads_as_coco(tmp_path):
    catalogue = Catalogue(parts=(shipped_catalogue().get("3705"),))
    meshes = {number: load_mesh(number) for number in ("3705", "3001")}
    renderer = OpenGL(catalogue=catalogue, distractors=("3001",), views=8, meshes=meshes)
    render_dataset(renderer, tmp_path / "data")
    again = tmp_path / "again"
    again.mkdir()
    renderer.render_shard(1, again)

    shards = shard_folders(tmp_path / "data")
    assert (again / "layers.npy").read_bytes() == (shards[1] / "layers.npy").read_bytes()
    counts = {label: len(views.facts) for shard in shards for label, views in read_views(shard)}
    assert counts == {"3705": 8, "3001": 1} | dict.fromkeys(STRANGERS, 8)
    named = [a.category.parts[0] for picture in read_pictures(tmp_path / "data") for a in picture.annotations]
    assert named == ["3705"] * 8 + ["3001"]


def test_a_third_of_a_part_s_views_show_its_other_mould(tmp_path):
    catalogue = Catalogue(parts=(shipped_catalogue().get("3705"),))
    meshes = {"3705": load_mesh("3705"), "stubby": load_mesh("3005")}
    renderer = OpenGL(catalogue=catalogue, variants={"3705": ("stubby",)}, views=12, meshes=meshes)
    renderer.render_shard(0, tmp_path)
    covers = np.concatenate(
        [views.pixels["layers"][:, 0, ..., 3] for label, views in read_views(tmp_path) if label == "3705"]
    )
    assert (covers.mean(axis=(1, 2)) > 0.45 * 255).tolist() == [False] * 8 + [True] * 4
