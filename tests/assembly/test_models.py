"""The grid's rules, and the generator."""

import json

import cv2
import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.assembly.drawings import BASE, BLUE, RED

from brick_assembly.bricks import Brick, boxes, collisions, flat, joints, pieces
from brick_assembly.files.state import read_state
from brick_assembly.generating.booklet import make_booklet
from brick_assembly.placements import legal_placements
from brick_assembly.scoring import aligned, score
from brick_assembly.shapes import BRICKS, PLATES, SLOPES, TILES, all_shapes
from brick_core.errors import InputError

JOINTS = {
    "on a stud": (Brick("3005", RED, (0, 0, 0), 0), (0, 3, 0), True),
    "beside": (Brick("3005", RED, (0, 0, 0), 0), (1, 0, 0), False),
    "on a tile": (Brick("3070b", RED, (0, 0, 0), 0), (0, 1, 0), False),
    "on a slope's stud": (Brick("3040b", RED, (0, 0, 0), 0), (0, 3, 0), True),
    "over a slope's toe": (Brick("3040b", RED, (0, 0, 0), 0), (0, 3, 1), False),
    "on a turned slope's stud": (Brick("3040b", RED, (0, 0, 0), 2), (0, 3, 1), True),
}


@pytest.mark.parametrize(("lower", "cell", "held"), JOINTS.values(), ids=JOINTS)
def test_only_studs_hold(lower, cell, held):
    assert joints([lower, Brick("3024", BLUE, cell, 0)])[0, 1] == held


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, 65), st.tuples(st.integers(-4, 6), st.integers(-4, 5), st.integers(-4, 4)))
def test_a_placement_is_legal_if_it_holds_and_hits_nothing(index, cell):
    model = [*BASE, Brick("3039", RED, (4, 1, 1), 1), Brick("3069b", RED, (0, 1, 3), 0)]
    legal, shape = legal_placements(model), all_shapes()[index]
    both = [*model, Brick(shape.part, RED, cell, shape.turn)]
    offered = ((legal.shapes == index) & (legal.cells == cell).all(axis=1)).any()
    assert offered == (pieces(both) == 1 and not collisions(both).any())


def test_models_hold_together_at_every_step_and_use_many_parts():
    parts, ways = set(), set()
    for seed in (3, 4, 8):
        booklet = make_booklet(seed)
        model = flat(booklet.steps)
        assert 20 <= len(model) <= 60
        assert not collisions(model).any()
        parts |= {brick.part for brick in model}
        for panel in booklet.panels:
            assert pieces(panel.bricks) == 1
            known, levels, mask = (
                len(panel.bricks) - len(panel.added),
                boxes(panel.bricks)[0][:, 1],
                panel.mask(),
            )
            for index in range(known, len(panel.bricks)):
                assert np.count_nonzero(mask == index + 1) > 100
                ways.add(
                    frozenset(np.sign(levels[:known] - levels[index])[joints(panel.bricks)[index, :known]])
                )
    assert len(parts) >= 20
    assert all(parts & set(family) for family in (BRICKS, PLATES, TILES, SLOPES))
    assert ways >= {frozenset({-1}), frozenset({1}), frozenset({-1, 1})}, "on top, below and between"


def test_a_seed_gives_the_same_files(booklet, generated, tmp_path):
    make_booklet(booklet.seed, bricks=14).write_pdf(tmp_path / "again.pdf")
    assert (tmp_path / "again.pdf").read_bytes() == (generated / "booklet.pdf").read_bytes()


def test_boxes_masks_and_json_agree(booklet, generated):
    panel, steps = booklet.panels[2], generated / "steps"
    labels, mask = json.loads((steps / "003-labels.json").read_text()), cv2.imread(steps / "003-mask.png", -1)
    assert [read_state(steps / "003.json")[index] for index in labels["added"]] == panel.added
    for index in labels["added"]:
        assert list(cv2.boundingRect((mask == index + 1).view(np.uint8))) == labels["boxes"][str(index)]


def test_a_mesh_gives_its_proportions(tmp_path):
    trimesh.creation.box((30, 30, 90)).export(tmp_path / "tower.stl")
    low, high = boxes(flat(make_booklet(1, 24, str(tmp_path / "tower.stl")).steps))
    width, height, depth = (high.max(axis=0) - low.min(axis=0)) * (20, 8, 20)
    assert height > 1.3 * max(width, depth)


@pytest.mark.parametrize(
    ("name", "message"), [("blob", "neither"), ("a.stl", "mesh|surface"), ("a.txt", "A mesh is")]
)
def test_a_bad_shape_is_refused(name, message, tmp_path):
    for file in ("a.stl", "a.txt"):
        (tmp_path / file).write_text("nothing")
    with pytest.raises(InputError, match=message):
        make_booklet(1, shape=str(tmp_path / name))


@pytest.mark.parametrize("turns", range(4))
def test_scoring_ignores_where_the_model_stands(booklet, turns):
    truth = flat(booklet.steps)
    assert score(
        aligned([brick.turned(turns).moved((3, -2, 7)) for brick in truth], truth), truth
    ).model_exact


SLOPE = Brick("3039", RED, (4, 1, 1), 1)
FAULTS = {
    "colour": ([SLOPE._replace(colour=BLUE)], 1, 1),
    "part": ([SLOPE._replace(part="3003", turn=0)], 1, 1),
    "place": ([SLOPE.moved((0, 0, 1))], 1, 1),
    "orientation": ([SLOPE._replace(turn=3)], 1, 1),
    "missing": ([], 1, 0),
    "twice": ([SLOPE, SLOPE], 0, 1),
}


@pytest.mark.parametrize(("given", "missed", "extra"), FAULTS.values(), ids=FAULTS)
def test_scoring_counts_each_fault(given, missed, extra):
    truth = [*BASE, SLOPE]
    scored = score(aligned([*BASE, *given], truth), truth)
    assert (len(scored.missed), len(scored.extra), scored.model_exact) == (missed, extra, False)
