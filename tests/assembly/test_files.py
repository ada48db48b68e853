"""LDraw, JSON, glTF and the inventory."""

import contextlib
import json
from collections import Counter

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.assembly.drawings import BASE, RED

from brick_assembly.bricks import Brick, flat
from brick_assembly.files.exports import write_gltf, write_inventory
from brick_assembly.files.ldraw import read_ldraw, write_ldraw
from brick_assembly.files.state import entry, read_state, write_state
from brick_assembly.shapes import all_shapes
from brick_core.catalogue import shipped_catalogue
from brick_core.errors import InputError
from brick_core.inventory import read_inventory
from brick_core.selection import select

UPRIGHT = "1 0 0 0 1 0 0 0 1"
LINE = f"1 4 40 -24 -20 {UPRIGHT} 3001.dat"
BRICK = Brick("3001", RED, (0, 0, 0), 0)


def test_every_shape_survives_both_formats(tmp_path):
    bricks = [
        Brick(shape.part, RED, (-1, 3 * index, 2), shape.turn) for index, shape in enumerate(all_shapes())
    ][:50]
    for some in (
        bricks,
        [Brick(s.part, RED, (2, -3 * i, -5), s.turn) for i, s in enumerate(all_shapes()[50:])],
    ):
        write_ldraw([some[:5], some[5:]], tmp_path / "model.ldr")
        write_state(some, tmp_path / "model.json")
        assert read_ldraw(tmp_path / "model.ldr") == [some[:5], some[5:]]
        assert read_state(tmp_path / "model.json") == some


SAME = {
    "plain": LINE,
    "from Windows": f"\ufeff0 Title\r\n\r\n{LINE.upper()}\r\n0 STEP\r\n",
    "half a turn": "1 4 40 -24 -20 -1 0 0 0 1 0 0 0 -1 3001.dat",
    "rounded": "1\t4  40.0001 -24 -20 1 0 -0.000001 0 1 0 0 0 1 3001.dat",
    "one named file": f"0 FILE main.ldr\n{LINE}\n0 NOFILE",
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_ldraw_as_editors_save_it(text, tmp_path):
    (tmp_path / "model.ldr").write_text(text, encoding="utf-8", newline="")
    assert read_ldraw(tmp_path / "model.ldr") == [[BRICK]]


BAD_LDRAW = {
    "submodel": (f"1 16 0 0 0 {UPRIGHT} wing.ldr", "line 2: submodels"),
    "short": ("1 4 0 0", "twelve numbers"),
    "other part": (f"1 4 0 0 0 {UPRIGHT} 3705.dat", "'3705' is not in"),
    "on its side": ("1 4 0 0 0 1 0 0 0 0 1 0 -1 0 3001.dat", "not upright"),
    "between studs": (f"1 4 50 -48 -20 {UPRIGHT} 3001.dat", "stud grid"),
    "not a number": (f"1 4 nan 0 0 {UPRIGHT} 3001.dat", "from the origin"),
    "vast": (f"1 4 4000 -24 0 {UPRIGHT} 3001.dat", "studs across"),
    "colour": (LINE.replace("1 4", "1 98765"), "not an LDraw colour"),
}


@pytest.mark.parametrize(("line", "message"), BAD_LDRAW.values(), ids=BAD_LDRAW)
def test_bad_ldraw_is_named(line, message, tmp_path):
    (tmp_path / "model.ldr").write_text(f"{LINE}\n{line}")
    with pytest.raises(InputError, match=message):
        read_ldraw(tmp_path / "model.ldr")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(0, 14), st.text(max_size=6) | st.floats().map(str))
def test_a_mangled_line_gives_a_brick_or_a_message(tmp_path_factory, index, word):
    words, path = LINE.split(), tmp_path_factory.getbasetemp() / "fuzz.ldr"
    path.write_text(" ".join([*words[:index], word, *words[index + 1 :]]), encoding="utf-8")
    with contextlib.suppress(InputError):
        assert len(flat(read_ldraw(path))) <= 1


BAD_JSON = {
    "overlap": ({}, "brick0 and brick1 overlap"),
    "tilted": ({"orientation": [90, 0, 0]}, "upright"),
    "half a stud": ({"position": [0.5, 3, 0]}, "brick1.position"),
    "other part": ({"bricktype": 1}, "brick1: Part '1'"),
    "misspelt": ({"color": 4}, "Did you mean 'colour'"),
}


@pytest.mark.parametrize(("change", "message"), BAD_JSON.values(), ids=BAD_JSON)
def test_bad_json_is_named(change, message, tmp_path):
    (tmp_path / "state.json").write_text(
        json.dumps({"brick0": entry(BRICK, 0), "brick1": entry(BRICK, 1) | change})
    )
    with pytest.raises(InputError, match=message):
        read_state(tmp_path / "state.json")


@pytest.mark.parametrize(("part", "colour"), [(3001, "red"), (3001.0, 4.0)])
def test_json_as_people_type_it(part, colour, tmp_path):
    typed = entry(BRICK, 0) | {"bricktype": part, "colour": colour, "orientation": [0, -180, 0]}
    (tmp_path / "state.json").write_text(json.dumps({"brick0": typed}))
    assert read_state(tmp_path / "state.json") == [BRICK]


@pytest.mark.parametrize("name", ["model.glb", "model.gltf"])
def test_gltf_is_in_metres(name, tmp_path):
    write_gltf([BASE], tmp_path / name)
    scene = trimesh.load(tmp_path / name)
    assert len(scene.graph.nodes_geometry) == 2
    assert np.allclose(scene.extents, (0.048, 0.0144, 0.032), atol=1e-4)


def test_the_sorter_accepts_the_inventory(booklet, tmp_path):
    bricks = flat(booklet.steps)
    write_inventory(bricks, tmp_path / "parts.csv")
    listed = {(item.number, item.colour): item.quantity for item in read_inventory(tmp_path / "parts.csv")}
    assert listed == Counter((brick.part, brick.colour) for brick in bricks)
    assert {each.part.number for each in select(tmp_path / "parts.csv", shipped_catalogue())} == {
        b.part for b in bricks
    }
