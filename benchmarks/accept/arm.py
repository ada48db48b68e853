"""The share of its claims that the example arm picks from the simulated belt."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from tests.system.launching import Launch, wait_for

from brick_core.terminal import print_table

GOAL = 0.99


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=500)
    parser.add_argument("--seed", type=int, default=400)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        score = Path(folder, "score.json")
        with Launch("sim", folder, seed=options.seed, lock_step=True, arm="all", score=score) as launch:

            def claims():
                assert launch.running, launch.log
                return launch.log.count("arm]: Picked") + launch.log.count("arm]: Missed")

            wait_for(lambda: claims() >= options.claims, timeout_s=60 + 10 * options.claims, poll_s=1)
            launch.interrupt()
        missed = [line.split()[-1] for line in launch.log.splitlines() if "arm]: Missed" in line]
        # What the gripper held is the belt's own count, not the arm's.
        ended = json.loads(score.read_text())
    share = ended["picked"] / (ended["picked"] + len(missed))
    columns = ("claimed", "picked", "share", "parts in a wrong bin", "missed")
    print_table(
        columns,
        [(ended["picked"] + len(missed), ended["picked"], f"{share:.1%}", ended["wrong"], " ".join(missed))],
    )
    sys.exit(0 if share >= GOAL else 1)


if __name__ == "__main__":
    main()
