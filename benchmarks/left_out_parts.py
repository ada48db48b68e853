"""How a model treats photographed parts that its training left out, before and after `brick-train enrol`.

BRICK_DATA names the folder of real photos. The later half of `belt-crops` is scored.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.accept.real_photos import identify, photos

from brick_core.terminal import print_table
from brick_perception.bundle import read_bundle


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a bundle trained without some of those parts")
    model = parser.parse_args().model
    everything = photos(Path(os.environ["BRICK_DATA"], "photos", "belt-crops"), earlier=False)
    catalogue = read_bundle(model).catalogue
    left_out = {label: paths for label, paths in everything.items() if not catalogue.find(label)}
    before = identify(left_out, ["--model", model])
    with tempfile.TemporaryDirectory() as scratch:
        enrolled = Path(scratch, "model")
        command = [sys.executable, "-m", "brick_training", "enrol", *left_out, "--model", model]
        subprocess.run([*command, "--out", enrolled], check=True)
        after = identify(everything, ["--model", enrolled])
    outcomes = {
        "left out: called unknown": [record["unknown"] for record in before],
        "left out, then enrolled: right": [one["right"] for one in after if one["truth"] in left_out],
        "trained on: right": [one["right"] for one in after if one["truth"] not in left_out],
    }
    print_table(
        ("photos", "share", "of"),
        [(name, f"{sum(each) / len(each):.1%}", len(each)) for name, each in outcomes.items()],
        f"Without {', '.join(left_out)}",
    )


if __name__ == "__main__":
    main()
