"""The whole line under a plain player, which publishes /clock and frames and knows nothing of lock-step."""

import itertools
import json

import pytest
from brick_msgs.msg import ActuatorCommand, DetectionArray, SortEvent, TrackArray
from sensor_msgs.msg import Image

from brick_core.nodes.geometry import header, image_to_message, stamp_from_message

FRAME_NS = 33_333_334


class Player:
    """Shows the empty belt, or the film once asked to. `stamp` makes a frame's stamp from the time."""

    def __init__(self, probe, film):
        self.probe, self._film = probe, film
        self.stamp = lambda now_ns: now_ns
        self.images = iter(())
        self._ticks = itertools.count()
        self._unanswered, self._sent_ns = 0, 0
        self.tracks = probe.collect("tracks", TrackArray)
        self.answers = probe.collect("detections", DetectionArray)
        self.events = probe.collect("sort_events", SortEvent)
        self.commands = probe.collect("sim/actuators", ActuatorCommand)
        self._publisher = probe.publisher("image_raw", Image)

    def begin(self):
        self.probe.on_tick = self._tick
        self.probe.node.create_subscription(TrackArray, "tracks", self._on_tracks, 10)
        self.probe.run_clock(frame_is_overdue=self._frame_is_on_its_way)

    def play_film(self):
        self.images = (frame.image for frame in self._film)

    def sort_a_film(self, line):
        """Three parts pass, and each one's gate has been told to open by the time it gets there."""
        last_id = max((track.id for message in self.tracks for track in message.tracks), default=0)
        self.play_film()
        self.probe.until(lambda: sum(event.track_id > last_id for event in self.events) >= 3)
        events = [event for event in self.events if event.track_id > last_id]
        assert "sorted" in {event.reason for event in events} <= {"sorted", "unknown", "no_route"}
        detections = {each.id: each for answer in self.answers for each in answer.detections}
        for event in (event for event in events if event.reason == "sorted"):
            seen, index = detections[event.detection_id], line.mechanism.bins.index(event.bin)
            way_s = (line.mechanism.gates[index].x_m - seen.pose.position.x) / line.belt.speed_mps
            due_ns = stamp_from_message(seen.header.stamp) + (way_s - line.mechanism.move_s) * 1e9
            orders = (
                each for each in reversed(self.commands) if stamp_from_message(each.header.stamp) <= due_ns
            )
            assert index in next(orders).open_gates

    def _frame_is_on_its_way(self):
        """A conveyor that got it at a later time would take its stamp for an older one."""
        handled_ns = stamp_from_message(self.commands[-1].header.stamp) if self.commands else self._sent_ns
        return self._unanswered > 0 or handled_ns < self._sent_ns

    def _on_tracks(self, _):
        self._unanswered = 0

    def _tick(self):
        if next(self._ticks) % 2:
            self._unanswered, self._sent_ns = self._unanswered + 1, self.probe.clock_ns
            image = next(self.images, self._film[-1].image)
            self._publisher.publish(image_to_message(image, header(self.stamp(self.probe.clock_ns), "lens")))


@pytest.fixture
def played(launch, probe, film, line_file):
    def start(line_file=line_file):
        line = launch("sorter", line=line_file, camera=False, use_sim_time=True, start=True)
        return line, Player(probe(line), film)

    return start


def test_with_no_clock_nothing_moves_and_with_one_the_line_sorts_even_after_a_jump_back(played, small_line):
    line, player = played()
    player.probe.until(lambda: line.log.count("nothing has come on /clock") == 3)
    player.probe.spin(1.5)
    assert line.log.count("WARN") == 3, "one from each node"
    assert not any(command.enabled for command in player.commands)

    player.begin()
    player.probe.state("running")
    player.play_film()
    player.probe.until(lambda: player.answers)
    player.images = iter(())
    player.probe.clock_ns -= 50 * 10**9
    player.probe.until(lambda: any(message.restarted for message in player.tracks))
    player.probe.until(lambda: player.events)
    player.probe.pass_time(1.5)
    assert {(event.bin, event.reason) for event in player.events} <= {("reject", "interrupted")}
    assert not any(command.open_gates for command in player.commands), "queued moves are cleared"

    player.probe.state("running")
    player.sort_a_film(small_line)
    ids = [detection.id for answer in player.answers for detection in answer.detections]
    assert len(set(ids)) == len(ids) > 3


def test_stamps_that_are_off_are_refused_and_bad_ones_are_mended(played, small_line):
    _, player = played()
    player.stamp = lambda now_ns: now_ns - 900_000_000
    player.begin()
    for offset_ms, words in [(-900, "behind"), (-150, "behind"), (100, "ahead of"), (900, "ahead of")]:
        player.stamp = lambda now_ns: now_ns + offset_ms * 10**6  # noqa: B023
        player.probe.pass_time(0.3)
        player.probe.state("waiting", f"ms {words} this host's clock")
    assert not any(command.enabled for command in player.commands)

    faults = {
        "zero": lambda now_ns: 0,
        "repeated": lambda now_ns: now_ns - now_ns // FRAME_NS % 2 * FRAME_NS,
        "swapped": lambda now_ns: now_ns + {3: FRAME_NS, 4: -FRAME_NS}.get(now_ns // FRAME_NS % 10, 0),
    }
    player.stamp = lambda now_ns: now_ns
    player.probe.state("running")
    player.probe.pass_time(1.0)
    for name, player.stamp in faults.items():
        first = len(player.tracks)
        player.sort_a_film(small_line)
        stamps_ns = [stamp_from_message(message.header.stamp) for message in player.tracks[first:]]
        assert stamps_ns == sorted(stamps_ns), name


def test_hardware_is_never_moved_on_simulated_time_unless_named(launch, bag, line_file, tmp_path):
    wired = json.loads(line_file.read_text())
    gates = {
        gate["bin"]: {"kind": "switch", "pin": pin} for pin, gate in enumerate(wired["mechanism"]["gates"], 5)
    }
    wired |= {"driver": "hardware", "hardware": {"belt": {"kind": "switch", "pin": 4}, "gates": gates}}
    path = tmp_path / "wired.json"
    path.write_text(json.dumps(wired))
    unnamed = launch("conveyor", line=path, use_sim_time=True)
    assert unnamed.wait() == 2
    assert "driver:=sim or driver:=hardware" in unnamed.log
    replay = launch("replay", bag=bag, line=path)
    assert replay.wait() == 0, replay.log
