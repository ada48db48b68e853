"""Each speed goal beside its baseline, on the same input, with the shipped model and default settings."""

import argparse
import os
import statistics
import sys
from pkgutil import resolve_name

from brick_core.terminal import print_table
from brick_core.threads import ONE_THREAD

# Imported only when asked for: some need torch, and some ROS.
MEASURES = {
    "crop": "networks:crop",
    "motion": "motion:measure",
    "line": "networks:line",
    "table": "networks:table",
    "training": "training_crop:measure",
    "fast-belt": "nodes_fast_belt:measure",
    "idle": "nodes_idle:measure",
    "cold": "cold_start:measure",
}


def spread(values):
    middle, low, high = (f"{float(f'{pick(values):.3g}'):g}" for pick in (statistics.median, min, max))
    return middle if low == high else f"{middle} ({low} to {high})"


def cells(row):
    compared = (spread(row.baseline), spread(row.ratios)) if row.baseline else (None, None)
    goal = None if row.goal is None else f"{row.goal:g}x" if row.baseline else f"at most {row.goal:g}"
    return row.work, row.unit, spread(row.ours), *compared, goal, {True: "yes", False: "NO"}.get(row.met)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=MEASURES)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    # Mesa's threads too, which would add their waiting to the CPU time.
    os.environ.update(ONE_THREAD, LP_NUM_THREADS="0")
    measures = [resolve_name(f"benchmarks.speed.rows.{MEASURES[name]}") for name in options.only]
    rows = [row for measure in measures for row in measure(options.runs)]
    columns = ("work", "unit", "ours", "baseline", "times less", "goal", "met")
    print_table(columns, map(cells, rows), "Medians, with their range where there are several runs")
    return any(row.met is False for row in rows)


if __name__ == "__main__":
    sys.exit(main())
