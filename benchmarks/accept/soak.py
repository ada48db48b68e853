"""The fast belt through the four nodes in lock-step: no part lost or doubled, and no growth in memory."""

import argparse
import json
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from tests.system.launching import Launch, read_records

from brick_core.terminal import print_table

MAX_GROWTH = 0.05


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=300)
    parser.add_argument("--keep", type=Path, help="a folder for the records, the score and the nodes' log")
    options = parser.parse_args()
    samples = []
    with tempfile.TemporaryDirectory() as scratch:
        folder, belt = options.keep or scratch, {"parts": options.parts, "seed": options.seed}
        files = {"score": Path(folder, "score.json"), "output": Path(folder, "records.jsonl")}
        with Launch("sim", folder, belt="sim:fast", lock_step=True, **belt, **files) as launch:
            launch.wait_for_log("The line is running")
            nodes = launch.nodes()
            while launch.running:
                with suppress(psutil.NoSuchProcess):
                    samples.append(
                        {name: node.memory_full_info().pss / 2**20 for name, node in nodes.items()}
                    )
                time.sleep(5)
            assert launch.wait() == 0, launch.log
        score, records = (
            json.loads(files["score"].read_text()),
            read_records(files["output"].read_text(), ids=True),
        )
    # The first fifth of the run is warm-up.
    tenth = max(len(samples) // 10, 1)
    warm, last = samples[2 * tenth : 3 * tenth], samples[-tenth - 1 : -1]
    rows = [
        (name, *(statistics.median(each[name] for each in span) for span in (warm, last))) for name in nodes
    ]
    rows.append(("all", sum(row[1] for row in rows), sum(row[2] for row in rows)))
    print_table(("node", "PSS after warm-up, MiB", "at the end"), rows)
    growth, events = rows[-1][2] / rows[-1][1] - 1, len({record["id"] for record in records})
    print_table((*score, "sort events", "growth"), [(*score.values(), len(records), f"{growth:.1%}")])
    exact = (
        score["missed"] == score["doubled"] == score["false"] == 0 and events == len(records) == options.parts
    )
    sys.exit(0 if exact and growth < MAX_GROWTH else 1)


if __name__ == "__main__":
    main()
