"""How soon belt and feeder stop when the link is cut to the detector's host, whose clock is 500 ms ahead."""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

from brick_msgs.msg import ActuatorCommand, SortEvent
from tests.system import far_host
from tests.system.launching import Launch
from tests.system.probe import Probe

from brick_core.nodes.geometry import stamp_from_message
from brick_core.terminal import print_table

GOAL_S = 0.5


def cut(far, operator, commands):
    """Seconds from just before the cut to the command that stops belt and feeder."""
    commands.clear()
    cut_ns = time.time_ns()
    far.plug(False)
    stop = operator.until(
        lambda: next((each for each in commands if each.belt_speed == each.feeder == 0), None)
    )
    operator.spin(2)
    far.plug(True)
    assert operator.call("reset").success
    assert operator.call("start").success
    operator.state("running")
    return (stamp_from_message(stop.header.stamp) - cut_ns) / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuts", type=int, default=10)
    options = parser.parse_args()
    if reason := far_host.why_not():
        sys.exit(f"Not run: {reason}.")
    with tempfile.TemporaryDirectory() as folder, far_host.FarHost() as far:
        score, shared = Path(folder, "score.json"), {"namespace": "line", "network": "lan"}
        with (
            Launch("perception", folder, prefix=far.prefix, camera=False, motion=False, **shared),
            Launch("sim", folder, detector=False, seed=600, score=score, **shared) as near,
            Probe(near) as operator,
        ):
            events, commands = (
                operator.collect("sort_events", SortEvent),
                operator.collect("sim/actuators", ActuatorCommand),
            )
            stops_s = []
            for turn in range(options.cuts + 1):
                events.clear()
                operator.until(lambda: sum(event.reason == "sorted" for event in events) >= 5)
                stops_s += [cut(far, operator, commands)] if turn < options.cuts else []
            near.interrupt()
        ended = json.loads(score.read_text())
    row = (options.cuts, min(stops_s), max(stops_s), ended["parts"], ended["right"], ended["wrong"])
    print_table(("cuts", "soonest stop, s", "latest", "parts", "right", "wrong"), [row])
    sys.exit(0 if 0 < min(stops_s) <= max(stops_s) <= GOAL_S else 1)


if __name__ == "__main__":
    main()
