"""The shipped model on the simulated reference line, through `brick sort` with default settings."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from brick_core.terminal import print_table

GOALS = (
    # Measure, its count, what that is a share of, and the least and most allowed.
    ("right tray", "right", "parts", 0.9, 1),
    ("right tray, among separable parts", "separable_right", "separable", 0.995, 1),
    ("wrong tray", "wrong", "parts", 0, 0.002),
    ("reported twice", "doubled", "parts", 0, 0),
    ("right part", "right_part", "parts", 0.98, 1),
    ("right colour", "right_colour", "parts", 0.98, 1),
)


def main():
    parser = argparse.ArgumentParser(description=f"{__doc__} Other options go to `brick sort`.")
    parser.add_argument("--parts", default="5000")
    parser.add_argument("--seed", default="1000", help="seeds from 1000 up are kept for scoring")
    options, others = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "score.json")
        command = ["sort", "sim", "--parts", options.parts, "--seed", options.seed, "--json", "--score", path]
        brick = Path(sys.executable).with_name("brick")
        subprocess.run([brick, *command, *others], stdout=subprocess.DEVNULL, check=True)
        score = json.loads(path.read_text())
    rows = []
    for measure, count, whole, least, most in GOALS:
        share = score[count] / score[whole]
        goal = f"at least {least:.1%}" if least else f"at most {most:.1%}"
        verdict = "met" if least <= share <= most else "SHORT"
        rows.append((measure, f"{score[count]} of {score[whole]}", f"{share:.2%}", goal, verdict))
    print_table(("measure", "parts", "share", "goal", ""), rows, "Reference line, simulated")
    sys.exit(any(row[-1] != "met" for row in rows))


if __name__ == "__main__":
    main()
