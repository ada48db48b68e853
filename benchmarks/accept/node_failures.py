"""The nodes on the simulated belt in real time: calm, fed ten times too fast, and each killed in turn."""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

from brick_msgs.msg import SortEvent
from tests.system.launching import Launch
from tests.system.probe import Probe

from brick_core.terminal import print_table

CALM_RATE = 60
"""Parts a minute, which the reference line's gates can keep apart."""


def run(folder, options, rate=CALM_RATE, victims=()):
    score, parameters = folder / "score.json", folder / "parameters.yaml"
    parameters.write_text(json.dumps({"/**/belt": {"ros__parameters": {"parts_per_minute": rate}}}))
    with (
        Launch("sim", folder, params_file=parameters, score=score, **vars(options)) as launch,
        Probe(launch) as operator,
    ):
        events = operator.collect("sort_events", SortEvent)
        operator.state("running")
        began_s = time.monotonic()
        for turn, name in enumerate(victims, 1):
            operator.until(lambda: len(events) >= turn * options.parts // (len(victims) + 2))  # noqa: B023
            launch.node(name).kill()
            operator.state("idle" if name == "conveyor" else "stopped")
            assert operator.call("reset").success
            assert operator.call("start").success
            operator.state("running")
        status = launch.wait(timeout_s=60 + 4 * options.parts)
        minutes = (time.monotonic() - began_s) / 60
        assert status == 0, launch.log
    ended = json.loads(score.read_text())
    return {name: ended[name] for name in ("parts", "right", "wrong", "rejected", "doubled")} | {
        "right a minute": ended["right"] / minutes
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=200)
    parser.add_argument("--seed", type=int, default=500)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        runs = {
            "calm": run(Path(name), options),
            "ten times the rate": run(Path(name), options, rate=10 * CALM_RATE),
            "each node killed": run(Path(name), options, victims=("motion", "detector", "conveyor")),
        }
    print_table(("run", *runs["calm"]), [(name, *result.values()) for name, result in runs.items()])
    no_worse = all(result["wrong"] <= runs["calm"]["wrong"] for result in runs.values())
    sys.exit(0 if no_worse and runs["ten times the rate"]["right a minute"] >= CALM_RATE / 2 else 1)


if __name__ == "__main__":
    main()
