"""What `brick-train finetune` gains on technic-table, and what it costs on the other real sets.

BRICK_DATA names their folder. The photos to learn from are spread evenly over the earlier half of the frames,
and the later halves are scored. This trains networks, so `make accept` leaves it out.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from accept.cycles_scenes import brick_train
from accept.real_photos import RIGHT_PART_GOALS, half, identify, photos

from brick_core.terminal import print_json, print_table
from brick_perception.images import natural_order


def subset(table, coco, images, folder):
    """A COCO set of its own, in which the wheels and electronics are regions that do not count."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    for image in images:
        shutil.copyfile(table / image["file_name"], folder / image["file_name"])
    ids = {image["id"] for image in images}
    others = {category["id"] for category in coco["categories"] if category["supercategory"] == "other"}
    entries = [
        a | {"iscrowd": a["category_id"] in others} for a in coco["annotations"] if a["image_id"] in ids
    ]
    (folder / "annotations.json").write_text(json.dumps(coco | {"images": images, "annotations": entries}))
    return folder


def figures(data, later, model):
    record = json.loads(brick_train("evaluate", later, "--json", *model))
    row = {name: record[name] for name in ("bbox_ap50", "not_detected", "misclassified", "score")}
    for name in RIGHT_PART_GOALS:
        row[name] = np.mean([one["right"] for one in identify(photos(data / "photos" / name, False), model)])
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a bundle other than the shipped one")
    parser.add_argument("--shots", type=int, nargs="+", default=[0, 1, 5, 10, 15, 20])
    options, passed_on = parser.parse_known_args()
    if not os.environ.get("BRICK_DATA"):
        sys.exit("Set BRICK_DATA to the folder of real photos, videos and bags.")
    data = Path(os.environ["BRICK_DATA"])
    table = data / "scenes" / "technic-table"
    coco = json.loads((table / "annotations.json").read_text())
    frames = sorted(coco["images"], key=lambda image: natural_order(Path(image["file_name"])))
    trays = {category["id"] for category in coco["categories"] if category["supercategory"] != "other"}
    with_parts = {entry["image_id"] for entry in coco["annotations"] if entry["category_id"] in trays}
    earlier = [image for image in half(frames, True) if image["id"] in with_parts]
    base, rows = ["--model", options.model] if options.model else [], []
    with tempfile.TemporaryDirectory() as scratch:
        later = subset(table, coco, half(frames, False), Path(scratch, "later"))
        for count in options.shots:
            model = ["--model", Path(scratch, f"model-{count}")] if count else base
            if count:
                chosen = [earlier[int((index + 0.5) * len(earlier) / count)] for index in range(count)]
                shots = subset(table, coco, chosen, Path(scratch, f"shots-{count}"))
                brick_train("finetune", shots, "--out", model[1], *base, *passed_on)
            rows.append({"photos": count} | figures(data, later, model))
            print_json(rows[-1])
    print_table(
        rows[0], [(count, *(f"{value:.1%}" for value in rest)) for count, *rest in map(dict.values, rows)]
    )


if __name__ == "__main__":
    main()
