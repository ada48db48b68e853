import contextlib
import json

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from brick_core.errors import InputError
from brick_training.datasets.coco import read_pictures
from brick_training.datasets.masks import Runs, decode_mask, encode_mask, mask_from
from brick_training.datasets.photos import find_photo, read_photo
from brick_training.datasets.writer import Instance, write_shard

BLANK = np.zeros((8, 10, 3), np.uint8)
SQUARE = np.pad(np.ones((4, 4), bool), ((2, 2), (2, 4)))
SQUARE_RUNS = {"size": [8, 10], "counts": [18, 4, 4, 4, 4, 4, 4, 4, 34]}


def export(root, annotation=None, *, file_name="a.png", json_at="result.json", photo_at="a.png", name="3705"):
    document = {
        "images": [
            {"id": 0, "file_name": file_name, "width": 10, "height": 8},
            {"id": 9, "file_name": "empty.png", "width": None, "height": None},
        ],
        "categories": [{"id": 0, "name": name}, {"id": 12, "name": "unused"}],
        "annotations": [
            {"id": 0, "image_id": 0, "category_id": 0, "bbox": [2, 2, 4, 4]} | (annotation or {})
        ],
    }
    for path in json_at, photo_at:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / json_at).write_text(json.dumps(document), encoding="utf-8-sig")
    (root / photo_at).write_bytes(cv2.imencode(".png", BLANK)[1].tobytes())
    return root


FORMS = {
    "polygon": ({"segmentation": [[2, 2, 6, 2, 6, 6, 2, 6]]}, True),
    "polygon in two pieces": ({"segmentation": [[2, 2, 4, 2, 4, 6, 2, 6], [4, 2, 6, 2, 6, 6, 4, 6]]}, True),
    "plain runs": ({"segmentation": SQUARE_RUNS}, True),
    "compressed runs with no box": ({"segmentation": encode_mask(SQUARE), "bbox": []}, True),
    "CVAT's painted mask": (
        {"segmentation": SQUARE_RUNS, "iscrowd": 1, "attributes": {"occluded": False}},
        True,
    ),
    "a box alone": ({}, False),
    "Label Studio's box": ({"segmentation": [], "ignore": 0}, False),
    "CVAT's rotated box": (
        {"bbox": [2, 2, 4, 4], "attributes": {"occluded": False, "rotation": 90.0}},
        False,
    ),
}


@pytest.mark.parametrize(("annotation", "masked"), FORMS.values(), ids=FORMS)
def test_forms_of_annotation(tmp_path, annotation, masked):
    picture, empty = read_pictures(export(tmp_path, annotation))
    (found,) = picture.annotations
    assert found.box == pytest.approx((2, 2, 4, 4))
    assert (found.crowd, empty.annotations) == (False, [])
    assert np.array_equal(decode_mask(found.mask), SQUARE) if masked else found.mask is None


PLACES = {
    "Windows path": ("images\\a.png", "result.json", "images/a.png"),
    "Windows drive": ("C:\\Users\\Zoë\\a b.png", "result.json", "images/a b.png"),
    "Label Studio's own store": ("../../label-studio/media/upload/4/a.png", "result.json", "images/a.png"),
    "CVAT": ("a.png", "annotations/instances_default.json", "images/default/a.png"),
    "accents as macOS stores them": ("\u00e9.png", "result.json", "images/e\u0301.png"),
}


@pytest.mark.parametrize(("file_name", "json_at", "photo_at"), PLACES.values(), ids=PLACES)
def test_photos_are_found(tmp_path, file_name, json_at, photo_at):
    picture, _ = read_pictures(export(tmp_path, file_name=file_name, json_at=json_at, photo_at=photo_at))
    assert find_photo(picture) == tmp_path / photo_at


