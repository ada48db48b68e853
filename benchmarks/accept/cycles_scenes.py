"""The model on Cycles scenes in the paper's layout. No training set has this seed, and so these floors."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from brick_core.terminal import print_table
from brick_training.cache import cache_folder

SCENES = ["--catalogue=paper", "--renderer=cycles", "--scenes=4", "--views=5", "--seed=2023"]
GOALS = {"segm_ap50": 0.92, "score": 0.92}


def brick_train(*arguments):
    command = [sys.executable, "-m", "brick_training", *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a bundle other than the shipped one")
    parser.add_argument("--data", type=Path, default=cache_folder() / "cycles-scenes", help="rendered once")
    options = parser.parse_args()
    brick_train("render", *SCENES, "--out", options.data)
    model = ["--model", options.model] if options.model else []
    record = json.loads(brick_train("evaluate", options.data, "--catalogue=paper", "--json", *model))
    names = ("segm_ap50", "bbox_ap50", "not_detected", "misclassified", "score")
    rows = [(name, f"{record[name]:.3f}", GOALS.get(name)) for name in names]
    print_table(
        ("measure", "result", "goal"), rows, f"{record['parts']} parts in {record['images']} rendered images"
    )
    return int(any(record[name] < goal for name, goal in GOALS.items()))


if __name__ == "__main__":
    sys.exit(main())
