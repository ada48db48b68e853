"""One bag replayed through the nodes many times, at times with a core kept busy, against `brick sort`."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.system.launching import Launch, brick, read_records

from brick_core.terminal import print_table


def replay(bag, folder, busy):
    output = folder / "records.jsonl"
    load = subprocess.Popen([sys.executable, "-c", "while True: pass" if busy else ""])
    try:
        with Launch("replay", folder, bag=bag, output=output) as launch:
            assert launch.wait(timeout_s=3600) == 0, launch.log
    finally:
        load.kill()
        load.wait()
    return read_records(output.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--parts", type=int, default=60)
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder, bag = Path(name), Path(name, "bag")
        brick("record", "sim", "--out", bag, "--parts", options.parts, "--seed", 200)
        expected = read_records(brick("sort", bag, "--json"))
        for run in range(options.runs):
            began_s = time.monotonic()
            records = replay(bag, folder, busy=run % 2)
            rows.append(
                (run + 1, bool(run % 2), len(records), records == expected, time.monotonic() - began_s)
            )
    print_table(("run", "core kept busy", "records", "same as brick sort", "wall s"), rows)
    sys.exit(0 if expected and all(row[3] for row in rows) else 1)


if __name__ == "__main__":
    main()