def test_namesakes_are_told_apart_by_subset_or_refused(tmp_path):
    export(tmp_path, json_at="annotations/instances_test.json", photo_at="images/test/a.png")
    export(tmp_path, json_at="all.json", photo_at="images/train/a.png")
    picture, _ = read_pictures(tmp_path / "annotations/instances_test.json")
    assert find_photo(picture).parent.name == "test"
    with pytest.raises(InputError, match="Several files"):
        find_photo(read_pictures(tmp_path / "all.json")[0])
    with pytest.raises(InputError, match=r"all\.json, annotations/instances_test\.json"):
        read_pictures(tmp_path)


def test_no_file_outside_the_export_is_read(tmp_path):
    export(tmp_path, file_name="../a.png", json_at="export/result.json")
    with pytest.raises(InputError, match="not under"):
        find_photo(read_pictures(tmp_path / "export")[0])


def test_a_resized_photo_is_refused(tmp_path):
    picture, _ = read_pictures(export(tmp_path))
    cv2.imwrite(str(tmp_path / "a.png"), BLANK[:4])
    with pytest.raises(InputError, match="resized or turned"):
        read_photo(picture)


@pytest.mark.parametrize(
    ("name", "part", "colour"),
    [
        (3705, "3705", None),
        ("32123b_14", "32123b", "Yellow"),
        ("3713 light bluish gray", "3713", "Light Bluish Grey"),
        ("12_tooth", "12_tooth", None),
    ],
)
def test_category_names(tmp_path, name, part, colour):
    category = read_pictures(export(tmp_path, name=name))[0].annotations[0].category
    assert (category.parts, category.colour) == ((part,), colour)


def test_awkward_masks_survive_a_write_and_a_read(tmp_path):
    holed, split, thin, hidden = np.zeros((4, 8, 10), bool)
    holed[1:6, 1:6], holed[3, 3] = True, False
    split[:, :2] = split[:, 8:] = thin[:, 4] = True
    write_shard(
        tmp_path, [(BLANK, [Instance("3705", "Black", m) for m in (holed, hidden, split, thin)]), (BLANK, [])]
    )
    picture, empty = read_pictures(tmp_path)
    assert np.array_equal([decode_mask(found.mask) for found in picture.annotations], [holed, split, thin])
    assert picture.annotations[2].box == (4, 0, 1, 8)
    assert picture.annotations[0].category[1:3] == (("3705",), "Black")
    assert read_photo(empty).shape == BLANK.shape


@settings(derandomize=True, deadline=None)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=60)))
def test_any_mask_survives_its_code(mask):
    assert np.array_equal(decode_mask(mask_from(Runs(**encode_mask(mask)), *mask.shape)), mask)


VALUES = st.recursive(
    st.none() | st.integers(-5, 10**12) | st.floats() | st.text(max_size=12),
    lambda inner: (
        st.lists(inner, max_size=8) | st.fixed_dictionaries({"size": st.just([8, 10]), "counts": inner})
    ),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.dictionaries(st.sampled_from(["segmentation", "bbox", "image_id", "iscrowd", "attributes"]), VALUES)
)
def test_any_annotation_is_read_or_refused(tmp_path_factory, annotation):
    with contextlib.suppress(InputError):
        (found,) = read_pictures(export(tmp_path_factory.getbasetemp() / "fuzz", annotation))[0].annotations
        assert found.mask is None or decode_mask(found.mask).shape == (8, 10)


@pytest.mark.parametrize(
    ("annotation", "message"),
    [
        ({"segmentation": {"size": [8, 10], "counts": [500]}}, "does not cover"),
        ({"segmentation": {"size": [10, 8], "counts": [80]}}, "does not cover"),
        ({"bbox": None}, "neither a box nor a mask"),
        ({"bbox": [1, 1, -3, 2]}, "negative size"),
    ],
)
def test_broken_annotations_are_refused(tmp_path, annotation, message):
    with pytest.raises(InputError, match=f"annotation 1: .*{message}"):
        read_pictures(export(tmp_path, annotation))
