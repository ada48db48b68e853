import shutil

import numpy as np
import pytest

from brick_core.catalogue import Catalogue, shipped_catalogue
from brick_core.errors import InputError
from brick_training.ldraw import Library, describe_part, distractor_numbers, load_mesh, resting_poses
from brick_training.ldraw.describe import category_of

SQUARE = "4 16 -1 -1 -1 1 -1 -1 1 -1 1 -1 -1 1"
TURNS = (
    "1 0 0 0 1 0 0 0 1",
    "1 0 0 0 -1 0 0 0 1",
    "0 1 0 1 0 0 0 0 1",
    "0 -1 0 1 0 0 0 0 1",
    "1 0 0 0 0 1 0 1 0",
    "1 0 0 0 0 1 0 -1 0",
)


def block(title, x, y, z, before=""):
    return f"0 {title}\r\n0 BFC CERTIFY CCW\r\n{before}1 16 0 {-y} 0 {x} 0 0 0 {y} 0 0 0 {z} S\\Cube.DAT\r\n"


def link(title, target):
    return f"0 {title}\n1 16 0 0 0 1 0 0 0 1 0 0 0 1 {target}.dat\n"


FILES = {
    "LDConfig.ldr": "0 !COLOUR Trans_Red CODE 36 VALUE #C91A09 EDGE #880000 ALPHA 128\n",
    "P/face.dat": f"0 Face\n0 BFC CERTIFY CCW\n{SQUARE}\n2 24 0 0 0 1 1 1\n",
    "PARTS/s/cube.dat": "0 Cube\n" + "".join(f"1 16 0 0 0 {turn} face.dat\n" for turn in TURNS),
    "PARTS/100.DAT": block("Brick  2 x  4", 40, 12, 20),
    "PARTS/101.dat": block("Mirrored", -40, 12, 20),
    "PARTS/102.dat": block("Inside Out", 40, 12, 20, "0 BFC INVERTNEXT\n"),
    "PARTS/103.dat": link("~Moved to 104", "104"),
    "PARTS/104.dat": link("=Brick 2 x 4", "100"),
    "PARTS/105.dat": link("Incomplete", "absent"),
    "PARTS/106.dat": link("Endless", "106"),
    "PARTS/107.dat": "0 Malformed\n3 16 0 0 0 1 1\n",
    "PARTS/108.dat": link("~Moved to 108", "108"),
    "PARTS/109.dat": f"0 Clockwise\n0 BFC CERTIFY CW\n{SQUARE}\n",
    "PARTS/200.dat": block("Plate 1 x 4", 40, 4, 10),
    "PARTS/200a.dat": block("Plate 1 x 4 Other Mould", 40, 6, 10),
    "PARTS/201.dat": block("Tile 2 x 2 with Pattern", 20, 4, 20),
    "PARTS/202.dat": block("Plate 2 x 32", 320, 4, 20),
}


@pytest.fixture(scope="module", params=["folder", "zip"])
def library(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("library")
    for name, text in FILES.items():
        (root / "ldraw" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "ldraw" / name).write_text(text)
    zipped = request.param == "zip"
    return Library(shutil.make_archive(root / "complete", "zip", root, "ldraw") if zipped else root / "ldraw")


def volume(mesh):
    return (mesh.area_vectors * mesh.triangles.mean(axis=1)).sum() / 3


@pytest.mark.parametrize(
    ("number", "sign"), [("100", 1), ("101", 1), ("102", -1), ("103", 1), ("104.DAT", 1)]
)
def test_meshes_are_in_millimetres_upright_and_wound_outward(library, number, sign):
    mesh = library.mesh(number)
    assert mesh.vertices.min(axis=0) == pytest.approx((-16, -8, 0))
    assert mesh.vertices.max(axis=0) == pytest.approx((16, 8, 9.6))
    assert volume(mesh) == pytest.approx(sign * 32 * 16 * 9.6)


def test_clockwise_files_are_rewound(library):
    assert library.mesh("109").normals[0, 0] == pytest.approx((0, 0, -1))


@pytest.mark.parametrize(
    ("number", "message"),
    [
        ("105", "subfile absent.dat is missing"),
        ("106", "includes itself"),
        ("107", "line 2 of 107.dat is malformed"),
        ("108", "moved in a circle"),
        ("2000", "nearest known numbers are 200"),
        ("../LDConfig", "is not in the LDraw library"),
    ],
)
def test_refusals(library, number, message):
    with pytest.raises(InputError, match=message):
        library.mesh(number)


def test_a_folder_without_parts_is_refused(tmp_path):
    with pytest.raises(InputError, match="not an LDraw library"):
        Library(tmp_path)


def test_colours(library):
    assert library.colours() == {36: (36, "Trans Red", (201, 26, 9), 128)}


def test_a_moved_part_is_described_under_the_given_number(library):
    part = describe_part(library, "103")
    assert (part.number, part.aliases, part.name, part.category) == ("103", ("100",), "Brick 2 x 4", "bricks")
    assert (part.poses[0].length_mm, part.poses[0].width_mm, part.poses[0].height_mm) == (32, 16, 9.6)


def test_distractors_leave_out_look_alikes_variants_prints_and_giants(library):
    picked = distractor_numbers(library, Catalogue(parts=(describe_part(library, "100"),)))
    assert picked in (["200"], ["200a"])


def test_shipped_meshes_match_the_catalogue():
    for part in shipped_catalogue().parts:
        assert np.ptp(load_mesh(part.number).triangles, axis=(0, 1)) == pytest.approx(part.size_mm, abs=0.02)


def test_other_parts_need_a_library():
    with pytest.raises(InputError, match="--ldraw"):
        load_mesh("30000")


def test_normals_are_smooth_on_a_stud_and_sharp_on_a_wall():
    mesh = load_mesh("3005")
    flat = mesh.area_vectors / np.linalg.norm(mesh.area_vectors, axis=1, keepdims=True)
    bend = np.degrees(np.arccos(np.einsum("tcx,tx->tc", mesh.normals, flat).clip(-1, 1))).max(axis=1)
    areas, lowest = np.linalg.norm(mesh.area_vectors, axis=1), mesh.triangles[..., 2].min(axis=1)
    assert bend[areas > 20].max() < 0.1
    assert bend[(lowest > -0.01) & (np.abs(flat[:, 2]) < 0.01)].min() > 5


@pytest.mark.parametrize(
    ("number", "tallest_mm"), [("3705", 5), ("32524", 8.1), ("2780", 6.5), ("3020", 16.1)]
)
def test_long_parts_lie_down(number, tallest_mm):
    mesh = load_mesh(number)
    rotations, probabilities = resting_poses(mesh)
    sizes = np.ptp(mesh.vertices @ rotations.transpose(0, 2, 1), axis=1)
    assert np.linalg.det(rotations) == pytest.approx(1)
    assert probabilities[sizes[:, 2] <= tallest_mm].sum() > 0.99
    assert sizes[0, 0] == pytest.approx(mesh.size_mm.max(), abs=0.1)


@pytest.mark.parametrize(
    "number", ["3705", "32523", "32526", "2780", "43093", "3648b", "6536", "48989", "3039"]
)
def test_titles_give_the_catalogues_categories(number):
    part = shipped_catalogue().get(number)
    assert category_of(part.name) == part.category
