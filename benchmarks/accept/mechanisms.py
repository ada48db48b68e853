"""Gates, jets and a chute on the simulated reference line, with true labels and an unsteady belt."""

import argparse
import sys
import time
from collections import Counter

from brick_conveyor.controller import Controller
from brick_conveyor.drivers.sim import SimDriver
from brick_core.line_file import Chute, reference_line
from brick_core.sorting import REJECT, State
from brick_core.terminal import print_table
from brick_sorter.sim.belt import Belt
from brick_sorter.sim.score import Scorer
from brick_sorter.sim.settings import SimSettings, frame_stamp_ns
from brick_sorter.sim.true_sight import TrueSight

GOALS = {"gates": 0.99, "jets": 0.99, "chute": 0.6}
"""The share of separable parts to sort."""


def line_with(kind):
    line = reference_line()
    trays = line.mechanism.bins
    mechanism = {
        "gates": line.mechanism,
        "jets": line.mechanism.model_copy(update={"kind": "jets", "move_s": 0.01}),
        "chute": Chute(kind="chute", step_s=0.1, bins=(*trays[:3], REJECT, *trays[3:])),
    }[kind]
    return line.model_copy(update={"mechanism": mechanism})


def run(line, settings, encoder):
    """The score, the bins that the controller reported and those that parts fell in, and CPU time a tick."""
    belt = Belt(settings, line)
    driver = SimDriver(belt.command)
    controller, sight = Controller(line, driver), TrueSight(belt, line.decision_line_m)
    scorer = Scorer(belt, line)
    reported, fallen, frame, spent_s = Counter(), Counter(), 0, 0.0
    belt.on_end.append(lambda part: fallen.update([part.end]))
    controller.start()
    while not belt.done or controller.pending:
        now_ns = frame_stamp_ns(frame)
        frame += 1
        belt.advance_to(now_ns)
        if encoder:
            driver.on_encoder(belt.encoder())
        update, answers = sight.look()
        began_s = time.process_time()
        controller.on_tracks(update, now_ns)
        for source in ("motion", "detector"):
            controller.on_heartbeat(source, now_ns)
        for answer in answers:
            controller.on_answer(answer)
        events = controller.tick(now_ns)
        spent_s += time.process_time() - began_s
        reported.update(event.bin for event in events)
        if controller.state().state is State.STOPPED:
            sys.exit(controller.state().detail)
    return scorer.score, reported, fallen, spent_s / frame


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(GOALS))
    parser.add_argument("--parts", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--stops-per-minute", type=float, default=2)
    parser.add_argument("--no-encoder", action="store_true", help="take travel from the tracks")
    options = parser.parse_args()
    settings = SimSettings(
        parts=options.parts, seed=options.seed, speed_variation=0.3, stops_per_minute=options.stops_per_minute
    )
    rows, passed = [], True
    for kind in options.kinds:
        score, reported, fallen, tick_s = run(line_with(kind), settings, not options.no_encoder)
        share = score.separable_right / score.separable
        misreported = (reported - fallen).total() + (fallen - reported).total()
        passed &= score.wrong == 0 and share >= GOALS[kind] and not misreported
        rows.append((kind, score.parts, score.wrong, f"{share:.2%}", misreported, round(tick_s * 1e6)))
    print_table(("mechanism", "parts", "wrong", "separable sorted", "misreported", "CPU us a frame"), rows)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
