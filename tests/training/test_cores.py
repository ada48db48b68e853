import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brick_core.catalogue import shipped_catalogue
from brick_training.ldraw import load_mesh
from brick_training.ldraw.cores import DEPTH_MM, cored
from brick_training.opengl.renderer import render_views


def lowest_z(mesh, x, y):
    """Where a ray from below first meets the part."""
    corners = mesh.triangles[mesh.area_vectors[:, 2] < -1e-6]
    (ax, ay), (bx, by) = (np.moveaxis(np.roll(corners, n, axis=1)[..., :2] - (x, y), 2, 0) for n in (0, 1))
    return corners[(ax * by - ay * bx >= 0).all(axis=1), 0, 2].min()


def test_a_plate_is_hollow_under_each_stud_and_in_most_moulds_pin():
    plate = load_mesh("3023")
    moulds = [cored(plate, np.random.default_rng(seed)) for seed in range(12)]

    def depths(x):
        return [round(float(lowest_z(mould, x, 0.1) - lowest_z(plate, x, 0.1)), 2) for mould in moulds]

    assert set(depths(-4.2) + depths(4.2)) == {DEPTH_MM}
    assert set(depths(6)) == set(depths(1.2)) == {0}
    assert 6 < np.count_nonzero(depths(0.2)) < 12


@pytest.mark.parametrize("number", ["30374", "3705", "3070b"], ids=["bar", "axle", "tile"])
def test_a_part_with_no_stud_or_pin_stays_as_it_is(number):
    mesh = load_mesh(number)
    assert all(cored(mesh, np.random.default_rng(seed)) is mesh for seed in range(4))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.sampled_from([part.number for part in shipped_catalogue().parts]), st.integers(0, 99))
def test_hollows_leave_no_gap_and_keep_the_size(number, seed):
    mesh = load_mesh(number)
    mould = cored(mesh, np.random.default_rng(seed))
    assert mould.size_mm == pytest.approx(mesh.size_mm)
    added = mould.area_vectors.sum(axis=0) - mesh.area_vectors.sum(axis=0)
    # Where LDraw draws a face twice, a hollow takes both away.
    assert [*added[:2], min(added[2], 0)] == pytest.approx([0, 0, 0], abs=0.05)


@pytest.mark.parametrize("count", [1, 3, 10])
def test_views_are_shared_among_moulds_without_loss(count):
    assert len(render_views(load_mesh("3023"), count, np.random.default_rng(0)).facts) == count
