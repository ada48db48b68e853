"""Each figure is worked out by hand. Regions are rectangles: x, y, width, height."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from brick_core.errors import InputError
from brick_training.cli import app
from brick_training.datasets.masks import encode_mask

A, B = 0, 7
LEFT, RIGHT = (0, 0, 10, 10), (50, 0, 10, 10)

# Truths, detections with scores, then AP50, not detected, misclassified and score.
CASES = {
    "all right": ([(A, LEFT), (B, RIGHT)], [(A, LEFT, 0.9), (B, RIGHT, 0.8)], (1, 0, 0, 1)),
    "no detections": ([(A, LEFT)], [], (0, 1, 0, 0)),
    "a miss": ([(A, LEFT), (A, RIGHT)], [(A, LEFT, 0.9)], (51 / 101, 0.5, 0, 0.5)),
    "a wrong class": ([(A, LEFT), (B, RIGHT)], [(A, LEFT, 0.9), (A, RIGHT, 0.8)], (0.5, 0, 0.5, 0.5)),
    "no threshold applies": ([(A, LEFT)], [(A, LEFT, 0.001)], (1, 0, 0, 1)),
    "a false alarm costs AP alone": ([(A, LEFT)], [(A, RIGHT, 0.9), (A, LEFT, 0.8)], (0.5, 0, 0, 1)),
    "a surer wrong class suppresses": ([(A, LEFT)], [(B, LEFT, 0.9), (A, LEFT, 0.8)], (1, 0, 1, 0)),
    "an overlap of a tenth is kept": (
        [(A, LEFT), (B, (9, 0, 10, 10))], [(A, LEFT, 0.9), (B, (9, 0, 10, 10), 0.8)], (1, 0, 0, 1),
    ),
    "an overlap of a fifth is suppressed": (
        [(A, LEFT), (B, (10, 0, 10, 10))], [(A, LEFT, 0.9), (B, (8, 0, 10, 10), 0.8)], (1, 0.5, 0, 0.5),
    ),
    "overlap is measured on the smaller": (
        [(A, (0, 0, 40, 40))], [(B, (0, 0, 3, 3), 0.9), (A, (0, 0, 40, 40), 0.8)], (1, 1, 0, 0),
    ),
    "a suppressed detection suppresses no other": (
        [(A, (16, 0, 10, 10))],
        [(B, LEFT, 0.9), (B, (8, 0, 10, 10), 0.8), (A, (16, 0, 10, 10), 0.7)], (1, 0, 0, 1),
    ),
    "a tenth of the true mask matches": ([(A, LEFT)], [(A, (9, 0, 30, 10), 0.9)], (0, 0, 0, 1)),
    "less than a tenth does not": ([(A, LEFT)], [(A, (0, 0, 3, 3), 0.9)], (0, 1, 0, 0)),
    "the largest overlap wins, not the surest": (
        [(A, LEFT)], [(B, (0, 0, 3, 10), 0.9), (A, (3, 0, 7, 10), 0.2)], (1, 0, 0, 1),
    ),
    "one detection over two parts": (
        [(A, LEFT), (B, (10, 0, 12, 10))], [(A, (0, 0, 22, 10), 0.9)], (0, 0, 0.5, 0.5),
    ),
}  # fmt: skip


def entry(category, box, score=None, *, masks=True):
    x, y, width, height = box
    mask = np.zeros((50, 80), bool)
    mask[y : y + height, x : x + width] = True
    region = {"segmentation": encode_mask(mask)} if masks else {"bbox": box}
    return {"id": 0, "image_id": 0, "category_id": category} | region | ({"score": score} if score else {})


def truth_of(annotations, names=("3705_0", "3706_0")):
    return {
        "images": [{"id": 0, "file_name": "images/absent.jpg", "width": 80, "height": 50}],
        "categories": [{"id": A, "name": names[0]}, {"id": B, "name": names[1]}],
        "annotations": annotations,
    }


def evaluate(folder, truth, results, *options, name="truth.json"):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(truth))
    (folder / "results.json").write_text(json.dumps(results))
    arguments = ["evaluate", "--truth", folder / name, "--results", folder / "results.json", *options]
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("masks", [True, False], ids=["masks", "boxes"])
@pytest.mark.parametrize(("truths", "found", "expected"), CASES.values(), ids=CASES)
def test_figures(tmp_path, truths, found, expected, masks):
    truth = truth_of([entry(*one, masks=masks) for one in truths])
    result = evaluate(tmp_path, truth, [entry(*one, masks=masks) for one in found], "--json")
    record = json.loads(result.stdout)
    keys = ("segm_ap50" if masks else "bbox_ap50", "not_detected", "misclassified", "score")
    assert [record[key] for key in keys] == pytest.approx(expected)
    assert ("scored on boxes" in result.stderr) == (record["segm_ap50"] is None) == (not masks)


def test_masks_that_cross_in_their_boxes_alone_are_both_kept(tmp_path):
    masks = [np.eye(50, 80, offset, bool) for offset in (0, 5)]
    entries = [entry(kind, LEFT, 0.9) | {"segmentation": encode_mask(masks[kind == B])} for kind in (A, B)]
    assert json.loads(evaluate(tmp_path, truth_of(entries), entries, "--json").stdout)["score"] == 1


def test_crowds_and_ignored_classes_do_not_count(tmp_path):
    truth = truth_of([entry(A, LEFT), entry(B, RIGHT), entry(A, (20, 20, 20, 20)) | {"iscrowd": 1}])
    found = [entry(A, (22, 22, 5, 5), 0.9), entry(A, LEFT, 0.8)]
    record = json.loads(evaluate(tmp_path, truth, found, "--json", "--ignore", "3706_0").stdout)
    assert (record["parts"], record["score"], record["segm_ap50"]) == pytest.approx((1, 1, 1))


def test_a_whole_coco_file_of_results_is_matched_by_names(tmp_path):
    results = truth_of([entry(B, LEFT, 0.9)], names=("3001", "4265c"))
    results["images"][0]["file_name"] = "C:\\elsewhere\\absent.jpg"
    truth = truth_of([entry(A, LEFT)], names=("32123b", "3001"))
    assert json.loads(evaluate(tmp_path, truth, results, "--json").stdout)["score"] == 1


def test_the_papers_figures_stand_beside_those_on_its_test_set(tmp_path):
    name = "uncontrolled/classification.json"
    shown = evaluate(tmp_path, truth_of([entry(A, LEFT)]), [entry(A, LEFT, 0.9)], name=name).stdout
    assert all(figure in shown for figure in ("100.0%", "83.3%", "82.1%", "91.2%"))


def test_the_report_lists_confusions_and_keeps_names_as_text(tmp_path):
    truth = truth_of([entry(A, LEFT)], names=("<script>", "b&w"))
    evaluate(tmp_path, truth, [entry(B, LEFT, 0.9)], "--report", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "<td>&lt;script&gt;</td><td>b&amp;w</td><td>1</td>" in page
    assert "<script>" not in page


REFUSALS = {
    "nothing annotated": ([], [], "no annotated part"),
    "a result on another image": (
        [entry(A, LEFT)],
        [entry(A, LEFT) | {"image_id": 5}],
        "no image has the id 5",
    ),
    "a result of another class": ([entry(A, LEFT)], [entry(3, LEFT)], "no category has the id 3"),
    "a score that is no number": ([entry(A, LEFT)], [entry(A, LEFT, float("nan"))], "finite"),
}


@pytest.mark.parametrize(("truths", "found", "message"), REFUSALS.values(), ids=REFUSALS)
def test_refusals(tmp_path, truths, found, message):
    with pytest.raises(InputError, match=message):
        evaluate(tmp_path, truth_of(truths), found)
