"""From three part numbers to detections, through every command, with real BlenderProc."""

import json
import subprocess
import sys

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from torchvision.models import resnet50
from typer.testing import CliRunner

from brick_core.errors import InputError
from brick_sorter.cli import app as brick_app
from brick_training.cli import app
from brick_training.datasets.coco import read_pictures
from brick_training.datasets.masks import decode_mask
from brick_training.datasets.photos import find_photo, read_photo
from brick_training.paper.network import build_network, starting_network

PARTS = {"3705": "Black", "32523": "Red", "3648b": "Yellow"}


def run(*arguments, command=app):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def scores(data, model, *options):
    return json.loads(run("evaluate", data, "--model", model, "--json", *options))


@pytest.fixture(scope="module")
def renders(tmp_path_factory, blenderproc):
    out = tmp_path_factory.mktemp("renders")
    scene = ["--renderer=cycles", "--scenes=1", "--views=2", "--size=96", "--parts-per-scene=3", "--seed=1"]
    run("render", *(f"{part}:{colour}" for part, colour in PARTS.items()), *scene, "--out", out)
    return out


@pytest.fixture(scope="module")
def model(renders, tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    small = ["--weights=none", "--size=96", "--regions=16", "--steps=130", "--learning-rate=0.01"]
    said = run("train", renders, "--preset=paper", *small, "--validation", renders, "--out", folder / "run")
    assert float(said.split("AP50 was ")[1][:5]) > 0.6
    run("export", folder / "run", "--out", folder / "model")
    return folder / "model"


def other_rig(renders, folder, rename=str):
    """The first render on a striped floor, with boxes alone, as CVAT exports it."""
    picture = read_pictures(renders)[0]
    image = read_photo(picture)
    floor = ~np.any([decode_mask(entry.mask) for entry in picture.annotations], axis=0)
    stripes = np.indices(floor.shape).sum(axis=0)[floor, None] % 16 < 8
    image[floor] = np.where(stripes, (250, 240, 200), (200, 90, 20))
    entries = list(enumerate(picture.annotations))
    coco = {
        "images": [{"id": 1, "file_name": "rig.png", "width": 96, "height": 96}],
        "categories": [{"id": n, "name": rename(entry.category.parts[0])} for n, entry in entries],
        "annotations": [
            {"image_id": 1, "category_id": n, "bbox": e.box, "segmentation": []} for n, e in entries
        ],
    }
    for name in "annotations", "images/default":
        (folder / name).mkdir(parents=True)
    cv2.imwrite(str(folder / "images/default/rig.png"), image)
    (folder / "annotations/instances_default.json").write_text(json.dumps(coco))
    return folder


def test_the_bundle_has_learned_its_renders(renders, model, tmp_path):
    record = scores(renders, model, "--report", tmp_path / "report.html")
    assert record["segm_ap50"] > 0.6
    assert record["score"] == 1
    assert "3648b_Yellow" in (tmp_path / "report.html").read_text()


def test_brick_detect_names_the_parts_and_its_results_can_be_scored(renders, model, tmp_path):
    shard, results = renders / "shard-00000", tmp_path / "results.json"
    lines = run(
        "detect", shard, "--model", model, "--coco", results, "--json", command=brick_app
    ).splitlines()
    assert {found["part"]: found["colour"] for found in json.loads(lines[0])["detections"]} == PARTS
    assert json.loads(run("evaluate", "--truth", shard, "--results", results, "--json"))["score"] == 1


def test_the_detector_node_runs_the_bundle(renders, model, tmp_path):
    messages = pytest.importorskip("brick_msgs.msg", reason="the workspace is not built; run `make test`")
    from sensor_msgs.msg import CompressedImage
    from tests.system.launching import Launch
    from tests.system.probe import Probe

    from brick_core.nodes.geometry import header

    data = find_photo(read_pictures(renders)[0]).read_bytes()
    with (
        Launch("perception", tmp_path, camera=False, mode="scene", model=model) as line,
        Probe(line) as probe,
    ):
        answers = probe.collect("detections", messages.DetectionArray)
        camera = probe.publisher("image_raw/compressed", CompressedImage)
        frame = CompressedImage(header=header(10**9, "lens"), format="jpeg", data=data)
        probe.node.create_timer(0.5, lambda: camera.publish(frame))
        assert {found.part for found in probe.until(lambda: answers)[0].detections} == set(PARTS)


def test_one_photo_teaches_a_new_rig_and_costs_the_renders_nothing(renders, model, tmp_path):
    rig, tuned = other_rig(renders, tmp_path / "rig"), tmp_path / "tuned"
    run(
        "finetune",
        rig,
        "--model",
        model,
        "--synthetic",
        renders,
        "--steps=50",
        "--learning-rate=1e-3",
        "--out",
        tuned,
    )
    assert scores(rig, model)["bbox_ap50"] < 0.95 < scores(rig, tuned)["bbox_ap50"]
    assert scores(renders, tuned)["score"] == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["rig", "tuned"]


def test_a_misspelt_class_is_refused(renders, model, tmp_path):
    rig = other_rig(renders, tmp_path / "rig", rename=lambda part: f"{part}x")
    with pytest.raises(InputError, match="no label for the class"):
        run("finetune", rig, "--model", model, "--synthetic", renders, "--out", tmp_path / "tuned")


def test_weights_come_from_a_file_with_other_classes_or_a_backbone_alone(tmp_path):
    source, backbone = build_network(90).state_dict(), resnet50().state_dict()
    torch.save(source, tmp_path / "coco.pth")
    save_file(backbone, tmp_path / "resnet.safetensors")
    started = starting_network(76, str(tmp_path / "coco.pth"), 800, 512).state_dict()
    assert started["roi_heads.box_predictor.cls_score.bias"].shape == (77,)
    assert torch.equal(started["roi_heads.box_head.fc7.weight"], source["roi_heads.box_head.fc7.weight"])
    body = starting_network(76, str(tmp_path / "resnet.safetensors"), 800, 512).backbone.body
    assert torch.equal(body.layer4[2].conv3.weight, backbone["layer4.2.conv3.weight"])
    torch.save({"other": torch.ones(1)}, tmp_path / "other.pth")
    with pytest.raises(InputError, match="not a torchvision"):
        starting_network(76, str(tmp_path / "other.pth"), 800, 512)


def test_training_imports_no_ros():
    modules = [
        "cli",
        "paper.export",
        "finetuning.fast",
        "finetuning.paper",
        "evaluation.detections",
        "blender.renderer",
    ]
    code = f"import sys, {', '.join(f'brick_training.{name}' for name in modules)}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"rclpy", "brick_msgs", "sensor_msgs", "bpy", "blenderproc"} & set(loaded)
