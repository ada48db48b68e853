"""The nodes on the simulated belt in real time: calm, overloaded, starved, and each killed in turn."""

import argparse
import json
import random
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from brick_msgs.msg import BeltState, SortEvent
from tests.system.launching import Launch
from tests.system.probe import Probe

from brick_core.terminal import print_table

CALM_RATE = 60
"""Parts a minute, which the reference line's gates can keep apart."""
NODES = ("motion", "detector", "conveyor")
RUNS = {
    "calm": {},
    "overload": {"parts_per_minute": 10 * CALM_RATE},
    # In single file the simulator leaves 60 mm between parts, however fast it is told to feed.
    "tipped": {"parts_per_minute": 10 * CALM_RATE, "side_by_side": True},
    "starved": {},
    "killed": {},
}


def freeze(launch, rng):
    """One node gets no CPU for up to 0.3 s, about twice a second."""
    with suppress(psutil.NoSuchProcess, KeyError):
        node = launch.nodes()[rng.choice(NODES)]
        node.suspend()
        time.sleep(rng.uniform(0.05, 0.3))
        node.resume()


def run(folder, name, parts, seed):
    score, parameters = folder / f"{name}.json", folder / "parameters.yaml"
    parameters.write_text(json.dumps({"/**/belt": {"ros__parameters": {"seed": seed, **RUNS[name]}}}))
    victims, rng, restarts = list(NODES if name == "killed" else ()), random.Random(seed), 0
    with (
        Launch("sim", folder, params_file=parameters, score=score, parts=parts) as launch,
        Probe(launch) as operator,
    ):
        events, states = operator.collect("sort_events", SortEvent), operator.collect("belt_state", BeltState)
        operator.state("running")
        began_s = time.monotonic()
        while launch.running and not score.exists():
            assert time.monotonic() - began_s < 60 + 4 * parts, launch.log
            operator.spin(rng.uniform(0.1, 0.6))
            if states[-1].state in ("stopped", "idle") and not score.exists():
                restarts += 1
                assert operator.call("reset").success
                assert operator.call("start").success
                operator.state()
            elif name == "starved":
                freeze(launch, rng)
            elif victims and len(events) >= (len(NODES) + 1 - len(victims)) * parts // (len(NODES) + 2):
                launch.node(victims.pop(0)).kill()
                operator.state("idle" if not victims else "stopped")
        minutes = (time.monotonic() - began_s) / 60
        assert launch.wait() == 0, launch.log
        assert not victims
    ended = json.loads(score.read_text())
    counts = {key: ended[key] for key in ("parts", "right", "wrong", "rejected")}
    return counts | {
        "sort events": len(events),
        "restarts": restarts,
        "right a minute": ended["right"] / minutes,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=100)
    parser.add_argument("--seed", type=int, default=500)
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        runs = {name: run(Path(folder), name, options.parts, options.seed) for name in options.runs}
    print_table(("run", *runs[options.runs[0]]), [(name, *result.values()) for name, result in runs.items()])
    allowed = runs["calm"]["wrong"] if "calm" in runs else 0
    slow = "overload" in runs and runs["overload"]["right a minute"] < CALM_RATE / 2
    unreported = any(each["sort events"] != each["parts"] for name, each in runs.items() if name == "tipped")
    sys.exit(slow or unreported or any(result["wrong"] > allowed for result in runs.values()))


if __name__ == "__main__":
    main()
