"""CPU time of `brick report`, start-up included, on a ledger of a million parts."""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from brick_conveyor.ledger import MAX_UNWRITTEN, Ledger
from brick_core.catalogue import shipped_catalogue
from brick_core.sorting import Reason, SortEvent

PARTS = 1_000_000


def main():
    kinds = [
        SortEvent(
            0, 1, part.category, Reason.SORTED, 1, part.number, part.name, part.category, colour, 1, False
        )
        for part in shipped_catalogue().parts
        for colour in ("Black", "White", "Red", "Blue", "Light Bluish Grey")
    ]
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "ledger.db"
        for _ in range(PARTS // MAX_UNWRITTEN):
            with Ledger(path) as ledger:
                ledger.add(rng.choices(kinds, k=MAX_UNWRITTEN))
        command = [Path(sys.executable).with_name("brick"), "report", path, "--format", "csv"]
        lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
        assert sum(int(line.rpartition(",")[2]) for line in lines[1:]) == PARTS
        spent = os.times()
        print(
            f"brick report, {PARTS} parts of {len(kinds)} kinds, {path.stat().st_size >> 20} MB: "
            f"{spent.children_user + spent.children_system:.2f} s of CPU"
        )


if __name__ == "__main__":
    main()
