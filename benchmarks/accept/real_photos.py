"""The model on other people's photos, through the `brick` commands. BRICK_DATA names their folder.

Figures are for the later half of each folder, by file name. Study errors and set thresholds with --earlier.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from brick_core.boxes import box_iou, overlap
from brick_core.terminal import print_table
from brick_core.tracks import Box
from brick_perception.images import list_images, natural_order
from brick_sorter.matching import same_part

RIGHT_PART_GOALS = {"belt-crops": 0.88, "belt-frames": 0.9, "phone": 0.8}
TAUGHT_PHOTOS = 10


def brick(*arguments):
    command = [
        sys.executable,
        "-c",
        "from brick_sorter.cli import main; main()",
        *map(str, arguments),
        "--json",
    ]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def half(items, earlier):
    return items[: len(items) // 2] if earlier else items[len(items) // 2 :]


def photos(folder, earlier):
    return {
        label.name: half(list_images(label), earlier) for label in sorted(folder.iterdir()) if label.is_dir()
    }


def identify(by_label, model):
    """Each photo's record, with its true part and whether the answer is right."""
    records = brick("identify", *(path for paths in by_label.values() for path in paths), *model)
    for record in records:
        record["truth"] = Path(record["image"]).parent.name
        record["right"] = same_part(record["part"], record["truth"])
    return records


def taught(folder, earlier, model):
    """Teaches the first photos of each part. Studying scores the rest of the earlier half."""
    study = photos(folder, earlier=True)
    with tempfile.TemporaryDirectory() as scratch:
        lessons, bundle = Path(scratch, "lessons"), Path(scratch, "model")
        for label, paths in study.items():
            (lessons / label).mkdir(parents=True)
            for path in paths[:TAUGHT_PHOTOS]:
                shutil.copy(path, lessons / label)
        brick("teach", lessons, "--out", bundle, *model)
        rest = {label: paths[TAUGHT_PHOTOS:] for label, paths in study.items()}
        return identify(rest if earlier else photos(folder, earlier=False), ["--model", bundle])


def technic_table(folder, earlier, model):
    """The number of true parts, and for each found at 90% precision whether its tray is right."""
    coco = json.loads((folder / "annotations.json").read_text())
    trays = {category["id"]: category["supercategory"] for category in coco["categories"]}
    truths = defaultdict(list)
    for entry in coco["annotations"]:
        truths[entry["image_id"]].append((Box(*entry["bbox"]), trays[entry["category_id"]]))
    images = half(sorted(coco["images"], key=lambda image: natural_order(Path(image["file_name"]))), earlier)
    results = brick("detect", *(folder / image["file_name"] for image in images), *model)
    total, outcomes = 0, []
    for image, result in zip(images, results, strict=True):
        parts = [truth for truth in truths[image["id"]] if truth[1] != "other"]
        ignored = [box for box, tray in truths[image["id"]] if tray == "other"]
        total += len(parts)
        for found in sorted(result["detections"], key=lambda record: -record["score"]):
            box = Box(*found["box"])
            match = max(parts, key=lambda truth: box_iou(truth[0], box), default=None)
            if match and box_iou(match[0], box) >= 0.5:
                parts.remove(match)
                outcomes.append((found["score"], True, found["category"] == match[1]))
            elif not any(_share_inside(box, other) >= 0.5 for other in ignored):
                outcomes.append((found["score"], False, False))
    outcomes.sort(key=lambda outcome: -outcome[0])
    while sum(hit for _, hit, _ in outcomes) < 0.9 * len(outcomes):
        outcomes.pop()
    return total, [right_tray for _, hit, right_tray in outcomes if hit]


def _share_inside(box, other):
    shared = overlap(box, other)
    return shared.width * shared.height / (box.width * box.height)


def share(name, measure, count, total, goal, at_most=False):
    value = count / max(total, 1)
    met = total > 0 and (value <= goal if at_most else value >= goal)
    return name, measure, f"{value:.1%}", f"{count} of {total}", f"{'at most ' * at_most}{goal:.0%}", met


def print_doubt(records):
    """Error against coverage. Where scores are probabilities, the last two columns agree."""
    ranked, rows = sorted(records, key=lambda record: -record["score"]), []
    for coverage in (0.25, 0.5, 0.75, 0.9, 1):
        surest = ranked[: round(coverage * len(ranked))]
        wrong = sum(not record["right"] for record in surest) / len(surest)
        expected = sum(1 - record["score"] for record in surest) / len(surest)
        rows.append((f"{coverage:.0%}", f"{surest[-1]['score']:.2f}", f"{wrong:.1%}", f"{expected:.1%}"))
    print_table(("surest", "lowest score", "wrong", "wrong by their scores"), rows, "The three photo sets")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--earlier", action="store_true", help="score the earlier halves")
    parser.add_argument("--model", help="a bundle other than the shipped one")
    options = parser.parse_args()
    if not os.environ.get("BRICK_DATA"):
        print("Skipped: set BRICK_DATA to the folder of real photos, videos and bags.")
        return 0
    data, earlier = Path(os.environ["BRICK_DATA"]), options.earlier
    model = ["--model", options.model] if options.model else []

    rows, everything = [], []
    for name, goal in RIGHT_PART_GOALS.items():
        records = identify(photos(data / "photos" / name, earlier), model)
        rows.append(share(name, "right part", sum(r["right"] for r in records), len(records), goal))
        everything += records
    total, trays = technic_table(data / "scenes" / "technic-table", earlier, model)
    rows.append(share("technic-table", "found at 90% precision", len(trays), total, 0.95))
    rows.append(share("technic-table", "right tray", sum(trays), len(trays), 0.95))
    ghosts = sum(len(result["detections"]) for result in brick("detect", data / "photos" / "empty", *model))
    rows.append(("empty", "detections", ghosts, "", "none", not ghosts))
    records = taught(data / "photos" / "belt-crops", earlier, model)
    rows.append(
        share("belt-crops, taught", "right part", sum(r["right"] for r in records), len(records), 0.96)
    )
    answered = [record for record in everything if not record["unknown"]]
    wrong = sum(not record["right"] for record in answered)
    rows.append(share("three photo sets", "answered", len(answered), len(everything), 0.75))
    rows.append(share("three photo sets", "wrong among answered", wrong, len(answered), 0.03, at_most=True))

    print_table(
        ("set", "measure", "result", "count", "goal", "met"),
        [(*row, "yes" if met else "NO") for *row, met in rows],
        "Earlier halves, for study" if earlier else "Later halves",
    )
    print_doubt(everything)
    confusions = Counter((r["truth"], r["part"], r["name"]) for r in everything if not r["right"])
    print_table(("truth", "answer", "name", "photos"), [(*key, n) for key, n in confusions.most_common(10)])
    return int(not all(met for *_, met in rows))


if __name__ == "__main__":
    sys.exit(main())
