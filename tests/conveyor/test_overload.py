"""More parts than can be named or parted, on the simulator's own feeder."""

from collections import Counter, deque

import pytest

from brick_conveyor.controller import Controller
from brick_conveyor.drivers.sim import SimDriver
from brick_conveyor.traffic import MAX_ITEMS
from brick_core.line_file import reference_line
from brick_core.sorting import State
from brick_core.tracks import Box, Extent, Track
from brick_sorter.sim.belt import Belt
from brick_sorter.sim.score import Scorer
from brick_sorter.sim.settings import SimSettings, frame_stamp_ns
from brick_sorter.sim.true_sight import TrueSight


def run(settings, naming_s):
    """A detector that takes `naming_s` a part and keeps the newest eight."""
    line = reference_line()
    belt = Belt(settings, line)
    driver = SimDriver(belt.command)
    controller, sight, scorer = Controller(line, driver), TrueSight(belt, 0.08), Scorer(belt, line)
    waiting, busy_ns, frame, events = deque(maxlen=8), 0, 0, []
    controller.start()
    while not belt.done or controller.pending:
        now_ns, frame = frame_stamp_ns(frame), frame + 1
        belt.advance_to(now_ns)
        driver.on_encoder(belt.encoder())
        update, answers = sight.look()
        controller.on_tracks(update, now_ns)
        controller.on_heartbeat("motion", now_ns)
        controller.on_heartbeat("detector", now_ns)
        waiting.extend(answers)
        if waiting and now_ns >= busy_ns:
            controller.on_answer(waiting.popleft())
            busy_ns = now_ns + naming_s * 1e9
        events += controller.tick(now_ns)
    assert set(Counter(event.track_id for event in events).values()) == {1}
    assert len(events) == settings.parts
    assert sum(event.bin != "reject" for event in events) == scorer.score.right
    return scorer.score, frame / 30 / 60


@pytest.mark.parametrize(
    ("settings", "naming_s", "sustainable_per_minute"),
    [
        pytest.param(SimSettings(parts=100, parts_per_minute=300, pair_share=0), 2, 30, id="slow detector"),
        pytest.param(
            SimSettings(parts=300, parts_per_minute=600, side_by_side=True), 0, 60, id="crowded belt"
        ),
    ],
)
def test_at_ten_times_the_rate_half_of_it_is_still_sorted(settings, naming_s, sustainable_per_minute):
    score, minutes = run(settings, naming_s)
    assert score.wrong == 0
    assert score.right / minutes >= sustainable_per_minute / 2


def test_a_calm_line_feeds_at_full_rate(new_rig):
    rig = new_rig()
    for index in range(5):
        rig.drop(x_m=-0.2 - 0.1 * index, named_at_m=0.12)
    rig.finish()
    assert {command.feeder for command in rig.commands if command.enabled} == {1}


def test_past_the_limit_the_line_stops_and_every_object_is_still_reported(new_rig):
    rig = new_rig()
    rig.run(0.1)
    for batch in range(3):
        ids = range(batch * 1000, batch * 1000 + 1000)
        rig.extra_tracks = tuple(Track(each, Box(0, 0, 1, 1), Extent(0, 0.01, 0, 0.01)) for each in ids)
        rig.step()
    assert rig.state.state is State.STOPPED
    assert len(rig.controller.parts()) == MAX_ITEMS
    assert sorted(event.track_id for event in rig.events + rig.controller.close()) == list(range(3000))
