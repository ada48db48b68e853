"""A controller on the simulator's physics, with parts placed and named by the test."""

from dataclasses import replace

import pytest

from brick_conveyor.controller import Controller
from brick_conveyor.drivers.sim import SimDriver
from brick_core.detections import Answer, Candidate, Detection, Pose
from brick_core.line_file import Line, reference_line
from brick_core.tracks import Box, Track, TrackUpdate
from brick_sorter.sim.belt import Belt
from brick_sorter.sim.parts import TruePart
from brick_sorter.sim.settings import SimSettings, frame_stamp_ns
from brick_sorter.sim.sprites import Sprite

REFERENCE = reference_line().model_dump()
TRAYS = [gate["bin"] for gate in REFERENCE["mechanism"]["gates"]]
MECHANISMS = {
    "gates": REFERENCE["mechanism"],
    "jets": REFERENCE["mechanism"] | {"kind": "jets", "move_s": 0.01},
    "chute": {"kind": "chute", "step_s": 0.1, "fall_s": 0.05, "bins": [*TRAYS[:3], "reject", *TRAYS[3:]]},
}
VIEW_M = 0.16
BOX = Box(0, 0, 1, 1)


def make_line(kind="gates", **changes):
    return Line.model_validate(REFERENCE | {"mechanism": MECHANISMS[kind]} | changes)


def make_detection(category="pins", **changes):
    sure = Detection("2780", "Pin", category, "Black", 0.99, 0.99, False, (Candidate("2780", 0.99),), BOX)
    return replace(sure, **changes)


class Rig:
    def __init__(self, kind="gates", encoder=True, start=True, real_time=False, **changes):
        self.line = make_line(kind, **changes)
        self.belt = Belt(SimSettings(parts=1), self.line)
        self.belt.feeder.fed = 1
        self.driver = SimDriver(self._send)
        self.controller = Controller(self.line, self.driver, real_time)
        self.encoder_scale = 1.0 if encoder else None
        self.speed_factor = 1.0
        self.silent = set()
        self.clock_offset_ns = self.stamp_offset_ns = self.id_offset = 0
        self.relay_s = self.line.timing.relay_s
        self.restarted = False
        self.extra_tracks = ()
        self.events, self.commands, self.dropped = [], [], []
        self._frame = 0
        self._answers = {}
        if start:
            self.controller.start()

    @property
    def state(self):
        return self.controller.state()

    def drop(
        self, category="pins", x_m=-0.2, length_m=0.016, y_m=0.0, named_at_m=0.08, holds=None, **changes
    ):
        """`holds` lists the categories in its answer; `named_at_m=None` never answers."""
        half = length_m * 500
        outline = ((-half, -2), (half, -2), (half, 2), (-half, 2))
        sprite = Sprite.model_construct(outline_mm=outline)
        part = TruePart(len(self.dropped) + 1, sprite, x_m - self.belt.travel_m, y_m, 0.0)
        self.belt.parts.append(part)
        self.dropped.append(part)
        if named_at_m is not None:
            categories = [category] if holds is None else holds
            self._answers[part] = named_at_m, [make_detection(each, **changes) for each in categories]
        return part

    def x_m(self, part):
        return part.x_m + self.belt.travel_m

    def step(self):
        self.belt.advance_to(frame_stamp_ns(self._frame))
        self._frame += 1
        now_ns = self.belt.now_ns + self.clock_offset_ns
        if self.encoder_scale is not None and "encoder" not in self.silent:
            travel_m = self.belt.encoder().travel_m * self.encoder_scale
            self.driver.on_encoder(replace(self.belt.encoder(), stamp_ns=now_ns, travel_m=travel_m))
        if "tracks" not in self.silent:
            tracks = (*self._tracks(), *self.extra_tracks)
            self.controller.on_tracks(
                TrackUpdate(now_ns + self.stamp_offset_ns, tracks, (), self.restarted), now_ns
            )
            self.restarted = False
        for source in {"motion", "detector"} - self.silent:
            self.controller.on_heartbeat(source, now_ns)
        for part in [part for part, (x_m, _) in self._answers.items() if self.x_m(part) >= x_m]:
            seen = {"stamp_ns": now_ns + self.stamp_offset_ns, "pose": Pose(self.x_m(part), part.y_m, 0.0)}
            detections = tuple(
                replace(each, id=part.id + 1000 * index, **seen)
                for index, each in enumerate(self._answers.pop(part)[1])
            )
            self.controller.on_answer(Answer(part.id + self.id_offset, now_ns, detections))
        self.events += self.controller.tick(now_ns)

    def stall(self, seconds):
        """The host does nothing for this long, while the machine goes on."""
        self._frame += round(seconds * 30)

    def run(self, seconds):
        for _ in range(round(seconds * 30)):
            self.step()

    def run_until(self, condition):
        for _ in range(30 * 120):
            if condition():
                return
            self.step()
        raise AssertionError(f"Still waiting after two minutes: {self.state}")

    def finish(self):
        """Each part's true bin, with the reason that the controller gave, once the belt is clear."""
        self.run_until(lambda: not self.belt.parts and not self.controller.pending)
        reasons = {event.track_id % 1000: event.reason.value for event in self.events}
        return [(part.end, reasons.get(part.id)) for part in self.dropped]

    def _send(self, command):
        self.commands.append(command)
        speed_mps = command.belt_speed_mps * self.speed_factor
        self.belt.command(replace(command, belt_speed_mps=speed_mps), self.relay_s)

    def _tracks(self):
        for part in self.belt.parts:
            if part.touches:
                continue
            whole = part.extent(self.belt.travel_m)
            for behind in (other for other in self.belt.parts if other.touches == part.id):
                whole = whole._replace(x_min=behind.extent(self.belt.travel_m).x_min)
            seen = whole._replace(x_min=max(whole.x_min, -VIEW_M), x_max=min(whole.x_max, VIEW_M))
            if seen.x_min < seen.x_max:
                yield Track(part.id + self.id_offset, BOX, seen, cut_off=seen != whole)


@pytest.fixture(scope="session")
def new_rig():
    return Rig


@pytest.fixture(scope="session")
def new_line():
    return make_line


@pytest.fixture(scope="session")
def new_detection():
    return make_detection


@pytest.fixture(params=list(MECHANISMS))
def kind(request):
    return request.param
