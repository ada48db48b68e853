from dataclasses import replace

import pytest

from brick_core.line_file import Route, reference_line
from brick_core.sorting import REJECT, ActuatorCommand
from brick_core.tracks import Box
from brick_sorter.sim.belt import Belt
from brick_sorter.sim.score import Identity, Scorer, right_bin
from brick_sorter.sim.settings import SimSettings, frame_stamp_ns
from brick_sorter.sim.true_sight import TrueSight


def score(open_gates=(), tamper=lambda detection: [detection]):
    """Three black axles, which belong at gate 3."""
    line = reference_line()
    belt = Belt(SimSettings(parts=3, only="3705", pair_share=0), line)
    scorer, sight = Scorer(belt, line), TrueSight(belt, line.decision_line_m)
    belt.command(ActuatorCommand(0, True, 0.2, 1, open_gates))
    for index in range(1000):
        belt.advance_to(frame_stamp_ns(index))
        for answer in sight.look()[1]:
            scorer.on_answer(replace(answer, detections=tuple(tamper(*answer.detections))))
    return scorer.score


@pytest.mark.parametrize(("gates", "counts"), [((3,), (3, 0, 0)), ((2, 3), (0, 3, 0)), ((), (0, 0, 3))])
def test_sorting_is_scored_by_where_parts_ended(gates, counts):
    result = score(gates)
    assert (result.right, result.wrong, result.rejected) == counts


@pytest.mark.parametrize(
    ("tamper", "counts"),
    [
        pytest.param(lambda found: [found], (0, 0, 0, 3, 3), id="true"),
        pytest.param(lambda found: [], (3, 0, 0, 0, 0), id="missed"),
        pytest.param(lambda found: [found, found], (0, 3, 0, 3, 3), id="doubled"),
        pytest.param(lambda found: [replace(found, box=Box(0, 0, 9, 9))], (3, 0, 3, 0, 0), id="elsewhere"),
        pytest.param(lambda found: [replace(found, part="3706")], (0, 0, 0, 0, 3), id="other part"),
        pytest.param(lambda found: [replace(found, colour="Red")], (0, 0, 0, 3, 0), id="other colour"),
    ],
)
def test_naming_is_scored_by_matching_with_the_truth(tamper, counts):
    result = score(tamper=tamper)
    assert (result.missed, result.doubled, result.false, result.right_part, result.right_colour) == counts


@pytest.mark.parametrize(
    ("route", "fits"),
    [
        ({}, True),
        ({"parts": ["94925"]}, True),
        ({"parts": ["4019"], "colours": ["light bluish gray"]}, True),
        ({"parts": ["4019"], "colours": ["Black"]}, False),
        ({"categories": ["pins"]}, False),
    ],
)
def test_the_right_bin_follows_the_routes(route, fits):
    line = reference_line().model_copy(update={"routes": (Route(bin="gears", **route),)})
    assert right_bin(Identity("4019", "", "gears", "Light Bluish Grey"), line) == (
        "gears" if fits else REJECT
    )
