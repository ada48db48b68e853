"""Kills the ledger's writer at random moments, and checks the file after each."""

import argparse
import multiprocessing
import random
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

from brick_conveyor.ledger import Ledger, query
from brick_core.sorting import Reason, SortEvent


def write(path, attempt, added):
    """About 200 parts a second. `added` is the stamp of the newest that the ledger has been given."""
    with Ledger(path) as ledger:
        for index in count():
            stamp_ns = time.monotonic_ns()
            ledger.add([SortEvent(stamp_ns, attempt, "pins", Reason.SORTED, index, "2780")])
            added[0], added[1] = added[0] or stamp_ns, stamp_ns
            time.sleep(0.005)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--max-loss-s", type=float, default=1.0)
    options = parser.parse_args()
    rng, context = random.Random(0), multiprocessing.get_context("fork")
    worst_s, total = 0.0, 0
    with tempfile.TemporaryDirectory() as folder:
        for attempt in range(options.kills):
            # Every fifth kill falls on the making of a new file.
            if attempt % 5 == 0:
                path, kept = Path(folder) / f"{attempt}.db", 0
            added = context.RawArray("q", 2)
            writer = context.Process(target=write, args=(path, attempt, added))
            writer.start()
            time.sleep(rng.uniform(0, 1.5 if attempt % 5 else 0.03))
            writer.kill()
            writer.join()
            if not path.exists():
                continue
            rows = query(path, "SELECT track_id, detection_id, stamp_ns FROM parts ORDER BY id", {})
            own = [row for row in rows if row[0] == attempt]
            if query(path, "PRAGMA integrity_check", {}) not in ([("ok",)], []):
                sys.exit(f"Kill {attempt} corrupted the ledger.")
            if [row[1] for row in own] != list(range(len(own))) or len(rows) != kept + len(own):
                sys.exit(f"Kill {attempt} left a gap, or lost earlier parts.")
            kept, total = len(rows), total + len(own)
            worst_s = max(worst_s, (added[1] - (own[-1][2] if own else added[0])) / 1e9)
    print(f"{options.kills} kills, {total} parts kept, no corruption; at most the last {worst_s:.2f} s lost")
    sys.exit(0 if worst_s <= options.max_loss_s else 1)


if __name__ == "__main__":
    main()
